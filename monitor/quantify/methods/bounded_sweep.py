"""`bounded_sweep`: Median Sweep, kept within a band around the mean probability.

Real changes are of two kinds. When an issue's share changes and its cases stay alike, Median Sweep
is right, and the mean probability shows only the part R² of the change. More often one kind of case
surges. The mean probability is then nearly right, and Median Sweep multiplies its move by 1/R².
So start from the mean probability m of a window's n cases, and go a bounded way toward the sweep:

    move     = m − m₀
    signal   = clip(1 − 4·v·(1/n + 1/3000) / move², 0, 1)
    bound    = signal · |move| · (rise·(1 − R²) for a rise, fall for a fall)
    gap      = Median Sweep − m
    estimate = m + clip(gap, −bound, bound)

m₀ and v are the mean and variance of the probabilities at the baseline, and R² = v / (m₀·(1 − m₀)).
`signal` is 0 for a move within two standard errors. Every array has the shape (windows,).
"""

from dataclasses import dataclass

import numpy as np

from monitor.quantify.calibration import mean_over
from monitor.quantify.drift_allowances import LABEL_VARIANCE, QUIET_VARIANCE
from monitor.quantify.histograms import Floats
from monitor.quantify.methods.evidence import Evidence
from monitor.quantify.methods.intervals import Bounds, Z
from monitor.quantify.methods.thresholds import median_sweep

_REACH = 1.3
"""Of the way to Median Sweep. It is over 1 because the sweep has an error of its own."""


@dataclass(frozen=True)
class BoundedSweep:
    """The fields are the tuned constants. benchmarks/streams.py shows how they are chosen."""

    rise: float = 0.7
    """How far the estimate may go beyond a rise of the mean probability, per unexplained part."""
    fall: float = 0.5
    """The same for a fall, which goes further: other cases keep some probability at any share."""
    misfit: float = 0.5
    """The variance that the interval adds for each unit of misfit: see stream/drift.py."""
    disagreement: float = 0.4
    """The part of the gap to Median Sweep that counts as a standard error."""

    def share(self, evidence: Evidence) -> Floats:
        move, gap, signal = self._terms(evidence)
        room = np.where(move > 0, self.rise * (1 - evidence.baseline.explained), self.fall)
        bound = signal * np.abs(move) * room
        return evidence.mean_probability + np.clip(gap, -bound, bound)

    def interval(self, evidence: Evidence, share: Floats) -> Bounds:
        """Z standard errors on each side. With d the window's mean of π(1 − π), the variance is

            d/n                                      labels are a sample, given the probabilities
            + d²·var(level)                          so are the examples
            + d·(LABEL_VARIANCE + misfit·excess)     labels drift, more if the scores fit no mix
            + (disagreement·min(|gap|, 2·|move|))²   the multiplier of a change is not known

        A clear change may be wholly of the first kind, so on its side the interval also reaches
        toward Median Sweep.
        """
        baseline, (move, gap, signal) = evidence.baseline, self._terms(evidence)
        doubt = mean_over(evidence.cases, baseline.probability * (1 - baseline.probability))
        drift = LABEL_VARIANCE + self.misfit * evidence.misfit.excess
        variance = doubt * (1 / evidence.size + doubt * baseline.level_variance + drift)
        variance += (self.disagreement * np.minimum(np.abs(gap), 2 * np.abs(move))) ** 2
        to_sweep = _REACH * signal * (evidence.mean_probability + gap - share)
        error = Z * np.sqrt(variance)
        below, above = np.hypot(error, to_sweep.clip(max=0)), np.hypot(error, to_sweep.clip(0))
        return share - below, share + above

    def _terms(self, evidence: Evidence) -> tuple[Floats, Floats, Floats]:
        """The move, the gap and the signal. The gap is 0 where Median Sweep has no threshold."""
        baseline, mean = evidence.baseline, evidence.mean_probability
        move, sweep = mean - baseline.share, median_sweep(evidence.cases, evidence.calibration)
        variance = baseline.explained * baseline.share * (1 - baseline.share)
        noise = 4 * variance * (1 / evidence.size + QUIET_VARIANCE)
        signal = np.clip(1 - noise / np.maximum(move**2, 1e-300), 0, 1)
        return move, np.nan_to_num(sweep - mean), signal
