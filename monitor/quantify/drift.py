"""Whether a window's scores still look like some mix of the positives and negatives of old."""

import numpy as np

from monitor.quantify.calibration import Calibration
from monitor.quantify.histograms import Bools, Floats
from monitor.quantify.intervals import Drift
from monitor.quantify.levels import DRIFT_VARIANCE, LEVELS, Baseline, normalised

ALLOWANCE = Drift(positives=0.2, negatives=0.2)
"""How far error rates move on real streams, beyond what the examples' number accounts for."""

_GROUPS = 6
_WARN_AT = 6.0


def misfit(cases: Floats, fit: Floats, calibration: Calibration, baseline: Baseline) -> Floats:
    """Each window's χ² against its likeliest mix, per case and per degree of freedom.

    `fit` is from `log_likelihood`. Chance alone gives about 1 / cases.
    """
    shift = LEVELS[fit.argmax(axis=1)] - baseline.level
    mix = baseline.usual * (1 + baseline.probability * np.expm1(shift)[:, None])
    # Groups of bins that are about equally full when half of the cases are positive.
    blend = (normalised(calibration.positives) + normalised(calibration.negatives)) / 2
    group = ((blend.cumsum() - blend / 2) * _GROUPS).astype(int).clip(0, _GROUPS - 1)
    firsts = np.unique(group, return_index=True)[1]
    seen, expected = (normalised(np.add.reduceat(rows, firsts, axis=1)) for rows in (cases, mix))
    # Anscombe's square roots keep the statistic sound in groups with a case or two.
    floor = 3 / 8 / cases.sum(axis=1, keepdims=True)
    squares = 4 * (np.sqrt(seen + floor) - np.sqrt(expected + floor)) ** 2
    return squares.sum(axis=1) / (_GROUPS - 2)


def ordinary_variance(cases: Floats, baseline: Baseline) -> Floats:
    """The misfit of an ordinary window. It does not fall to nothing as the volume grows."""
    return 1 / cases.sum(axis=1) + 1 / baseline.usual.sum(axis=1) + DRIFT_VARIANCE


def has_drifted(misfits: Floats, ordinary: Floats) -> Bools:
    return misfits > _WARN_AT * ordinary
