"""The issues of one window in order, with their change and the ties that the data cannot break."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from monitor.config import TrendSettings
from monitor.quantify.change import CLEAR, direction
from monitor.quantify.figures import FIGURES
from monitor.store.examples.parents import short_names
from monitor.store.models import estimates as stored
from monitor.trends.changes import change_statistics
from monitor.trends.estimates import Query, estimate_trends
from monitor.trends.history import History, Segment
from monitor.trends.known.model_labels import model_label_use
from monitor.trends.parents import tree_of
from monitor.trends.scores.missing import unscored_in
from monitor.trends.tags.book import TagBook
from monitor.trends.windows import sliding

RankBy = Literal["count", "cost", "change"]
MANY_ISSUES = 100

FigureRow = dict[str, Any]
"""One window's `status`, `cases`, `drift` and the figures of an estimate, None for null."""
_FIGURES = ("status", "cases", "drift", *FIGURES)


@dataclass(frozen=True)
class Ranked:
    issue_id: int
    issue: str
    rank: int | None
    """Among its siblings, and shared by a run that cannot be told from the first of them.

    None with no figure.
    """
    tied: bool
    figures: FigureRow
    share_before: float | None
    """In the window that ended just before this one began."""
    change: str
    """ "up", "down" or "no clear change", against that window."""
    change_statistic: float
    above: list[int]
    """The ids of its parent, that one's parent, and so on."""
    short_name: str
    """As it reads beneath its parent."""


def rank_issues(
    history: History,
    settings: TrendSettings,
    day: int,
    by: RankBy = "count",
    segment: Segment | None = None,
    shown: Callable[[list[Ranked]], list[Ranked]] | None = None,
) -> list[Ranked]:
    """The window that ends on `day`, largest first, and each parent followed by its children.

    `shown` picks the issues of one page from a ranking. With more than MANY_ISSUES, only those
    are sure to be current and to have their change tested. The rest are placed by their stored
    estimates, which may be one refresh behind.
    """
    length, is_many = settings.window_days, len(history.names) > MANY_ISSUES
    window = range(day - length + 1, day + 1)
    earlier, last = range(window.start - length, window.start), sliding(window[-1:], length)
    tags = TagBook(history, settings).counts(history.names, last, segment)
    (unscored,) = unscored_in(history, last, segment)
    use = model_label_use(history)

    def described(figures: dict[int, FigureRow]) -> dict[int, FigureRow]:
        return {
            issue: own
            | tags[issue].row(0)
            | {"unscored": int(unscored)}
            | {"model_labels": use[issue].of_window(window.start, day)}
            for issue, own in figures.items()
        }

    def tested(issue_ids: set[int] | None) -> dict[int, float]:
        return change_statistics(history, settings, earlier, window, issue_ids, segment)

    if not (shown and is_many):
        figures, before = (
            window_figures(history, settings, d, segment) for d in (day, earlier[-1])
        )
        return _in_order(history, by, described(figures), before, tested(None))

    now = _Draft(history, settings, day, segment, needs_all=True)
    then = _Draft(history, settings, earlier[-1], segment, needs_all=by == "change")
    changes = tested(None) if by == "change" else dict.fromkeys(now.figures, 0.0)
    current: set[int] = set()
    while True:
        ranked = _in_order(history, by, described(now.figures), then.figures, changes)
        # Fresh figures may move an issue off the page, and bring another on.
        if not (rough := {each.issue_id for each in shown(ranked)} - current):
            return ranked
        now.renew(rough)
        then.renew(rough)
        changes |= {} if by == "change" else tested(rough)
        current |= rough


