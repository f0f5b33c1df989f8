"""Which method suits a model, and why. It needs only the frozen model, so any model can be asked.

Median Sweep multiplies chance and drift along with real change, and the more so the poorer the
scorer. `bounded_sweep` does not, but it understates a large change in which an issue's cases stay
alike. So it is recommended unless Median Sweep is nearly as quiet in an ordinary window.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from monitor.model.frozen import IssueModel
from monitor.model.training.advice import expected_error
from monitor.prose import plural, points
from monitor.quantify.calibration import mean_over
from monitor.quantify.rank_curve import is_from_curve

_NEARLY_AS_QUIET = 1.2
"""Median Sweep suits a model if its error is under this many times that of `bounded_sweep`."""
_NOISY, _NOTICEABLE = 1.5, 0.01
"""Its noise is large from this many times, if it is also over a point or half of the share."""
_LABEL_DRIFT = 0.02
"""The variance of the drift in an issue's log-odds, as `expected_error` allows for it."""


@dataclass(frozen=True)
class Recommendation:
    method: str
    reason: str
    """Whole sentences."""
    sweep_is_noisy: bool = False
    """Whether Median Sweep would show jumps that are not there."""


def recommend(issues: Sequence[IssueModel], window_cases: int) -> Recommendation:
    """For windows of about so many cases."""
    usable = [issue for issue in issues if not issue.calibration.weak]
    if not usable:
        return Recommendation(
            "median_sweep", "No method can estimate these issues yet. They need more examples."
        )
    if ranked := sum(is_from_curve(issue.calibration) for issue in usable):
        return Recommendation(
            "bounded_sweep",
            f"For {plural(ranked, 'issue')} labelled from ranked cards, Median Sweep would magnify "
            "the chance in a few cases, and can read 0.",
            sweep_is_noisy=True,
        )
    if not (known := [issue for issue in usable if issue.anchor.settled]):
        return Recommendation(
            "median_sweep",
            "Bounded sweep starts from each issue's usual share, which this model does not know. "
            "Train again once cases are stored, or on randomly drawn examples.",
        )
    shares = np.array([issue.anchor.share(issue.calibration) for issue in known])
    pairs = zip(known, shares, strict=True)
    swept = np.array([expected_error(i.calibration, p, window_cases) for i, p in pairs], float)
    if missing := int(np.isnan(swept).sum()):
        return Recommendation(
            "bounded_sweep",
            f"Median Sweep gives no estimate for {plural(missing, 'issue')}, whose scores separate "
            "too poorly for it, and bounded sweep does.",
            sweep_is_noisy=True,
        )
    sweep = float(swept.mean())
    bounded = float(np.mean([_quiet_error(issue, window_cases) for issue in known]))
    errors = (
        f"In an ordinary window of {plural(window_cases, 'case')}, expect Median Sweep to be off "
        f"by about {points(sweep)}, and bounded sweep by {points(bounded)}."
    )
    if sweep < _NEARLY_AS_QUIET * bounded:
        return Recommendation(
            "median_sweep",
            f"{errors} The scores separate so well that there is little to choose, and Median "
            "Sweep is the surer of a very large change.",
        )
    return Recommendation(
        "bounded_sweep",
        f"{errors} Where scores separate imperfectly, Median Sweep magnifies chance and "
        "overstates most surges.",
        sweep >= _NOISY * bounded and sweep >= min(_NOTICEABLE, float(shares.mean()) / 2),
    )


def _quiet_error(issue: IssueModel, window_cases: int) -> float:
    """The mean absolute error of `bounded_sweep` with no change, when it is the mean probability.

    Its variance is d/n + d²·v, with d the mean of π(1 − π) and v the variance of the log-odds.
    """
    anchor, probability = issue.anchor, issue.probability
    doubt = mean_over(anchor.usual, probability * (1 - probability))
    variance = doubt / max(window_cases, 1) + doubt**2 * (anchor.level_variance + _LABEL_DRIFT)
    return float(np.sqrt(2 / np.pi * variance))
