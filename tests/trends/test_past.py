import numpy as np
import pytest

from monitor.cases.example import Example
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.models.training.retrain import add_examples
from monitor.trends.estimates import Query, estimate_trends, trend_rows
from monitor.trends.history import require_history
from tests import tickets


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_one_window_has_the_figures_that_it_has_among_all(store, settings):
    """Alone, it reads the days long before it as one kept sum."""
    stream = tickets.cases(range(90), 12)
    tickets.fill(store, settings, stream)
    last, trends = (
        tickets.FIRST_DAY + 89,
        settings.trends.model_copy(update={"method": "steady"}),
    )

    def compared():
        with store.reading() as db:
            history = require_history(db)
            among_all, alone = (
                [
                    each.estimates.row(-1)
                    for each in estimate_trends(
                        history, trends, Query(None, first, last, ("os", "ios"))
                    )
                ]
                for first in (None, last)
            )
        assert alone == [pytest.approx(row) for row in among_all]
        return np.array([row["share"] for row in alone])

    at_first = compared()
    Ingester(store, settings).ingest(tickets.cases([2], 400, {"screen": 0.9}, seed=5))
    after_late_cases = compared()
    yes = frozenset(["battery"]), frozenset(["battery"]), "random"
    add_examples(store, [Example(case.id, case.text, *yes) for case in stream[600:640]])
    assert (at_first != after_late_cases).any() and (after_late_cases != compared()).any()


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_the_kept_count_of_cases_with_tags_follows_a_late_case(store, settings):
    def tagged(days, seed):
        made = tickets.cases(days, 2, seed=seed)
        return [tickets.version(v.id, stamp=v.stamp, text=v.text, tags=("a",)) for v in made]

    def by_day():
        daily = settings.trends.model_copy(update={"window_days": 1})
        with store.reading() as db:
            rows = trend_rows(require_history(db), daily, Query([1]), tickets.Clock()())
        return [row["cases_with_tags"] for row in rows]

    tickets.fill(store, settings, tagged(range(70), 0))
    assert by_day() == by_day() == [2] * 70
    Ingester(store, settings).ingest(tagged([1], 1))
    assert by_day() == [2, 4] + [2] * 68
