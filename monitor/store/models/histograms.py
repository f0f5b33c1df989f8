"""Per-day histograms: the sums of the stored bins. Every read includes the pending changes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from operator import add
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import (
    CompoundSelect,
    Result,
    Select,
    Table,
    bindparam,
    delete,
    literal,
    select,
    union_all,
    update,
)

from monitor.cases.days import ALL_DAYS
from monitor.model.frozen import Model
from monitor.quantify.histograms import BINS, Histograms, Ints
from monitor.store.engine.bulk import among, insert_rows, replacing
from monitor.store.engine.database import Db
from monitor.store.engine.locks import Lock, hold, try_hold
from monitor.store.models import packing, pending
from monitor.store.models.packing import BLOCK_ISSUES
from monitor.store.models.pending import HistogramKey as HistogramKey
from monitor.store.schema.models import days, histograms, pending_days, pending_histograms

ALL_CASES = 0
"""The number of the segment that every case belongs to."""
OTHER = "(other)"
"""The value that pools all those of a segment field that a model does not keep."""
ERASED = ""
"""Stands in a model for a value that only forgotten cases had. No case has an empty value."""

_UNPACKED_AT_ONCE = 25_000
"""Issues times days times planes, which bounds the memory of a read."""
_KEY = ("segment", "block", "day")
_WITH_PENDING = (histograms, pending_histograms)
_DAYS: CompoundSelect[*tuple[Any, ...]] = union_all(
    select(*days.c["day", "cases", "revision", "estimated_revision"]).where(
        days.c.model == bindparam("model")
    ),
    select(pending_days.c.day, pending_days.c.cases, literal(1), literal(0)).where(
        pending_days.c.model == bindparam("model")
    ),
)
_SPAN = union_all(
    *(
        select(*table.c[_KEY], table.c.packed).where(
            table.c.model == bindparam("model"),
            table.c.segment == bindparam("segment"),
            table.c.block.in_(bindparam("blocks", expanding=True)),
            table.c.day.between(bindparam("first"), bindparam("last")),
        )
        for table in _WITH_PENDING
    )
).execution_options(binary=True)


class Layer(IntEnum):
    """Which cases a histogram is of. Its blocks of issues are numbered from this value."""

    ALL = 0
    TAGGED = 1_000
    """Those that have tags, or an empty list of them."""
    TAGGED_WITH_ISSUE = 2_000
    """For each issue, those that have a tag that means it."""
    UNSCORED = 3_000
    """Those that the model has no score for, which are in no other layer. It has one bin."""


class DayTotal(NamedTuple):
    day: int
    cases: int
    revision: int
    estimated_revision: int


@dataclass
class HistogramChange:
    """What some cases add to, or take from, one model's histograms."""

    cases: Counter[int] = field(default_factory=Counter)
    """By day."""
    packed: dict[HistogramKey, bytes | None] = field(default_factory=dict)

    def include(self, other: "HistogramChange") -> None:
        self.cases.update(other.cases)
        for key, packed in other.packed.items():
            self.packed[key] = packing.add(self.packed.get(key), packed)


def segment_numbers(model: Model) -> dict[tuple[str, str], int]:
    """The number under which each of a model's (field, value) pairs is stored."""
    pairs = [
        (name, value) for name in sorted(model.segments) for value in (*model.segments[name], OTHER)
    ]
    numbered = enumerate(pairs, start=ALL_CASES + 1)
    return {pair: number for number, pair in numbered if pair[1] != ERASED}


def apply(db: Db, model: int, change: HistogramChange) -> None:
    """It waits for no other writer: if one holds the sums, the change is left pending."""
    if not change.cases:
        return
    if try_hold(db, Lock.HISTOGRAM_SUMS):
        _add_with_pending(db, model, change)
    else:
        pending.append(db, model, change.cases, change.packed)


def fold(db: Db, model: int) -> None:
    """Add the pending changes to the sums, and hold those until this transaction ends."""
    hold(db, Lock.HISTOGRAM_SUMS)
    _add_with_pending(db, model, HistogramChange())


