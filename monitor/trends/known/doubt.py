"""Where the methods disagree so widely that only labels can tell which of them is right.

Cases that score halfway are either a few that belong or many that look alike. The mean probability
assumes that the issue is as common as it was, and the other methods that its cases score as they
did. While scores are as usual they all agree.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from monitor.config import TrendSettings
from monitor.model.frozen import IssueModel
from monitor.quantify.calibration import mean_over
from monitor.quantify.change import span_sums
from monitor.quantify.histograms import Histograms, Ints
from monitor.quantify.methods.shares import count_method
from monitor.quantify.stream.series import Labels
from monitor.trends.history import History
from monitor.trends.known.labels import LabelBook
from monitor.trends.method import in_force
from monitor.trends.windows import Windows

LABELS_ASKED = 25
"""For a window in doubt."""
_LABELS_ENOUGH = 20
"""Fewer than are asked for, since some cards are skipped."""
_OTHER_METHODS = ("bounded_sweep", "recentred_average")
_WIDE_SHARE = 0.03
_WIDE_PART = 1 / 3
"""Of the highest estimate. A disagreement is wide if it is beyond this and `_WIDE_SHARE`."""


@dataclass(frozen=True)
class Doubt:
    """About one issue in one window of the whole stream."""

    least: float
    most: float
    """The lowest and the highest share that the methods give."""
    labels: float
    """The effective number of random labels that the window has."""

    @property
    def wide(self) -> bool:
        """Whether labels should be asked for.

        >>> Doubt(0.1, 0.3, 0).wide, Doubt(0.1, 0.3, 25).wide, Doubt(0.28, 0.33, 0).wide
        (True, False, False)
        """
        apart = self.most - self.least > max(_WIDE_SHARE, _WIDE_PART * self.most)
        return apart and self.labels < _LABELS_ENOUGH


def doubts(
    history: History,
    settings: TrendSettings,
    windows: Windows,
    issue_ids: Collection[int] | None = None,
) -> dict[int, list[Doubt | None]]:
    """By issue id, an entry per window. None where it has too few cases, or no estimate."""
    settings, first = in_force(history.db, settings), history.days.start
    starts, stops = windows.first - first, windows.last + 1 - first
    return {
        issue.id: issue_doubts(issue, daily, first, starts, stops, settings, labels)
        for issue, daily, labels in LabelBook(history, settings).daily(issue_ids)
    }


def issue_doubts(
    issue: IssueModel,
    daily: Histograms,
    first_day: int,
    starts: Ints,
    stops: Ints,
    settings: TrendSettings,
    labels: Labels,
) -> list[Doubt | None]:
    """`doubts`, for the arguments of `IssueModel.estimate`, with the method that is in force."""
    starts, stops = starts.clip(0, len(daily)), stops.clip(0, len(daily))
    cases = daily.pooled(starts, stops).cases
    methods = {name for name in (settings.method, *_OTHER_METHODS) if not count_method(name).biased}
    chosen = (settings.model_copy(update={"method": name}) for name in methods)
    shares = [
        issue.estimate(daily, first_day, starts, stops, own, labels=labels)[0].share
        for own in chosen
    ]
    # Counted tags move the methods' estimates and not the mean probability.
    if labels.tags is None:
        with np.errstate(invalid="ignore"):
            shares.append(mean_over(cases, issue.probability))
    rows, audits = issue.audits.overruled_by(labels.fresh).on_days_with_cases(
        daily.cases, first_day
    )
    labelled = span_sums(
        np.bincount(rows, audits.examples, len(daily)).astype(float), starts, stops
    )
    least, most = np.min(shares, axis=0), np.max(shares, axis=0)
    judged = ~np.isnan(least) & (cases.sum(axis=1) >= settings.few_cases)
    return [
        Doubt(float(least[row]), float(most[row]), float(labelled[row])) if judged[row] else None
        for row in range(len(starts))
    ]
