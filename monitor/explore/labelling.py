"""Labelling one issue at a time: the cards to show, the answers, and starting a new issue."""

import random
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from monitor.cases.case import Case
from monitor.cases.example import Drawn, Example, issue_key
from monitor.errors import NotFoundError, UsageError
from monitor.explore.drawing import Candidates, Draw, draw_cases
from monitor.explore.pool import Pool, learned_from, pool_of
from monitor.model.scorers.ranker import Ranking
from monitor.model.scorers.scorer import Embed
from monitor.model.training.example_table import FAIR
from monitor.store.cases import browsing, cases
from monitor.store.engine.database import Db, Store
from monitor.store.examples import examples, issues, parents
from monitor.store.examples.issues import Issue
from monitor.store.search import search_results
from monitor.store.search.turns import part_in_turn

_MOST_MATCHES = 2000
MOST_RANKED = 30_000
"""How many cases are read and scored for one batch of cards."""


@dataclass(frozen=True)
class Card:
    case: Case
    drawn: Drawn
    weight: float


@dataclass(frozen=True)
class Batch:
    cards: list[Card]
    examples: list[Example]
    ranking: Ranking | None
    """None while the issue has neither a description nor an accepted case."""


@dataclass(frozen=True)
class Answer:
    case_id: str
    about: bool
    drawn: Drawn
    weight: float = 1.0


def examples_of(db: Db, issue_id: int) -> list[Example]:
    """The examples judged for an issue, with what they say about other issues left out."""
    only = frozenset([issues.get(db, issue_id).name])
    return [
        replace(example, labels=example.labels & only, judged=only)
        for example in parents.inherited_examples(db)
        if only <= example.judged
    ]


def next_cards(
    store: Store,
    issue_id: int,
    *,
    query: str = "",
    skip: Collection[str] = (),
    limit: int = 10,
    seed: int = 0,
    now: float,
    embed: Embed | None = None,
) -> list[Card]:
    """The cases to label next, in order. It needs no model, and changes no case or example.

    With `embed`, the issue's description is matched by its meaning as well as its words.
    """
    return next_batch(
        store, issue_id, query=query, skip=skip, limit=limit, seed=seed, now=now, embed=embed
    ).cards


def next_batch(
    store: Store,
    issue_id: int,
    *,
    query: str = "",
    skip: Collection[str] = (),
    limit: int,
    seed: int,
    now: float,
    embed: Embed | None = None,
    judged: list[Example] | None = None,
) -> Batch:
    """`next_cards`, with what they were drawn from. A `limit` of 0 gives only that.

    `judged` takes the place of the issue's stored examples.
    """
    with store.reading() as db:
        issue = _open_issue(db, issue_id) if limit else issues.get(db, issue_id)
        judged = examples_of(db, issue_id) if judged is None else judged
        matches = _matches(db, query, len(judged) + len(skip) + limit)
    for afresh in (False, True):
        if (pool := pool_of(store, seed, now, afresh=afresh)) is None:
            return Batch([], judged, None)
        if not limit:
            return Batch([], judged, _ranking(store, pool, issue, judged, embed))
        # Each batch adds `limit` to these cases, so the next batch takes the next part.
        turn = (len(judged) + len(skip)) // limit
        with ThreadPoolExecutor(1) as meanwhile:
            others = meanwhile.submit(_other_texts, store, pool, turn)
            ranking = _ranking(store, pool, issue, judged, embed)
        candidates = _candidates(pool, ranking, others.result())
        draws = draw_cases(candidates, judged, matches, skip, limit, seed + issue_id)
        with store.reading() as db:
            cards = _cards(db, draws)
        # Otherwise some of the pool's cases have been forgotten since it was made.
        if len(cards) == len(draws):
            break
    return Batch(cards, judged, ranking)


def audit_cards(db: Db, issue_id: int, drawn: Sequence[Case], skip: Collection[str]) -> list[Card]:
    """Those of a random draw that still need an answer, shuffled so that stopping is fair."""
    _open_issue(db, issue_id)
    done = {one.id for one in examples_of(db, issue_id) if one.drawn in FAIR}.union(skip)
    shuffled = random.Random(issue_id).sample(drawn, len(drawn))
    return [Card(case, "random", 1.0) for case in shuffled if case.id not in done]


