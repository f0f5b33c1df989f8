"""Correcting estimates by fairly drawn examples from the days that they are about."""

from dataclasses import dataclass

import numpy as np

from monitor.quantify.histograms import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Audits:
    """What an issue's fair examples say, with an entry for each day that has some, in order."""

    days: Ints
    examples: Floats
    """Their effective number."""
    residual: Floats
    """The mean of label minus probability."""
    spread: Floats
    """The variance of one example's residual."""


def summarise(days: Ints, probability: Floats, positive: Bools, weights: Floats) -> Audits:
    """From each example's day, its probability at the anchor's level, its label and its weight."""
    distinct, day = np.unique(days, return_inverse=True)

    def total(values: Floats) -> Floats:
        return np.bincount(day, weights * values, len(distinct)).astype(float)

    residual, mass = positive - probability, total(np.ones(len(days)))
    # A few examples may all be right by luck, so what the probabilities expect counts for half.
    spread = (residual**2 + probability * (1 - probability)) / 2
    return Audits(distinct, mass**2 / total(weights), total(residual) / mass, total(spread) / mass)
