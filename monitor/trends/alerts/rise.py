"""The `rise` rule: an issue's share of the last few days against that of the 12 weeks before."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from monitor.quantify.change import MIN_CASES, Moments, change_statistic
from monitor.quantify.histograms import Floats, Ints
from monitor.trends.alerts.episodes import Verdicts
from monitor.trends.alerts.wobble import wobble

BASELINE_WEEKS = 12
BASELINE_DAYS = 7 * BASELINE_WEEKS
SPANS = np.array([1, 2, 3, 4, 5, 6, 7, 14, 28])[:, None]
SHORT_SPAN_HANDICAP = 0.3 * np.log(np.maximum(7 / SPANS, 1))
"""Short spans overlap less from day to day and are more skewed, so they must show more."""
RUNNING_DAY_HANDICAP = 0.4
"""Today is judged again at every minute, which gives chance many more tries."""
HOLDING_MARGIN = 1.0
"""An open alert stays open while the statistic is within this of the threshold."""


def rise(days: Moments, threshold: float, min_rise: float, background: float) -> Verdicts:
    """`background` is the mean probability of cases that are not about the issue."""
    rows = np.arange(len(days))
    stops = np.broadcast_to(rows + 1, (len(SPANS), len(days)))
    starts = np.maximum(stops - SPANS, 0)
    baseline = days.pooled(rows - BASELINE_DAYS, rows)
    recent, before = days.pooled(starts, stops), baseline[starts]
    expected = _expected_mean(days, baseline, starts, recent.cases)

    statistic = change_statistic(recent, before, expected, wobble(days)[starts])
    # Until each weekday has been seen, a weekend cannot be told from a rise.
    statistic[starts < 7] = 0
    # Spans beyond a week are for streams so thin that a week has too few cases.
    half_span_cases = before.cases / np.clip(starts, 1, BASELINE_DAYS) * SPANS / 2
    statistic[(SPANS > 7) & (half_span_cases > 1.5 * MIN_CASES)] = 0
    excess = recent.mean - expected
    worthwhile = min_rise * (expected - background)
    evidence = statistic - SHORT_SPAN_HANDICAP
    running = RUNNING_DAY_HANDICAP * (rows == rows[-1])
    fires = (evidence > threshold + running) & (excess >= worthwhile)
    holds = (evidence > threshold - HOLDING_MARGIN) & (excess >= worthwhile / 2)
    best = np.where(fires, statistic, -np.inf).argmax(axis=0), rows
    return Verdicts(
        fires=fires.any(axis=0) & (days.cases > 0),
        holds=holds.any(axis=0),
        since=starts[best],
        evidence=statistic[best],
        level=excess[best],
    )


def _expected_mean(days: Moments, baseline: Moments, starts: Ints, cases: Floats) -> Floats:
    """The baseline's mean, moved to each span's mix of weekdays as far as weekdays really differ.

    Row b of `baseline` holds the weeks before day b. Column k of the arrays here is the weekday
    of day b + k.
    """
    weekday_cases, weekday_totals = _by_weekday(days.cases), _by_weekday(days.total)
    deviations = weekday_totals / np.maximum(weekday_cases, 1) - baseline.mean[:, None]
    variance = np.maximum(baseline.squares / np.maximum(baseline.cases, 1) - baseline.mean**2, 0)
    # Chance alone gives 6 variances here on average; 12 is exceeded one time in sixteen.
    between = (weekday_cases * deviations**2).sum(axis=1) - 12 * variance
    signal = weekday_cases * (np.maximum(between, 0) / np.maximum(baseline.cases, 1))[:, None]
    effects = deviations * signal / (signal + variance[:, None] + 1e-12)

    ahead = sliding_window_view(np.pad(days.cases, (0, 6)), 7)
    moved = np.zeros(starts.shape)
    week = SPANS[:, 0] <= 7
    lengths = np.arange(1, len(days) + 1) - starts[week]
    moved[week] = (ahead * effects).cumsum(axis=1)[starts[week], lengths - 1]
    return np.maximum(baseline.mean[starts] + moved / np.maximum(cases, 1), 0)


def _by_weekday(values: Floats) -> Floats:
    """For each day b and each k below 7, the sum over the baseline's days on b + k's weekday."""
    padded = np.pad(values, (BASELINE_DAYS, 0))
    length = len(values) + 6
    sums = np.sum([padded[7 * week : 7 * week + length] for week in range(BASELINE_WEEKS)], axis=0)
    return sliding_window_view(sums, 7)
