"""Alerts, open and past, and silencing them."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from typing import Annotated, Self

from fastapi import APIRouter, Path, Query
from pydantic import Field

from monitor.alerts.backlog import read_backlog
from monitor.alerts.listing import AlertRow, list_alerts
from monitor.alerts.wording.stream import cases_page
from monitor.cases.days import SECOND, to_date, to_datetime, to_day
from monitor.config import Rule
from monitor.explore.unnamed.groups import describe, stored_groups
from monitor.store.alerts import alerts, outbox, silences
from monitor.store.engine.database import Db
from monitor.store.examples import issues
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.shapes import Id, Number, Offset, Shape, Words

router = APIRouter(tags=["Alerts"])

Limit = Annotated[int, Query(ge=1, le=1000)]
Receiver = Annotated[str, Path(pattern=r"^[\w.-]{1,40}$", description="The receiver's name.")]


class Alert(Shape):
    rule: str
    issue_id: int | None
    """Null for an alert about the stream as a whole."""
    issue: str | None
    model: int | None
    started: date
    ended: date | None
    """Null while it is open."""
    summary: str
    page: str
    """Where to read its cases, below the address of the pages."""
    label_page: str | None = None
    """Where to label some of its cases, if the methods disagree widely about their share."""
    silenced_until: datetime | None = None
    subject: str | None = None
    """What tells apart a rule's alerts about no issue: an emerging group, or a topic."""
    words: list[str] = Field(default_factory=list)
    """An emerging group's words."""


class Alerts(Shape):
    alerts: list[Alert]
    """Newest first."""
    more: bool


class Undelivered(Shape):
    receiver: str
    messages: int
    """`waiting` and `refused` together."""
    error: str
    waiting: int
    """Those that failed, or are queued behind one that did."""
    next_attempt: datetime | None
    """Null if none is waiting, or if the receiver has asked for no more."""
    refused: int
    """Those that are set aside, until they are sent again or dismissed."""


class MessageCount(Shape):
    messages: int


class OpenAlerts(Shape):
    alerts: list[Alert]
    """Newest first."""
    total: int
    undelivered: list[Undelivered]
    """The receivers whose last attempt failed, or that have refused a message."""


class NewSilence(Shape):
    issue_id: Number | None = None
    """Null for every issue."""
    rule: Rule | None = None
    """Null for every rule."""
    subject: str | None = Field(None, max_length=300)
    """That of an open alert. Null for every subject."""
    hours: float = Field(gt=0, le=366 * 24)
    reason: Words = ""


class Silence(Shape):
    id: int
    issue_id: int | None
    issue: str | None
    rule: str | None
    until: datetime
    reason: str
    subject: str | None

    @classmethod
    def of(cls, silence: silences.Silence, names: dict[int, str]) -> Self:
        return cls(
            id=silence.id,
            issue_id=silence.issue_id,
            issue=None if silence.issue_id is None else names.get(silence.issue_id),
            rule=silence.rule,
            until=to_datetime(silence.until),
            reason=silence.reason,
            subject=silence.subject,
        )


class Silences(Shape):
    silences: list[Silence]


@router.get("/alerts/open")
def open_alerts(
    store: StoreDep, clock: ClockDep, limit: Limit = 200, offset: Offset = 0
) -> OpenAlerts:
    """The alerts that are open now."""
    now = clock()
    with store.reading() as db:
        found = alerts.open_alerts(db)[::-1]
        shown = _shown(db, map(_raised, found[offset : offset + limit]), now)
        undelivered = list(_undelivered(db, now))
    return OpenAlerts(alerts=shown, total=len(found), undelivered=undelivered)


@router.get("/alerts")
def raised_alerts(
    store: StoreDep, clock: ClockDep, limit: Limit = 50, offset: Offset = 0
) -> Alerts:
    """The alerts that the service raised while it ran, under any model."""
    with store.reading() as db:
        found = alerts.raised_alerts(db, limit=limit + 1, offset=offset)
        shown = _shown(db, map(_raised, found[:limit]), clock())
    return Alerts(alerts=shown, more=len(found) > limit)


@router.get("/issues/{issue_id}/alerts")
def alerts_of_issue(
    issue_id: Id,
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
    limit: Limit = 500,
    offset: Offset = 0,
) -> Alerts:
    """The alerts that the rules give over the active model's whole history of an issue."""
    now = clock()
    with store.reading() as db:
        issues.get(db, issue_id)
        rows = list_alerts(db, settings, int(now * SECOND), issue_ids=[issue_id])
        found = [row for row in reversed(rows) if row.issue_id is not None]
        about = {row.issue_id for row in found}
        raised = [a for each in about for a in alerts.raised_alerts(db, issue_id=each, limit=1000)]
        shown = _shown(db, (_judged(row, raised) for row in found[offset : offset + limit]), now)
    return Alerts(alerts=shown, more=len(found) > offset + limit)


