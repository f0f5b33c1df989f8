"""The tags that cases carry: which there are, how they count, and taking examples from them."""

from collections import Counter
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from monitor.cases.days import to_date
from monitor.cases.limits import MAX_EXAMPLES, MAX_ISSUES
from monitor.pipeline.tags.choosing import keep_tag_settings
from monitor.pipeline.tags.listing import list_tags
from monitor.pipeline.tags.teaching import take_examples
from monitor.store.examples import span
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.shapes import Day, Offset, Shape, Words, day_or_none, days_between

router = APIRouter(tags=["Tags"])

Names = Annotated[list[Words], Field(max_length=MAX_ISSUES)]


class Days(Shape):
    first_day: Day | None = None
    last_day: Day | None = None
    """Both are included, and null leaves that end open."""


class TagChoice(Days):
    """The settings of [tags]. Cases from other days count as untagged."""

    counted: bool = False
    """A tagged case counts as its tags say, and only the rest are estimated."""
    except_issues: Names | None = None
    """The issues that the help desk has no category for. They are always estimated."""


class ListedTag(Shape):
    name: str
    cases: int
    issue_id: int | None
    """Of the issue that has or had this name."""
    issue: str | None
    retired: bool


class Tags(Shape):
    """All counts are of the days on which tags hold."""

    settings: TagChoice
    fixed: list[str]
    """The settings that the service was given, which cannot be changed here."""
    cases: int
    cases_with_tags: int
    never_tagged: list[str]
    """The issues that no tag means, and that are not excepted."""
    examples: int
    """How many have been taken from tags."""
    total: int
    tags: list[ListedTag]
    """Commonest first."""


class ExampleRequest(Shape):
    issues: Names | None = None
    """The tags to learn. By default, those that mean an issue and the commonest others."""
    sample: int | None = Field(None, ge=1, le=MAX_EXAMPLES)
    """How many tagged cases to draw. By default, 10,000."""
    dry_run: bool = False
    """Say what would be taken, and store nothing."""


class TakenExamples(Shape):
    examples: int
    issues: dict[str, int]
    """How many of them are about each issue."""
    notes: list[str]


@router.get("/tags")
def read_tags(
    store: StoreDep,
    settings: SettingsDep,
    limit: Annotated[int, Query(ge=1, le=1_000)] = 200,
    offset: Offset = 0,
) -> Tags:
    """The tags of the stored cases, the issue that each means, and how they count."""
    with store.reading() as db:
        found = list_tags(db, settings)
    excepted = {"except_issues": [issue.name for issue in found.excepted]}
    return Tags(
        settings=TagChoice.model_validate(found.settings.model_dump() | excepted),
        fixed=sorted(settings.tags.model_fields_set),
        cases=found.cases,
        cases_with_tags=found.cases_with_tags,
        never_tagged=[issue.name for issue in found.never_tagged],
        examples=found.examples,
        total=len(found.tags),
        tags=[
            ListedTag(
                name=tag.name,
                cases=tag.cases,
                issue_id=tag.issue.id if tag.issue else None,
                issue=tag.issue.name if tag.issue else None,
                retired=bool(tag.issue and tag.issue.retired),
            )
            for tag in found.tags[offset : offset + limit]
        ],
    )


@router.patch("/tags")
def choose_how_tags_count(
    choice: TagChoice, store: StoreDep, settings: SettingsDep, clock: ClockDep
) -> Tags:
    """Keep the given settings in the store. They hold at once, on every worker."""
    keep_tag_settings(store, settings.trends, choice.model_dump(exclude_unset=True), clock())
    return read_tags(store, settings)


@router.post("/tags/examples")
def take_examples_from_tags(
    asked: ExampleRequest, store: StoreDep, settings: SettingsDep
) -> TakenExamples:
    """Keep a sample of the tagged cases for the next training, in place of those taken before."""
    sized = settings.input.model_copy(update={"sample": asked.sample or settings.input.sample})
    taken = take_examples(
        store,
        settings.model_copy(update={"input": sized}),
        wanted=asked.issues or (),
        dry_run=asked.dry_run,
    )
    positives = Counter(name for example in taken.examples for name in example.labels)
    return TakenExamples(
        examples=len(taken.examples), issues=dict(positives.most_common()), notes=taken.notes
    )


@router.get("/examples/days")
def read_example_days(store: StoreDep) -> Days:
    """The days that examples are limited to. Others neither train nor correct an estimate."""
    with store.reading() as db:
        first, last = (None if day is None else to_date(day) for day in span.kept(db))
    return Days.model_construct(first_day=first, last_day=last)


@router.post("/examples/days")
def limit_example_days(days: Days, store: StoreDep) -> Days:
    """Limit the examples to these days. None is deleted, and those with no time always count."""
    days_between(days.first_day or date.min, days.last_day or date.max)  # Refuses a reversed span.
    with store.writing() as db:
        span.keep(db, span.Span(day_or_none(days.first_day), day_or_none(days.last_day)))
    return days
