"""Which days each window pools."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from monitor.cases.days import A_MONDAY
from monitor.quantify.histograms import Ints

Period = Literal["week", "month", "quarter"]

MAX_DAYS = 20 * 366
"""In a span that is asked for."""


@dataclass(frozen=True, eq=False)
class Windows:
    """Each window's first and last day. It is named by the last."""

    first: Ints
    last: Ints

    def __len__(self) -> int:
        return len(self.last)

    def __getitem__(self, some: slice) -> Self:
        return type(self)(self.first[some], self.last[some])


def sliding(days: range, length: int) -> Windows:
    """A window that ends on each of the days."""
    last = np.arange(days.start, days.stop)
    return Windows(last - length + 1, last)


def calendar(days: range, period: Period) -> Windows:
    """The weeks, Monday to Sunday, the months or the quarters that the days fall in.

    >>> calendar(range(30, 32), "month").last  # 1970-01-31 and 1970-02-28
    array([30, 58])
    >>> calendar(range(89, 91), "quarter").first  # 1970-01-01 and 1970-04-01
    array([ 0, 90])
    """
    each = np.arange(days.start, days.stop)
    if period == "week":
        first = np.unique(each - (each - A_MONDAY) % 7)
        return Windows(first, first + 6)
    length = 3 if period == "quarter" else 1
    months = each.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    opening = np.unique(months - months % length).astype("datetime64[M]")
    first, after = (
        month.astype("datetime64[D]").astype(np.int64) for month in (opening, opening + length)
    )
    return Windows(first, after - 1)
