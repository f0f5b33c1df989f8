"""What a report says about change: against the days before its period, and after each event."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from monitor.cases.days import to_date
from monitor.config import TrendSettings
from monitor.store import events
from monitor.trends.before_after.compare import compare_spans
from monitor.trends.before_after.fixes import judge_event
from monitor.trends.before_after.rows import ChangeRow, SpanComparison
from monitor.trends.before_after.wording import FixAnswer
from monitor.trends.history import History, Segment

_FIXES_JUDGED = 10
"""The newest ones. Each takes a comparison of its own."""


@dataclass(frozen=True)
class ReportedEvent:
    name: str
    day: date
    issue_id: int | None
    fix: FixAnswer | None


@dataclass(frozen=True)
class Changes:
    comparison: SpanComparison
    rows: dict[int, ChangeRow]
    """By issue id, the most extra cases first."""
    events: list[ReportedEvent]
    """Newest first."""

    @property
    def moved(self) -> list[ChangeRow]:
        return [r for r in self.rows.values() if {r.verdict, r.cases_verdict} & {"up", "down"}]


def read_changes(
    history: History,
    settings: TrendSettings,
    period: range,
    charted: range,
    issue_ids: Collection[int],
    segment: Segment | None = None,
) -> Changes:
    """`period` is compared with as many days before it, as in the ranking's badges."""
    before = range(period.start - len(period), period.start)
    found = compare_spans(history, settings, before, period, segment=segment, issue_ids=issue_ids)
    own = [e for e in events.listed(history.db, charted) if e.issue_id in (None, *issue_ids)][::-1]
    judged = [event for event in own if event.issue_id is not None][:_FIXES_JUDGED]

    def reported(event: events.Event) -> ReportedEvent:
        fix = judge_event(history, settings, event, segment) if event in judged else None
        return ReportedEvent(event.name, to_date(event.day), event.issue_id, fix)

    return Changes(found, {row.issue_id: row for row in found.rows}, [reported(e) for e in own])
