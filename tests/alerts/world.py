"""A store with a model, and an evaluator whose clock the test moves."""

import pytest

from monitor.alerts.evaluator import Evaluator
from monitor.config import Settings
from monitor.pipeline.ingest.ingester import Ingester
from monitor.store.alerts import outbox
from monitor.store.alerts.alerts import open_alerts
from monitor.store.examples import issues
from tests import tickets
from tests.tickets import FIRST_DAY, Clock

USUAL = {"battery": 0.1, "screen": 0.1, "billing": 0.05}
SURGE = USUAL | {"screen": 0.6}
NOWHERE = "http://127.0.0.1:9/"

on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


def fill(store, settings):
    tickets.fill(store, settings, tickets.cases(range(21), 60, USUAL))


class World:
    """A store with a model and three calm weeks. Days are counted from the first."""

    def __init__(self, store, settings):
        """`store` has been through `fill`."""
        self.store, self.base, self.clock = store, settings, Clock()
        self.go_to(21)
        self.restart()

    def restart(self, **changes):
        if hasattr(self, "evaluator"):
            self.evaluator.close()
        own = {"store": self.base.store, "product": self.base.product}
        self.settings = Settings(**{"receivers": [{"url": NOWHERE}], **own, **changes})
        self.evaluator = Evaluator(self.store, self.settings, self.clock)

    def go_to(self, day):
        self.clock.now = Clock(FIRST_DAY + day).now

    def add(self, days, shares, per_day=60, seed=0, **same):
        versions = tickets.cases(days, per_day, shares, seed)
        for name, value in same.items():
            versions = [
                tickets.version(v.id, stamp=v.stamp, text=v.text, **{name: value}) for v in versions
            ]
        Ingester(self.store, self.settings).ingest(versions)

    def messages(self):
        """Evaluate, and take what was queued."""
        self.evaluator.step()
        with self.store.writing() as db:
            waiting = outbox.waiting_messages(db)
            for message in waiting:
                outbox.remove_message(db, message.id)
        return waiting

    def news(self):
        return [(m.event, a.rule, a.issue) for m in self.messages() for a in m.alerts]

    def open(self):
        with self.store.reading() as db:
            return open_alerts(db)

    def issue_id(self, name):
        with self.store.reading() as db:
            return issues.named(db, name).id

    def surge(self):
        self.add([21], SURGE)
        assert self.news() == [("opened", "rise", "screen")]
