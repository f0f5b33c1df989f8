"""Having the labeller answer an issue's cards, and taking its answers back."""

import time
from collections.abc import Callable

from monitor.cases.days import Clock
from monitor.config import Settings
from monitor.errors import UsageError
from monitor.explore.labeller.cards import next_questions
from monitor.explore.labeller.client import NOT_CONFIGURED, Labeller
from monitor.explore.labeller.questions import Question, described_ids, description_of
from monitor.explore.labelling import start_issue
from monitor.model import tuning
from monitor.pipeline.labeller.waiting import put_patiently
from monitor.pipeline.meaning import embedder
from monitor.store.cases import browsing
from monitor.store.engine.database import Db, Store
from monitor.store.examples import issues
from monitor.store.labeller import answers, jobs
from monitor.store.labeller.jobs import Job
from monitor.store.models import models

MOST_CARDS = 2000
_LEAST_BATCH, _BATCH_GROWTH = 20, 3
"""The ranking is fitted again after 20 answers, or after a third as many again as there are."""


def cards_answered(db: Db, issue_id: int) -> int:
    own = answers.standing(db, issue_id)
    return sum(one.verdict is not None and one.sample_day is None for one in own)


def request_cards(db: Db, settings: Settings, issue_id: int, cards: int | None = None) -> int:
    """Ask for the issue to have this many answers to cards in all. Gives that number."""
    if not settings.labeller.url:
        raise UsageError(NOT_CONFIGURED)
    description_of(db, issue_id)
    if not _enough_cases(db):
        raise UsageError(f"The labeller needs at least {tuning.ENOUGH_STORED} stored cases.")
    wanted = cards or settings.labeller.cards
    jobs.put(db, issue_id, Job("answering", wanted))
    return wanted


def described_issue(db: Db, settings: Settings, name: str, description: str | None) -> int:
    """An issue's id. With a description, the issue is given it, and is made if it is new."""
    if not settings.labeller.url:
        raise UsageError(NOT_CONFIGURED)
    if description is None:
        return issues.named(db, name).id
    if not issues.known_ids(db, [name]):
        return start_issue(db, name, (), description).id
    issues.describe(db, issue_id := issues.named(db, name).id, description)
    return issue_id


def answer_cards(
    store: Store,
    settings: Settings,
    issue_id: int,
    cards: int | None,
    *,
    progress: Callable[[int, int], None],
    tell: Callable[[str], None],
) -> int:
    """Do here what the stage would, and give the number of answers. Raises as `put_patiently`.

    If it is cut short, a running service goes on from there.
    """
    labeller = Labeller(store, settings, time.time)
    with store.writing() as db:
        wanted, done = request_cards(db, settings, issue_id, cards), cards_answered(db, issue_id)
    while due := questions_for(store, settings, time.time, issue_id, wanted):
        for question in due:
            done += put_patiently(store, labeller, question, tell)
            progress(done, wanted)
    with store.writing() as db:
        jobs.finish(db, issue_id, wanted)
        return cards_answered(db, issue_id)


def unstarted(db: Db) -> list[int]:
    """The described issues that have no trend, and that the labeller has never been asked about."""
    if not (new := described_ids(db) - jobs.listed(db).keys()) or not _enough_cases(db):
        return []
    trained = {issue.id for info in models.live(db) for issue in models.load(db, info).issues}
    return sorted(new - trained)


def questions_for(
    store: Store, settings: Settings, clock: Clock, issue_id: int, cards: int
) -> list[Question]:
    """The next batch of cards. Empty when the issue has `cards` answers, or no case is left."""
    with store.reading() as db:
        done = cards_answered(db, issue_id)
    if (limit := min(cards - done, max(_LEAST_BATCH, done // _BATCH_GROWTH))) <= 0:
        return []
    embed = embedder(store, settings)
    return next_questions(
        store, issue_id, limit=limit, seed=settings.seed, now=clock(), embed=embed
    )


def withdraw(db: Db, issue_id: int | None = None, labeller: str | None = None) -> int:
    """Withdraw the answers for one issue, by one model, or all, and count them.

    The labeller then leaves those issues alone until it is asked again. People's answers stay.
    """
    models.lock_shared(db)
    if issue_id is not None:
        issues.get(db, issue_id)
    withdrawn = answers.withdraw(db, issue_id, labeller)
    for each in sorted({*withdrawn, *([issue_id] if issue_id and not labeller else [])}):
        jobs.put(db, each, Job("stopped", 0))
    return len(withdrawn)


def _enough_cases(db: Db) -> bool:
    return browsing.count_up_to(db, tuning.ENOUGH_STORED) >= tuning.ENOUGH_STORED
