"""Score histograms: all that any method needs to know about a set of cases."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

BINS = 256
"""A case's bin for one issue fits in a byte."""

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Bins = NDArray[np.uint8]


@dataclass(frozen=True)
class Histograms:
    """One issue's histograms, a row per day or window. Every array has the shape (rows, BINS)."""

    cases: Floats
    costed: Floats
    """Cases that have a cost."""
    cost: Floats
    cost_squares: Floats
    """The sum of squared costs, from which cost intervals take their spread."""

    @classmethod
    def of(cls, bins: Bins, costs: Floats | None = None) -> Self:
        """One row from each case's bin and cost, where NaN is a missing cost.

        >>> Histograms.of(np.uint8([0, 2, 2]), np.array([1.0, 5.0, np.nan])).cost[0, :3]
        array([1., 0., 5.])
        """
        costs = np.full(len(bins), np.nan) if costs is None else costs
        known = np.nan_to_num(costs)
        planes = (np.ones(len(bins)), ~np.isnan(costs), known, known**2)
        return cls(*(np.bincount(bins, plane, BINS).astype(float)[None] for plane in planes))

    @classmethod
    def without_costs(cls, cases: Floats | Ints) -> Self:
        return cls(cases.astype(float), *np.zeros((3, *cases.shape)))

    def __len__(self) -> int:
        return len(self.cases)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def pooled(self, starts: Ints, stops: Ints) -> Self:
        """For each span, the sum of the rows from its start up to, not including, its stop."""
        counts = (_by_running_sums(plane, starts, stops) for plane in (self.cases, self.costed))
        costs = (_row_by_row(plane, starts, stops) for plane in (self.cost, self.cost_squares))
        return type(self)(*counts, *costs)


def running_sums(daily: Floats) -> Floats:
    """Row i is the sum of the days before day i."""
    return np.concatenate([np.zeros((1, *daily.shape[1:])), daily.cumsum(axis=0)])


def _by_running_sums(plane: Floats, starts: Ints, stops: Ints) -> Floats:
    """Exact for whole numbers."""
    if len(starts) == 1:
        return _row_by_row(plane, starts, stops)
    if not plane.any():
        return np.zeros((len(starts), BINS))
    running = running_sums(plane)
    return running[stops] - running[starts]


def _row_by_row(plane: Floats, starts: Ints, stops: Ints) -> Floats:
    """In a running sum, one huge cost would take the precision of every later span."""
    sums = np.zeros((len(starts), BINS))
    longest = np.max(stops - starts, initial=0)
    if len(starts) < longest:
        # Either loop adds a span's rows in the same order. This is the shorter one.
        for row, (start, stop) in enumerate(zip(starts, stops, strict=True)):
            sums[row] = plane[start:stop].sum(axis=0)
    elif plane.any():
        padded = np.concatenate([plane, np.zeros((1, BINS))])
        for step in range(longest):
            sums += padded[np.where(starts + step < stops, starts + step, -1)]
    return sums
