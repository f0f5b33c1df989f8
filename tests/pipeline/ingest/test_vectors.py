import json

import numpy as np
import pytest

from monitor.cases.text_hash import text_hash
from monitor.config import ScorerSettings
from monitor.demo.stream import made_up_cases
from monitor.errors import MonitorError
from monitor.model.text.encoder import Encoder, load_encoder
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.ingest.vectors import kept_vectors
from monitor.pipeline.models.training.retrain import add_examples, retrain
from monitor.store.cases import vectors
from monitor.trends.history import require_history

NOW = 1.8e9


@pytest.fixture
def encoded(monkeypatch):
    """Every text that reaches the real encoder."""
    seen, encode = [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, texts: seen.extend(texts) or encode(self, texts)
    )
    return seen


def test_a_text_is_encoded_once_until_its_vector_is_deleted(store, minilm, encoded):
    first = kept_vectors(store, minilm, ["flat", "wet", "flat"])
    again = kept_vectors(store, minilm, ["wet", "late", "flat"])
    np.testing.assert_array_equal(again[[2, 0, 2]], first)
    assert [encoded.count(text) for text in ("flat", "wet", "late")] == [1, 1, 1]
    with store.writing() as db:
        vectors.delete(db, [text_hash("wet")])
        assert list(vectors.get(db, minilm, [text_hash("wet"), text_hash("late")])) == [
            text_hash("late")
        ]
        assert not vectors.get(db, "another", [text_hash("late")])
    np.testing.assert_array_equal(again, load_encoder(minilm).encode(["wet", "late", "flat"]))
    assert len(kept_vectors(store, minilm, [])) == 0


def test_retraining_does_not_encode_the_history_again(store, settings, minilm, encoded):
    settings = settings.model_copy(update={"scorer": ScorerSettings(encoder=minilm)})
    cases = list(made_up_cases(NOW, days=5, per_day=20))
    ingester = Ingester(store, settings, lambda: NOW)
    ingester.ingest([case.update() for case in cases[:-10]])
    add_examples(store, [case.example() for case in cases[:60]])
    retrain(store, settings, clock=lambda: NOW)
    ingester.ingest([case.update() for case in cases[-10:]])
    add_examples(store, [case.example() for case in cases[60:90]])
    assert retrain(store, settings, clock=lambda: NOW) == 2
    assert {encoded.count(case.text) for case in cases} == {1}
    with store.reading() as db:
        history = require_history(db, now=NOW)
        assert (history.model.scorer.encoder, history.volume().sum()) == (minilm, len(cases))


def test_an_encoder_that_was_swapped_is_refused(store, minilm_folder):
    kept_vectors(store, str(minilm_folder), ["flat"])
    file = minilm_folder / "tokenizer.json"
    tokenizer = json.loads(file.read_text("utf-8"))
    words = tokenizer["model"]["vocab"]
    words["sentence"], words["banana"] = words["banana"], words["sentence"]
    file.unlink()
    file.write_text(json.dumps(tokenizer))
    load_encoder.cache_clear()
    with pytest.raises(MonitorError, match="no longer the one"):
        kept_vectors(store, str(minilm_folder), ["wet"])
    with store.reading() as db:
        assert not vectors.get(db, str(minilm_folder), [text_hash("wet")])