def _add_with_pending(db: Db, model: int, change: HistogramChange) -> None:
    total, revisions = HistogramChange(), Counter(change.cases.keys())
    total.include(change)
    cases, packed = pending.take(db, model)
    for day, added in cases:
        total.cases[day] += added
        revisions[day] += 1
    for key, own in packed:
        total.packed[key] = packing.add(total.packed.get(key), own)
    if total.cases:
        _add(db, model, total, revisions)


def _add(db: Db, model: int, change: HistogramChange, revisions: Counter[int]) -> None:
    """A day's revision rises by one for each change, as readers saw while they were pending."""
    insert_rows(
        db,
        days,
        [(model, day, cases, revisions[day], 0) for day, cases in sorted(change.cases.items())],
        "ON CONFLICT (model, day) DO UPDATE"
        " SET cases = days.cases + excluded.cases, revision = days.revision + excluded.revision",
    )
    stored = _read_keys(db, model, change.packed, (histograms,))
    sums = {key: packing.add(stored.get(key), packed) for key, packed in change.packed.items()}
    kept = [(model, *key, sums[key]) for key in sorted(sums) if sums[key]]
    insert_rows(db, histograms, kept, replacing(histograms))
    if emptied := [dict(zip("sbd", key, strict=True)) for key in sums if not sums[key]]:
        row = (histograms.c.segment, histograms.c.block, histograms.c.day)
        same_key = (column == bindparam(name) for column, name in zip(row, "sbd", strict=True))
        db.execute(delete(histograms).where(histograms.c.model == model, *same_key), emptied)


def replace_day(db: Db, model: int, day: int, change: HistogramChange) -> None:
    """Put this in place of all that a day has. The caller holds `models.lock_exclusive`."""
    dropped, _ = pending.take(db, model, day)
    db.execute(update(days).where(days.c.model == model, days.c.day == day).values(cases=0))
    db.execute(delete(histograms).where(histograms.c.model == model, histograms.c.day == day))
    whole = HistogramChange(Counter({day: change.cases[day]}), change.packed)
    _add(db, model, whole, Counter({day: len(dropped) + 1}))


def read_days(db: Db, model: int) -> list[DayTotal]:
    """Each day's totals, in order. A day whose cases were all deleted is listed with 0 cases."""
    totals: dict[int, DayTotal] = {}
    for row in db.execute(_DAYS, {"model": model}).all():
        if before := totals.get(row[0]):
            totals[row[0]] = DayTotal(row[0], *map(add, before[1:], row[1:]))
        else:
            totals[row[0]] = DayTotal(*row)
    return sorted(totals.values())


def read_unscored(db: Db, model: int, segment: int = ALL_CASES) -> dict[int, int]:
    """How many cases the model has no score for, by day and in order. Days with none are absent."""
    found, totals = read_totals(db, model, segment, Layer.UNSCORED, ALL_DAYS, range(1))
    return dict(zip(found.tolist(), totals[:, 0].tolist(), strict=True))


def keys_by_day(db: Db, model: int) -> dict[int, list[HistogramKey]]:
    summed, waiting = (
        {(s, b, d) for s, b, d in db.execute(select(*own.c[_KEY]).where(own.c.model == model))}
        for own in _WITH_PENDING
    )
    # A pending change may have emptied its histogram.
    emptied = waiting - _read_keys(db, model, waiting).keys()
    by_day = defaultdict(list)
    for key in (summed | waiting) - emptied:
        by_day[key[2]].append(key)
    return by_day


def holds(db: Db, model: int, packed: Mapping[HistogramKey, bytes | None]) -> bool:
    """Whether the store has exactly these histograms under these keys."""
    stored = _read_keys(db, model, packed)
    return all(packing.same(stored.get(key), packed[key]) for key in packed)


