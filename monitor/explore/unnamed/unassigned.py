"""A uniform sample of some days' cases, split into those in no issue and the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from monitor.cases.case import Case
from monitor.cases.days import SECOND, day_at, day_start
from monitor.config import Settings
from monitor.store.cases import browsing, cases
from monitor.store.cases.cases import StoredCase
from monitor.store.cases.newest import newest_by_midnight
from monitor.store.engine.database import Db
from monitor.store.examples import examples
from monitor.store.models import bins
from monitor.trends.estimates import Query, estimate_windows
from monitor.trends.history import History, open_history
from monitor.trends.known.labels import LabelBook
from monitor.trends.remainder import claims, remainder_of
from monitor.trends.windows import sliding

SAMPLE = 4000
"""A group of 1% has 40 cases in it, and the encoder reads it in well under a minute."""
_MOST_READ = 20_000


@dataclass(frozen=True)
class Unassigned:
    days: range
    cases: int
    """All those of these days."""
    in_no_issue: float
    """How many of them, as the overview estimates it. With no model, all."""
    model: int | None
    sample: list[Case]
    """Of those in no issue. Each has text."""
    assigned: list[Case]
    """Some of the rest."""


class Earlier(NamedTuple):
    sample: list[Case]
    share: float
    """Of the cases that were then in no issue."""


def read_unassigned(
    db: Db,
    settings: Settings,
    first_day: int | None,
    last_day: int | None,
    now: float,
    drawn_before: Callable[[int | None, int], Earlier | None] = lambda *_: None,
) -> Unassigned | None:
    """Both days are included, and by default all days are. None if they have no case with text.

    `drawn_before` is told the model and the number of cases. If it has a sample that stands for
    them, nothing is drawn, and `assigned` is empty.
    """
    history = open_history(db, now=now)
    zone = history.model.time_zone if history else settings.time_zone
    if not (days := _days(db, history, zone, first_day, last_day, now)):
        return None
    start, stop = ((day_start(day, zone), 0) for day in (days.start, days.stop))

    def draw(size: int) -> list[StoredCase]:
        if first_day is None and last_day is None:
            return browsing.sample(db, size, settings.seed)
        return cases.sample(db, size, start, stop)

    if history is None:
        count = cases.count(db, start, stop)
        earlier = drawn_before(None, count)
        sample = earlier.sample if earlier else [stored.case for stored in draw(SAMPLE)]
        return Unassigned(days, count, count, None, sample, []) if sample else None

    totals = (each for each in history.stored_days if each.day in days)
    count = sum(each.cases - history.unscored.get(each.day, 0) for each in totals)
    earlier = drawn_before(history.number, count)
    if earlier and first_day is None and last_day is None:
        # All days' share is slow to estimate, and no other page has one that it must agree with.
        return Unassigned(days, count, earlier.share * count, history.number, earlier.sample, [])

    over_days = settings.trends.model_copy(update={"window_days": len(days)})
    book, window = LabelBook(history, over_days, costs=False), sliding(days[-1:], len(days))
    found = estimate_windows(history, over_days, Query(), window, days.stop, book)
    figures = {series.issue_id: series.estimates.row(0) for series in found}
    remainder = remainder_of(history, over_days, figures, days)
    share = remainder.share if remainder else 0.0 if over_days.exclusive else 1.0
    if earlier:
        return Unassigned(days, count, share * count, history.number, earlier.sample, [])
    if not (drawn := draw(round(SAMPLE / max(share, SAMPLE / _MOST_READ)))):
        return None

    # The share says how many cases are in no issue, and the scores say which.
    rows = bins.read(db, history.number, [stored.seq for stored in drawn])
    if not (drawn := [stored for stored in drawn if stored.seq in rows]):
        return None
    claimed = claims(history, figures, [rows[stored.seq] for stored in drawn])
    names = set(history.names.values())
    accepted = {example.id for example in examples.read(db) if example.labels & names}
    known = np.array([stored.case.id in accepted for stored in drawn])
    free = np.lexsort((claimed, known))[: min(round(share * len(drawn)), (~known).sum())]
    sample = [drawn[at].case for at in np.sort(free)]
    rest = [drawn[at].case for at in np.setdiff1d(np.arange(len(drawn)), free)]
    return Unassigned(
        days, count, share * count, history.number, sample, rest[:: len(rest) // SAMPLE + 1]
    )


def _days(
    db: Db, history: History | None, zone: str, first: int | None, last: int | None, now: float
) -> range:
    """Without the days whose text retention has dropped: no sample could stand for them."""
    if (oldest := cases.oldest(db, with_text=True)) is None:
        return range(0)
    start = oldest.stamp.day(zone) if first is None else max(oldest.stamp.day(zone), first)
    if history:
        days = history.days_between(first, last)
        return range(max(start, days.start), days.stop)
    newest = newest_by_midnight(db, now, zone) or cases.newest_instant(db) or oldest.stamp.instant
    end = day_at(newest // SECOND, zone)
    return range(start, 1 + (end if last is None else min(end, last)))
