"""Each issue's estimates over a history's windows."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Any

import numpy as np

from monitor.cases.days import day_at, to_date
from monitor.config import TrendSettings
from monitor.quantify.change import span_sums
from monitor.quantify.estimates import Estimates
from monitor.quantify.figures import FIGURES
from monitor.quantify.histograms import Bools, Ints
from monitor.quantify.stream.consistency import within
from monitor.store.models.past import STEP_DAYS
from monitor.trends.history import History, Segment
from monitor.trends.known.labels import LabelBook
from monitor.trends.known.model_labels import model_label_use
from monitor.trends.method import in_force
from monitor.trends.parents import (
    ByIssue,
    above_children,
    exclusive_by_level,
    reconciled,
    trained_tree,
    tree_of,
    with_relatives,
)
from monitor.trends.scores.missing import unscored_in, with_missing
from monitor.trends.tags.book import TagBook
from monitor.trends.windows import Period, Windows, calendar, sliding

_LEADING = ("share", "low", "high", "count", "cost_total", "cost_mean")
COLUMNS = (
    *("day", "issue", "model", "method", "status", "complete", "cases", *_LEADING),
    *(figure for figure in FIGURES if figure not in _LEADING),
    *("drift", "first_day", "tagged", "cases_with_tags", "model_labels", "parent"),
    "unscored",
)
"""Of a listing of trends. Programs read CSV by position, so a new column goes last."""
_STRAY_WINDOWS_AT_ONCE = 366


@dataclass(frozen=True)
class Query:
    """Everything is optional: by default, all issues and the stream's days, in sliding windows."""

    issue_ids: Collection[int] | None = None
    first_day: int | None = None
    last_day: int | None = None
    segment: Segment | None = None
    period: Period | None = None

    def days_of(self, days: range) -> range:
        start = days.start if self.first_day is None else max(days.start, self.first_day)
        return range(
            start, days.stop if self.last_day is None else min(days.stop, self.last_day + 1)
        )


@dataclass(frozen=True, eq=False)
class Series:
    """One issue under one model and method, with an entry per window."""

    issue_id: int
    windows: Windows
    estimates: Estimates
    drift: Bools
    unscored: Ints
    """The cases that the model has no score for, which are in no estimate."""
    parent_id: int | None


def estimate_trends(history: History, settings: TrendSettings, query: Query) -> list[Series]:
    """Computed from the histograms, in the model's order of issues. Empty if there is no window."""
    settings = in_force(history.db, settings)
    asked = history.days_between(query.first_day, query.last_day)
    windows = (
        calendar(asked, query.period) if query.period else sliding(asked, settings.window_days)
    )
    if not len(windows):
        return []
    # Windows outside the stream's days go a few at a time, so that no gap is ever in memory.
    start = int(np.searchsorted(windows.last, history.days.start))
    stop = int(np.searchsorted(windows.first, history.days.stop + 1))
    step = _STRAY_WINDOWS_AT_ONCE
    cuts = sorted({*range(0, start, step), start, *range(stop, len(windows), step), len(windows)})
    parts = [
        estimate_windows(history, settings, query, windows[first:after], asked.stop)
        for first, after in pairwise(cuts)
    ]
    if len(parts) == 1:
        return parts[0]
    return [_joined(of_issue, windows) for of_issue in zip(*parts, strict=True)]


def estimate_windows(
    history: History,
    settings: TrendSettings,
    query: Query,
    windows: Windows,
    stop_day: int = 0,
    book: LabelBook | None = None,
) -> list[Series]:
    """For any spans of days, with every label and bound applied. `query`'s days are not used.

    Days after the stream's last are read only before `stop_day`.
    """
    (found,) = estimate_segments(
        history, settings, query.issue_ids, [query.segment], windows, stop_day, book
    )
    return found


def estimate_segments(
    history: History,
    settings: TrendSettings,
    issue_ids: Collection[int] | None,
    segments: Iterable[Segment | None],
    windows: Windows,
    stop_day: int = 0,
    book: LabelBook | None = None,
) -> Iterator[list[Series]]:
    """`estimate_windows` for each of the segments in turn, where None stands for all cases.

    The figures for all cases are a limit to every segment's, and are worked out only once.
    """
    settings = in_force(history.db, settings)
    book = book or LabelBook(history, settings)
    tree, trained = tree_of(history), trained_tree(history)
    needed = with_relatives(issue_ids, tree)

    def estimated(segment: Segment | None) -> tuple[ByIssue, dict[int, Bools]]:
        query = Query(needed, segment=segment)
        figures, drift = _estimate_alone(history, settings, query, windows, stop_day, book)
        return reconciled(figures, tree, trained), drift

    whole, whole_drift = estimated(None)
    for segment in segments:
        figures, drift = whole, whole_drift
        if segment is not None:
            figures, drift = estimated(segment)
            # Lowering two counts to their wholes may reorder their costs.
            figures = above_children({i: within(own, whole[i]) for i, own in figures.items()}, tree)
        unscored = unscored_in(history, windows, segment)
        yield [
            Series(i, windows, with_missing(own, unscored), drift[i], unscored, tree.parents.get(i))
            for i, own in figures.items()
            if issue_ids is None or i in issue_ids
        ]


