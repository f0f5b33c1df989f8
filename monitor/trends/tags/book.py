"""What the cases' own tags say about each issue, within the days and issues that they hold for."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import fields
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np

from monitor.cases.days import day_start, to_day
from monitor.config import TagSettings, TrendSettings
from monitor.errors import NotFoundError
from monitor.model.frozen import IssueModel
from monitor.quantify.change import Moments
from monitor.quantify.histograms import Floats, Histograms, Ints, running_sums
from monitor.quantify.stream.tags import Tags
from monitor.store.cases import tagged
from monitor.store.examples.span import Span
from monitor.store.models import histograms, past
from monitor.store.models.histograms import Layer
from monitor.store.models.tag_meanings import columns_by_key, columns_of
from monitor.trends.history import History, Segment
from monitor.trends.method import in_force
from monitor.trends.windows import Windows

_NEARLY_ALL = 0.9
_COVERED_DAYS = 63
"""A rise's longest span and its baseline fit in these."""


class TagCounts(NamedTuple):
    """One issue's, with an entry per window. NaN where tags do not apply."""

    tagged: Floats
    """The cases that are tagged with the issue."""
    cases_with_tags: Floats
    """The cases that have any tags, or an empty list of them."""

    def row(self, window: int) -> dict[str, int | None]:
        cells = (column[window] for column in self)
        return {n: None if c != c else int(c) for n, c in zip(self._fields, cells, strict=True)}


def tag_span(settings: TagSettings) -> Span:
    """The days on which tags hold."""
    return Span(*(to_day(day) if day else None for day in (settings.first_day, settings.last_day)))


class TagBook:
    """The tags of one history's cases. Valid while the history is."""

    def __init__(self, history: History, settings: TrendSettings) -> None:
        self._history = history
        self.settings = in_force(history.db, settings).tags
        self._days = tag_span(self.settings).days
        self.issue_ids = set(history.names) if tagged.exist(history.db) else set()
        """The issues that tags speak for. Empty if the store has no tags."""
        for name in self.settings.except_issues or ():
            with suppress(NotFoundError):
                self.issue_ids.discard(history.issue_named(name))
        self.counted = self.issue_ids if self.settings.counted else set()
        """The issues whose tagged cases count as their tags say."""

    def daily(
        self,
        issue_ids: Collection[int] | None,
        segment: Segment | None,
        days: range,
        *,
        costs: bool = True,
    ) -> Iterator[Tags | None]:
        """For each issue that `History.daily` gives, its tags; or None if they are not counted."""
        if not self.counted:
            yield from repeat(None)
        inside = np.array([day in self._days for day in days], bool)[:, None]

        def read(layer: Layer) -> Iterator[tuple[int, Histograms]]:
            found = self._history.daily(issue_ids, segment, days, costs=costs, layer=layer)
            for issue, own in found:
                yield issue.id, Histograms(*(getattr(own, f.name) * inside for f in fields(own)))

        both = zip(read(Layer.TAGGED), read(Layer.TAGGED_WITH_ISSUE), strict=True)
        for (issue_id, with_tags), (_, positive) in both:
            yield Tags(with_tags, positive) if issue_id in self.counted else None

    def counts(
        self, issue_ids: Collection[int], windows: Windows, segment: Segment | None = None
    ) -> dict[int, TagCounts]:
        """By issue id, whether or not tags are counted."""
        nothing = np.full(len(windows), np.nan)
        found = dict.fromkeys(issue_ids, TagCounts(nothing, nothing))
        wanted, issues = self.issue_ids & found.keys(), self._history.model.issues
        columns = [column for column, issue in enumerate(issues) if issue.id in wanted]
        if columns and len(windows):
            read = range(columns[0], columns[-1] + 1)
            positive = self._with_issue(windows, segment, read)
            with_tags = self._with_tags(windows, segment)
            for column in columns:
                found[issues[column].id] = TagCounts(positive[:, column - read.start], with_tags)
        return found

    def in_no_issue(self, days: range, cases: int) -> int | None:
        """How many of these days' `cases` are in no issue, if counted tags settle every one."""
        history = self._history
        is_inside = days.start in self._days and days[-1] in self._days
        if self.counted != history.names.keys() or not is_inside:
            return None
        start, stop = (day_start(day, history.model.time_zone) for day in (days.start, days.stop))
        combinations = tagged.tally(history.db, (start, 0), (stop, 0))
        if combinations.total() != cases:
            return None
        issue_ids = tuple(issue.id for issue in history.model.issues)
        by_key = columns_by_key(history.info.tag_meanings, issue_ids)
        return sum(count for tags, count in combinations.items() if not columns_of(tags, by_key))

    def tested(self, stop_day: int, also: range = range(0)) -> set[int]:
        """The issues whose changes up to a day are tested on their tags, and not on their scores.

        That takes tags on nearly all cases of each recent day, and of each day in `also`. Where
        tags come long after their cases, the newest days would always differ from the rest.
        """
        if not self.counted:
            return set()
        recent = range(stop_day - _COVERED_DAYS, stop_day)
        days = [
            each for each in self._history.stored_days if each.day in recent or each.day in also
        ]
        if not days:
            return set()
        own = np.array([each.day for each in days])
        with_tags = np.nan_to_num(self._with_tags(Windows(own, own), None))
        covered = with_tags >= _NEARLY_ALL * np.array([each.cases for each in days])
        return self.counted if covered.all() else set()

    def moments(
        self,
        issue_ids: Collection[int] | None,
        segment: Segment | None,
        days: range,
        tested: Collection[int],
    ) -> Iterator[tuple[IssueModel, Moments]]:
        """Each issue's daily sums of probabilities, which changes are tested on.

        For the `tested` issues, a tagged case's probability is 1 or 0.
        """
        all_tags = self.daily(issue_ids, segment, days, costs=False) if tested else repeat(None)
        for issue, daily in self._history.daily(issue_ids, segment, days, costs=False):
            if (tags := next(all_tags)) and issue.id in tested:
                yes = tags.positive.cases.sum(axis=1)
                certain = Moments(tags.tagged.cases.sum(axis=1), yes, yes)
                rest = Moments.of(daily.cases - tags.tagged.cases, issue.probability)
                yield issue, certain + rest
            else:
                yield issue, Moments.of(daily.cases, issue.probability)

    def _with_tags(self, windows: Windows, segment: Segment | None) -> Floats:
        history = self._history
        own = history.db, history.info, history.stored_days, history.segment_number(segment)
        return self._sums(windows, partial(past.cases_with_tags, *own))[:, 0]

    def _with_issue(self, windows: Windows, segment: Segment | None, columns: range) -> Floats:
        history = self._history
        own = history.db, history.number, history.segment_number(segment), Layer.TAGGED_WITH_ISSUE
        return self._sums(windows, partial(histograms.read_totals, *own, issues=columns))

    def _sums(self, windows: Windows, read: Callable[[range], tuple[Ints, Ints]]) -> Floats:
        """Of the daily totals that `read` gives. NaN for a window in which tags never hold."""
        first = np.maximum(windows.first, self._days.start)
        stop = np.minimum(windows.last + 1, self._days.stop)
        days, totals = read(range(int(first.min()), int(stop.max())))
        running = running_sums(totals.astype(float))
        sums = running[days.searchsorted(stop)] - running[days.searchsorted(first)]
        return np.where((first < stop)[:, None], sums, np.nan)
