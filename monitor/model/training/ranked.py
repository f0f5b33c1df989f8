"""Training the issues that were labelled from ranked cards, which rare issues have to be."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from monitor.model import tuning
from monitor.model.scorers.linear_scorer import LinearScorer, as_stored, training_features
from monitor.model.scorers.ranker import Ranker, Texts
from monitor.model.scorers.scorer import AnyBatch, Embed, Fit, Reals
from monitor.model.training.example_table import ExampleTable, IssueExamples
from monitor.quantify.histograms import Bools, Ints
from monitor.quantify.rank_curve import RankCurve


def needs_curve(positive: Bools, ranked: Bools, picked: Bools) -> bool:
    """Whether an issue's judged examples call for the rank curve.

    Error rates that can be measured on enough unpicked examples need no model, and come first.
    """
    measurable = (positive & ~picked).sum() >= tuning.AMPLE_FAIR_POSITIVES
    return bool(ranked.sum() >= tuning.ENOUGH_RANKED and not measurable)


def refit_ranked(
    fit: Fit[LinearScorer],
    examples: AnyBatch,
    table: ExampleTable,
    issues: Mapping[str, IssueExamples],
    stored: AnyBatch,
    descriptions: Mapping[str, str],
    embed: Embed | None,
    seed: int,
) -> tuple[Fit[LinearScorer], dict[int, RankCurve]]:
    """Put the ranker in the columns of the issues that need it, and give those columns' curves."""
    wanted = [
        (column, name, own)
        for column, (name, own) in enumerate(issues.items())
        if needs_curve(own.positive, own.judged & table.ranked, table.picked)
    ]
    if not wanted or len(stored.cases) < tuning.ENOUGH_STORED:
        return fit, {}
    scorer, curves = fit.scorer, {}
    weights, intercepts = scorer.weights.copy(), scorer.intercepts.copy()
    held_out = fit.held_out.copy()
    ranker = Ranker.over(_as_texts(scorer, stored), seed)
    for column, name, own in wanted:
        description = descriptions.get(name, "")
        words = scorer.vocabulary.matrix([description], in_corpus=False)
        words.resize(1, len(weights))
        guess = ranker.guess_by_words(words)
        if description and embed:
            guess = ranker.guess_by_meaning(
                guess, description, embed, lambda some: [stored.texts[at] for at in some]
            )
        rows = np.flatnonzero(own.judged)
        judged = _as_texts(scorer, examples.take(rows.tolist()))
        ranking = ranker.fit(guess, judged, own.positive[rows], (table.ranked | table.fair)[rows])
        if ranking.curve is None:
            continue
        curves[column] = ranking.curve
        weights[:, column] = ranking.linear.weights[:, 0]
        weights[len(scorer.vocabulary) :, column] *= tuning.EMBEDDING_WEIGHT
        intercepts[column] = ranking.linear.intercepts[0]
        held_out[:, column] = np.nan
        held_out[rows, column] = ranking.examples

    scorer = replace(scorer, weights=as_stored(weights), intercepts=intercepts)
    _fill_unjudged(held_out, scorer, examples, table.hashes)
    return Fit(scorer, held_out), curves


def _as_texts(scorer: LinearScorer, batch: AnyBatch) -> Texts:
    return Texts.of(batch.texts, partial(training_features, scorer.vocabulary, batch))


def _fill_unjudged(held_out: Reals, scorer: LinearScorer, examples: AnyBatch, hashes: Ints) -> None:
    """An example of another issue gets its ordinary score, unless it shares a judged one's text."""
    ordinary = scorer.scores(examples)
    for column in np.flatnonzero(np.isnan(held_out).any(axis=0)):
        judged = ~np.isnan(held_out[:, column])
        known = dict(zip(hashes[judged].tolist(), held_out[judged, column], strict=True))
        held_out[:, column] = list(map(known.get, hashes.tolist(), ordinary[:, column]))