def _estimate_alone(
    history: History,
    settings: TrendSettings,
    query: Query,
    windows: Windows,
    stop_day: int,
    book: LabelBook,
) -> tuple[ByIssue, dict[int, Bools]]:
    """Each issue's estimates and drift flags, before its relatives or the whole bound them."""
    # Exclusive shares are scaled by their sum, which takes every issue.
    needed = None if settings.exclusive else query.issue_ids
    is_segment = query.segment is not None
    first, start, last = history.days.start, int(windows.first.min()), int(windows.last.max())
    since = None
    if last < first or start > history.days.stop:
        first = max(start, min([first, *history.stray_days]))
    else:
        # A window of months may reach back to a stray.
        first = min([first, *(d for d in history.stray_days if d > first - settings.window_days)])
        issues = [each for each in history.model.issues if needed is None or each.id in needed]
        if not any(book.looks_back(issue, is_segment) for issue in issues):
            first = max(first, start)
        else:
            # The days before go into one row. It moves seldom, so that their sum can be kept.
            before = min(book.first_day_told_apart(issue, start) for issue in issues) - 1
            if (summed_to := before - before % STEP_DAYS) > first:
                since, first = first, summed_to
    # Days after the last window are not read, so they cannot sway it.
    days = range(first, min(last + 1, max(history.days.stop, stop_day)))
    starts, stops = windows.first - days.start, windows.last + 1 - days.start
    inside = starts.clip(0, len(days)), stops.clip(0, len(days))

    found, drift, known, all_tagged = {}, {}, {}, {}
    for issue, daily, labels in book.daily(needed, query.segment, days, since):
        found[issue.id], drift[issue.id] = issue.estimate(
            daily, days.start, starts, stops, settings, is_segment, labels
        )
        if settings.exclusive:
            certain = np.zeros(len(days)) if labels.known is None else labels.known
            all_tagged[issue.id] = np.zeros(len(windows), bool)
            if labels.tags:
                certain = np.maximum(certain, labels.tags.positive.cases.sum(axis=1))
                untagged = (daily.cases - labels.tags.tagged.cases).sum(axis=1)
                all_tagged[issue.id] = span_sums(untagged, *inside) == 0
            known[issue.id] = span_sums(certain, *inside)
    if settings.exclusive and found:
        # Where every case is tagged nothing was estimated, so there is nothing to scale.
        pooled = daily.pooled(*inside)
        found = exclusive_by_level(found, trained_tree(history), pooled, known, all_tagged)
    wanted = query.issue_ids
    return {i: own for i, own in found.items() if wanted is None or i in wanted}, drift


def _joined(parts: Sequence[Series], windows: Windows) -> Series:
    columns = (
        np.concatenate([getattr(part.estimates, field.name) for part in parts])
        for field in fields(Estimates)
    )
    drift = np.concatenate([part.drift for part in parts])
    unscored = np.concatenate([part.unscored for part in parts])
    return replace(
        parts[0], windows=windows, estimates=Estimates(*columns), drift=drift, unscored=unscored
    )


def trend_rows(
    history: History, settings: TrendSettings, query: Query, now: float
) -> Iterator[dict[str, Any]]:
    """Rows with the keys in COLUMNS, by day and then by issue name. They outlive the snapshot."""
    settings = in_force(history.db, settings)
    found = estimate_trends(history, settings, query)
    return series_rows(history, settings, found, query.segment, now)


def series_rows(
    history: History,
    settings: TrendSettings,
    found: Iterable[Series],
    segment: Segment | None,
    now: float,
) -> Iterator[dict[str, Any]]:
    """`trend_rows` of series that share their windows and were estimated with `settings`."""
    if not (found := sorted(found, key=lambda series: history.names[series.issue_id])):
        return iter(())
    windows = found[0].windows
    # A calendar period also waits for the cases to reach its end, or an export would end in a dip.
    last_complete = min(day_at(now, history.model.time_zone), history.days.stop) - 1
    tags = TagBook(history, settings).counts([each.issue_id for each in found], windows, segment)
    labelled = model_label_use(history)

    def row(series: Series, window: int) -> dict[str, Any]:
        first, last = windows.first[window], windows.last[window]
        values = series.estimates.row(window) | {
            **tags[series.issue_id].row(window),
            "day": to_date(last).isoformat(),
            "first_day": to_date(first).isoformat(),
            "issue": history.names[series.issue_id],
            "parent": None if series.parent_id is None else history.names[series.parent_id],
            "unscored": int(series.unscored[window]),
            "model": history.number,
            "method": settings.method,
            "complete": bool(last <= last_complete),
            "drift": bool(series.drift[window]),
            "model_labels": labelled[series.issue_id].of_window(first, last),
        }
        return {column: values[column] for column in COLUMNS}

    return (row(series, window) for window in range(len(windows)) for series in found)


def newest_complete_day(history: History, now: float) -> int | None:
    """The last day with a window that is no longer running; or today, if it is the only day."""
    if not history.days:
        return None
    yesterday = day_at(now, history.model.time_zone) - 1
    return max(min(history.days[-1], yesterday), history.days[0])
