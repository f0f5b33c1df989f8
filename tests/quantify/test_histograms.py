import numpy as np

from monitor.quantify.histograms import BINS, Histograms


def test_a_missing_cost_is_counted_as_a_case_only():
    histograms = Histograms.of(np.uint8([255, 255, 255]), np.array([2.0, 3.0, np.nan]))
    planes = histograms.cases, histograms.costed, histograms.cost, histograms.cost_squares
    assert [plane[0, 255] for plane in planes] == [3, 2, 5, 13]


def test_pooling_sums_each_span_of_rows():
    daily = np.random.default_rng(0).poisson(2, (10, BINS)).astype(float)
    spans = [(0, 7), (3, 10), (4, 4), (9, 10)]
    pooled = Histograms(daily, 0 * daily, 2 * daily, 4 * daily).pooled(*np.array(spans).T)
    expected = np.array([daily[start:stop].sum(axis=0) for start, stop in spans])
    np.testing.assert_array_equal(pooled.cases, expected)
    np.testing.assert_array_equal(pooled.costed, 0 * expected)
    np.testing.assert_array_equal(pooled.cost_squares, 4 * expected)


def test_a_spans_costs_depend_on_no_other_row():
    cost = np.random.default_rng(0).random((10, BINS))
    cost[0] = 1e9
    daily = Histograms(np.ones_like(cost), np.ones_like(cost), cost, cost**2)
    among_all = daily.pooled(np.array([3, 0]), np.array([7, 10]))
    alone = daily[3:7].pooled(np.array([0]), np.array([4]))
    np.testing.assert_array_equal(among_all.cost[:1], alone.cost)
    np.testing.assert_array_equal(among_all.cost_squares[:1], alone.cost_squares)
