import pytest

from monitor.alerts.rules.baseline import Baselines
from monitor.alerts.rules.rules import moments
from monitor.cases.example import Example
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.models.training.retrain import add_examples
from monitor.quantify.change import change_statistic, direction
from monitor.quantify.drift_allowances import OVERDISPERSION
from monitor.trends import ranking
from monitor.trends.history import require_history
from monitor.trends.ranking import rank_issues
from tests import tickets


@pytest.mark.parametrize(
    ("statistic", "before", "after", "expected"),
    [
        (5, 0.1, 0.2, "up"),
        (5, 0.2, 0.1, "no clear change"),
        (5, 0.0, 0.0004, "no clear change"),
        (-5, 0.2, 0.0, "down"),
        (-5, 0.1, 0.2, "no clear change"),
        (-5, 0.0, 0.0, "no clear change"),
    ],
)
def test_no_badge_contradicts_the_shares_beside_it(statistic, before, after, expected):
    assert direction(statistic, before, after) == expected


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_the_ranking_tests_the_alerts_statistic_and_gives_way_to_labels(store, settings):
    # Restless, so that the measured variation from day to day is not the usual allowance.
    restless = [
        case
        for day in range(101)
        for case in tickets.cases([day], 30, {"battery": 0.15 + 0.18 * (day % 2)})
    ]
    surge = tickets.cases(range(101, 108), 30, {"battery": 0.95})
    tickets.fill(store, settings, restless + surge)

    def battery():
        with store.reading() as db:
            ranked = rank_issues(require_history(db), settings.trends, tickets.FIRST_DAY + 107)
        return next(each for each in ranked if each.issue == "battery")

    with store.reading() as db:
        ((issue, daily),) = require_history(db).daily([battery().issue_id])
    days = moments(issue, daily)
    allowance = Baselines.of(days).overdispersion[101]
    after, before = (days.pooled([start], [start + 7]) for start in (101, 94))
    assert allowance > OVERDISPERSION
    expected = change_statistic(after, before, None, allowance)[0]
    assert (battery().change, battery().change_statistic) == ("up", pytest.approx(expected))

    no = frozenset(), frozenset(["battery"]), "random"
    add_examples(store, [Example(case.id, case.text, *no) for case in surge])
    assert battery().figures["share"] < battery().share_before
    assert battery().change == "no clear change"


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_a_page_of_many_issues_is_current_before_the_refresh(store, settings, monkeypatch):
    monkeypatch.setattr(ranking, "MANY_ISSUES", 2)
    tickets.fill(store, settings, tickets.cases(shares={"battery": 0.3, "screen": 0.2}))
    Ingester(store, settings).ingest(tickets.cases([12], 100, {"screen": 1.0}, seed=9))
    with store.reading() as db:
        history, day = require_history(db), tickets.FIRST_DAY + 13
        assert not history.has_estimates(settings.trends, day)
        whole = rank_issues(history, settings.trends, day)
        paged = rank_issues(history, settings.trends, day, shown=lambda ranked: ranked[:2])
    assert (whole[0].issue, whole[0].change) == ("screen", "up")
    assert paged[:2] == whole[:2]
    assert paged[2].figures["cases"] == whole[2].figures["cases"]
    assert paged[2].figures["high"] != whole[2].figures["high"]

    with store.reading() as db:
        history = require_history(db)
        asked = history, settings.trends, day, "count", history.segments[0]
        assert rank_issues(*asked, lambda ranked: ranked[:2])[:2] == rank_issues(*asked)[:2]
