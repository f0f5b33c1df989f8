import pytest
from msgspec.structs import replace

from monitor.demo.loading import claim_store, load
from monitor.demo.stream import made_up_cases
from monitor.errors import UsageError
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.models.training.retrain import add_examples
from monitor.store.cases import cases
from monitor.store.models import models
from monitor.store.workers import facts

NOW = 1_800_000_000.0
CASE = next(made_up_cases(NOW))


def run_demo(store, settings, now):
    stream = claim_store(store, settings, now, per_day=10)
    load(store, settings, stream, lambda: now, lambda done, total: None)
    return stream


def test_a_later_run_continues_the_same_story_with_the_same_model(store, settings):
    first = run_demo(store, settings, NOW)
    later = run_demo(store, settings, NOW + 2 * 86_400)
    assert later[: len(first)] == first != later
    with store.reading() as db:
        assert (cases.count(db), len(models.listed(db))) == (len(later), 1)


@pytest.mark.parametrize("was_demo", [False, True])
def test_a_store_with_a_real_case_is_refused(store, settings, was_demo):
    if was_demo:
        claim_store(store, settings, NOW, per_day=1)
    Ingester(store, settings).ingest([replace(CASE.update(), id="T-1")])
    with pytest.raises(UsageError, match="not made up"):
        run_demo(store, settings, NOW)
    with store.reading() as db:
        assert (cases.count(db), bool(facts.get(db, facts.MADE_UP))) == (1, was_demo)


def test_a_store_with_only_examples_is_refused(store, settings):
    add_examples(store, [CASE.example()])
    with pytest.raises(UsageError, match="not made up"):
        run_demo(store, settings, NOW)
