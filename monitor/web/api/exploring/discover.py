"""What the cases in no issue are about."""

from datetime import date

from fastapi import APIRouter
from pydantic import Field

from monitor.cases.days import to_date
from monitor.errors import NotFoundError
from monitor.explore.labeller.client import Labeller
from monitor.explore.unnamed.discovery import TYPICAL_CASES, Discovered, discover
from monitor.explore.unnamed.naming import free_name, labellers_name
from monitor.pipeline.meaning import embedder, without_meaning
from monitor.store.cases import cases
from monitor.store.examples import issues
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.exploring.labelling import CaseId
from monitor.web.shapes import (
    Excerpt,
    NamedIssue,
    OptionalFirst,
    OptionalLast,
    Shape,
    Words,
    day_or_none,
    days_between,
)

router = APIRouter(prefix="/discover", tags=["Discovery"])


class DiscoveredGroup(Shape):
    name: str
    """From its words. No issue has it."""
    description: str
    words: list[str]
    cases: int
    """Estimated from the sample."""
    share: float
    """Of all the days' cases."""
    examples: list[Excerpt]
    """Its most typical cases."""
    tracked: NamedIssue | None
    """An issue that the model does not have yet, most of whose accepted cases lie here."""


class DiscoveredGroups(Shape):
    first_day: date | None = None
    last_day: date | None = None
    """Both are null if the days asked for have no case with text."""
    cases: int = 0
    in_no_issue: float = 0
    """How many of `cases`, as the overview estimates it. With no model, all."""
    model: int | None = None
    sampled: int = 0
    """How many cases in no issue were read."""
    groups: list[DiscoveredGroup] = Field(default_factory=list)
    """The largest first."""
    ungrouped: int = 0
    without_meaning: str | None = None
    """If the cases are grouped only by their words: why, and what is missed."""
    labeller: str | None = None
    """The language model that `POST /api/discover/name` would ask."""


class GroupToName(Shape):
    words: list[Words] = Field(max_length=20)
    cases: list[CaseId] = Field(min_length=1, max_length=TYPICAL_CASES)
    """The ids of its `examples`."""


class LabellersName(Shape):
    name: str
    description: str
    labeller: str


@router.get("")
def discover_groups(
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
    first: OptionalFirst = None,
    last: OptionalLast = None,
) -> DiscoveredGroups:
    """Groups among the cases that are in no issue, of these days or of all.

    To make an issue of one, post its name and description to /api/labelling/issues, with its
    examples' ids as `accepted` and "suggested" as `drawn`.
    """
    if first and last:
        days_between(first, last)
    first_day, last_day = day_or_none(first), day_or_none(last)
    embed = embedder(store, settings)
    if (found := discover(store, settings, first_day, last_day, now=clock(), embed=embed)) is None:
        return DiscoveredGroups()
    return DiscoveredGroups(
        first_day=to_date(found.among.days[0]),
        last_day=to_date(found.among.days[-1]),
        cases=found.among.cases,
        in_no_issue=found.among.in_no_issue,
        model=found.among.model,
        sampled=len(found.among.sample),
        groups=[_shaped(group, settings.time_zone) for group in found.groups],
        ungrouped=found.ungrouped,
        without_meaning=without_meaning(settings),
        labeller=settings.labeller.model if settings.labeller.url else None,
    )


@router.post("/name")
def name_a_group(
    store: StoreDep, settings: SettingsDep, clock: ClockDep, group: GroupToName
) -> LabellersName:
    """Ask the labeller for a group's name and description. A new question spends one request."""
    labeller = Labeller(store, settings, clock)
    with store.reading() as db:
        found, taken = cases.by_id(db, group.cases), issues.names_in_use(db)
    texts = [text for id_ in group.cases if id_ in found and (text := found[id_].case.text)]
    if not texts:
        raise NotFoundError("None of these cases is stored with its text.")
    name, description = labellers_name(labeller, group.words, texts)
    return LabellersName(
        name=free_name(name, taken), description=description, labeller=labeller.name
    )


def _shaped(group: Discovered, time_zone: str) -> DiscoveredGroup:
    return DiscoveredGroup(
        name=group.name,
        description=group.description,
        words=group.words,
        cases=group.cases,
        share=group.share,
        examples=[Excerpt.of(case, time_zone) for case in group.typical],
        tracked=NamedIssue(id=group.tracked.id, name=group.tracked.name) if group.tracked else None,
    )