class _Draft:
    """A window's figures as they were last stored, of which some can be brought up to date."""

    def __init__(
        self,
        history: History,
        settings: TrendSettings,
        day: int,
        segment: Segment | None,
        *,
        needs_all: bool,
    ) -> None:
        """Where nothing is stored, it estimates every issue with `needs_all`, and else none yet."""
        self._history, self._settings, self._day, self._segment = history, settings, day, segment
        is_stored = segment is None and history.was_estimated_with(settings)
        found = _stored_figures(history, day) if is_stored else {}
        self._is_current = history.has_estimates(settings, day) if found else needs_all
        if needs_all and not found:
            found = window_figures(history, settings, day, segment)
        self.figures = found

    def renew(self, issue_ids: set[int]) -> None:
        if not self._is_current:
            query = Query(issue_ids, self._day, self._day, self._segment)
            new = _new_figures(self._history, self._settings, query)
            volume = {"cases": next(iter(new.values()))["cases"]} if new else {}
            self.figures = {issue: own | volume for issue, own in self.figures.items()} | new


def _in_order(
    history: History,
    by: RankBy,
    figures: dict[int, FigureRow],
    before: dict[int, FigureRow],
    changes: dict[int, float],
) -> list[Ranked]:
    shares_before = {issue: before.get(issue, {}).get("share") for issue in figures}
    directions = {
        issue: direction(changes[issue], shares_before[issue], figures[issue]["share"])
        for issue in figures
    }

    spans = {
        issue: _span(figures[issue], changes[issue], directions[issue], by) for issue in figures
    }
    order = sorted(
        figures, key=lambda i: (spans[i] is None, -(spans[i] or (0,))[0], history.names[i])
    )
    tree, ranks, tied = tree_of(history), {}, {}
    for parent in (None, *tree.children):
        siblings = [issue for issue in order if tree.parents.get(issue) == parent]
        own = _ranks([spans[issue] for issue in siblings])
        sharing = Counter(filter(None, own))
        for issue, rank in zip(siblings, own, strict=True):
            ranks[issue], tied[issue] = rank, sharing[rank or 0] > 1
    beneath = short_names(history.db, tree) if tree else history.names
    return [
        Ranked(
            issue,
            history.names[issue],
            ranks[issue],
            tied[issue],
            figures[issue],
            shares_before[issue],
            directions[issue],
            changes[issue],
            tree.above(issue),
            beneath[issue],
        )
        for issue in tree.in_order(order)
    ]


def window_figures(
    history: History, settings: TrendSettings, day: int, segment: Segment | None = None
) -> dict[int, FigureRow]:
    """By issue id: the stored estimates if they are current for that day, or else new ones."""
    is_current = segment is None and history.has_estimates(settings, day)
    found = _stored_figures(history, day) if is_current else {}
    return found or _new_figures(history, settings, Query(None, day, day, segment))


def _stored_figures(history: History, day: int) -> dict[int, FigureRow]:
    rows = (row._mapping for row in stored.read(history.db, history.number, day, day))
    return {row["issue"]: {name: row[name] for name in _FIGURES} for row in rows}


def _new_figures(history: History, settings: TrendSettings, query: Query) -> dict[int, FigureRow]:
    return {
        series.issue_id: series.estimates.row(0) | {"drift": bool(series.drift[0])}
        for series in estimate_trends(history, settings, query)
    }


_Span = tuple[float, float, float]
"""A value, and how far its interval reaches below and above it."""


def _span(figures: FigureRow, change: float, way: str, by: RankBy) -> _Span | None:
    if by == "change":
        if way != direction(change):
            change = 0.0  # The shares contradict the scores, so it is no leading mover.
        return None if figures["share"] is None else (change, CLEAR, CLEAR)
    name = "count" if by == "count" else "cost_total"
    value, low, high = (figures[name + end] for end in ("", "_low", "_high"))
    if value is None:
        return None
    return value, np.inf if low is None else value - low, np.inf if high is None else high - value


def _ranks(spans: list[_Span | None]) -> list[int | None]:
    """For values in falling order. A new rank starts at one clearly below the last rank's first."""
    ranks: list[int | None] = []
    rank, leader = 0, None
    for place, span in enumerate(spans, start=1):
        if span and (leader is None or leader[0] - span[0] > np.hypot(leader[1], span[2])):
            rank, leader = place, span
        ranks.append(rank if span else None)
    return ranks
