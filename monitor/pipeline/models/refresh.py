"""Keeps the stored estimates in step with the histograms, the examples and the settings."""

import math
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

import numpy as np

from monitor.cases.days import SECOND, Clock, day_start
from monitor.config import Settings, TrendSettings
from monitor.pipeline.retry import retrying_conflicts
from monitor.pipeline.stage import (
    LEASE_SECONDS,
    LONGEST_WAIT_SECONDS,
    SHORTEST_WAIT_SECONDS,
    LeasedStage,
)
from monitor.pipeline.tags.following import follow_issues
from monitor.quantify.figures import FIGURES
from monitor.store.engine.database import Store
from monitor.store.models import chunks, estimates, models
from monitor.store.workers import sources
from monitor.trends.estimates import Query, Series, estimate_trends
from monitor.trends.history import History, estimates_basis, open_history
from monitor.trends.method import in_force

_DAYS_AT_ONCE = 32
_LIVE_WAIT_SECONDS = 1.0
_REST_PER_SECOND = 4
"""Rest for each second of work, so that a steady stream costs a fifth of a core at most."""


class Refresher(LeasedStage):
    """The stage that refreshes the active model's stored estimates.

    Its lease only saves work: of two workers that refresh at once, the second starts again.
    """

    name = "refresh"

    def __init__(self, store: Store, settings: Settings, clock: Clock) -> None:
        super().__init__(store, clock)
        self._settings, self._spent = settings, 0.0
        self._last_refresh_ended, self._last_refresh_took = -math.inf, 0.0

    def step(self) -> float:
        """Every second, so that gauges are live; less often while a source replays the past."""
        started = self._clock()
        if not self._keep_leading(LEASE_SECONDS + 2 * (1 + _REST_PER_SECOND) * self._spent):
            return SHORTEST_WAIT_SECONDS
        if started - self._last_refresh_ended < SHORTEST_WAIT_SECONDS and self._is_replaying():
            return _LIVE_WAIT_SECONDS
        try:
            changed = refresh_estimates(self._store, self._settings.trends, now=started)
        finally:
            self._spent = self._clock() - started
        # One long refresh, as after new labels, is no steady load, and should not stop the gauges.
        usual = min(self._spent, self._last_refresh_took)
        if changed:
            self._last_refresh_ended, self._last_refresh_took = self._clock(), self._spent
        return max(_LIVE_WAIT_SECONDS, min(_REST_PER_SECOND * usual, LONGEST_WAIT_SECONDS))

    def _is_replaying(self) -> bool:
        with self._store.reading() as db:
            return sources.catching_up(db, self._clock())


def refresh_estimates(
    store: Store, settings: TrendSettings, model: int | None = None, *, now: float | None = None
) -> bool:
    """Recompute a model's windows from its first changed day on; by default the active model's.

    Cheap, and False, if nothing has changed. Any number of workers may call it at once.
    """
    follow_issues(store)

    def attempt() -> bool:
        with store.reading() as db:
            history = open_history(db, model, now=now)
            new = outdated_estimates(history, settings) if history else None
        if new is None:
            return False
        with store.writing() as db:
            models.lock_shared(db)
            estimates.rewrite(db, new)
        return True

    return retrying_conflicts(attempt)


def refresh_live(store: Store, settings: Settings) -> None:
    """Bring up to date the estimates of each live model that has scored every case."""
    with store.reading() as db:
        complete = [info.number for info in models.live(db) if not chunks.remain(db, info.number)]
    for number in complete:
        refresh_estimates(store, settings.trends, number)


def stale_estimates(history: History, settings: TrendSettings) -> bool:
    """Whether a stored estimate is wrong: it differs from a fresh one, yet no refresh is due."""
    first, last = history.days.start, history.stale_from(settings) - 1
    query = Query(None, first, last)
    fresh = stored_rows(estimate_trends(history, settings, query), history.model.time_zone)
    stored = estimates.read(history.db, history.number, first, last)
    return not all(
        old is not None and new is not None and all(map(_close, old[1:], new))
        for old, new in zip_longest(stored, fresh)
    )


def _close(stored: Any, fresh: Any) -> bool:
    """Another processor may round the last digits differently."""
    if isinstance(stored, float) and isinstance(fresh, float):
        return math.isclose(stored, fresh, rel_tol=1e-6, abs_tol=1e-9)
    return bool(stored == fresh)


def outdated_estimates(history: History, settings: TrendSettings) -> estimates.Rewrite | None:
    """The rows to store in place of the outdated ones, or None if all are current."""
    settings = in_force(history.db, settings)
    estimated_with = estimates_basis(settings, history.examples_revision)
    changed = history.changed_days
    # A case dated tomorrow changes no day when tomorrow comes, but the windows then reach it.
    same_days = estimates.stored_days(history.db, history.number) == history.days
    if history.info.estimated_with == estimated_with and same_days and not changed:
        return None
    from_day = history.stale_from(settings)
    found = estimate_trends(history, settings, Query(None, from_day, history.days.stop - 1))
    rows = stored_rows(found, history.model.time_zone)
    return estimates.Rewrite(
        history.info, settings.method, estimated_with, changed, history.days.start, from_day, rows
    )


def stored_rows(found: list[Series], time_zone: str) -> Iterator[tuple[Any, ...]]:
    """In key order, and a few days at a time, since there can be a million."""
    found = sorted(found, key=lambda series: series.issue_id)
    days = found[0].windows.last.tolist() if found else []
    for first in range(0, len(days), _DAYS_AT_ONCE):
        some = slice(first, first + _DAYS_AT_ONCE)
        by_day = zip(*(_values(series, some) for series in found), strict=True)
        for day, of_issues in zip(days[some], by_day, strict=True):
            starts, ends = (day_start(each, time_zone) // SECOND for each in (day, day + 1))
            for series, values in zip(found, of_issues, strict=True):
                yield day, series.issue_id, starts, ends, *values


def _values(series: Series, some: slice) -> Iterator[tuple[Any, ...]]:
    figures = np.array([getattr(series.estimates, name)[some] for name in FIGURES])
    with_nulls = figures.astype(object)
    with_nulls[np.isnan(figures)] = None
    always = (series.estimates.status, series.drift, series.estimates.cases)
    return zip(*(column[some].tolist() for column in always), *with_nulls.tolist(), strict=True)
