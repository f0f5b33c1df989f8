"""What changed between two spans of days, or after an event."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from monitor.config import Settings
from monitor.errors import NotFoundError, UsageError
from monitor.explore.change_words import with_words
from monitor.store import bases, events
from monitor.store.engine.database import Db
from monitor.store.examples import issues
from monitor.trends.before_after.compare import compare_spans
from monitor.trends.before_after.rows import (
    COLUMNS,
    BaseChange,
    ChangeOrder,
    ChangeRow,
    Direction,
    Span,
)
from monitor.trends.before_after.spans import choose_spans, parse_span
from monitor.trends.before_after.wording import FixAnswer, judge_fixes, volume_in_words
from monitor.trends.history import parse_segment, require_history
from monitor.trends.windows import Period
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.downloads import CsvResponse
from monitor.web.api.figures.events import Event
from monitor.web.shapes import MethodChoice, Number, Shape, Words

router = APIRouter(tags=["Trends"])


class SpanChoice(MethodChoice):
    """Give two spans, an event or a period. With none, it is the newest `days` and those before."""

    before: str | None = Field(None, max_length=50)
    """As `2026-03-01..2026-03-31`, with both days included."""
    after: str | None = Field(None, max_length=50)
    event: Words | None = None
    """The latest event of this name."""
    event_id: Number | None = None
    days: int | None = Field(None, ge=1, le=366)
    """On each side. By default, 28."""
    period: Period | None = None
    """The newest complete one, and the one before it."""
    issue: Number | None = None
    """Only the issue with this id. With an event, `fixes` is then about it."""
    segment: str | None = Field(None, max_length=401)
    """As `name=value`."""
    by: ChangeOrder = "count"
    """Rank by extra cases, extra cost, or the change in share."""
    per: Words | None = None
    """A base's name. Cases are then extra only beyond what its growth would bring."""


class BeforeAndAfter(Shape):
    model: int
    method: str
    segment: str | None
    event: Event | None
    before: Span
    after: Span
    volume_change: float | None
    """In all cases a day: 0.5 is half as many again."""
    volume_verdict: Direction | None
    summary: str
    """What happened to all cases, in words."""
    fixes: list[FixAnswer]
    """Whether the event fixed its issue, or the one that was asked about."""
    rows: list[ChangeRow]
    per: BaseChange | None


Choice = Annotated[SpanChoice, Query()]


@router.get("/compare")
def compare_days(
    choice: Choice, store: StoreDep, settings: SettingsDep, clock: ClockDep
) -> BeforeAndAfter:
    """Each issue's change from one span of days to another, with an interval and a verdict."""
    with store.reading() as db:
        return _compare(db, settings, choice, clock())


@router.get("/compare.csv", response_class=CsvResponse)
def compare_days_as_csv(
    choice: Choice, store: StoreDep, settings: SettingsDep, clock: ClockDep
) -> Response:
    """The same rows, in the columns of `monitor compare --format csv`."""
    with store.reading() as db:
        found = _compare(db, settings, choice, clock())
    rows = (asdict(row) | {"words": "; ".join(row.words)} for row in found.rows)
    name = f"compare-{found.before.first_day}-{found.after.first_day}.csv"
    return CsvResponse.of_rows(name, rows, COLUMNS)


def _compare(db: Db, settings: Settings, choice: SpanChoice, now: float) -> BeforeAndAfter:
    history, event = require_history(db, choice.model, now=now), _event(db, choice)
    if choice.issue is not None and choice.issue not in history.names:
        name = issues.get(db, choice.issue).name
        raise NotFoundError(f"Model {history.number} does not have the issue {name!r}.")
    ids = None if choice.issue is None else [choice.issue]
    spans = choose_spans(
        history,
        before=None if choice.before is None else parse_span("before", choice.before),
        after=None if choice.after is None else parse_span("after", choice.after),
        event=event,
        days=choice.days,
        period=choice.period,
    )
    chosen = choice.in_place_of(settings.trends)
    segment = parse_segment(choice.segment) if choice.segment else None
    per = bases.named(db, choice.per) if choice.per else None
    found = compare_spans(
        history, chosen, *spans, segment=segment, issue_ids=ids, by=choice.by, per=per
    )
    found = with_words(history, found)
    return BeforeAndAfter(
        **vars(found),
        event=Event.of(event, issues.names(db)) if event else None,
        summary=volume_in_words(found),
        fixes=judge_fixes(found, event, ids),
    )


def _event(db: Db, choice: SpanChoice) -> events.Event | None:
    if choice.event_id is None:
        return None if choice.event is None else events.named(db, choice.event)
    if choice.event is not None:
        raise UsageError("Give the event's name or its id, not both.")
    return events.get(db, choice.event_id)
