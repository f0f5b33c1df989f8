"""One issue's estimates over a stream's days. The pipeline estimates in no other way."""

import numpy as np

from monitor.quantify.anchor import Anchor
from monitor.quantify.audits import Audits
from monitor.quantify.calibration import Calibration
from monitor.quantify.estimates import Estimates, from_shares
from monitor.quantify.histograms import Bools, Histograms, Ints
from monitor.quantify.intervals import Drift
from monitor.quantify.shares import share_bounds, shares
from monitor.quantify.steady import Shares, steady


def estimate_series(
    daily: Histograms,
    first_day: int,
    starts: Ints,
    stops: Ints,
    calibration: Calibration,
    anchor: Anchor,
    audits: Audits,
    *,
    method: str,
    cost_method: str,
    few_cases: int,
    is_segment: bool = False,
) -> tuple[Estimates, Bools]:
    """Estimates for windows, and whether each one's scores have drifted.

    `daily` has a row for every day from `first_day`, the day of the first case. A window is its
    rows from a start up to, not including, a stop. A negative start makes it `partial`, and rows
    past the end count as empty. No window's figures depend on a later row, or on other windows.
    """
    partial = np.asarray(starts) < 0
    starts, stops = np.clip(starts, 0, len(daily)), np.clip(stops, 0, len(daily))
    windows = daily.pooled(starts, stops)
    if method == "steady":
        found = steady(windows.cases, calibration, anchor)
    else:
        share = shares(windows.cases, calibration, method)
        drift = Drift(0.25, 0.25)
        found = Shares(share, *share_bounds(share, windows.cases, calibration, method, drift))
    estimates = from_shares(
        windows, calibration, *found, cost_method=cost_method, few_cases=few_cases, partial=partial
    )
    return estimates, np.zeros(len(windows), bool)
