"""Runs the rules over a model's history, reading again only the days that have changed."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from monitor.alerts.rule_inputs import divide_by_base, read_rule_inputs
from monitor.alerts.rules import rules
from monitor.alerts.rules.episodes import Episode
from monitor.alerts.rules.limits import limits
from monitor.alerts.rules.no_data import RHYTHM_DAYS, no_data
from monitor.cases.base import Base
from monitor.cases.days import SECOND, day_at, day_start
from monitor.config import AlertSettings, Settings
from monitor.errors import NotFoundError
from monitor.priority import give_way
from monitor.quantify.change import Moments
from monitor.quantify.histograms import Floats
from monitor.store import bases
from monitor.store.cases import browsing
from monitor.store.cases.newest import newest_by
from monitor.store.engine.database import Db
from monitor.trends.history import History
from monitor.trends.tags.book import TagBook

_LONGEST_HOLD_DAYS = 30
"""Only `no_data` is active for longer than this after the last case."""
_BUSY_DAY = 100
"""Without a model a day's cases are counted only this far, which is plenty for `no_data`."""


@dataclass(frozen=True)
class FoundEpisodes:
    """What the rules found. Days are counted from `first_day`, which is the history's first."""

    episodes: dict[int | None, list[Episode]]
    """By issue id, and None for the stream as a whole."""
    moments: dict[int, Moments]
    """By issue id, the daily sums that the rules read, which the wording uses again."""
    first_day: int = 0


class EpisodeFinder:
    """Finds every rule's episodes, and keeps each day's sums from one call to the next.

    With `issue_ids`, it looks at those issues only and not at the stream. With `live`, limit
    episodes that ended months ago may be left out.
    """

    def __init__(
        self, settings: Settings, issue_ids: Collection[int] | None = None, *, live: bool = False
    ) -> None:
        self._settings, self._issue_ids, self._live = settings, issue_ids, live
        self._source: object = None
        self._seen: dict[int, tuple[int, int]] = {}
        self._sums: dict[int, Floats] = {}
        self._state: object = None
        self._last = FoundEpisodes({}, {})

    def find(self, history: History, now: float) -> FoundEpisodes:
        """Gives the last answer again if the cases, the examples and the day have not changed."""
        if not history.days:
            return FoundEpisodes({}, {})
        own = issue_settings(history, self._settings.alerts)
        length = history.today + 1 - history.days.start
        overdue_since = _overdue_since(
            history.db, self._settings.alerts, now, history.model.time_zone, history.days.start
        )
        stored = (history.info, history.stored_days, history.examples_revision)
        tags = TagBook(history, self._settings.trends)
        per = limit_bases(history.db, self._settings.alerts)
        state = (stored, history.days, length, overdue_since, own, per, tags.settings)
        if state != self._state:
            found = self._find_for_issues(history, length, own, tags, per)
            if self._issue_ids is None:
                volume = np.pad(history.volume().astype(float), (0, length - len(history.days)))
                alerts = self._settings.alerts
                found.episodes[None] = rules.stream_episodes(volume, alerts, overdue_since)
            self._last, self._state = found, state
        return self._last

    def _find_for_issues(
        self,
        history: History,
        length: int,
        own: dict[int, AlertSettings],
        tags: TagBook,
        per: dict[str, Base | None],
    ) -> FoundEpisodes:
        settled = _LONGEST_HOLD_DAYS + self._settings.alerts.quiet_days + 1
        length = min(length, len(history.days) + settled)
        by_tags = tags.tested(history.days.stop)
        self._read_changed_days(history, length, tags, by_tags)
        moments = {issue: Moments(*sums) for issue, sums in self._sums.items()}
        limited = {issue: limits(own[issue]) for issue in moments}
        trends = self._settings.trends
        inputs = read_rule_inputs(history, trends, limited, length, live=self._live)
        for issue_id, own_inputs in inputs.items():
            if name := own[issue_id].per:
                divide_by_base(own_inputs, per[name], history.days, trends.window_days)
        found: dict[int | None, list[Episode]] = {}
        for issue in (each for each in history.model.issues if each.id in moments):
            give_way()
            found[issue.id] = rules.change_episodes(
                moments[issue.id], issue, own[issue.id], by_tags=issue.id in by_tags
            ) + rules.estimate_episodes(inputs[issue.id], trends.window_days, own[issue.id])
        return FoundEpisodes(found, moments, history.days.start)

    def _read_changed_days(
        self, history: History, length: int, tags: TagBook, by_tags: set[int]
    ) -> None:
        first = history.days.start
        source = (history.number, history.info.digest, first, by_tags and (by_tags, tags.settings))
        if source != self._source:
            self._source, self._seen, self._sums = source, {}, {}
        for issue_id in history.names:
            if self._issue_ids is None or issue_id in self._issue_ids:
                kept = self._sums.get(issue_id, np.zeros((3, 0)))[:, :length]
                self._sums[issue_id] = np.pad(kept, ((0, 0), (0, length - kept.shape[1])))
        rows = range(first, min(first + length, history.today + 1))
        seen = {
            day.day: (day.revision, day.cases) for day in history.stored_days if day.day in rows
        }
        for run in _runs(day for day in seen if seen[day] != self._seen.get(day)):
            for issue, new in tags.moments(self._issue_ids, None, run, by_tags):
                columns = slice(run.start - first, run.stop - first)
                self._sums[issue.id][:, columns] = new.cases, new.total, new.squares
        self._seen = seen


