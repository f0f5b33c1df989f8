"""Questions about the stored cases whose cost does not grow with the store."""

from sqlalchemy import Connection, func, select

from monitor.store.schema.cases import cases


def count_up_to(db: Connection, most: int, start: int, stop: int) -> int:
    """How many cases lie from one instant up to another, or `most` if there are more."""
    some = select(cases.c.instant).where(cases.c.instant >= start, cases.c.instant < stop)
    return db.scalar(select(func.count()).select_from(some.limit(most).subquery())) or 0


def newest_seq(db: Connection) -> int:
    """Grows with every new case."""
    return db.scalar(select(func.max(cases.c.seq))) or 0


def oldest_instant(db: Connection) -> int | None:
    return db.scalar(select(func.min(cases.c.instant)))