def judge(db: Db, issue_id: int, answers: Sequence[Answer]) -> list[int]:
    """Keep the answers as examples. `examples.remove` takes the numbers returned, to undo them."""
    issues.lock(db)
    only = frozenset([_open_issue(db, issue_id).name])
    found = cases.by_id(db, {answer.case_id for answer in answers})
    earlier = examples_of(db, issue_id)
    # An audit's answer makes a ranked case a random one.
    audited = {answer.case_id for answer in answers if answer.drawn in FAIR}
    by_chance = {
        one.id: one
        for one in earlier
        if one.drawn in FAIR or (one.drawn == "ranked" and one.id not in audited)
    }
    new = []
    for answer in answers:
        if answer.case_id not in found:
            raise NotFoundError(f"There is no case with the id {answer.case_id!r}.")
        case = found[answer.case_id].case
        if case.text is None:
            raise UsageError(f"The text of case {case.id!r} has been dropped, by retention.")
        # Correcting an answer does not change how its case was drawn.
        origin = by_chance.get(case.id, answer)
        weight = origin.weight if origin.drawn == "stratified" else 1.0
        labels = only if answer.about else frozenset()
        new.append(
            Example(
                case.id, case.text, labels, only, origin.drawn, weight, case.stamp, case.segments
            )
        )
    return examples.add(db, new, undoable=True)


def start_issue(
    db: Db,
    name: str,
    answers: Sequence[Answer] = (),
    description: str | None = None,
    parent: int | str | None = None,
) -> Issue:
    """A new issue, with any first examples. Raises UsageError if the name is or was in use."""
    issues.lock(db)
    name = parents.name_under(db, parent, name)
    before = {issue.id: issue for issue in issues.listed(db)}
    issue_id = issues.ensure(db, [name])[name]
    if (other := before.get(issue_id)) is not None:
        whose = "an issue" if issue_key(other.name) == issue_key(name) else repr(other.name)
        retired = ", now retired" if other.retired else ""
        raise UsageError(f"{name!r} already names {whose}{retired}. Choose another name.")
    issues.describe(db, issue_id, description)
    if parent is not None:
        parents.move(db, issue_id, parent)
    judge(db, issue_id, answers)
    return issues.get(db, issue_id)


def _open_issue(db: Db, issue_id: int) -> Issue:
    issue = issues.get(db, issue_id)
    if issue.retired:
        raise UsageError(f"{issue.name!r} is retired. Bring it back before labelling for it.")
    return issue


def _ranking(
    store: Store, pool: Pool, issue: Issue, judged: Sequence[Example], embed: Embed | None
) -> Ranking | None:
    if not issue.description and not any(example.labels for example in judged):
        return None
    guess = pool.guess(issue.description or "", embed, partial(_texts, store))
    return pool.rank(guess, learned_from(judged))


def _other_texts(store: Store, pool: Pool, turn: int) -> dict[str, str]:
    """Where the pool lacks some cases: all of them, or in a large store another part each turn."""
    with store.reading() as db:
        has_others = browsing.count_up_to(db, len(pool.ids) + 1) > len(pool.ids)
        return part_in_turn(db, MOST_RANKED, turn) if has_others else {}


def _candidates(pool: Pool, ranking: Ranking | None, texts: dict[str, str]) -> Candidates:
    others = sorted(texts.keys() - pool.ids)
    ids = pool.ids + others
    if ranking is None:
        return Candidates(ids, None)
    scores = np.append(ranking.stream, pool.scores(ranking, [texts[id_] for id_ in others]))
    return Candidates(ids, scores, ranking.curve.share if ranking.curve else 0.0)


def _texts(store: Store, ids: list[str]) -> list[str]:
    with store.reading() as db:
        found = cases.by_id(db, ids)
    return [(found[id_].case.text or "") if id_ in found else "" for id_ in ids]


def _matches(db: Db, query: str, limit: int) -> list[str]:
    if not query.strip():
        return []
    hits = search_results.find(db, query, min(limit, _MOST_MATCHES))
    return [case.id for case in search_results.cases_of(db, hits)]


def _cards(db: Db, draws: Sequence[Draw]) -> list[Card]:
    found = cases.by_id(db, [draw.case_id for draw in draws])
    return [
        Card(found[draw.case_id].case, draw.drawn, 1.0)
        for draw in draws
        if draw.case_id in found and found[draw.case_id].case.text is not None
    ]