def find_without_model(db: Db, settings: Settings, now: float) -> FoundEpisodes:
    """`no_data`, from the cases themselves, since only a model has daily totals."""
    oldest, newest = browsing.oldest_instant(db), newest_by(db, now)
    if oldest is None or newest is None or "no_data" in settings.alerts.off:
        return FoundEpisodes({}, {})
    zone = settings.time_zone
    last = day_at(newest / SECOND, zone)
    counts = {
        day: browsing.count_up_to(db, _BUSY_DAY, day_start(day, zone), day_start(day + 1, zone))
        for day in range(max(day_at(oldest / SECOND, zone), last - RHYTHM_DAYS), last + 1)
    }
    first = min(day for day in counts if counts[day])
    days = range(first, max(day_at(now, zone), last) + 1)
    volume = np.array([counts.get(day, 0) for day in days], float)
    overdue_since = _overdue_since(db, settings.alerts, now, zone, first)
    found = no_data(volume, settings.alerts.no_data_hours, overdue_since)
    return FoundEpisodes({None: found}, {}, first)


def _overdue_since(
    db: Db, settings: AlertSettings, now: float, time_zone: str, first_day: int
) -> int | None:
    """The day on which the newest case became older than `no_data_hours`, if it has."""
    hours = settings.no_data_hours
    newest = None if hours is None else newest_by(db, now)
    if hours is None or newest is None or now < (due := newest / SECOND + 3600 * hours):
        return None
    return day_at(due, time_zone) - first_day


def issue_settings(history: History, settings: AlertSettings) -> dict[int, AlertSettings]:
    """For each of the model's issues, by id."""
    own = dict.fromkeys(history.names, settings)
    for name, issue_id in issue_ids(history, settings.issues).items():
        own[issue_id] = settings.with_own(settings.issues[name])
    return own


def limit_bases(db: Db, settings: AlertSettings) -> dict[str, Base | None]:
    """By the names that `per` has in the settings. None for one that is not stored."""
    names = {settings.per, *(own.per for own in settings.issues.values())}
    return {name: bases.find(db, name) for name in names if name}


def unknown_bases(db: Db, settings: AlertSettings) -> list[str]:
    """A warning for each base that a limit needs and the store lacks."""
    return [
        f"The limits per 1,000 {name!r} are not judged, because no such base is stored."
        for name, base in sorted(limit_bases(db, settings).items())
        if base is None
    ]


def issue_ids(history: History, names: Iterable[str]) -> dict[str, int]:
    """For the names that mean one of the model's issues, also from before it was renamed."""
    ids = {}
    for name in names:
        with suppress(NotFoundError):
            ids[name] = history.issue_named(name)
    return ids


def unknown_issues(history: History, settings: Settings) -> list[str]:
    """The names in the alerts' and receivers' settings that the model does not have."""
    named = {
        *settings.alerts.issues,
        *(name for r in settings.receivers for name in r.issues or ()),
    }
    return sorted(named - issue_ids(history, named).keys())


def _runs(days: Iterable[int], gap: int = 30) -> Iterator[range]:
    """Spans that cover days in order. Reading a few more costs less than reading twice.

    >>> list(_runs([1, 5, 100]))
    [range(1, 6), range(100, 101)]
    """
    run = range(0)
    for day in days:
        if run and day - run.stop > gap:
            yield run
            run = range(0)
        run = range(run.start if run else day, day + 1)
    if run:
        yield run
