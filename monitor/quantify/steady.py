"""`steady`: quiet when nothing happens, and the full size of a change when something does.

A small move in a window's scores is mostly noise and drift, and the mean probability, which does
not amplify it, is the best estimate. A large move is mostly a change in the issue's share, of
which the mean probability shows only a part. `steady` lets the evidence choose between the two:
it is the mean probability at the posterior median of the issue's level, under a prior that expects
either no change or a sizeable one.

The baseline is frozen in the model and does not follow the stream, so that a change which lasts,
or creeps, is never forgotten. docs/streams.md says how the constants were chosen.
"""

from typing import NamedTuple

import numpy as np

from monitor.quantify.calibration import Calibration, mean_over
from monitor.quantify.histograms import Floats
from monitor.quantify.intervals import Z
from monitor.quantify.levels import (
    LEVELS,
    Baseline,
    at_quantile,
    level_means,
    normalised,
    posterior,
)
from monitor.quantify.platt import sigmoid

# The prior on a window's shift in log-odds. A change's size is log-normal, and a fall goes further
# than a rise: tripling a share of 5% is +1.2, and losing four fifths of it is −1.6.
_QUIET, _QUIET_SPREAD = 0.8, 0.15
_RISE, _FALL, _SIZE_SPREAD = 1.1, 1.6, 0.3

_MISFIT_WEIGHT = 0.25
"""Scores that fit no mix say less about the share, so their misfit counts toward the noise."""

_TAIL = 0.04
_LABEL_DRIFT = 0.2
"""How far labels move with no trace in the scores, as a part of the scores' own variance."""
_EXTRAPOLATION = 0.2
"""The relative error of the part of an estimate that goes beyond the mean probability."""


class Shares(NamedTuple):
    """An entry per window: the estimate and its 95% interval."""

    share: Floats
    low: Floats
    high: Floats


def steady(
    cases: Floats,
    calibration: Calibration,
    baseline: Baseline,
    fit: Floats,
    misfits: Floats,
    ordinary: Floats,
) -> Shares:
    """For windows that have cases, given their `log_likelihood`, `misfit` and ordinary variance."""
    noise = (1 - _MISFIT_WEIGHT) * ordinary + _MISFIT_WEIGHT * misfits
    weights = posterior(fit, noise, _prior(LEVELS - baseline.level[:, None]))
    probability = sigmoid(calibration.log_ratio[:, None] + LEVELS)
    shares = level_means(cases, probability)
    doubts = level_means(cases, probability * (1 - probability))
    share, unshifted = at_quantile(weights, shares, 0.5), mean_over(cases, baseline.probability)

    def reach(quantile: float) -> Floats:
        there, doubt = (at_quantile(weights, values, quantile) for values in (shares, doubts))
        variance = (
            doubt / cases.sum(axis=1)
            + doubt**2 * baseline.level_variance
            + there
            * (1 - there)
            * _LABEL_DRIFT
            * np.maximum(misfits - 1 / cases.sum(axis=1), 1 / 250)
            + (_EXTRAPOLATION * (there - unshifted)) ** 2
        )
        return np.sqrt((there - share) ** 2 + Z**2 * variance)

    return Shares(
        share, np.maximum(share - reach(_TAIL), 0), np.minimum(share + reach(1 - _TAIL), 1)
    )


def _prior(shifts: Floats) -> Floats:
    size = np.maximum(np.abs(shifts), 1e-9)
    usual_size = np.where(shifts > 0, _RISE, _FALL)
    change = np.exp(-(np.log(size / usual_size) ** 2) / (2 * _SIZE_SPREAD**2)) / size
    quiet = np.exp(-(shifts**2) / (2 * _QUIET_SPREAD**2))
    return _QUIET * normalised(quiet) + (1 - _QUIET) * normalised(change)
