"""Sums over a long stretch of days' histograms, kept for as long as none of those days changes.

A segment's estimate for one window depends on the sum of all its earlier days, and every issue's
trend shows the same count of cases with tags. Reading years of them again for each request would
take most of its time.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from monitor.quantify.histograms import Ints
from monitor.store.engine.database import Db
from monitor.store.models import histograms
from monitor.store.models.histograms import DayTotal, Layer
from monitor.store.models.models import ModelInfo
from monitor.store.models.packing import BLOCK_ISSUES

STEP_DAYS = 16
"""A stretch should end on a multiple of this, so that it stays the same for a while."""
_MOST_KEPT = 512
"""Of about 64 KB each."""

_kept: WeakKeyDictionary[object, dict[tuple[object, ...], Ints]] = WeakKeyDictionary()
"""By store. The one that was used last comes last."""


def cases_in(
    db: Db,
    model: ModelInfo,
    totals: Sequence[DayTotal],
    segment: int,
    columns: Collection[int],
    span: range,
) -> dict[int, Ints]:
    """By an issue's column, its cases in each bin over the span. `totals` is from `read_days`."""
    state, sums = _state(model, totals, segment, span), {}
    for block in {column // BLOCK_ISSUES for column in columns}:
        read = partial(histograms.read_sum, db, model.number, segment, block, span)
        sums[block] = _kept_or_read(db, (*state, block), read)
    return {column: sums[column // BLOCK_ISSUES][column % BLOCK_ISSUES] for column in columns}


def cases_with_tags(
    db: Db, model: ModelInfo, totals: Sequence[DayTotal], segment: int, span: range
) -> tuple[Ints, Ints]:
    """The days of the span that have cases with tags, and how many each has."""

    def read(days: range) -> Ints:
        # Every issue's histogram holds all of them, so the first one's will do.
        found = histograms.read_totals(db, model.number, segment, Layer.TAGGED, days, range(1))
        return np.column_stack(found)

    settled = range(span.start, span.stop - span.stop % STEP_DAYS - STEP_DAYS)
    if len(settled) < STEP_DAYS:
        rows = read(span)
    else:
        key = (*_state(model, totals, segment, settled), Layer.TAGGED)
        before = _kept_or_read(db, key, partial(read, settled))
        rows = np.vstack([before, read(range(settled.stop, span.stop))])
    return rows[:, 0], rows[:, 1:]


def _state(
    model: ModelInfo, totals: Sequence[DayTotal], segment: int, span: range
) -> tuple[object, ...]:
    # Every change raises its day's revision.
    version = hash(tuple(each[:3] for each in totals if span.start <= each.day < span.stop))
    return model.number, model.digest, segment, span, version


def _kept_or_read(db: Db, key: tuple[object, ...], read: Callable[[], Ints]) -> Ints:
    kept = _kept.setdefault(db.engine, {})
    if (found := kept.pop(key, None)) is None:
        found = read()
    kept[key] = found
    for oldest in list(kept)[:-_MOST_KEPT]:
        kept.pop(oldest, None)
    return found
