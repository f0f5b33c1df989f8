"""The digest of a week, a month or a quarter."""

from datetime import date

from fastapi import APIRouter

from monitor.alerts.digest.content import newest_period, read_digest
from monitor.alerts.digest.plain import as_json
from monitor.store.alerts.digests import Topic
from monitor.trends.before_after.rows import Direction
from monitor.trends.history import require_history
from monitor.trends.windows import Period
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.shapes import Day, Shape, day_or_none

router = APIRouter(tags=["Trends"])


class DigestLine(Shape):
    topic: Topic
    text: str
    words: list[str]
    """Of an emerging group."""
    link: str | None
    """Where to look further, below the address of the pages."""


class TopIssue(Shape):
    issue: str
    issue_id: int
    share: float
    count: float
    cost: float | None
    change: Direction
    """Of the share."""


class Digest(Shape):
    title: str
    period: Period
    first_day: date
    last_day: date
    model: int
    lines: list[DigestLine]
    ranking: list[TopIssue]
    """The five issues with the most cases."""
    link: str
    receivers: list[str]
    """Those that are sent a digest of each such period."""


@router.get("/digest")
def digest(
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
    period: Period = "week",
    to: Day | None = None,
) -> Digest:
    """A few sentences on the newest complete period, or on the one that had ended by `to`."""
    with store.reading() as db:
        history = require_history(db, now=clock())
        days = newest_period(history, period, day_or_none(to))
        found = as_json(*read_digest(history, settings, period, days))
    receivers = [each.label for each in settings.receivers if period in each.digest]
    return Digest(**found, receivers=receivers)