def read_daily(
    db: Db,
    model: int,
    segment: int,
    columns: Collection[int],
    span: range,
    *,
    costs: bool,
    layer: Layer = Layer.ALL,
) -> Iterator[tuple[int, Histograms]]:
    """Each issue's histograms, with a row for every day of `span`.

    `columns` are the issues' positions in the model. Each is yielded, in order, with its
    histograms.
    """
    blocks = defaultdict(list)
    for column in sorted(columns):
        blocks[column // BLOCK_ISSUES].append(column)
    for block, wanted in blocks.items():
        rows = _read_span(db, model, segment, [layer + block], span)
        offsets = [column % BLOCK_ISSUES for column in wanted]
        at_once = _UNPACKED_AT_ONCE // (len(rows) * (packing.PLANES if costs else 1) + 1) + 1
        for first in range(0, len(wanted), at_once):
            some = slice(first, first + at_once)
            yield from zip(wanted[some], _by_issue(rows, offsets[some], span, costs), strict=True)


def read_sum(db: Db, model: int, segment: int, block: int, span: range) -> Ints:
    """(BLOCK_ISSUES, BINS): a block's cases, added up over the days of `span`."""
    total = np.zeros(BLOCK_ISSUES * BINS, np.int64)
    for packed in _read_span(db, model, segment, [block], span).values():
        cells = packing.unpack(packed, costs=False)
        total[cells.columns] += cells.values[0]
    return total.reshape(BLOCK_ISSUES, BINS)


def read_totals(
    db: Db, model: int, segment: int, layer: Layer, span: range, issues: range
) -> tuple[Ints, Ints]:
    """The days of `span` that have cases in a layer, and for each how many.

    The totals have a column for each of `issues`, which are positions in the model.
    """
    blocks = [layer + block for block in sorted({column // BLOCK_ISSUES for column in issues})]
    by_day: dict[int, Ints] = defaultdict(lambda: np.zeros(len(issues), np.int64))
    for (_, block, day), packed in _read_span(db, model, segment, blocks, span).items():
        first = (block - layer) * BLOCK_ISSUES
        cells = packing.unpack(
            packed, range(issues.start - first, issues.stop - first), costs=False
        )
        columns = first - issues.start + cells.columns // BINS
        np.add.at(by_day[day], columns, cells.values[0])
    found = sorted(by_day)
    totals = np.array([by_day[day] for day in found], np.int64)
    return np.array(found, np.int64), totals.reshape(len(found), len(issues))


def _by_issue(
    stored: Mapping[HistogramKey, bytes], offsets: list[int], span: range, costs: bool
) -> Iterator[Histograms]:
    """For some issues of one block, given by their places in it."""
    wanted = range(offsets[0], offsets[-1] + 1)
    cells = packing.DaysOfCells(packing.unpack(one, wanted, costs=costs) for one in stored.values())
    rows = np.array([day - span.start for _, _, day in stored], np.intp)
    for offset in offsets:
        days, bins, values = cells.of_issue(offset)
        dense = np.zeros((4, len(span), BINS))
        dense[: len(values), rows[days], bins] = values
        yield Histograms(*dense)


def _read_span(
    db: Db, model: int, segment: int, blocks: list[int], span: range
) -> dict[HistogramKey, bytes]:
    values = {"segment": segment, "blocks": blocks, "first": span.start, "last": span.stop - 1}
    return _summed(db.execute(_SPAN, {"model": model, **values}))


def _read_keys(
    db: Db, model: int, keys: Collection[HistogramKey], tables: Sequence[Table] = _WITH_PENDING
) -> dict[HistogramKey, bytes]:
    """These keys' histograms, and perhaps others of the same segments, blocks and days."""

    def rows_of(table: Table) -> Select[*tuple[Any, ...]]:
        parts = table.c[_KEY]
        wanted = (among(db, part, {key[i] for key in keys}) for i, part in enumerate(parts))
        return select(*parts, table.c.packed).where(table.c.model == model, *wanted)

    return _summed(db.execute(union_all(*map(rows_of, tables))))


def _summed(rows: Result[*tuple[Any, ...]]) -> dict[HistogramKey, bytes]:
    """Rows of a key's three parts and a histogram, added up by key. An empty sum is left out."""
    sums: dict[HistogramKey, bytes] = {}
    for segment, block, day, packed in rows.all():
        key = segment, block, day
        if total := packing.add(sums.pop(key, None), packed):
            sums[key] = total
    return sums
