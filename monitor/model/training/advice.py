"""What `train` tells its user: the error to expect, and what would lessen it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from monitor.model import tuning
from monitor.model.frozen import IssueModel
from monitor.model.training.calibrating import ChosenFor
from monitor.model.training.example_table import ExampleTable, IssueExamples
from monitor.prose import first_few
from monitor.quantify.calibration import Calibration
from monitor.quantify.histograms import BINS
from monitor.quantify.methods.bin_values import sweep_values
from monitor.quantify.methods.intervals import noise_of
from monitor.quantify.methods.thresholds import swept_thresholds
from monitor.quantify.rank_curve import RankCurve

_ENOUGH_POSITIVES = 30
"""With fewer, the report asks for more."""
_MEAN_OVER_SD = np.sqrt(2 / np.pi)
"""E|x| / σ for a normal error x."""
_USUAL_DRIFT = 0.1
"""Half of what intervals allow for, since they have to hold on the worst stream."""
_WORTH_MENTIONING = 0.01
"""A smaller error in a share brings no advice."""
_TOO_WEAK = "needs more examples: its scores barely tell it from other cases"
_ENOUGH_ACCEPTED, _PRECISE_ENOUGH = 20, 0.15
"""A rank curve is done with this many accepted cards, and this relative error in its share."""
_MOST_ANSWERS = 300
"""Beyond this, the curve's own error is far larger than what more answers would take away."""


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
    """The mean absolute error in a typical window: Median Sweep's, or for a ranked issue that of
    `bounded_sweep`. None if there is no estimate."""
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
    if calibration.weak or not len(swept_thresholds(calibration)):
        return None
    larger = replace(
        calibration,
        effective_positives=more * calibration.effective_positives,
        effective_negatives=more * calibration.effective_negatives,
    )
    window = np.full((1, BINS), max(window_cases, 1) / BINS)
    noise = noise_of(sweep_values(window, np.array([share]), larger)[0], larger, _USUAL_DRIFT)
    variance = noise.variance(np.array(share), np.array(max(window_cases, 1)))
    return float(_MEAN_OVER_SD * np.sqrt(variance))


def curve_advice(curve: RankCurve) -> str | None:
    """What an issue with ranked cards still needs. The Label page says the same."""
    if curve.calibration.weak:
        return _TOO_WEAK
    if curve.answers >= _MOST_ANSWERS:
        return None
    if curve.accepted < _ENOUGH_ACCEPTED:
        return f"needs more answers: about {_ENOUGH_ACCEPTED - curve.accepted} more of them yes"
    if (error := curve.share_error / curve.share) > _PRECISE_ENOUGH:
        wanted = min(curve.answers * (error / _PRECISE_ENOUGH) ** 2, _MOST_ANSWERS)
        more = 10 * int(np.ceil((wanted - curve.answers) / 10))
        return f"needs about {more} more answers to settle its share"
    return None


def report_ranked(
    name: str, curve: RankCurve, examples: IssueExamples, typical_window: int
) -> IssueReport:
    positives = int(examples.positive.sum())
    negatives, calibration = int(examples.judged.sum()) - positives, curve.calibration
    error = None if calibration.weak else curve.expected_error(typical_window)
    advice = curve_advice(curve)
    return IssueReport(name, positives, negatives, calibration.auc, curve.share, error, advice)


def report_issue(
    name: str, issue: IssueModel, examples: IssueExamples, typical_window: int
) -> IssueReport:
    calibration, share = issue.calibration, issue.anchor.share(issue.calibration)
    error = expected_error(calibration, share, typical_window)
    positives, negatives = int(examples.positive.sum()), int(examples.negative.sum())
    advice = None
    if error is None:
        advice = _TOO_WEAK
    elif positives < _ENOUGH_POSITIVES:
        advice = f"needs more examples: at least {_ENOUGH_POSITIVES - positives} more positives"
    elif negatives < tuning.ENOUGH_NEGATIVES:
        advice = (
            f"needs more examples: at least {tuning.ENOUGH_NEGATIVES - negatives} more negatives"
        )
    elif error > max(share / 2, _WORTH_MENTIONING):
        doubled = expected_error(calibration, share, typical_window, more=2) or error
        remedy = "more examples" if doubled < 0.9 * error else "more examples or a longer window"
        advice = f"needs {remedy}: the error to expect is over half of its share"
    known_share = share if issue.anchor.settled else None
    return IssueReport(name, positives, negatives, calibration.auc, known_share, error, advice)


def ranked_notes(names: Sequence[str]) -> list[str]:
    note = (
        f"The shares of {first_few(names)} rest on a curve fitted to ranked cards. Median Sweep is "
        "noisy on such issues, so unless a method has been chosen, bounded sweep is kept as the "
        "choice for all issues when this model becomes active."
    )
    return [note] if names else []


def example_notes(
    issues: Mapping[str, IssueExamples],
    table: ExampleTable,
    chosen_for: Mapping[str, ChosenFor | None],
) -> list[str]:
    """What was done about examples that are no fair draw, and what error that may leave."""
    notes = [
        f"Nearly all examples of {name} hold {' or '.join(map(repr, own.keywords))}, so stored "
        "cases that do not were taken as its negatives. Its estimates, and their intervals, miss "
        "the cases that say it in other words. Label some randomly drawn cases as well."
        for name, own in issues.items()
        if own.keywords
    ]
    rest = {name: own for name, own in issues.items() if not own.keywords}
    if borrowing := [name for name, own in rest.items() if own.borrowed.any()]:
        notes.append(
            f"With fewer than {tuning.ENOUGH_NEGATIVES} judged negatives, "
            f"{first_few(borrowing)} borrowed the examples that were not judged for it as "
            "negatives. Any of those that are about the issue make its estimates too low."
        )
    said = [
        name for name, own in rest.items() if (own.calibrating & own.positive & table.picked).any()
    ]
    guessed = [name for name in rest if chosen_for[name] == "words" and name not in said]
    notes += [
        f"The examples of {first_few(names)} {how}. They are clearer than most cases, so "
        "estimates may be too low. Label some randomly drawn cases as well."
        for names, how in (
            (said, "were found by search or by their scores"),
            (guessed, "seem to have been found by search"),
        )
        if names
    ]
    if mixed := [name for name in rest if chosen_for[name] == "labels"]:
        notes.append(
            f"The examples of {first_few(mixed)} have another mix of issues than the stored "
            "cases, and were weighted to match. Randomly drawn examples give better estimates."
        )
    if issues and not notes and not table.fair.any():
        notes.append(
            "No example is marked as randomly drawn, so each issue's usual share is inferred from "
            "the cases' scores. If they are a random sample, train on them with --random."
        )
    return notes
