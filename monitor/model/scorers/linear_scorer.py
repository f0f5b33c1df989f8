"""The built-in scorer: a linear classifier per issue, over a text's words and perhaps its meaning.

numba and scipy take seconds to import, and a command that only reads estimates needs neither, so
they are imported where they are used.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from monitor.config import ScorerSettings
from monitor.errors import StoreError, UsageError
from monitor.model import tuning
from monitor.model.scorers.folds import number_texts
from monitor.model.scorers.linear import Matrix
from monitor.model.scorers.scorer import AnyBatch, Arrays, Fit, Reals
from monitor.model.text.characters import character_kinds, code_points
from monitor.model.text.cores import on_every_core
from monitor.model.text.vocabulary import Vocabulary, fit_vocabulary

FEATURES_VERSION = 1
"""Stored with each scorer, whose weights mean nothing to other tokens or hashes."""
_MAX_WEIGHTS = 1 << 24
"""Over all issues: 32 MB stored and 64 MB in memory."""
_TEXTS_PER_TASK = 500


@dataclass(frozen=True, eq=False)
class LinearScorer:
    """scores = [tf-idf features, embedding] · weights + intercepts. See `Scorer`."""

    kind: ClassVar[str] = "linear"
    reads_text: ClassVar[bool] = True
    vocabulary: Vocabulary
    weights: NDArray[np.float32]
    """(features, issues): the vocabulary's columns, then the embedding's dimensions."""
    intercepts: NDArray[np.float32]
    encoder: str | None = None

    @classmethod
    def fit(
        cls,
        examples: AnyBatch,
        targets: Reals,
        stored: AnyBatch,
        settings: ScorerSettings,
        seed: int,
    ) -> Fit[Self]:
        """`targets` is (examples, issues): 1, 0, or NaN if not judged.

        Identical texts count as one example. The stored cases give the idf and the topics.
        """
        from monitor.model.scorers.learner import fit_linear

        if (examples.embeddings is None) != (settings.encoder is None):
            raise UsageError("Training needs embeddings if and only if an encoder is set")
        rows, row_of = dict.fromkeys(examples.texts), number_texts(examples.texts)
        others = [text for text in dict.fromkeys(stored.texts) if text not in rows]
        vocabulary = fit_vocabulary(list(rows), others, _MAX_WEIGHTS // max(targets.shape[1], 1))
        topics = _topics(vocabulary, others, settings.topics, seed)
        features = training_features(vocabulary, examples, np.unique(row_of, return_index=True)[1])
        merged = _merge_identical(targets, row_of, len(rows))
        fit = fit_linear(features, merged, settings, seed, tuning.TEXT_PENALTY, topics)
        fit.scorer.weights[len(vocabulary) :] *= tuning.EMBEDDING_WEIGHT
        weights = as_stored(fit.scorer.weights)
        scorer = cls(vocabulary, weights, fit.scorer.intercepts, settings.encoder)
        return Fit(scorer, fit.held_out[row_of])

    def scores(self, batch: AnyBatch) -> NDArray[np.float32]:
        return self.scores_of_texts(batch.texts, batch.embeddings)

    def scores_of_texts(
        self, texts: Sequence[str], vectors: Reals | None = None
    ) -> NDArray[np.float32]:
        """A big batch is spread over every core."""
        from monitor.model.text.kernel import add_text_scores, add_vector_scores

        scores = np.tile(self.intercepts, (len(texts), 1))
        text_weights, vector_weights = np.split(self.weights, [len(self.vocabulary)])
        known = self.vocabulary
        tables = character_kinds(), known.columns, known.idf, known.pivot, text_weights

        def add_rows(rows: slice) -> None:
            codes, bounds = code_points(texts[rows])
            add_text_scores(codes, bounds, *tables, scores[rows])

        on_every_core(add_rows, len(texts), _TEXTS_PER_TASK)
        if self.encoder is not None and len(texts):
            if vectors is None or vectors.shape != (len(texts), len(vector_weights)):
                raise UsageError(
                    f"This model needs a vector of {len(vector_weights)} numbers for each text, "
                    f"from the encoder {self.encoder}"
                )
            add_vector_scores(np.ascontiguousarray(vectors, np.float32), vector_weights, scores)
        return scores

    def to_arrays(self) -> Arrays:
        return {
            "version": np.array(FEATURES_VERSION),
            "buckets": self.vocabulary.buckets,
            "frequencies": self.vocabulary.frequencies,
            "corpus_size": np.array(self.vocabulary.corpus_size),
            "pivot": np.array(self.vocabulary.pivot),
            "weights": self.weights.astype(np.float16),
            "intercepts": self.intercepts,
            "encoder": np.array(self.encoder or ""),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        if arrays["version"] != FEATURES_VERSION:
            raise StoreError(
                f"The model has features of version {arrays['version']}, and this release "
                f"computes version {FEATURES_VERSION}"
            )
        buckets, frequencies = arrays["buckets"], arrays["frequencies"]
        weights, intercepts = arrays["weights"], arrays["intercepts"]
        # The kernel does not check bounds.
        if not len(weights) >= len(buckets) == len(frequencies) or (
            weights.shape[1:] != intercepts.shape
        ):
            raise StoreError("The model is damaged: its weights do not match its features")
        return cls(
            Vocabulary(buckets, frequencies, int(arrays["corpus_size"]), float(arrays["pivot"])),
            np.ascontiguousarray(weights, np.float32),
            intercepts.astype(np.float32),
            str(arrays["encoder"]) or None,
        )


def training_features(vocabulary: Vocabulary, batch: AnyBatch, rows: NDArray[np.int64]) -> Matrix:
    """For these rows of a batch whose texts are in the vocabulary's corpus: words, then meaning."""
    from scipy import sparse

    words = vocabulary.matrix([batch.texts[row] for row in rows], in_corpus=True)
    if batch.embeddings is None:
        return words
    dense = tuning.EMBEDDING_WEIGHT * batch.embeddings[rows].astype(np.float32)
    return sparse.hstack([words, dense], format="csr")


def as_stored(weights: Reals) -> NDArray[np.float32]:
    """Rounded as they will be stored, so that a model scores alike before and after."""
    return np.ascontiguousarray(weights.astype(np.float16), np.float32)


def _topics(vocabulary: Vocabulary, texts: Sequence[str], count: int, seed: int) -> Reals | None:
    from monitor.model.text.lsa import fit_topics

    rows = vocabulary.matrix(texts, in_corpus=True)[:, : tuning.TOPIC_FEATURES]
    topics = fit_topics(rows, count, seed)
    weight = tuning.TOPIC_WEIGHT * min(1, len(texts) / tuning.TEXTS_FOR_FULL_TOPIC_WEIGHT) ** 0.5
    return None if topics is None else topics * weight


def _merge_identical(targets: Reals, row_of: NDArray[np.int64], rows: int) -> NDArray[np.float16]:
    """(distinct texts, issues): the mean target of a text's copies, or NaN if unjudged."""
    merged = np.empty((rows, targets.shape[1]), np.float16, order="F")
    for issue, column in enumerate(targets.T):
        judged = ~np.isnan(column)
        counts = np.bincount(row_of[judged], minlength=rows)
        sums = np.bincount(row_of[judged], column[judged], minlength=rows)
        merged[:, issue] = sums / np.where(counts, counts, np.nan)
    return merged
