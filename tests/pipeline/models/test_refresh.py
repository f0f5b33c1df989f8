import pytest
from sqlalchemy import text

from monitor.config import TrendSettings
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.models import refresh
from monitor.pipeline.models.refresh import Refresher, refresh_estimates
from monitor.pipeline.models.training.retrain import add_examples, retrain
from monitor.pipeline.privacy.forget import forget_cases
from monitor.pipeline.stage import LEASE_SECONDS, SHORTEST_WAIT_SECONDS
from monitor.store.workers import sources
from monitor.trends.estimates import Query, trend_rows
from monitor.trends.history import require_history
from tests import tickets

SHOWN = ("issue", "model", "method", "status", "cases", "share", "low", "high", "cost_total")


def assert_view_is_fresh(store, trends):
    with store.reading() as db:
        view = db.execute(text("SELECT * FROM trends ORDER BY day, issue")).mappings().all()
        fresh = trend_rows(require_history(db), trends, Query(), tickets.Clock()())
    assert [(str(row["day"]), *map(row.get, SHOWN)) for row in view] == [
        pytest.approx((row["day"], *map(row.get, SHOWN))) for row in fresh
    ]
    assert all(row["complete"] and row["time"] for row in view)
    return view


@pytest.mark.parametrize("method", ["median_sweep", "steady"])
def test_the_view_follows_late_new_earlier_and_deleted_cases(store, settings, method):
    trends = TrendSettings(method=method)
    tickets.fill(store, settings)
    assert refresh_estimates(store, trends) == (method != "median_sweep")
    assert not refresh_estimates(store, trends)

    for day in (3, 30, -20):
        Ingester(store, settings).ingest(tickets.cases(days=[day], seed=1))
        assert refresh_estimates(store, trends)
        view = assert_view_is_fresh(store, trends)
    assert len(view) == 51 * 3

    for day, days_left in ((30, 34), (-20, 14)):
        with store.writing() as db:
            forget_cases(db, [each.id for each in tickets.cases(days=[day], seed=1)])
        refresh_estimates(store, trends)
        assert len(assert_view_is_fresh(store, trends)) == days_left * 3


def test_the_view_shows_the_active_model_alone(store, settings):
    tickets.fill(store, settings)
    add_examples(store, [], retire=["screen"])
    retrain(store, settings)
    view = assert_view_is_fresh(store, settings.trends)
    assert {(row["model"], row["issue"]) for row in view} == {(2, "battery"), (2, "billing")}


def test_a_release_with_other_estimators_computes_them_again(store, settings, monkeypatch):
    tickets.fill(store, settings)
    assert not refresh_estimates(store, settings.trends)
    monkeypatch.setattr("monitor.trends.history.ESTIMATORS_VERSION", 0)
    assert refresh_estimates(store, settings.trends)
    assert not refresh_estimates(store, settings.trends)


def test_one_worker_refreshes_and_another_takes_over_when_it_falls_silent(store, settings):
    tickets.fill(store, settings)
    clock = tickets.Clock()
    first, second = (Refresher(store, settings, clock) for _ in range(2))
    first.step()
    Ingester(store, settings).ingest(tickets.cases([3], 5, {"screen": 1.0}, seed=9))
    second.step()
    with store.reading() as db:
        assert require_history(db).changed_days
    clock.now += LEASE_SECONDS
    second.step()
    assert_view_is_fresh(store, settings.trends)


def test_a_replay_slows_the_refreshes_only_while_it_lasts(store, settings):
    tickets.fill(store, settings)
    clock = tickets.Clock()
    stage = Refresher(store, settings, clock)

    def shows_new_cases(seed, *, replaying):
        Ingester(store, settings).ingest(tickets.cases([3], 5, {"screen": 1.0}, seed=seed))
        with store.writing() as db:
            sources.report(db, "topic", clock.now, behind=replaying)
        assert stage.step() == 1
        with store.reading() as db:
            return not require_history(db).changed_days

    assert shows_new_cases(7, replaying=True)
    assert not shows_new_cases(8, replaying=True)
    clock.now += SHORTEST_WAIT_SECONDS
    assert shows_new_cases(9, replaying=True)
    assert shows_new_cases(10, replaying=False)


def test_only_long_refreshes_in_a_row_earn_a_long_rest(store, settings, monkeypatch):
    clock = tickets.Clock()
    stage = Refresher(store, settings, clock)

    def rest_after(seconds):
        def work(*_, now):
            clock.now = now + seconds
            return True

        monkeypatch.setattr(refresh, "refresh_estimates", work)
        return stage.step()

    assert list(map(rest_after, [0.1, 5, 0.1, 5, 6, 20, 20])) == [1, 1, 1, 1, 20, 24, 60]
