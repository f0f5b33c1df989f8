"""From one issue's histograms to its share, count and cost in each window, with intervals."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from monitor.quantify.calibration import Calibration
from monitor.quantify.costs import means
from monitor.quantify.costs.intervals import cost_bounds
from monitor.quantify.figures import Figures
from monitor.quantify.histograms import Bools, Floats, Histograms, Ints
from monitor.quantify.methods.evidence import Evidence, Shares
from monitor.quantify.methods.shares import count_method, estimable


@dataclass(frozen=True, eq=False)
class Estimates(Figures[NDArray[np.str_], Ints, Floats]):
    """Every array has an entry per window. NaN is null: the figure cannot be estimated."""

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, windows: slice | NDArray[Any]) -> Self:
        return type(self)(*(getattr(self, field.name)[windows] for field in fields(self)))

    def row(self, window: int) -> dict[str, Any]:
        """One window's figures by name, as plain Python values with None for null."""
        values = {name: column.item(window) for name, column in vars(self).items()}
        return {name: None if value != value else value for name, value in values.items()}


def estimate(
    windows: Histograms,
    calibration: Calibration,
    *,
    method: str = "median_sweep",
    cost_method: str = "median_precision_corrected",
    few_cases: int = 30,
    partial: Bools | None = None,
) -> Estimates:
    """Estimate each window as a lone set of cases. Raises UsageError for an unknown method.

    `partial` marks the windows that start before the first case.

    >>> from monitor.quantify.calibration import calibrate
    >>> calibration = calibrate([1] * 80 + [-1] * 20 + [1] * 10 + [-1] * 90, [1] * 100 + [0] * 100)
    >>> window = Histograms.of(calibration.bins([1] * 240 + [-1] * 760))
    >>> estimate(window, calibration).count.round(6)  # (0.24 − 0.1) / (0.8 − 0.1) of 1,000
    array([200.])
    """
    chosen, rows = count_method(method), estimable(windows.cases, calibration)
    found = np.full((3, len(windows)), np.nan)
    if rows.any():
        found[:, rows] = chosen.estimate(Evidence(windows.cases[rows], calibration))
    return from_shares(
        windows,
        calibration,
        *Shares(*found),
        cost_method=cost_method,
        few_cases=few_cases,
        partial=partial,
    )


def from_shares(
    windows: Histograms,
    calibration: Calibration,
    share: Floats,
    low: Floats,
    high: Floats,
    *,
    cost_method: str = "median_precision_corrected",
    few_cases: int = 30,
    partial: Bools | None = None,
) -> Estimates:
    """Add statuses, counts and costs to shares from any method. A NaN share is `weak_model`."""
    means.cost_method_named(cost_method)
    size = windows.cases.sum(axis=1)
    known = (size > 0) & ~np.isnan(share) & (not calibration.weak)
    status = np.select(
        [size == 0, ~known, np.zeros_like(known) if partial is None else partial, size < few_cases],
        ["no_cases", "weak_model", "partial", "few_cases"],
        "ok",
    )
    share, low, high = np.where(known, [share, np.fmin(low, share), np.fmax(high, share)], np.nan)
    cost = np.full((6, len(windows)), np.nan)
    if (rows := known & windows.costed.any(axis=1)).any():
        cost[:, rows] = _costs(
            windows[rows], calibration, share[rows], low[rows], high[rows], cost_method
        )
    counts = share * size, low * size, high * size
    return Estimates(status, size.round().astype(np.int64), share, low, high, *counts, *cost)


def _costs(
    windows: Histograms,
    calibration: Calibration,
    share: Floats,
    low: Floats,
    high: Floats,
    cost_method: str,
) -> list[Floats]:
    """The total and the mean, each followed by its interval, for windows that have costs."""
    method = means.cost_method_named(cost_method)
    mean = corrected = method(windows, share, calibration)
    if method is not means.median_precision_corrected:
        # The others are biased or noisier, so they get its interval, stretched to their estimate.
        corrected = means.median_precision_corrected(windows, share, calibration)
    bounds = cost_bounds(windows, calibration, share, low, high, corrected)
    if cost_method == "classify_total":
        count = windows.cases[:, calibration.threshold :].sum(axis=1)
    else:
        count = share * windows.cases.sum(axis=1)
    total, mean = np.where(count == 0, 0.0, mean * count), np.where(count == 0, np.nan, mean)
    return [
        total,
        np.minimum(bounds.total_low, total),
        np.maximum(bounds.total_high, total),
        mean,
        np.minimum(bounds.mean_low, mean),
        np.maximum(bounds.mean_high, mean),
    ]
