"""Storing a base's values, whether they come from a file, a command or the API."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from monitor.cases.base import Base, Every, Kind, period_of
from monitor.cases.days import A_MONDAY, to_date, to_day
from monitor.errors import UsageError
from monitor.prose import plural
from monitor.store import bases
from monitor.store.engine.database import Db

MAX_BASES = 20
"""Each has gauges for every issue."""
MAX_VALUE = 1e15
_DAYS = range(to_day(date(1970, 1, 1)), to_day(date(2100, 1, 1)))
_DAYS_THAT_SHOW_A_STEP = 3

Dated = tuple[int, float | None]
"""Any day of a period, and the period's value. None makes a gap."""


@dataclass(frozen=True)
class Kept:
    base: Base
    """As it is afterwards."""
    values: int
    notes: list[str]


def keep_values(
    db: Db,
    name: str,
    dated: Sequence[Dated],
    today: int,
    *,
    kind: Kind | None = None,
    every: Every | None = None,
) -> Kept:
    """Add a base, or add to one. A period's new value replaces its old one, so repeats are safe.

    A new base needs its `kind`, and `every` unless the days show it. Raises UsageError.
    """
    _check(dated)
    days = sorted({day for day, _ in dated})
    base = _claimed(db, name, kind, every or _step_of(days), stated_every=every)
    on_one_weekday = len({day % 7 for day in days}) == 1 and len(days) > 1
    week_start = days[0] if on_one_weekday else A_MONDAY
    if base.values:
        week_start = base.values[0].first_day
    values: dict[range, float | None] = {}
    for day, value in dated:
        if (period := period_of(day, base.every, week_start)) in values:
            raise UsageError(
                f"There are two values for {_in_words(period, base.every)}. Give one for each "
                f"{base.every}, or keep each series as a base of its own."
            )
        values[period] = value

    notes = []
    # Spread over days that are still to come, a total so far would be too low for all of them.
    if running := sorted(
        (p for p in values if base.kind == "total" and p[-1] >= today), key=lambda p: p.start
    ):
        more = f", and {len(running) - 1:,} more" if running[1:] else ""
        notes.append(
            f"Left out {_in_words(running[0], base.every)}{more}: a total counts once its "
            f"{base.every} is over."
        )
        values = {period: value for period, value in values.items() if period[-1] < today}
    bases.put_values(db, base.id, values)
    base = bases.get(db, base.id)
    if holes := gaps(base):
        notes.append(
            f"It has {plural(len(holes), 'gap')}, the first from {to_date(holes[0][0])} to "
            f"{to_date(holes[0][-1])}. A window that touches a gap has no figure per 1,000."
        )
    return Kept(base, sum(value is not None for value in values.values()), notes)


def gaps(base: Base) -> list[range]:
    """The days between its first value and its last that have none."""
    between = (range(a.last_day + 1, b.first_day) for a, b in pairwise(base.values))
    return [days for days in between if days]


def kept_in_words(kept: Kept) -> str:
    base = kept.base
    how = "a level, averaged over a window" if base.kind == "level" else "a total, which adds up"
    said = f"{plural(kept.values, 'value')} of {base.name}, by {base.every}. It is {how}"
    if not base.values:
        return f"{said}."
    first, last = to_date(base.values[0].first_day), to_date(base.values[-1].last_day)
    return f"{said}, and runs from {first} to {last}."


def _check(dated: Sequence[Dated]) -> None:
    if not dated:
        raise UsageError("Give at least one value.")
    for day, value in dated:
        if day not in _DAYS:
            raise UsageError(f"A base's days must be from 1970 to 2099, and one is {to_date(day)}.")
        if value is not None and not 0 <= value <= MAX_VALUE:
            raise UsageError(
                f"The value for {to_date(day)} is {value:g}, and must be from 0 to {MAX_VALUE:g}."
            )


def _claimed(
    db: Db, name: str, kind: Kind | None, every: Every | None, stated_every: Every | None
) -> Base:
    if known := bases.find(db, name):
        base = bases.claim(db, name, known.kind, known.every)
    else:
        if kind is None:
            raise UsageError(
                f"{name} is a new base, so say what kind it is: a level, such as active users, is "
                "averaged over a window, and a total, such as units sold, adds up. Add --kind."
            )
        if every is None:
            raise UsageError(
                "The days do not show whether each value is of a day, a week or a month. "
                "Add --every."
            )
        if len(bases.listed(db)) >= MAX_BASES:
            raise UsageError(f"There are {MAX_BASES} bases, which is the limit. Remove one first.")
        base = bases.claim(db, name, kind, every)
    if kind not in (None, base.kind):
        raise UsageError(f"{base.name} is a {base.kind}. To make it a {kind}, remove it first.")
    if every not in (None, base.every):
        seem = "are" if stated_every else "seem to be"
        raise UsageError(
            f"{base.name} is kept by {base.every}, and these values {seem} by {every}. "
            "Remove it first, or give them another name."
        )
    return base


def _step_of(days: Sequence[int]) -> Every | None:
    """From the shortest step between days, which are in order.

    >>> _step_of([0, 1, 5]), _step_of([4, 11, 25]), _step_of([0, 31, 59]), _step_of([0, 7])
    ('day', 'week', 'month', None)
    """
    if len(days) < _DAYS_THAT_SHOW_A_STEP:
        return None
    steps = [later - earlier for earlier, later in pairwise(days)]
    if min(steps) == 1:
        return "day"
    if min(steps) == 7 and not any(step % 7 for step in steps):
        return "week"
    return "month" if 28 <= min(steps) <= 31 and any(step % 7 for step in steps) else None


def _in_words(period: range, every: Every) -> str:
    first = to_date(period.start)
    return {"day": str(first), "week": f"the week of {first}", "month": f"{first:%B %Y}"}[every]
