"""Events: named days, such as a release or a fix. One name may be given to several days."""

from dataclasses import dataclass
from datetime import date

from sqlalchemy import ColumnElement, delete, func, select

from monitor.cases.days import to_date, to_day
from monitor.cases.example import issue_key, tidy_name
from monitor.cases.limits import MAX_NAME_LENGTH
from monitor.errors import NotFoundError, UsageError
from monitor.store.engine.bulk import upsert
from monitor.store.engine.database import Db
from monitor.store.examples import issues
from monitor.store.schema.calendar import events

_DAYS = range(to_day(date(1900, 1, 1)), to_day(date(2200, 1, 1)) + 1)
_NAMES_SUGGESTED = 10


@dataclass(frozen=True)
class Event:
    id: int
    name: str
    day: int
    issue_id: int | None
    """The issue that it was meant to fix, or the one that that has since been merged into."""

    def concerns(self, issue_id: int | None) -> bool:
        """A fix concerns its own issue and the stream as a whole. Any other event concerns all."""
        return issue_id is None or self.issue_id in (None, issue_id)


def add(db: Db, name: str, day: int, issue_id: int | None = None) -> Event:
    """The same name and day again is the same event, so a deploy script may be run twice."""
    name = checked_name(name)
    if day not in _DAYS:
        raise UsageError(f"An event's day must be from 1900 to 2199, and this is {to_date(day)}.")
    if issue_id is not None:
        issues.get(db, issue_id)
    row = upsert(db, events).values(key=issue_key(name), day=day, name=name, issue_id=issue_id)
    again = {"name": name, "issue_id": func.coalesce(row.excluded.issue_id, events.c.issue_id)}
    statement = row.on_conflict_do_update(index_elements=["key", "day"], set_=again)
    return get(db, db.scalars(statement.returning(events.c.id)).one())


def listed(db: Db, days: range = _DAYS) -> list[Event]:
    """Oldest first."""
    return _read(db, events.c.day.between(days.start, days.stop - 1))


def get(db: Db, event_id: int) -> Event:
    if not (0 < event_id < 2**31 and (found := _read(db, events.c.id == event_id))):
        raise NotFoundError(f"There is no event with the id {event_id}.")
    return found[0]


def named(db: Db, name: str, day: int | None = None) -> Event:
    """The latest event of that name, or the one on `day`. Case and spacing do not matter."""
    found = _read(db, events.c.key == issue_key(checked_name(name)))
    if matching := [event for event in found if day in (None, event.day)]:
        return matching[-1]
    if found:
        days = ", ".join(str(to_date(event.day)) for event in found[-_NAMES_SUGGESTED:])
        raise NotFoundError(f"The event {name!r} is not on that day, but on {days}.")
    newest = ", ".join(event.name for event in listed(db)[::-1][:_NAMES_SUGGESTED])
    hint = f"The newest are: {newest}." if newest else "There are no events yet."
    raise NotFoundError(f"There is no event named {name!r}. {hint}")


def remove(db: Db, event_id: int) -> None:
    db.execute(delete(events).where(events.c.id == get(db, event_id).id))


def _read(db: Db, chosen: ColumnElement[bool]) -> list[Event]:
    rows = db.execute(select(events).where(chosen).order_by(events.c.day, events.c.id)).all()
    chains = issues.merge_chains(db) if any(row.issue_id for row in rows) else {}
    return [Event(row.id, row.name, row.day, chains.get(row.issue_id, [None])[-1]) for row in rows]


def checked_name(name: str, of: str = "An event") -> str:
    """On one line, and printable. Raises UsageError for one that is empty or too long."""
    # Neither database takes a lone surrogate, which is what a shell's stray byte becomes.
    name = tidy_name(name.encode(errors="replace").decode())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise UsageError(
            f"{of}'s name takes 1 to {MAX_NAME_LENGTH} characters, and this has {len(name):,}."
        )
    return name
