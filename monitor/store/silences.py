"""Silences: for a time, matching alerts open as usual but nobody is told."""

from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, select

from monitor.errors import NotFoundError
from monitor.store.schema.alerts import silences


@dataclass(frozen=True)
class Silence:
    id: int
    issue_id: int | None
    """None for every issue, and for the alerts about no issue."""
    rule: str | None
    """None for every rule."""
    until: int
    reason: str

    def covers(self, issue_id: int | None, rule: str) -> bool:
        return self.issue_id in (None, issue_id) and self.rule in (None, rule)


def add_silence(
    db: Connection, *, issue_id: int | None, rule: str | None, until: int, reason: str = ""
) -> Silence:
    statement = insert(silences).values(issue_id=issue_id, rule=rule, until=until, reason=reason)
    return Silence(*db.execute(statement.returning(silences)).one())


def active_silences(db: Connection, now: int) -> list[Silence]:
    query = select(silences).where(silences.c.until > now).order_by(silences.c.id)
    return [Silence(*row) for row in db.execute(query)]


def remove_silence(db: Connection, silence_id: int) -> None:
    removal = delete(silences).where(silences.c.id == silence_id)
    if not 0 < silence_id < 2**63 or not db.execute(removal).rowcount:
        raise NotFoundError(f"There is no silence {silence_id}")
