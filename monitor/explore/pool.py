"""A uniform sample of the stored cases, ready to be ranked afresh after every few answers."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from monitor.cases.case import Case
from monitor.cases.example import Example
from monitor.model.scorers.linear_scorer import LinearScorer
from monitor.model.scorers.ranker import Guess, Ranker, Ranking, Texts
from monitor.model.scorers.scorer import CaseBatch, Embed
from monitor.model.text.vocabulary import Vocabulary, fit_vocabulary
from monitor.model.training.example_table import FAIR
from monitor.quantify.histograms import Floats, Ints
from monitor.store.cases import browsing
from monitor.store.engine.database import Store
from monitor.store.search import search_queue

SIZE = 8000
_FEATURES = 1 << 17
_MOST_EXAMPLES = 1500
_KEPT_GUESSES = 32
# A pool is drawn again once the store has grown by this factor, or after this long.
_STALE_GROWTH = 1.1
_STALE_SECONDS = 3600


@dataclass(frozen=True, eq=False)
class Pool:
    """It holds no text, so a case that is forgotten meanwhile cannot be shown from it."""

    ids: list[str]
    vocabulary: Vocabulary
    ranker: Ranker
    _guesses: dict[tuple[str, bool], Guess] = field(default_factory=dict)

    @classmethod
    def of(cls, sample: Sequence[Case], seed: int) -> "Pool":
        """`sample` is not empty."""
        texts = CaseBatch(sample).texts
        vocabulary = fit_vocabulary([], list(dict.fromkeys(texts)), _FEATURES)
        stream = Texts.of(texts, lambda at: vocabulary.matrix(_at(texts, at), in_corpus=True))
        return cls([case.id for case in sample], vocabulary, Ranker.over(stream, seed))

    def guess(
        self, description: str, embed: Embed | None, read: Callable[[list[str]], list[str]]
    ) -> Guess:
        """How much each case is like a description. `read` gives cases' texts by their ids."""
        key = description, embed is not None
        if (guess := self._guesses.get(key)) is None:
            guess = self.ranker.guess_by_words(
                self.vocabulary.matrix([description], in_corpus=False)
            )
            if description and embed:
                guess = self.ranker.guess_by_meaning(
                    guess, description, embed, lambda at: read(_at(self.ids, at))
                )
            if len(self._guesses) >= _KEPT_GUESSES:
                self._guesses.clear()
            self._guesses[key] = guess
        return guess

    def rank(self, guess: Guess, examples: Sequence[Example]) -> Ranking:
        """`examples` are those of one issue, as `learned_from` gives them."""
        texts, in_pool = [example.text for example in examples], set(self.ids)
        # Examples are nearly all from the pool, or else nearly all from a much larger store.
        in_corpus = 2 * sum(example.id in in_pool for example in examples) > len(examples)
        return self.ranker.fit(
            guess,
            Texts.of(texts, lambda at: self.vocabulary.matrix(_at(texts, at), in_corpus=in_corpus)),
            np.array([bool(example.labels) for example in examples], bool),
            np.array([example.drawn in (*FAIR, "ranked") for example in examples], bool),
        )

    def scores(self, ranking: Ranking, texts: Sequence[str]) -> Floats:
        """For cases from outside the pool."""
        weights = np.ascontiguousarray(ranking.linear.weights, np.float32)
        intercepts = ranking.linear.intercepts.astype(np.float32)
        scorer = LinearScorer(self.vocabulary, weights, intercepts)
        return scorer.scores_of_texts(texts)[:, 0].astype(float)


def learned_from(examples: Sequence[Example]) -> list[Example]:
    """At most so many of an issue's examples that ranking stays quick."""
    return list(examples[:: len(examples) // _MOST_EXAMPLES + 1])


@dataclass(frozen=True)
class _Kept:
    pool: Pool
    newest_seq: int
    made: float


_kept: WeakKeyDictionary[Store, _Kept] = WeakKeyDictionary()
_making = threading.Lock()


def pool_of(store: Store, seed: int, now: float, *, afresh: bool = False) -> Pool | None:
    """None if no case has text. It takes seconds to make, so it is kept until it is out of date."""
    with _making:
        with store.reading() as db:
            newest, kept = search_queue.newest_seq(db), _kept.get(store)
            if kept and not afresh and not _is_stale(kept, newest, now):
                return kept.pool
            sample = [stored.case for stored in browsing.sample(db, SIZE, seed)]
        if not sample:
            return None
        _kept[store] = _Kept(Pool.of(sample, seed), newest, now)
        return _kept[store].pool


def _is_stale(kept: _Kept, newest_seq: int, now: float) -> bool:
    return newest_seq > _STALE_GROWTH * kept.newest_seq or now > kept.made + _STALE_SECONDS


def _at(items: Sequence[str], positions: Ints) -> list[str]:
    return [items[position] for position in positions]
