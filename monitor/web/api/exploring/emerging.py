"""Groups of cases whose wording has surged, as the background scan found them."""

from datetime import date
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Response

from monitor.cases.days import day_at, to_date, to_day
from monitor.errors import NotFoundError
from monitor.explore.labelling import Answer, start_issue
from monitor.explore.unnamed.groups import Description, Group, describe, stored_groups
from monitor.explore.unnamed.naming import free_name, name_from
from monitor.explore.unnamed.scanning import scanned_days
from monitor.store.engine.database import Db
from monitor.store.examples import issues
from monitor.store.search import emerging
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.shapes import (
    MAX_ID,
    Day,
    Excerpt,
    Id,
    NamedIssue,
    Offset,
    OptionalFirst,
    OptionalLast,
    Shape,
    Words,
)

router = APIRouter(prefix="/emerging", tags=["Emerging issues"])

_CASES_SHOWN = 10


class EmergingGroup(Shape):
    id: int
    first_day: date
    last_day: date
    current: bool
    """Whether it surges today, or did yesterday."""
    day: date
    """Its strongest day. The words and figures are those of the window that ends then."""
    days: int
    """That window's length: 1, 7, or 28 for a slow wave."""
    words: list[str]
    cases: int
    expected: float
    """How many such cases the weeks before would predict."""
    share: float
    issue: NamedIssue | None
    """The known issue that it sits in, by the active model."""
    examples: list[Excerpt]
    name: str
    """A name for it as an issue."""
    tracked: NamedIssue | None
    """The issue that was made of it, unless that is retired."""


class EmergingGroups(Shape):
    through: date | None
    """The newest day that has been scanned."""
    days_waiting: int
    """How many days have not been scanned yet."""
    groups: list[EmergingGroup]
    """Newest first."""
    more: bool


class GroupName(Shape):
    name: Words | None = None


class IssueFromGroup(Shape):
    issue: NamedIssue
    accepted: int
    query: str
    """A search that finds more of its cases."""


@router.get("")
def emerging_groups(
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
    first: OptionalFirst = None,
    last: OptionalLast = None,
    day: Annotated[Day | None, Query(description="Stands for both `from` and `to`.")] = None,
    only: Annotated[
        int | None, Query(alias="group", ge=0, le=MAX_ID, description="Only this group.")
    ] = None,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    offset: Offset = 0,
) -> EmergingGroups:
    """The groups that surged on these days, or on any."""
    start, end = to_day(day or first or date.min), to_day(day or last or date.max)
    now = clock()
    today = day_at(now, settings.time_zone)
    with store.reading() as db:
        days, scanned = scanned_days(db, settings, now), emerging.scans(db)
        wanted = [g for g in stored_groups(db) if g.first_day <= end and g.last_day >= start]
        wanted = [g for g in wanted if only is None or only in {s.number for s in g.surges}]
        described = ((group, describe(db, group.peak.surge)) for group in wanted[offset:])
        readable = ((group, about) for group, about in described if about.words)
        page = list(islice(readable, limit + 1))
        shown = [_shaped(db, *pair, today, settings.time_zone) for pair in page[:limit]]
    through = max(scanned.keys() & set(days), default=None)
    return EmergingGroups(
        through=None if through is None else to_date(through),
        days_waiting=len(set(days) - scanned.keys()),
        groups=shown,
        more=len(page) > limit,
    )


@router.post("/{group_id}/issue", status_code=201)
def issue_from_group(
    store: StoreDep, response: Response, group_id: Id, named: GroupName | None = None
) -> IssueFromGroup:
    """Make an issue of a group. The cases listed with the group become its first examples.

    If it is tracked already and no name is given, the answer is 200, with that issue.
    """
    name = named.name if named else None
    with store.writing() as db:
        issues.lock(db)
        group, about = _described(db, group_id)
        if not name and (tracked := _tracked(db, group)):
            response.status_code = 200
            return IssueFromGroup(issue=tracked, accepted=0, query=about.words[0])
        answers = [Answer(case.id, True, "suggested") for case in about.cases[:_CASES_SHOWN]]
        name = name or free_name(name_from(about.words), issues.names_in_use(db))
        issue = start_issue(db, name, answers)
        emerging.track(db, [stored.number for stored in group.surges], issue.id)
    return IssueFromGroup(
        issue=NamedIssue(id=issue.id, name=issue.name), accepted=len(answers), query=about.words[0]
    )


def _described(db: Db, group_id: int) -> tuple[Group, Description]:
    for group in stored_groups(db):
        if group.id == group_id and (about := describe(db, group.peak.surge)).words:
            return group, about
    raise NotFoundError(f"There is no group {group_id}. Its days may have been scanned again.")


def _tracked(db: Db, group: Group) -> NamedIssue | None:
    if group.tracked_as is None:
        return None
    # If the issue has been merged, its name means the other one.
    issue = issues.named(db, issues.get(db, group.tracked_as).name)
    return None if issue.retired else NamedIssue(id=issue.id, name=issue.name)


def _shaped(db: Db, group: Group, about: Description, today: int, time_zone: str) -> EmergingGroup:
    surge, names = group.peak.surge, issues.names(db)
    return EmergingGroup(
        id=group.id,
        first_day=to_date(group.first_day),
        last_day=to_date(group.last_day),
        current=group.last_day >= today - 1,
        day=to_date(group.peak.day),
        days=surge.days,
        words=about.words,
        cases=surge.cases,
        expected=surge.expected,
        share=surge.share,
        issue=None if about.issue is None else NamedIssue(id=about.issue, name=names[about.issue]),
        examples=[Excerpt.of(case, time_zone) for case in about.cases[:_CASES_SHOWN]],
        name=free_name(name_from(about.words), issues.names_in_use(db)),
        tracked=_tracked(db, group),
    )
