from collections import Counter

import numpy as np
import pytest

from monitor.cases.example import Example
from monitor.explore.drawing import draw_cases
from monitor.explore.pool import Pool
from monitor.explore.progress import outlook, progress_of
from tests.explore.tickets import usual_tickets

CASES = {case.id: case for case in usual_tickets(50)}
BATTERY = [case_id for case_id in CASES if case_id.startswith("battery")]
ISSUE = frozenset(["battery"])


@pytest.fixture(scope="module")
def pool():
    return Pool.of(list(CASES.values()), seed=0)


def answered(case_id, drawn="search", weight=1.0):
    labels = ISSUE if case_id in BATTERY else frozenset()
    return Example(case_id, CASES[case_id].text, labels, ISSUE, drawn, weight)


def labelled(pool, count, seed=0):
    examples = []
    while len(examples) < count:
        draws = draw_cases(pool, examples, BATTERY, (), 20, seed)
        examples += [answered(draw.case_id, draw.drawn, draw.weight) for draw in draws]
    return examples


def test_before_any_label_there_are_search_results_and_random_cases(pool):
    assert Counter(d.drawn for d in draw_cases(pool, [], BATTERY, (), 10, 0)) == {
        "search": 8,
        "random": 2,
    }
    assert {draw.drawn for draw in draw_cases(pool, [], [], (), 10, 0)} == {"random"}


def test_three_accepted_cases_are_enough_to_suggest_more(pool):
    draws = draw_cases(pool, [answered(case_id) for case_id in BATTERY[:3]], [], (), 10, 0)
    suggested = [draw.case_id for draw in draws if draw.drawn == "suggested"]
    assert len(suggested) == 8
    assert set(suggested) <= set(BATTERY[3:])


def test_weighted_draws_give_the_true_share_though_they_favour_the_issue(pool):
    fair = [e for seed in range(4) for e in labelled(pool, 200, seed) if e.drawn == "stratified"]
    about, weights = [bool(e.labels) for e in fair], [e.weight for e in fair]
    assert len(fair) > 0.7 * 800
    assert np.mean(about) > 0.3
    assert np.average(about, weights=weights) == pytest.approx(0.1, abs=0.02)
    assert np.mean(weights) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("size", [0, 1, 2, 30])
def test_every_case_comes_once_and_then_there_are_none(size):
    ids = (BATTERY[:3] + list(CASES)[-27:])[:size]
    small = Pool.of([CASES[case_id] for case_id in ids], seed=0)
    draws = draw_cases(small, [answered(i) for i in ids[:1]], ids[:2], ids[5:6], 50, 0)
    assert sorted(draw.case_id for draw in draws) == sorted(ids[1:5] + ids[6:])


def test_more_labels_promise_a_smaller_error(pool):
    examples = labelled(pool, 120)
    errors = list(outlook(pool, examples, window_cases=280).values())
    assert errors == sorted(errors, reverse=True)
    assert 0 < errors[-1] < errors[0] < 0.05
    assert progress_of(examples).advice == "That is enough to train on."


def test_searched_examples_promise_nothing(pool):
    examples = [answered(case_id) for case_id in BATTERY[:50] + list(CASES)[-50:]]
    assert outlook(pool, examples, window_cases=280) == {}
    assert "far off" in progress_of(examples).advice
