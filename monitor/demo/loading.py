"""Puts the made-up stream into a store, through the same pipeline as real cases."""

from collections.abc import Sequence
from random import Random

from monitor.cases.days import Clock, day_at, to_date
from monitor.config import Settings
from monitor.demo.story import BASE, PARENTS, active_watches, story_events
from monitor.demo.stream import DAYS, PER_DAY, MadeUpCase, made_up_cases
from monitor.errors import UsageError
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.models.rebuild import OnProgress
from monitor.pipeline.models.training.retrain import add_examples, retrain
from monitor.store import events
from monitor.store.cases import cases
from monitor.store.engine.database import Store
from monitor.store.examples import examples, issues, parents
from monitor.store.models import models
from monitor.store.workers import facts
from monitor.trends.bases.keeping import keep_values

EXAMPLES = 1_000
LABELLED_DAYS = 35
_BATCH = 5_000


def claim_store(
    store: Store, settings: Settings, now: float, per_day: int = PER_DAY
) -> list[MadeUpCase]:
    """Mark the store as made up, store its base, and give its stream until `now`.

    A store from an earlier run keeps its story, which goes on to today. Raises UsageError if the
    store holds anything that the demo did not put there.
    """
    with store.reading() as db:
        earlier = facts.get(db, facts.MADE_UP)
    story = earlier or {
        "story_end": day_at(now, settings.time_zone),
        "per_day": per_day,
        "seed": settings.seed,
        "time_zone": settings.time_zone,
    }
    stream = list(made_up_cases(now, days=DAYS, **story))
    with store.writing() as db:
        real_cases = cases.count(db) > len(cases.by_id(db, [case.id for case in stream]))
        if real_cases or (not earlier and (examples.count(db) or models.listed(db))):
            raise UsageError(
                f"{store.name} holds data that is not made up, and the demo would mix with it. "
                "Give --store a new file."
            )
        facts.put(db, facts.MADE_UP, story)
        first, today = stream[0].day, stream[-1].day
        # A Monday in each week that the stream touches.
        mondays = (day for day in range(first - 6, today + 1) if to_date(day).weekday() == 0)
        weeks = [(day, active_watches(day - first, story["per_day"])) for day in mondays]
        keep_values(db, BASE, weeks, today, kind="level", every="week")
    return stream


def draw_labelled(stream: Sequence[MadeUpCase], seed: int) -> list[MadeUpCase]:
    """The cases whose labels the model may see: a random sample of the first weeks."""
    early = [case for case in stream if case.day < stream[0].day + LABELLED_DAYS]
    return Random(seed).sample(early, min(EXAMPLES, len(early)))


def train_on(store: Store, settings: Settings, stream: Sequence[MadeUpCase], clock: Clock) -> None:
    """Train on `draw_labelled`, unless the store has a model already."""
    with store.reading() as db:
        if models.in_state(db, "active"):
            return
    add_examples(store, [case.example() for case in draw_labelled(stream, settings.seed)])
    with store.writing() as db:
        for child, parent in PARENTS.items():
            parents.move(db, issues.named(db, child).id, parent)
    _add_events(store, story_end=stream[0].day + DAYS)
    retrain(store, settings, clock=clock)


def _add_events(store: Store, story_end: int) -> None:
    with store.writing() as db:
        for name, days_ago, issue in story_events(DAYS):
            issue_id = issues.named(db, issue).id if issue else None
            events.add(db, name, story_end - days_ago, issue_id)


def load(
    store: Store,
    settings: Settings,
    stream: Sequence[MadeUpCase],
    clock: Clock,
    progress: OnProgress,
) -> None:
    """As it would have happened: the first weeks arrive, a model is trained, the rest arrive."""
    ingester = Ingester(store, settings, clock)

    def ingest(start: int, stop: int) -> None:
        for first in range(start, stop, _BATCH):
            progress(first, len(stream))
            ingester.ingest([case.update() for case in stream[first : min(first + _BATCH, stop)]])

    early = sum(case.day < stream[0].day + LABELLED_DAYS for case in stream)
    ingest(0, early)
    train_on(store, settings, stream, clock)
    ingest(early, len(stream))
