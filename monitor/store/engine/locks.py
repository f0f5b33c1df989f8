"""PostgreSQL's advisory locks on one product's store, each held until its transaction ends.

SQLite has one writer at a time, so there they are always free.
"""

from enum import IntEnum

from sqlalchemy import Connection, text

from monitor.store.engine.bulk import is_postgres


class Lock(IntEnum):
    """Workers of different releases must agree on these numbers. Migrations take 0."""

    LIVE_MODELS = 1
    ISSUES = 2
    HISTOGRAM_SUMS = 10


def hold(db: Connection, lock: Lock, *, shared: bool = False) -> None:
    """Blocks until the lock is held."""
    if is_postgres(db):
        _call(db, "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock", lock)


def try_hold(db: Connection, lock: Lock) -> bool:
    """False, at once, if another transaction holds it."""
    return not is_postgres(db) or bool(_call(db, "pg_try_advisory_xact_lock", lock))


def _call(db: Connection, function: str, lock: Lock) -> object:
    return db.scalar(text(f"SELECT {function}(hashtext(current_schema()), {lock.value})"))
