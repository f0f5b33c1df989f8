"""From a rule's verdict on each day to episodes, each of which is one alert.

Days here are rows: 0 is the day of the first case, and the last row is today. A verdict on a day
uses no later case, so the day on which an episode started does not move as cases arrive.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from monitor.config import Rule
from monitor.quantify.histograms import Bools, Floats, Ints

LOOKS_PER_YEAR = 365
"""The tests a year that `threshold` allows for. Overlapping spans, judged all day long, err a
little less often than one fresh test a day.
"""
HOLDING_MARGIN = 1.0
"""An open alert stays open while the statistic is within this of the threshold."""


@dataclass(frozen=True)
class Verdicts:
    """What one rule says of each day. Every array has the shape (days,)."""

    fires: Bools
    holds: Bools
    """A lower bar than `fires`, which keeps an open alert open, so that it does not flap."""
    since: Ints
    """The first day of the span that was judged."""
    evidence: Floats
    """How sure the rule is. The day with the most stands for the episode."""
    severity: Floats
    """How bad it is, on the rule's own scale; negative for a fall. More data does not raise it."""


@dataclass(frozen=True)
class Episode:
    rule: Rule
    started: int
    ended: int | None
    since: int
    """The day on which the change seems to have begun."""
    last_fired: int
    last_active: int
    peak: range
    """The span with the strongest evidence."""
    severity: float
    """The severity in that span."""


def is_rise(rule: str, severity: float) -> bool:
    """Whether an episode or an alert says that an issue's share went up."""
    return rule in ("rise", "shift") and severity > 0


def threshold(false_alerts_per_year: float) -> float:
    """The one-sided critical value z = Φ⁻¹(1 − false alerts / looks), in standard errors.

    >>> round(threshold(0.3), 2)
    3.15
    """
    return -NormalDist().inv_cdf(false_alerts_per_year / LOOKS_PER_YEAR)


def episodes(rule: Rule, verdicts: Verdicts, quiet_days: int) -> list[Episode]:
    """An episode opens when the rule fires, and ends after `quiet_days` whole days without it."""
    if not verdicts.fires.any():
        return []
    active = np.flatnonzero(verdicts.fires | verdicts.holds)
    found = []
    for run in np.split(active, np.flatnonzero(np.diff(active) > quiet_days) + 1):
        fired = run[verdicts.fires[run]]
        if not len(fired):
            continue
        peak = int(fired[verdicts.evidence[fired].argmax()])
        end = int(run[-1]) + quiet_days + 1
        found.append(
            Episode(
                rule,
                started=int(fired[0]),
                ended=end if end < len(verdicts.fires) else None,
                since=int(min(verdicts.since[fired[0]], verdicts.since[peak])),
                last_fired=int(fired[-1]),
                last_active=int(run[-1]),
                peak=range(int(verdicts.since[peak]), peak + 1),
                severity=float(verdicts.severity[peak]),
            )
        )
    return found
