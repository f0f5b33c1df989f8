"""What `train` tells its user: the error to expect, and what would lessen it."""

from dataclasses import dataclass, replace

import numpy as np

from monitor.model.frozen import IssueModel
from monitor.model.judgements import ENOUGH_NEGATIVES, IssueExamples
from monitor.quantify.calibration import Calibration
from monitor.quantify.histograms import BINS
from monitor.quantify.intervals import Drift, noise_of
from monitor.quantify.shares import COUNT_METHODS
from monitor.quantify.thresholds import swept_thresholds

_ENOUGH_POSITIVES = 30
_MEAN_OVER_SD = np.sqrt(2 / np.pi)


@dataclass(frozen=True)
class IssueReport:
    name: str
    positives: int
    negatives: int
    """Borrowed ones included."""
    auc: float
    share: float | None
    """In the labelled period. None if nothing shows it yet."""
    expected_error: float | None
    """Median Sweep's mean absolute error in a typical window. None if it gives no estimate."""
    advice: str | None = None


@dataclass(frozen=True)
class TrainingReport:
    issues: tuple[IssueReport, ...]
    left_out: dict[str, str]
    """Why, by the issue's name."""
    notes: tuple[str, ...]


def expected_error(
    calibration: Calibration, share: float, window_cases: float, more: float = 1.0
) -> float | None:
    """Median Sweep's mean absolute error, with `more` times as many examples to calibrate on."""
    values = COUNT_METHODS["median_sweep"].values
    if calibration.weak or not len(swept_thresholds(calibration)) or values is None:
        return None
    larger = replace(
        calibration,
        effective_positives=more * calibration.effective_positives,
        effective_negatives=more * calibration.effective_negatives,
    )
    noise = noise_of(values(np.ones((1, BINS)), calibration), larger, Drift(0.1, 0.1))
    variance = noise.variance(np.array(share), np.array(max(window_cases, 1)))
    return float(_MEAN_OVER_SD * np.sqrt(variance))


def report_issue(
    name: str, issue: IssueModel, examples: IssueExamples, typical_window: int
) -> IssueReport:
    calibration, share = issue.calibration, issue.anchor.share(issue.calibration)
    error = expected_error(calibration, share, typical_window)
    positives, negatives = int(examples.positive.sum()), int(examples.negative.sum())
    advice = None
    if error is None:
        advice = "needs more examples: its scores barely tell it from other cases"
    elif positives < _ENOUGH_POSITIVES:
        advice = f"needs more examples: at least {_ENOUGH_POSITIVES - positives} more positives"
    elif negatives < ENOUGH_NEGATIVES:
        advice = f"needs more examples: at least {ENOUGH_NEGATIVES - negatives} more negatives"
    known_share = share if issue.anchor.settled else None
    return IssueReport(name, positives, negatives, calibration.auc, known_share, error, advice)
