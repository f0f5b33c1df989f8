"""Probabilities from scores, by Platt's method (1999)."""

import numpy as np
from numpy.typing import ArrayLike

from monitor.quantify.histograms import Bools, Floats


def sigmoid(log_odds: ArrayLike) -> Floats:
    return np.exp(-np.logaddexp(0.0, np.negative(log_odds)))


def logit(probability: ArrayLike) -> Floats:
    return np.log(probability) - np.log1p(np.negative(probability))


def fit_platt(
    scores: Floats, positive: Bools, weights: Floats, positives: float, negatives: float
) -> tuple[float, float]:
    """The slope and intercept of the log-odds, given the effective size of each class.

    The targets stop short of 0 and 1, so the fit stays finite when the classes do not overlap.
    """
    weights = weights / weights.sum()
    targets = np.where(positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    centre, spread = float(scores.mean()), float(scores.std()) if np.ptp(scores) else np.inf
    design = np.column_stack([(scores - centre) / spread, np.ones(len(scores))])

    def loss(line: Floats) -> float:
        log_odds = design @ line
        return float(weights @ (np.logaddexp(0, log_odds) - targets * log_odds))

    line = np.array([0.0, logit(weights @ targets)])
    for _ in range(50):
        fitted = sigmoid(design @ line)
        curvature = (design.T * (weights * fitted * (1 - fitted))) @ design + 1e-12 * np.eye(2)
        step = np.linalg.solve(curvature, design.T @ (weights * (targets - fitted)))
        before = loss(line)
        while loss(line + step) > before + 1e-15:
            step /= 2
        line += step
        if np.abs(step).max() < 1e-8:
            break
    slope = float(line[0]) / spread
    return slope, float(line[1]) - slope * centre
