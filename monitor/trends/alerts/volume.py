"""The `volume` rule: far more cases than these days of the week usually bring."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from monitor.quantify.change import MIN_CASES, span_sums
from monitor.quantify.histograms import Floats
from monitor.trends.alerts.episodes import Verdicts

WEEKS = 8
MIN_WEEKS = 2
SPANS = (1, 3, 7)
MIN_JUMP = 0.5
HEAVY_TAILS = 1.0
"""Added to the threshold, since volumes stray further than a normal distribution does."""


def volume(cases: Floats, threshold: float) -> Verdicts:
    """Today's cases so far are held against a whole day's, so an early hour cannot mislead."""
    usual = usual_cases(cases)
    stops = np.arange(len(cases)) + 1
    statistic, ratio, extra = np.zeros((3, len(SPANS), len(cases)))
    for row, span in enumerate(SPANS):
        known = span_sums(np.isfinite(usual).astype(float), stops - span, stops) == span
        seen = span_sums(cases, stops - span, stops)
        expected = span_sums(np.nan_to_num(usual), stops - span, stops)
        # On this scale, Poisson counts vary by 1.
        residual = np.where(known, 2 * (np.sqrt(seen + 0.375) - np.sqrt(expected + 0.375)), np.nan)
        earlier = _lagged(np.where(expected > 0, np.abs(residual), np.nan), span, 7 * WEEKS)
        spread = np.fmax(1.4826 * _median(earlier, at_least=7), 1.0)
        enough = known & (np.isfinite(_lagged(residual, span, 7 * WEEKS)).sum(axis=1) >= 7)
        statistic[row] = np.where(enough, residual / spread, 0)
        extra[row], ratio[row] = seen - expected, seen / np.maximum(expected, 1) - 1
    fires = (statistic > threshold + HEAVY_TAILS) & (ratio >= MIN_JUMP) & (extra >= MIN_CASES)
    holds = (statistic > threshold - HEAVY_TAILS) & (ratio >= MIN_JUMP / 2)
    best = np.where(fires, statistic, -np.inf).argmax(axis=0), stops - 1
    since = stops - np.array(SPANS)[best[0]]
    fired = fires.any(axis=0) & (cases > 0)
    return Verdicts(fired, holds.max(axis=0), since, statistic[best], ratio[best])


def usual_cases(cases: Floats) -> Floats:
    """Each day's median over the same weekday of earlier weeks; NaN if there are too few.

    An empty week is a gap in the record, not a quiet time, and is left out.
    """
    rows = np.arange(len(cases))
    ends_empty_week = (span_sums(cases, rows - 6, rows + 1) == 0).astype(float)
    in_gap = span_sums(ends_empty_week, rows, np.minimum(rows + 7, len(cases))) > 0
    weeks = _lagged(np.where(in_gap, np.nan, cases), 7, 7 * WEEKS)[:, ::-7]
    return _median(weeks, at_least=MIN_WEEKS)


def _lagged(values: Floats, lag: int, length: int) -> Floats:
    """For each day, the `length` values that end `lag` days earlier."""
    padded = np.concatenate([np.full(lag + length - 1, np.nan), values])
    return sliding_window_view(padded, length)[: len(values)]


def _median(rows: Floats, at_least: int) -> Floats:
    medians = np.full(len(rows), np.nan)
    enough = np.isfinite(rows).sum(axis=1) >= at_least
    medians[enough] = np.nanmedian(rows[enough], axis=1)
    return medians
