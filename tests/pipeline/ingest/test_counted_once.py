"""Whatever happens to a store, its histograms equal those computed afresh, the slow way."""

import shutil
import tempfile
import uuid
from collections import Counter
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from monitor.cases.days import to_day
from monitor.cases.example import unjudged
from monitor.config import Settings
from monitor.model.scorers.scorer import CaseBatch
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.models import rebuild
from monitor.pipeline.models.check import check
from monitor.pipeline.models.refresh import refresh_estimates
from monitor.pipeline.models.training.retrain import add_examples, publish, train_model
from monitor.pipeline.privacy.forget import forget_cases
from monitor.store.engine.database import open_store
from monitor.store.models import chunks, models
from monitor.trends.history import open_history
from tests import tickets

EXAMPLES = tickets.examples(80)
TEXTS = ["", ":)", "電池が切れる", *(example.text for example in EXAMPLES[:3]), "battery dies"]
IDS = st.sampled_from("abcdefghij")
FIELDS = {
    "stamp": st.builds(
        tickets.stamp, st.sampled_from([-60, 0, 1, 9]), st.sampled_from([0, 12, 23])
    ),
    "text": st.sampled_from(TEXTS),
}
OPTIONAL = {
    "cost": st.sampled_from([None, 0, 12_500, 10**13]),
    "segments": st.sampled_from([{"os": "ios"}, {"os": "android"}, {"os": "beos"}]),
}
WHOLE = st.lists(st.tuples(IDS, st.fixed_dictionaries(FIELDS, optional=OPTIONAL)), max_size=8)


class KilledError(Exception):
    pass


def die(db):
    raise KilledError


class Pipeline(RuleBasedStateMachine):
    def __init__(self, settings):
        super().__init__()
        self.settings = settings
        self.store = open_store(settings)
        self.ingester = Ingester(self.store, settings)
        self.clock = tickets.Clock()
        self.expected = {}
        self.forgotten = set()
        self.sent = []

    def teardown(self):
        try:
            assert check(self.store).sound
        finally:
            self.store.close()

    def in_state(self, state):
        with self.store.reading() as db:
            return models.in_state(db, state)

    @initialize(records=WHOLE, trainings=st.integers(0, 2))
    def start(self, records, trainings):
        add_examples(self.store, EXAMPLES)
        self.ingest(records)
        for _ in range(trainings):
            self.retrain("UTC", activate=True)
            self.resume_rebuild()

    @rule(records=WHOLE)
    def ingest(self, records):
        self.ingester.ingest([tickets.version(case_id, **fields) for case_id, fields in records])
        self.sent.append(records)
        for case_id, fields in records:
            if case_id not in self.forgotten:
                self.expected[case_id] = self.expected.get(case_id, {}) | fields

    @rule(data=st.data())
    def repeat(self, data):
        self.ingest(data.draw(st.sampled_from(self.sent)))

    @precondition(lambda self: self.expected)
    @rule(data=st.data(), fields=st.fixed_dictionaries({}, optional=FIELDS | OPTIONAL))
    def edit(self, data, fields):
        self.ingest([(data.draw(st.sampled_from(sorted(self.expected))), fields)])

    @rule(records=WHOLE)
    def crash_while_ingesting(self, records):
        with pytest.raises(KilledError):
            self.ingester.ingest([tickets.version(i, **fields) for i, fields in records], die)

    @rule(case_id=IDS)
    def forget(self, case_id):
        with self.store.writing() as db:
            forget_cases(db, [case_id])
        self.forgotten.add(case_id)
        self.expected.pop(case_id, None)

    @rule(zone=st.sampled_from(["UTC", "Asia/Tokyo", "America/Denver"]), activate=st.booleans())
    def retrain(self, zone, activate):
        add_examples(self.store, tickets.examples(4, seed=len(self.sent)))
        settings = self.settings.model_copy(update={"time_zone": zone})
        publish(self.store, train_model(self.store, settings), activate=activate)

    @precondition(lambda self: self.in_state("candidate"))
    @rule()
    def score_a_chunk(self):
        rebuild.score_chunk(self.store, self.in_state("candidate").number, self.clock, size=2)

    @precondition(lambda self: self.in_state("candidate"))
    @rule()
    def die_after_claiming_a_chunk(self):
        number = self.in_state("candidate").number
        with self.store.writing() as db:
            chunks.claim(db, number, 2, self.clock(), steal=False)

    @precondition(lambda self: self.in_state("candidate"))
    @rule()
    def resume_rebuild(self):
        rebuild.rebuild(self.store, self.settings, self.in_state("candidate").number, self.clock)

    @precondition(lambda self: self.in_state("previous"))
    @rule(data=st.data())
    def roll_back(self, data):
        with self.store.reading() as db:
            number = data.draw(st.sampled_from([info.number for info in models.listed(db)]))
        rebuild.request_rebuild(self.store, number, activate=True)
        rebuild.rebuild(self.store, self.settings, number, self.clock)
        assert self.in_state("active").number == number

    @rule()
    def refresh(self):
        refresh_estimates(self.store, self.settings.trends)

    @invariant()
    def histograms_equal_a_fresh_computation(self):
        with self.store.reading() as db:
            for info in models.live(db):
                if info.state != "candidate" or not chunks.remain(db, info.number):
                    history = open_history(db, info.number)
                    for segment in (None, *history.segments):
                        self.compare(history, segment)

    def compare(self, history, segment):
        model = history.model
        members = [case for case in self.expected.values() if belongs(case, segment, model)]
        counted, costs = Counter(), Counter()
        for case in members:
            moment = datetime.fromtimestamp(case["stamp"].instant / 1e6, UTC)
            row = to_day(moment.astimezone(ZoneInfo(model.time_zone))) - history.days.start
            bins = model.bins(CaseBatch([unjudged(case["text"])]))[0]
            for issue, own_bin in zip(model.issues, bins, strict=True):
                counted[issue.id, row, own_bin] += 1
                costs[issue.id, row, own_bin] += (case.get("cost") or 0) / 10_000
        stored, stored_costs = Counter(), Counter()
        for issue, daily in history.daily(segment=segment):
            for row, own_bin in np.argwhere(daily.cases != 0):
                stored[issue.id, row, own_bin] = daily.cases[row, own_bin]
            for row, own_bin in np.argwhere(daily.cost != 0):
                stored_costs[issue.id, row, own_bin] = daily.cost[row, own_bin]
        assert stored == counted
        assert stored_costs == costs
        assert history.volume().sum() == len(self.expected)


def belongs(case, segment, model):
    if segment is None:
        return True
    field, wanted = segment
    value = case.get("segments", {}).get(field)
    return value is not None and wanted == (value if value in model.segments[field] else "(other)")


def test_histograms_always_equal_a_fresh_computation(settings, empty_file, tmp_path):
    def fresh_pipeline():
        if "://" in settings.store:
            return Pipeline(Settings(store=settings.store, product=f"p{uuid.uuid4().hex[:12]}"))
        return Pipeline(Settings(store=shutil.copy(empty_file, tempfile.mkdtemp(dir=tmp_path))))

    runs = hypothesis.settings(
        max_examples=10 if "://" in settings.store else 20,
        stateful_step_count=20,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    run_state_machine_as_test(fresh_pipeline, settings=runs)