@router.get("/silences")
def active_silences(
    store: StoreDep, clock: ClockDep, limit: Limit = 1000, offset: Offset = 0
) -> Silences:
    """The silences that have not run out."""
    with store.reading() as db:
        names = issues.names(db)
        found = silences.active_silences(db, int(clock() * SECOND))[offset : offset + limit]
    return Silences(silences=[Silence.of(silence, names) for silence in found])


@router.post("/silences", status_code=201)
def add_silence(new: NewSilence, store: StoreDep, clock: ClockDep) -> Silence:
    """For a time, matching alerts open as usual but nobody is notified."""
    until = int((clock() + 3600 * new.hours) * SECOND)
    with store.writing() as db:
        if new.issue_id is not None:
            issues.get(db, new.issue_id)
        added = silences.add_silence(
            db,
            issue_id=new.issue_id,
            rule=new.rule,
            until=until,
            reason=new.reason,
            subject=new.subject,
        )
        return Silence.of(added, issues.names(db))


@router.delete("/silences/{silence_id}", status_code=204)
def end_silence(silence_id: Id, store: StoreDep) -> None:
    """End a silence before its time."""
    with store.writing() as db:
        silences.remove_silence(db, silence_id)


@router.post("/outbox/{receiver}/retry")
def send_again(receiver: Receiver, store: StoreDep) -> MessageCount:
    """Send a receiver's failed and refused messages again now."""
    with store.writing() as db:
        return MessageCount(messages=outbox.send_again(db, receiver))


@router.delete("/outbox/{receiver}/refused")
def dismiss_refused(receiver: Receiver, store: StoreDep) -> MessageCount:
    """Delete the messages that a receiver has refused."""
    with store.writing() as db:
        return MessageCount(messages=outbox.dismiss_refused(db, receiver))


def _undelivered(db: Db, now: float) -> Iterator[Undelivered]:
    for receiver in sorted({each.receiver for each in outbox.waiting_messages(db) if each.error}):
        backlog = read_backlog(db, receiver, now)
        waiting = backlog.waiting if backlog.waiting and backlog.waiting[0].error else []
        if not (failed := waiting[:1] or backlog.refused[-1:]):
            continue
        due = max(waiting[0].next_attempt_at, int(now * SECOND)) if waiting else outbox.NEVER
        yield Undelivered(
            receiver=receiver,
            messages=len(waiting) + len(backlog.refused),
            error=failed[0].error or "",
            waiting=len(waiting),
            next_attempt=None if due == outbox.NEVER else to_datetime(due),
            refused=len(backlog.refused),
        )


def _raised(alert: alerts.Alert) -> Alert:
    page = alert.details.page
    if alert.rule == "volume" and page == "/":  # As the first release stored it.
        page = cases_page(alert.details.since or alert.started, alert.last_active)
    return Alert(
        rule=alert.rule,
        issue_id=alert.issue_id,
        issue=alert.issue,
        model=alert.model,
        started=to_date(alert.started),
        ended=None if alert.ended is None else to_date(alert.ended),
        summary=alert.details.summary,
        page=page,
        label_page=alert.details.label_page,
        subject=alert.subject if alert.subject and alert.issue_id is None else None,
    )


def _judged(row: AlertRow, raised: Iterable[alerts.Alert]) -> Alert:
    """If the service raised the same episode, the link is that alert's, as on the other pages."""
    shared = {name: getattr(row, name) for name in Alert.model_fields.keys() & vars(row).keys()}
    for alert in raised:
        is_earlier = alert.ended is not None and alert.ended < to_day(row.started)
        is_later = row.ended is not None and to_day(row.ended) <= alert.started
        if (
            (alert.rule, alert.issue_id) == (row.rule, row.issue_id)
            and not is_earlier
            and not is_later
        ):
            return Alert.model_validate(shared | {"page": alert.details.page})
    return Alert.model_validate(shared)


def _shown(db: Db, found: Iterable[Alert], now: float) -> list[Alert]:
    """Stored alerts as the API gives them, with the issues' current names and the silences."""
    found = list(found)
    subjects = {alert.subject for alert in found if alert.rule == "emerging"}
    # Words are case text, so they are read from the cases and never kept with the alert.
    words = {
        group.subject: describe(db, group.peak.surge).words
        for group in (stored_groups(db) if subjects else ())
        if group.subject in subjects
    }
    names = issues.names(db)
    active = silences.active_silences(db, int(now * SECOND))

    def show(alert: Alert) -> Alert:
        ends = [s.until for s in active if s.covers(alert.issue_id, alert.rule, alert.subject)]
        until = to_datetime(max(ends)) if ends and alert.ended is None else None
        name = alert.issue if alert.issue_id is None else names[alert.issue_id]
        own = words.get(alert.subject or "", [])
        return alert.model_copy(update={"issue": name, "silenced_until": until, "words": own})

    return [show(alert) for alert in found]
