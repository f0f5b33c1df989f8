"""The state of the store, which every page asks for first."""

from datetime import date, datetime
from typing import get_args

from fastapi import APIRouter, Request

from monitor.cases.days import SECOND, day_at, to_date, to_datetime
from monitor.config import Method
from monitor.store.cases import browsing, cases, rejects
from monitor.store.cases.newest import newest_by
from monitor.store.examples import examples, issues
from monitor.trends.history import open_history
from monitor.trends.method import in_force
from monitor.web.access import ClockDep, SettingsDep, StoreDep, context_of
from monitor.web.shapes import Shape

router = APIRouter(tags=["Overview"])


class Status(Shape):
    now: datetime
    cases: int
    cases_exact: bool
    """False for a large store with no model, where deleted cases may still count."""
    first_day: date | None
    last_day: date | None
    newest: datetime | None
    """The time of the newest case."""
    rejects: int
    examples: int
    issues: int
    model: int | None
    """The active one."""
    method: Method
    methods: list[Method]
    window_days: int
    segments: dict[str, list[str]]
    """For each field, the values that have trends of their own."""
    problems: dict[str, str]
    """For each stage of this worker that is failing, why."""


@router.get("/status")
def status(request: Request, store: StoreDep, settings: SettingsDep, clock: ClockDep) -> Status:
    """What the store holds, how fresh it is, and which model is active."""
    with store.reading() as db:
        history = open_history(db, now=clock())
        oldest, newest = cases.oldest(db), newest_by(db, clock())
        segments: dict[str, list[str]] = {}
        if history:
            count, exact, days = history.cases, True, list(history.days)
            for field, value in history.segments:
                segments.setdefault(field, []).append(value)
        else:
            count, exact = browsing.count_roughly(db)
            ends = (oldest.stamp.instant, newest or oldest.stamp.instant) if oldest else ()
            days = [day_at(instant / SECOND, settings.time_zone) for instant in ends]
        return Status(
            now=to_datetime(int(clock() * SECOND)),
            cases=count,
            cases_exact=exact,
            first_day=to_date(days[0]) if days else None,
            last_day=to_date(days[-1]) if days else None,
            newest=None if newest is None else to_datetime(newest),
            rejects=rejects.count(db),
            examples=examples.count(db),
            issues=sum(not issue.retired for issue in issues.listed(db)),
            model=history.number if history else None,
            method=in_force(db, settings.trends).method,
            methods=list(get_args(Method)),
            window_days=settings.trends.window_days,
            segments=segments,
            problems=context_of(request).problems(),
        )
