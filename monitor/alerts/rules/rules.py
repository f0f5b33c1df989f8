"""The one place where the rules are called, grouped by what they read.

`change_episodes` reads an issue's scores, `estimate_episodes` its estimates, and `stream_episodes`
the number of cases. A new rule gets its call in one of them.
"""

from dataclasses import dataclass, field

from monitor.alerts.rules.drift import drift
from monitor.alerts.rules.episodes import Episode, episodes, threshold
from monitor.alerts.rules.limits import limits, over_limit
from monitor.alerts.rules.no_data import no_data
from monitor.alerts.rules.rise import rise
from monitor.alerts.rules.shift import shift
from monitor.alerts.rules.volume import volume
from monitor.config import AlertSettings, Rule
from monitor.model.frozen import IssueModel
from monitor.quantify.change import Moments
from monitor.quantify.histograms import Bools, Floats, Histograms


@dataclass(frozen=True)
class RuleInputs:
    """One issue's estimates, of shape (days,): an entry for the window that ends on each day."""

    limited: dict[Rule, Floats]
    """For each limit that is set, the figure that it is on."""
    drifting: Bools
    awaited: dict[Rule, Bools] = field(default_factory=dict)
    """For a limit per 1,000 of a base, the days whose value of the base may still come."""


def moments(issue: IssueModel, daily: Histograms) -> Moments:
    """For each day, the number of cases and the sums of their probabilities of being the issue."""
    return Moments.of(daily.cases, issue.probability)


def class_means(issue: IssueModel) -> tuple[float, float]:
    """The mean probability of the cases that are about the issue, and of those that are not."""
    positive, negative = issue.calibration.means(issue.probability)
    return float(positive), float(negative)


def change_episodes(
    days: Moments, issue: IssueModel, settings: AlertSettings, *, by_tags: bool = False
) -> list[Episode]:
    """`rise` and `shift`. An issue whose scorer is weak has neither, unless `days` are of tags."""
    if issue.calibration.weak and not by_tags:
        return []
    background = 0.0 if by_tags else class_means(issue)[1]
    bar = (threshold(settings.false_alerts_per_year), settings.min_rise, background)
    found = []
    if "rise" not in settings.off:
        found += episodes("rise", rise(days, *bar), settings.quiet_days)
    if "shift" not in settings.off:
        verdicts = shift(days, *bar, falls=settings.falls, rises=found)
        found += episodes("shift", verdicts, settings.quiet_days)
    return found


def estimate_episodes(
    inputs: RuleInputs, window_days: int, settings: AlertSettings
) -> list[Episode]:
    """The limits and `drift`."""
    found = []
    for rule, limit in limits(settings).items():
        verdicts = over_limit(inputs.limited[rule], limit, window_days, inputs.awaited.get(rule))
        found += episodes(rule, verdicts, settings.quiet_days)
    if "drift" not in settings.off and inputs.drifting.any():
        found += episodes("drift", drift(inputs.drifting, window_days), settings.quiet_days)
    return found


def stream_episodes(
    cases: Floats, settings: AlertSettings, overdue_since: int | None = None
) -> list[Episode]:
    """`volume` and `no_data`, from each day's cases. See `no_data` for `overdue_since`."""
    found = []
    if "volume" not in settings.off:
        verdicts = volume(cases, threshold(settings.false_alerts_per_year))
        found += episodes("volume", verdicts, settings.quiet_days)
    if "no_data" not in settings.off:
        found += no_data(cases, settings.no_data_hours, overdue_since)
    return found
