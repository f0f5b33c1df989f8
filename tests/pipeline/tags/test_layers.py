import json
from types import SimpleNamespace

import numpy as np

from monitor.cases.case import COST_SCALE, Case
from monitor.pipeline.ingest import counting
from monitor.pipeline.ingest.scoring import LiveModel
from monitor.store.models import histograms
from monitor.store.models.histograms import ALL_CASES, Layer
from tests import tickets

ISSUES = 70
DAY = range(tickets.FIRST_DAY, tickets.FIRST_DAY + 1)


def test_each_issue_of_several_blocks_gets_its_own_tagged_cases_and_loses_them_again(store):
    rng = np.random.default_rng(0)
    issues = [SimpleNamespace(id=column + 1) for column in range(ISSUES)]
    meanings = json.dumps({f"tag{column}": [column + 1] for column in range(ISSUES)})
    live = LiveModel(1, SimpleNamespace(issues=issues, segments={}, time_zone="UTC"), "", meanings)
    bins, about = rng.integers(0, 256, (50, ISSUES), np.uint8), rng.random((50, ISSUES)) < 0.1
    about[:, 32:64] = False
    tags = [tuple(f"Tag {column}" for column in np.flatnonzero(row)) for row in about]
    # Only a case that is in no issue of the last block has a cost.
    costs = np.where(about[:, 64:].any(axis=1), 0, 3)
    cases = [
        Case(str(n), tickets.stamp(0), "", int(cost) * COST_SCALE or None, tags=own)
        for n, (own, cost) in enumerate(zip(tags, costs, strict=True))
    ]
    rows, layer = [row.tobytes() for row in bins], Layer.TAGGED_WITH_ISSUE
    with store.writing() as db:
        histograms.apply(db, 1, counting.count(live, cases, rows))
        _, totals = histograms.read_totals(db, 1, ALL_CASES, layer, DAY, range(ISSUES))
        assert totals.tolist() == [about.sum(axis=0).tolist()]
        for some in (range(3, 4), range(30, 66), range(69, 70)):
            _, totals = histograms.read_totals(db, 1, ALL_CASES, layer, DAY, some)
            assert totals.tolist() == [about.sum(axis=0)[some].tolist()]
        daily = histograms.read_daily(db, 1, ALL_CASES, range(ISSUES), DAY, costs=True, layer=layer)
        for column, own in daily:
            assert (own.cases[0] == np.bincount(bins[:, column], about[:, column], 256)).all()
            assert own.cost.sum() == costs @ about[:, column]
        histograms.apply(db, 1, counting.count(live, cases[:20], rows[:20], -1))
        assert histograms.holds(db, 1, counting.count(live, cases[20:], rows[20:]).packed)
        histograms.apply(db, 1, counting.count(live, cases[20:], rows[20:], -1))
        assert not histograms.keys_by_day(db, 1)
