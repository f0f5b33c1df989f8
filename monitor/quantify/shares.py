"""Each count method by name, with its interval."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from monitor.errors import UsageError
from monitor.quantify import probabilities, thresholds
from monitor.quantify.calibration import Calibration
from monitor.quantify.histograms import BINS, Floats
from monitor.quantify.intervals import NO_DRIFT, Drift, noise_of, share_interval

FromHistograms = Callable[[Floats, Calibration], Floats]


@dataclass(frozen=True)
class CountMethod:
    share: FromHistograms
    values: FromHistograms | None = None
    """The per-bin values whose mean the method amounts to. None if it is biased by design."""


def _step(choose: Callable[[Calibration], int]) -> FromHistograms:
    return lambda _, calibration: (np.arange(BINS) >= choose(calibration)).astype(float)


def _sweep_values(_: Floats, calibration: Calibration) -> Floats:
    swept = thresholds.swept_thresholds(calibration)
    return np.bincount(swept, 1 / calibration.gap[swept], BINS).cumsum(dtype=float)


def _mixture_values(cases: Floats, _: Calibration) -> Floats:
    return cases.cumsum(axis=1) - cases / 2


def _likelihood_values(cases: Floats, calibration: Calibration) -> Floats:
    share = np.clip(probabilities.likelihood(cases, calibration), 0.01, 0.99)
    return probabilities.posteriors(share, calibration)


COUNT_METHODS = {
    "median_sweep": CountMethod(thresholds.median_sweep, _sweep_values),
    "recentred_average": CountMethod(
        probabilities.recentred_average, probabilities.recentred_probabilities
    ),
    "likelihood": CountMethod(probabilities.likelihood, _likelihood_values),
    "classify_count": CountMethod(thresholds.classify_count),
    "adjusted_count": CountMethod(thresholds.adjusted_count, _step(lambda c: c.threshold)),
    "t50": CountMethod(thresholds.t50, _step(thresholds.t50_threshold)),
    "crossover": CountMethod(thresholds.crossover, _step(thresholds.crossover_threshold)),
    "max_gap": CountMethod(thresholds.max_gap, _step(thresholds.max_gap_threshold)),
    "mixture_model": CountMethod(thresholds.mixture_model, _mixture_values),
    "probability_average": CountMethod(probabilities.probability_average),
    "scaled_probability_average": CountMethod(
        probabilities.scaled_probability_average, lambda _, c: c.probability
    ),
    "scaled_classify_count": CountMethod(probabilities.scaled_classify_count),
}


def count_method(name: str) -> CountMethod:
    if not isinstance(name, str) or name not in COUNT_METHODS:
        raise UsageError(f"method is {name!r}, but must be one of {', '.join(COUNT_METHODS)}.")
    return COUNT_METHODS[name]


def shares(cases: Floats, calibration: Calibration, method: str) -> Floats:
    """A share per window. NaN if it has no cases, or the calibration is too weak for the method."""
    chosen, filled = count_method(method), cases.any(axis=1)
    share = np.full(len(cases), np.nan)
    if not calibration.weak:
        share[filled] = chosen.share(cases if filled.all() else cases[filled], calibration)
    return share


def share_bounds(
    share: Floats, cases: Floats, calibration: Calibration, method: str, drift: Drift = NO_DRIFT
) -> tuple[Floats, Floats]:
    """The 95% interval for the true share, around `method`'s estimates.

    A biased method gets a corrected method's interval, stretched to reach its own estimate.
    """
    values = count_method(method).values
    if values is None:
        corrected = shares(cases, calibration, "recentred_average")
        low, high = share_bounds(corrected, cases, calibration, "recentred_average", drift)
        return np.minimum(low, share), np.maximum(high, share)
    # An empty window's share is NaN already; giving it cases only keeps the arithmetic quiet.
    cases = np.where(cases.any(axis=1, keepdims=True), cases, 1.0)
    noise = noise_of(values(cases, calibration), calibration, drift)
    return share_interval(share, cases.sum(axis=1), noise)
