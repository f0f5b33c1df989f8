"""Keeps the estimates of the view `segment_trends` in step with those of `trends`.

A segment costs more to estimate than the whole stream, and there may be hundreds. So they are
done one at a time, apart from the refresh that gauges and pages wait for.
"""

import math
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from monitor.cases.days import Clock
from monitor.config import Settings
from monitor.errors import ConflictError
from monitor.pipeline.models.refresh import stored_rows
from monitor.pipeline.stage import PeriodicStage
from monitor.store.engine.database import Db, Store
from monitor.store.models import models
from monitor.store.segments import series
from monitor.store.segments.series import ALWAYS, NEVER, KeptSeries
from monitor.store.workers import leases
from monitor.trends.estimates import Query, estimate_trends
from monitor.trends.history import (
    History,
    Segment,
    numbered_segments,
    open_history,
    settings_of,
    settings_part,
)

_STEP_SECONDS = 1.0
_REST_PER_SECOND = 9
"""So the stage takes a tenth of the time at most, however many segments there are."""


class SegmentRefresher(PeriodicStage):
    """The service's stage. Its lease only saves work."""

    name = "refresh_segments"

    def _work(self) -> None:
        refresh_segments(self._store, self._settings, self._clock, seconds=_STEP_SECONDS)

    def _rest(self) -> float:
        return _REST_PER_SECOND * self._spent


def refresh_segments(
    store: Store,
    settings: Settings,
    clock: Clock = time.time,
    progress: Callable[[int, int], None] | None = None,
    seconds: float = math.inf,
) -> int:
    """Recompute the active model's stale segments, for about `seconds` at most. Gives how many.

    They take the settings of the model's own stored estimates, so refresh those first.
    """
    stop, fields = time.monotonic() + seconds, settings.segments.sql_fields
    with store.reading() as db:
        active = models.in_state(db, "active")
        if active is None or settings_of(active.estimated_with) is None:
            return 0
        kept = series.listed(db, active.number)
        is_listed = {each.segment for each in kept} == {*_wanted(db, active, fields).values()}
    if not is_listed:
        with store.writing() as db:
            # Read again under the lock, or a value that was just erased could come back.
            for info in models.lock_shared(db):
                if info.number == active.number:
                    series.keep_only(db, info.number, _wanted(db, info, fields))
            kept = series.listed(db, active.number)
    stale = [each.segment for each in kept if _stale_from(each, active) < NEVER]
    done = 0
    for segment in stale:
        # After a conflict the series is gone, or another worker is doing it.
        with suppress(ConflictError):
            _refresh(store, active.number, segment, clock)
            done += 1
        if progress:
            progress(done, len(stale))
        if time.monotonic() > stop:
            break
    return done


def _wanted(db: Db, info: models.ModelInfo, fields: Collection[str] | None) -> dict[Segment, int]:
    numbers = numbered_segments(db, models.load(db, info))
    return {pair: n for pair, n in numbers.items() if fields is None or pair[0] in fields}


def _stale_from(kept: KeptSeries, info: models.ModelInfo) -> int:
    return kept.stale_from if kept.estimated_with == settings_part(info.estimated_with) else ALWAYS


def _refresh(store: Store, model: int, number: int, clock: Clock) -> None:
    token = leases.new_holder()
    with store.writing() as db:
        series.claim(db, model, number, token, clock())
    with store.reading() as db:
        history = open_history(db, now=clock())
        settings = history and settings_of(history.info.estimated_with)
        if not history or not settings or history.number != model:
            raise ConflictError("Another model has become active.")
        segment, from_day = _work_of(history, number)
        query = Query(None, from_day, history.days.stop - 1, segment)
        rows = stored_rows(estimate_trends(history, settings, query), history.model.time_zone)
    with store.writing() as db:
        if model not in {info.number for info in models.lock_shared(db)}:
            raise ConflictError("The model has been archived.")
        basis = settings_part(history.info.estimated_with)
        unchanged = range(history.days.start, from_day)
        series.rewrite(db, model, number, token, basis, unchanged, rows)


def _work_of(history: History, number: int) -> tuple[Segment, int]:
    """A kept series' segment, and the first day to compute again."""
    for kept in series.listed(history.db, history.number):
        segment = kept.field, kept.value
        if kept.segment == number == history.segment_numbers.get(segment):
            from_day = max(_stale_from(kept, history.info), history.days.start)
            return segment, min(from_day, history.days.stop)
    raise ConflictError("The segment has been removed.")
