"""Writers that meet on the same histograms, which only PostgreSQL lets happen."""

from contextlib import contextmanager

import pytest
from sqlalchemy import func, select, update

from monitor.config import Settings
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.models.check import check, repair
from monitor.pipeline.models.refresh import refresh_estimates
from monitor.store.backup import back_up
from monitor.store.engine.database import open_store
from monitor.store.engine.locks import Lock, hold
from monitor.store.models import histograms
from monitor.store.schema.models import pending_days, pending_histograms
from monitor.trends.estimates import Query, trend_rows
from monitor.trends.history import require_history
from tests import tickets

pytestmark = pytest.mark.parametrize("settings", ["postgresql"], indirect=True)
NEW_DAY = 40


@contextmanager
def another_commit_under_way(store):
    with store.writing() as db:
        hold(db, Lock.HISTOGRAM_SUMS)
        yield


def waiting(store):
    with store.reading() as db:
        tables = (pending_days, pending_histograms)
        return sum(db.scalar(select(func.count()).select_from(table)) for table in tables)


def everything(store, settings):
    with store.reading() as db:
        history = require_history(db)
        days = [(each.day, each.cases, each.revision) for each in history.stored_days]
        keys = {day: sorted(own) for day, own in histograms.keys_by_day(db, 1).items()}
        return days, keys, list(trend_rows(history, settings.trends, Query(), 0))


def leave_changes_pending(store, settings):
    """New cases on an old day and on a new one, and a case that leaves its day empty again."""
    tickets.fill(store, settings)
    ingest = Ingester(store, settings).ingest
    ingest([tickets.version("moved", stamp=tickets.stamp(NEW_DAY + 1), text="screen")])
    with another_commit_under_way(store):
        ingest(tickets.cases([3, NEW_DAY], 5, seed=8))
        ingest(tickets.cases([3], 5, seed=9))
        ingest([tickets.version("moved", stamp=tickets.stamp(3))])
    assert waiting(store)


def test_changes_count_while_pending_and_folding_alters_no_figure(store, settings, tmp_path):
    leave_changes_pending(store, settings)
    before = everything(store, settings)
    assert check(store).sound
    copy = Settings(store=str(tmp_path / "copy.db"))
    back_up(store, copy, lambda *_: None)
    with open_store(copy) as on_sqlite:
        assert everything(on_sqlite, settings) == before

    assert refresh_estimates(store, settings.trends)
    assert not waiting(store) and everything(store, settings) == before
    assert not refresh_estimates(store, settings.trends)
    assert check(store).sound


def test_the_next_commit_folds_them_in(store, settings):
    leave_changes_pending(store, settings)
    Ingester(store, settings).ingest(tickets.cases([3], 1, seed=10))
    assert not waiting(store) and check(store).sound


def test_a_wrong_pending_change_is_found_and_mended(store, settings):
    leave_changes_pending(store, settings)
    with store.writing() as db:
        db.execute(update(pending_days).values(cases=pending_days.c.cases + 1))
    found = check(store)
    assert found.wrong_days == {1: {tickets.FIRST_DAY + day for day in (3, NEW_DAY, NEW_DAY + 1)}}
    repair(store, settings, found)
    assert check(store).sound
