"""The share of cases that are in no issue.

It is 1 − Σ share + overlap, where the overlap gives back the cases that several issues count.
Multiplying the probabilities of being outside each issue would be far too high: where a scorer
hesitates between two issues, the case is usually in one of them.
"""

from collections.abc import Sequence

import numpy as np

from monitor.quantify.calibration import Calibration
from monitor.quantify.histograms import BINS, Bins, Floats
from monitor.quantify.platt import sigmoid

_LEAST_SHARE = 1e-9
_WIDEST_LEVEL, _BISECTIONS = 200, 44
_SURE = 0.5


def memberships(bins: Bins, calibrations: Sequence[Calibration], shares: Floats) -> Floats:
    """(cases, issues): each case's probabilities, levelled so that they average these shares.

    `bins` has that shape too, and at least one case.
    """
    log_ratios = np.array([each.log_ratio for each in calibrations]).reshape(-1, BINS)
    histograms = np.array([np.bincount(own, minlength=BINS) for own in bins.T]).reshape(-1, BINS)
    outside = len(bins) * (1 - np.clip(shares, _LEAST_SHARE, 1 - _LEAST_SHARE))
    # Every issue's level, in log-odds, is bisected at once.
    ratios, levels = np.exp(log_ratios), np.zeros(len(calibrations))
    for step in _WIDEST_LEVEL / 2 ** np.arange(1, _BISECTIONS):
        expected = (histograms / (1 + ratios * np.exp(levels)[:, None])).sum(axis=1)
        levels += np.where(expected > outside, step, -step)
    return sigmoid(log_ratios + levels[:, None])[np.arange(len(levels)), bins]


def share_in_no_issue(
    shares: Floats, lows: Floats, highs: Floats, probabilities: Floats
) -> tuple[float, float, float]:
    """The share and its 95% interval, from the issues' own and a sample's `memberships`.

    The issues' errors are taken as independent. Only cases that are probably in each of several
    issues count as overlap, so the interval reaches further up, to twice the overlap.

    >>> twice = np.array([[1, 1], [1, 0], [0, 0], [0, 0]])
    >>> share_in_no_issue(*[twice.mean(axis=0)] * 3, twice)
    (0.5, 0.5, 0.5)
    """
    sure = np.where(probabilities > _SURE, probabilities, 0)
    overlap = np.maximum(sure.sum(axis=1) - 1, 0).mean()
    share = np.clip(1 - shares.sum() + overlap, 0, 1 - shares.max())
    low = max(share - np.linalg.norm(highs - shares), 0)
    high = min(share + np.hypot(np.linalg.norm(shares - lows), overlap), 1 - lows.max())
    return float(share), float(low), float(high)
