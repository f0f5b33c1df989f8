"""The stored form of a day's histograms, for a block of up to 32 issues.

Unpacked, it is an integer array with a column for each issue and bin. Its first plane counts
cases. If any has a cost, four more hold the costed cases, their cost, and the high and low halves
of their squared cost, which would overflow as one number. Integers add exactly in any order.

Packed, it is a zstd frame around: the planes and the issues (a byte each), a bit for each column
that is not all zero, and those columns as little-endian int64, regrouped by byte to compress well.
"""

import threading
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from monitor.cases.case import COST_SCALE
from monitor.errors import StoreError
from monitor.quantify.histograms import BINS, Bins, Bools, Floats, Ints

BLOCK_ISSUES = 32
_HALF = 2.0**44
PLANES = 5


class _Codec(threading.local):
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_codec = _Codec()


class Cells(NamedTuple):
    """The columns of an unpacked block that are not all zero."""

    issues: int
    columns: NDArray[np.intp]
    values: Ints


class DaysOfCells:
    """Many days' cells of one block, from which one issue's at a time are taken."""

    def __init__(self, days: Iterable[Cells]) -> None:
        self._days = list(days)
        planes = max((len(cells.values) for cells in self._days), default=1)
        for at, cells in enumerate(self._days):
            if missing := planes - len(cells.values):
                self._days[at] = cells._replace(values=np.pad(cells.values, ((0, missing), (0, 0))))
        bounds = np.arange(BLOCK_ISSUES + 1) * BINS
        splits = [cells.columns.searchsorted(bounds) for cells in self._days]
        self._splits = np.array(splits, np.intp).reshape(-1, len(bounds))

    def of_issue(self, offset: int) -> tuple[Ints, Ints, Floats]:
        """For each of its cells: the day's position, the bin, and the planes in real units."""
        if not self._days:
            return np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((1, 0))
        starts, stops = self._splits[:, offset], self._splits[:, offset + 1]
        parts = list(zip(self._days, map(slice, starts.tolist(), stops.tolist()), strict=True))
        columns = np.concatenate([cells.columns[own] for cells, own in parts])
        values = np.concatenate([cells.values[:, own] for cells, own in parts], axis=1)
        real = in_real_units(values) if len(values) > 1 else values.astype(float)
        return np.arange(len(parts)).repeat(stops - starts), columns - offset * BINS, real


def cost_planes(costs: list[int | None]) -> Ints:
    """What each case adds to the four cost planes."""
    cost = np.array([cost or 0 for cost in costs], np.int64)
    high, low = np.divmod(cost.astype(float) ** 2, _HALF)
    costed = np.array([cost is not None for cost in costs], np.int64)
    return np.array([costed, cost, high.astype(np.int64), low.astype(np.int64)])


def in_real_units(values: Ints) -> Floats:
    """Cases, costed cases, cost and squared cost, from all five planes."""
    cases, costed, cost, high, low = values.astype(float)
    return np.array([cases, costed, cost / COST_SCALE, (high * _HALF + low) / COST_SCALE**2])


def pack_cases(bins: Bins, costs: Ints | None, sign: int, only: Bools | None = None) -> bytes:
    """The histograms of some cases, given their bins and `cost_planes`; negated if sign is -1.

    `only`, shaped like `bins`, leaves a case out of the histograms of the issues where it is False.
    """
    issues = bins.shape[1]
    counted = slice(None) if only is None else only.ravel()
    columns = (bins + np.arange(issues) * BINS).ravel()[counted]
    cases = np.bincount(columns, minlength=issues * BINS)
    used = cases != 0
    values = cases[used][None]
    if costs is not None and costs[0].any(where=True if only is None else only.any(axis=1)):
        values = np.concatenate([values, np.zeros((PLANES - 1, values.size), np.int64)])
        slots = (used.cumsum() - 1)[columns]
        for plane, amounts in zip(values[1:], costs, strict=True):
            np.add.at(plane, slots, amounts.repeat(issues)[counted])
    return _pack(used, values * sign)


def add(first: bytes | None, second: bytes | None) -> bytes | None:
    """The sum of two packed blocks. None is the block with nothing in it."""
    if first is None or second is None:
        return first or second
    terms = unpack(first), unpack(second)
    total = np.zeros((max(len(term.values) for term in terms), terms[0].issues * BINS), np.int64)
    for term in terms:
        total[: len(term.values), term.columns] += term.values
    if not total[1:].any():
        total = total[:1]
    used = np.asarray(total.any(axis=0))
    return _pack(used, total[:, used]) if used.any() else None


def same(first: bytes | None, second: bytes | None) -> bool:
    """Compares contents, since another zstd may pack them differently."""
    if first is None or second is None or first == second:
        return first == second
    try:
        return _codec.decompress(first) == _codec.decompress(second)
    except zstandard.ZstdError:
        return False


def unpack(packed: bytes, wanted: range = range(BLOCK_ISSUES), *, costs: bool = True) -> Cells:
    """The cells of some of the block's issues, given by their place in it."""
    try:
        data = np.frombuffer(_codec.decompress(packed), np.uint8)
    except zstandard.ZstdError:
        raise StoreError("A stored histogram is damaged. Run `monitor check --repair`.") from None
    planes, issues = int(data[0]), int(data[1])
    end_of_bits = 2 + issues * BINS // 8
    columns = np.flatnonzero(np.unpackbits(data[2:end_of_bits]).view(np.bool_))
    own = slice(*columns.searchsorted([wanted.start * BINS, wanted.stop * BINS]))
    by_byte = data[end_of_bits:].reshape(8, planes, -1)[:, : planes if costs else 1, own]
    values = np.ascontiguousarray(by_byte.transpose(1, 2, 0)).view("<i8")
    return Cells(issues, columns[own], values[:, :, 0])


def _pack(used: NDArray[np.bool_], values: Ints) -> bytes:
    header = bytes([len(values), used.size // BINS])
    by_byte = np.ascontiguousarray(values, "<i8").view(np.uint8).reshape(-1, 8).T
    return _codec.compress(header + np.packbits(used).tobytes() + by_byte.tobytes())
