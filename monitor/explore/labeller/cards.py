"""Which cards the labeller answers next, and which of its answers a person should check."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from monitor.cases.example import Example
from monitor.cases.model_answer import ModelAnswer
from monitor.explore.labeller.questions import Question, description_of
from monitor.explore.labelling import Card, examples_of, next_batch
from monitor.explore.pool import learned_from, pool_of
from monitor.model.scorers.scorer import Embed
from monitor.model.training.model_answers import (
    PeopleSaid,
    informative,
    joint_answers,
    with_model_examples,
)
from monitor.quantify.labeller.error_rates import UNANSWERED
from monitor.quantify.labeller.joint import choose_checks, fit_jointly
from monitor.store.cases import cases
from monitor.store.engine.database import Db, Store
from monitor.store.examples import issues
from monitor.store.labeller import answers


def next_questions(
    store: Store, issue_id: int, *, limit: int, seed: int, now: float, embed: Embed | None
) -> list[Question]:
    """The cards that a person would get, had they given the labeller's answers so far."""
    with store.reading() as db:
        description = description_of(db, issue_id)
        given, judged = _answers_and_examples(db, issue_id)
    asked = {one.case_id for one in given}
    # A case that only a person has answered teaches the ranking, but without its id it can still be
    # drawn. That keeps the draw fair whatever the person searched for, and is a check at no cost.
    judged = [e if e.id in asked else replace(e, id="") for e in judged]
    batch = next_batch(
        store, issue_id, skip=asked, limit=limit, seed=seed, now=now, embed=embed, judged=judged
    )
    return [Question(issue_id, description, card.case) for card in batch.cards if card.case.text]


def check_cards(
    store: Store,
    issue_id: int,
    *,
    skip: Collection[str] = (),
    limit: int,
    seed: int,
    now: float,
    embed: Embed | None,
) -> list[Card]:
    """Cases that the labeller has answered and no person has, chosen for what a check would tell.

    They do not show its answer, which would sway the person's.
    """
    with store.reading() as db:
        given, judged = _answers_and_examples(db, issue_id)
        people = PeopleSaid(judged, issues.get(db, issue_id).name)
        given = informative(given)
        stored = cases.by_id(db, {one.case_id for one in given})
    open_rows = [
        row
        for row, one in enumerate(given)
        if one.case_id in stored and stored[one.case_id].case.text
        if people.of(one) == UNANSWERED and one.case_id not in skip
    ]
    if not open_rows:
        return []
    batch = next_batch(store, issue_id, limit=0, seed=seed, now=now, embed=embed, judged=judged)
    if batch.ranking is None or (pool := pool_of(store, seed, now)) is None:
        chosen = np.random.default_rng(seed).permutation(open_rows)[:limit]
    else:
        texts = [example.text for example in learned_from(judged)]
        held_out = dict(zip(texts, batch.ranking.examples.tolist(), strict=True))
        scores = pool.scores(batch.ranking, [one.text or "" for one in given])
        joint, _ = joint_answers(given, scores, people, held_out)
        turn = seed + len(open_rows)
        fit = fit_jointly(batch.ranking.stream, joint, turn)
        chosen = choose_checks(fit, np.array(open_rows), limit, turn)
    # Chosen for the labeller's answers, so by themselves they are no draw from the ranking.
    return [Card(stored[given[row].case_id].case, "suggested", 1.0) for row in chosen]


def _answers_and_examples(db: Db, issue_id: int) -> tuple[Sequence[ModelAnswer], list[Example]]:
    given, name = answers.standing(db, issue_id), issues.get(db, issue_id).name
    return given, with_model_examples(examples_of(db, issue_id), {name: given})
