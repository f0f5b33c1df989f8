import numpy as np
import pytest

from monitor.quantify.calibration import calibrate
from monitor.quantify.estimates import estimate
from monitor.quantify.exclusive import make_exclusive
from monitor.quantify.histograms import Histograms

PERFECT = calibrate([1, -1] * 50, [1, 0] * 50)
WEAK = calibrate([0, 0] * 50, [1, 0] * 50)
COSTS = np.repeat([4.0, 1.0], [50, 50])


def exclusive(claimed, calibrations=(PERFECT, PERFECT), costs=COSTS):
    """Each issue's classifier says yes to its range of the cases."""
    cases, issues = np.arange(len(costs)), []
    for own, calibration in zip(claimed, calibrations, strict=True):
        window = Histograms.of(calibration.bins(np.where(np.isin(cases, own), 1, -1)), costs)
        issues.append(estimate(window, calibration))
    return [issue.row(0) for issue in make_exclusive(issues, window)]


def column(rows, name):
    return [row[name] for row in rows]


def test_shares_add_up_to_one_and_costs_to_the_windows():
    rows = exclusive([range(30), range(50, 100)])
    assert column(rows, "share") == pytest.approx([30 / 80, 50 / 80])
    assert column(rows, "count") == pytest.approx([37.5, 62.5])
    assert column(rows, "cost_total") == pytest.approx([250 * 120 / 170, 250 * 50 / 170])
    for row in rows:
        assert row["cost_total"] == pytest.approx(row["cost_mean"] * row["count"])


@pytest.mark.parametrize("claimed", [(range(30), range(50, 100)), (range(80), range(20, 100))])
def test_every_figure_stays_inside_its_interval(claimed):
    for row in exclusive(claimed):
        assert 0 <= row["low"] <= row["share"] <= row["high"] <= 1
        for name in ("count", "cost_total", "cost_mean"):
            assert row[f"{name}_low"] <= row[name] <= row[f"{name}_high"]


def test_missing_costs_are_made_up_for_at_the_windows_mean():
    rows = exclusive([range(30), range(50, 100)], costs=np.where(np.arange(100) % 2, COSTS, np.nan))
    assert sum(column(rows, "cost_total")) == pytest.approx(250)


def test_without_costs_only_shares_are_scaled():
    rows = exclusive([range(30), range(50, 100)], costs=np.full(100, np.nan))
    assert sum(column(rows, "share")) == pytest.approx(1)
    assert column(rows, "cost_total") == [None, None]


def test_what_a_weak_issue_may_own_is_not_handed_to_the_others():
    rows = exclusive([range(30), range(50, 100)], (PERFECT, WEAK))
    assert column(rows, "share") == [pytest.approx(0.3), None]
    assert column(rows, "cost_total") == [pytest.approx(120), None]


def test_cases_that_no_issue_claims_get_no_figures():
    rows = exclusive([[], []])
    assert column(rows, "status") == ["weak_model", "weak_model"]
    assert column(rows, "share") == [None, None]


def test_an_empty_window_stays_empty():
    assert column(exclusive([[], []], costs=np.zeros(0)), "status") == ["no_cases", "no_cases"]
