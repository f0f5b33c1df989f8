"""The stored estimates for the configured method: what gauges, remote read and the view show."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Row, bindparam, delete, select, update

from monitor.cases.days import ALL_DAYS
from monitor.errors import ConflictError
from monitor.quantify.histograms import Floats
from monitor.store.engine.bulk import among, insert_rows
from monitor.store.engine.database import Db
from monitor.store.models.histograms import DayTotal, fold
from monitor.store.models.models import ModelInfo
from monitor.store.schema.models import days, estimates, models
from monitor.store.segments import series


@dataclass(frozen=True)
class Rewrite:
    """New estimates for every day from `from_day` on, and what they were computed from."""

    model: ModelInfo
    method: str
    estimated_with: str
    changed_days: list[DayTotal]
    first_day: int
    from_day: int
    rows: Iterable[tuple[Any, ...]]
    """Day, issue, starts, ends, status, drift, cases and FIGURES."""


def rewrite(db: Db, new: Rewrite) -> None:
    """Raises ConflictError if another worker has rewritten them since `new.model` was read."""
    number, revision = new.model.number, new.model.estimates_revision
    claimed = (
        update(models)
        .where(models.c.number == number, models.c.estimates_revision == revision)
        .values(
            method=new.method, estimated_with=new.estimated_with, estimates_revision=revision + 1
        )
    )
    if not db.execute(claimed).rowcount:
        raise ConflictError(f"Model {number}'s estimates were rewritten meanwhile.")
    for outdated in (estimates.c.day >= new.from_day, estimates.c.day < new.first_day):
        db.execute(delete(estimates).where(estimates.c.model == number, outdated))
    insert_rows(db, estimates, ((number, *row) for row in new.rows))
    series.mark_stale(db, number, new.from_day)
    if new.changed_days:
        # A day may so far be only pending. Holding the sums also keeps ingest off these rows.
        fold(db, number)
        db.execute(
            update(days)
            .where(days.c.model == number, days.c.day == bindparam("changed"))
            .values(estimated_revision=bindparam("seen")),
            [{"changed": day.day, "seen": day.revision} for day in new.changed_days],
        )


def mark_outdated(db: Db, model: int) -> None:
    """Have the next refresh compute them all again."""
    db.execute(update(days).where(days.c.model == model).values(revision=days.c.revision + 1))


def read(
    db: Db,
    model: int,
    first_day: int | None = None,
    last_day: int | None = None,
    issues: Collection[int] | None = None,
) -> Iterator[Row[Any]]:
    """Rows by day and issue id, with `starts` and `ends` (the day's, in seconds) and FIGURES."""
    query = select(estimates).where(_chosen(db, model, first_day, last_day, issues))
    in_order = query.order_by(estimates.c.day, estimates.c.issue)
    return iter(db.execute(in_order.execution_options(yield_per=10_000)))


def read_shares(db: Db, model: int, issues: Collection[int], days: range) -> dict[int, Floats]:
    """Each issue's share on each of the days, NaN where it is null."""
    shares = {issue: np.full(len(days), np.nan) for issue in issues}
    known = select(estimates.c.issue, estimates.c.day, estimates.c.share).where(
        estimates.c.model == model,
        estimates.c.day.between(days.start, days.stop - 1),
        estimates.c.share.is_not(None),
    )
    for issue, day, share in db.execute(known.execution_options(yield_per=10_000)):
        shares[issue][day - days.start] = share
    return shares


def drifting(
    db: Db, model: int, first_day: int, issues: Collection[int] | None = None
) -> list[tuple[int, int]]:
    """The (issue, day) pairs whose window has the drift warning."""
    flagged = select(estimates.c.issue, estimates.c.day).where(
        _chosen(db, model, first_day, None, issues), estimates.c.drift
    )
    return [(issue, day) for issue, day in db.execute(flagged)]


def stored_days(db: Db, model: int) -> range:
    """From the first day that has stored estimates to the last."""
    one_day = select(estimates.c.day).where(estimates.c.model == model).limit(1)
    first = db.scalar(one_day.order_by(estimates.c.day))
    last = db.scalar(one_day.order_by(estimates.c.day.desc()))
    return range(0) if first is None or last is None else range(first, last + 1)


def _chosen(
    db: Db, model: int, first_day: int | None, last_day: int | None, issues: Collection[int] | None
) -> ColumnElement[bool]:
    own = estimates.c.model == model
    first = ALL_DAYS.start if first_day is None else first_day
    last = ALL_DAYS.stop if last_day is None else last_day
    if issues is None:
        return own & estimates.c.day.between(first, last)
    # Naming each day lets the database seek to the rows, however many other issues there are.
    stored = stored_days(db, model)
    wanted = range(max(first, stored.start), min(last + 1, stored.stop))
    return own & among(db, estimates.c.day, wanted) & among(db, estimates.c.issue, issues)
