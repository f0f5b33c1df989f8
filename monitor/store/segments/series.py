"""Segments' stored estimates, and which of them are out of date.

Refreshing a model's own estimates only marks its segments stale from a day. Each is then
computed by itself, later: claim it, read a snapshot, and write. A mark made after the claim
survives the write, and of two workers only the one with the later claim may write.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, case, delete, select, tuple_, update

from monitor.cases.days import ALL_DAYS
from monitor.errors import ConflictError
from monitor.store.engine.bulk import insert_rows
from monitor.store.engine.database import Db
from monitor.store.schema.segments import segment_estimates as estimates
from monitor.store.schema.segments import segment_series as series

ALWAYS, NEVER = ALL_DAYS.start, ALL_DAYS.stop
"""The `stale_from` of a series with no estimates, and of one that is up to date."""


class KeptSeries(NamedTuple):
    segment: int
    field: str
    value: str
    estimated_with: str | None
    stale_from: int


def listed(db: Db, model: int) -> list[KeptSeries]:
    """The one that has waited longest comes first."""
    own = select(*(series.c[name] for name in KeptSeries._fields)).where(series.c.model == model)
    in_turn = own.order_by(series.c.claimed, series.c.segment)
    return [KeptSeries(*row) for row in db.execute(in_turn)]


def keep_only(db: Db, model: int, numbers: Mapping[tuple[str, str], int]) -> None:
    """Have a series for each of these (field, value) pairs, by its number, and for no other."""
    _drop(db, (series.c.model == model) & series.c.segment.not_in(numbers.values()))
    rows = [(model, n, *pair, None, ALWAYS, ALWAYS, None, 0.0) for pair, n in numbers.items()]
    insert_rows(db, series, rows, "ON CONFLICT DO NOTHING")


def drop_numbers(db: Db, numbers: Collection[int]) -> None:
    """Under every model."""
    _drop(db, series.c.segment.in_(numbers))


def drop_values(db: Db, pairs: Collection[tuple[str, str]]) -> None:
    """Under every model."""
    _drop(db, tuple_(series.c.field, series.c.value).in_(pairs))


def mark_stale(db: Db, model: int, from_day: int) -> None:
    marks = (series.c.stale_from, series.c.marked_from)
    earliest = {mark: case((mark > from_day, from_day), else_=mark) for mark in marks}
    db.execute(update(series).where(series.c.model == model).values(earliest))


def claim(db: Db, model: int, segment: int, token: str, now: float) -> None:
    """Commit this before taking the snapshot that the estimates are computed from."""
    db.execute(
        update(series)
        .where(series.c.model == model, series.c.segment == segment)
        .values(claim=token, claimed=now, marked_from=NEVER)
    )


def rewrite(
    db: Db,
    model: int,
    segment: int,
    token: str,
    estimated_with: str,
    unchanged: range,
    rows: Iterable[tuple[Any, ...]],
) -> None:
    """Put rows in place of all but those of the `unchanged` days.

    Raises ConflictError if the series has been dropped, or claimed by another worker.
    """
    own = (estimates.c.model == model, estimates.c.segment == segment)
    for outdated in (estimates.c.day >= unchanged.stop, estimates.c.day < unchanged.start):
        db.execute(delete(estimates).where(*own, outdated))
    insert_rows(db, estimates, ((model, segment, *row) for row in rows))
    # Last, because it locks the row, and the model's own refresh would wait for that.
    finished = (
        update(series)
        .where(series.c.model == model, series.c.segment == segment, series.c.claim == token)
        .values(estimated_with=estimated_with, stale_from=series.c.marked_from, claim=None)
    )
    if not db.execute(finished).rowcount:
        raise ConflictError("Another worker is refreshing the same segment.")


def _drop(db: Db, which: ColumnElement[bool]) -> None:
    dropped = db.execute(delete(series).where(which).returning(series.c.model, series.c.segment))
    for model, segment in dropped.all():
        db.execute(
            delete(estimates).where(estimates.c.model == model, estimates.c.segment == segment)
        )
