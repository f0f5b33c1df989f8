"""Which tags the stored cases carry, and which issue each of them means."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from monitor.cases.case import Tags
from monitor.cases.days import day_start
from monitor.cases.example import issue_key
from monitor.config import Settings, TagSettings
from monitor.pipeline.tags.tallies import count_cases_and_tags
from monitor.store.cases.cases import FIRST, LAST, Place
from monitor.store.engine.database import Db
from monitor.store.examples import from_tags, issues
from monitor.store.examples.issues import Issue
from monitor.store.examples.span import Span
from monitor.trends.method import in_force
from monitor.trends.tags.book import tag_span


@dataclass(frozen=True)
class Tag:
    name: str
    """The commonest of its spellings."""
    cases: int
    issue: Issue | None
    """The one that has or had this name, or the one that that was merged into."""


@dataclass(frozen=True)
class TagListing:
    """Of the days on which tags hold."""

    settings: TagSettings
    """Those in force."""
    cases: int
    cases_with_tags: int
    tags: list[Tag]
    """Commonest first."""
    excepted: list[Issue]
    """The issues that are always estimated."""
    never_tagged: list[Issue]
    """The other issues that no tag means. Counting tags takes every tagged case for a "no"."""
    examples: int
    """How many have been taken from tags."""


def list_tags(db: Db, settings: Settings) -> TagListing:
    chosen = in_force(db, settings.trends).tags
    places = places_of(tag_span(chosen), settings.time_zone)
    counted, combinations = count_cases_and_tags(db, *places)
    tags = tags_among(db, combinations)
    by_key = issues_by_key(db)
    named = (by_key.get(issue_key(name)) for name in chosen.except_issues or ())
    excepted = list(dict.fromkeys(filter(None, named)))
    settled = {tag.issue for tag in tags} | set(excepted)
    never = [
        each for each in issues.listed(db) if tags and not each.retired and each not in settled
    ]
    counts = counted, combinations.total()
    return TagListing(chosen, *counts, tags, excepted, never, from_tags.count(db))


def tags_among(db: Db, combinations: Mapping[Tags, int]) -> list[Tag]:
    """From how many cases have each combination. Tags are told apart as issues' names are."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for combination, count in combinations.items():
        for key, name in {issue_key(name): name for name in combination}.items():
            spellings[key][name] += count
    by_key = issues_by_key(db)
    found = [
        Tag(min(own, key=lambda name: (-own[name], name)), own.total(), by_key.get(key))
        for key, own in spellings.items()
    ]
    return sorted(found, key=lambda tag: (-tag.cases, tag.name))


def issues_by_key(db: Db) -> dict[str, Issue]:
    """What each name, present or former, will mean to the next model."""
    chains, by_id = issues.merge_chains(db), {issue.id: issue for issue in issues.listed(db)}
    return {key: by_id[chains[own][-1]] for key, own in issues.ids_by_key(db).items()}


def places_of(days: Span, time_zone: str) -> tuple[Place, Place]:
    """The start and the stop of the cases of these days."""
    return (
        FIRST if days.first_day is None else (day_start(days.first_day, time_zone), 0),
        LAST if days.last_day is None else (day_start(days.last_day + 1, time_zone), 0),
    )
