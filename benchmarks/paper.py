"""Accuracy under the protocol of Forman (2008), beside QuaPy on the same splits.

`--splits 1` gives a rough answer in a tenth of the time. `--plots docs/images` draws the figures.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.stats import sem

from forman_protocol import paper_plots, paper_quapy
from forman_protocol import paper_protocol as protocol
from forman_protocol.paper_protocol import LOW_SHARES, Scored, Size, Split, Truth, coverage, stacked
from harness.scorecard import Scorecard
from monitor.quantify.estimates import Estimates, estimate
from monitor.quantify.methods.shares import COUNT_METHODS, shares

DEFAULT, BEST = "median_sweep", "recentred_average"
TARGETS = {(10, 100): 2.3, (30, 100): 1.55, (30, 1000): 0.8, (100, 1000): 0.5}
PAPER_AT_5_PERCENT = {(30, 100): 2.0, (30, 1000): 1.0}
AT_5_PERCENT = LOW_SHARES.index(0.05)

Rows = dict[str, np.ndarray]
"""Estimated shares by the name of what made them, in arrays of (splits, test sets)."""


@dataclass(frozen=True)
class Column:
    """Everything measured with one size of training set."""

    truth: Truth
    ours: dict[str, Estimates]
    alone: Rows
    quapy: Rows

    def error(self, estimates: np.ndarray) -> float:
        return float(np.abs(self.truth.errors(estimates)).mean())

    def errors_by_split(self, estimates: np.ndarray) -> np.ndarray:
        return np.abs(self.truth.errors(estimates)).mean(axis=1)

    def error_at_5_percent(self, estimates: np.ndarray) -> float:
        return float(np.abs(self.truth.errors(estimates))[:, AT_5_PERCENT].mean())

    @property
    def rows(self) -> Rows:
        return {name: found.share for name, found in self.ours.items()} | self.alone | self.quapy


def measure(splits: Sequence[Split], size: Size) -> Column:
    ours, quapy = on_the_same_splits(splits, size)
    alone = variant(splits, size, protocol.ridge_alone, "no unlabelled cases")
    if size in PAPER_AT_5_PERCENT:
        alone |= variant(splits, size, protocol.svm_alone, "SVM, no unlabelled cases")
    return Column(Truth.of(splits, LOW_SHARES), ours, alone, quapy)


def on_the_same_splits(splits: Sequence[Split], size: Size) -> tuple[dict[str, Estimates], Rows]:
    ours, quapy = [], []
    for split in splits:
        scored = protocol.ridge(split, size)
        windows = scored.windows(LOW_SHARES)
        ours.append({m: estimate(windows, scored.calibration, method=m) for m in COUNT_METHODS})
        quapy.append(paper_quapy.compete(scored, size))
    return _by_name(ours, stacked), _by_name(quapy, np.array)


def variant(
    splits: Sequence[Split], size: Size, score: Callable[[Split, Size], Scored], name: str
) -> Rows:
    scored = (score(split, size) for split in splits)
    tests = [(each.windows(LOW_SHARES).cases, each.calibration) for each in scored]
    return {f"{m}, {name}": np.array([shares(*test, m) for test in tests]) for m in (DEFAULT, BEST)}


def _by_name(per_split: list[dict], stack: Callable) -> dict:
    return {name: stack([each[name] for each in per_split]) for name in per_split[0]}


def print_tables(columns: dict[Size, Column]) -> None:
    def table(title: str, cells: Callable[[Column], dict[str, float]], digits: int) -> None:
        print(f"\n{title:<56}" + "".join(f"{p}/{n}".rjust(10) for p, n in columns))
        figures = [cells(column) for column in columns.values()]
        for name in max(figures, key=len):
            shown = (f"{each[name]:.{digits}f}" if name in each else "-" for each in figures)
            print(f"  {name:<54}" + "".join(cell.rjust(10) for cell in shown))

    def of_rows(title: str, cell: Callable[[Column, np.ndarray], float], digits: int = 2) -> None:
        table(title, lambda c: {name: cell(c, row) for name, row in c.rows.items()}, digits)

    def of_ours(title: str, cell: Callable[[Column, Estimates], float]) -> None:
        table(title, lambda c: {name: cell(c, found) for name, found in c.ours.items()}, 1)

    of_rows("Mean absolute error over 1 to 20%, in points", Column.error)
    of_rows("Mean absolute error at 5%, in points", Column.error_at_5_percent)
    of_rows("Bias, in points", lambda c, row: c.truth.errors(row).mean())
    of_rows("Normalised cross-entropy, in bits", lambda c, r: c.truth.cross_entropy(r).mean(), 4)
    of_rows("No answer, scored above as 0, in %", lambda _, row: 100 * np.isnan(row).mean(), 1)
    of_ours("Mean width of a share's interval, in points", lambda _, e: 100 * _width(e))
    for what, covered in COVERED.items():
        of_ours(f"Intervals that cover the true {what}, in %", covered)


def _width(found: Estimates) -> float:
    return float(np.nanmean(found.high - found.low))


def _shares_covered(column: Column, found: Estimates) -> float:
    return coverage(found.low, column.truth.share, found.high)


def _totals_covered(column: Column, found: Estimates) -> float:
    total = column.truth.count * protocol.POSITIVE_COST
    return coverage(found.cost_total_low, total, found.cost_total_high)


def _means_covered(_: Column, found: Estimates) -> float:
    return coverage(found.cost_mean_low, protocol.POSITIVE_COST, found.cost_mean_high)


COVERED = {"shares": _shares_covered, "total costs": _totals_covered, "mean costs": _means_covered}


def judge(columns: dict[Size, Column], card: Scorecard) -> None:
    for size, column in columns.items():
        card.heading(f"{size[0]} positive and {size[1]:,} negative examples")
        label = f"{size[0]}/{size[1]}"
        if size in PAPER_AT_5_PERCENT:
            error = column.error_at_5_percent(column.ours[DEFAULT].share)
            card.at_most(f"{label}: {DEFAULT} at 5%", error, PAPER_AT_5_PERCENT[size], "points")
        best = column.error(column.ours[BEST].share)
        margin = sem(column.errors_by_split(column.ours[BEST].share))
        name = f"{label}: {BEST} over 1 to 20%"
        card.at_most(name, best, TARGETS[size], "points", margin=margin)
        for source in paper_quapy.SOURCES:
            rivals = {
                name: column.error(row) for name, row in column.quapy.items() if source in name
            }
            rival = min(rivals, key=rivals.get)
            card.below(f"{label}: against {rival}", best, rivals[rival], "points", margin=margin)
        for method in (DEFAULT, BEST):
            for what, covered in COVERED.items():
                percent = covered(column, column.ours[method])
                card.between(f"{label}: {method}, {what} covered", percent, 93, 97, "%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=len(protocol.SEEDS), help="of each task")
    parser.add_argument("--plots", type=Path, help="a folder for the figures")
    arguments = parser.parse_args()
    splits = list(protocol.splits(seeds=range(arguments.splits)))
    columns = {size: measure(splits, size) for size in TARGETS}
    print_tables(columns)
    if arguments.plots:
        paper_plots.draw(paper_plots.measure(splits), arguments.plots)
    card = Scorecard()
    judge(columns, card)
    card.exit()


if __name__ == "__main__":
    main()
