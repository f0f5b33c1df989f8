"""The days that examples are limited to, for when the categories have changed their meaning.

Examples from other days stay in the store, but neither train a model nor correct its estimates.
"""

from collections.abc import Iterable
from typing import NamedTuple

from monitor.cases.days import ALL_DAYS, to_date
from monitor.cases.example import Example
from monitor.store.engine.database import Db
from monitor.store.workers import facts

_FACT = "example_span"


class Span(NamedTuple):
    """Both days are included, and None leaves that end open."""

    first_day: int | None = None
    last_day: int | None = None

    def __str__(self) -> str:
        """
        >>> str(Span(31)), str(Span(0, 31)), str(Span())
        ('from 1970-02-01', 'from 1970-01-01 to 1970-02-01', 'of all days')
        """
        ends = zip(("from", "to"), self, strict=True)
        return (
            " ".join(f"{w} {to_date(day)}" for w, day in ends if day is not None) or "of all days"
        )

    @property
    def days(self) -> range:
        start = ALL_DAYS.start if self.first_day is None else self.first_day
        return range(start, ALL_DAYS.stop if self.last_day is None else self.last_day + 1)

    def of(self, examples: Iterable[Example], time_zone: str) -> list[Example]:
        """The examples of these days, and those that have no time."""
        if self == Span():
            return list(examples)
        days = self.days
        return [e for e in examples if e.stamp is None or e.stamp.day(time_zone) in days]


def kept(db: Db) -> Span:
    return Span(*facts.get(db, _FACT) or ())


def keep(db: Db, span: Span) -> None:
    facts.put(db, _FACT, list(span))
