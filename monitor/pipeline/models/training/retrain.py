"""From the store's examples to a new model with its whole history."""

import dataclasses
import time
from collections.abc import Callable, Sequence

import numpy as np

from monitor.cases.case import Case
from monitor.cases.days import DAY, Clock, to_date
from monitor.cases.example import Example
from monitor.cases.model_answer import ModelAnswer
from monitor.config import Settings
from monitor.errors import InputError
from monitor.model import tuning
from monitor.model.training.model_answers import Answered, informative, with_model_examples
from monitor.model.training.train import Trained, train
from monitor.pipeline.ingest.vectors import batch_for
from monitor.pipeline.meaning import embedder
from monitor.pipeline.models.rebuild import OnProgress, rebuild
from monitor.pipeline.models.training.cost_notes import confounding_notes, missing_cost_notes
from monitor.pipeline.models.training.own_scorer import (
    as_scorer_needs,
    kept_onnx,
    other_names,
    scorer_notes,
    with_version,
)
from monitor.pipeline.models.training.segments import choose_segments
from monitor.pipeline.models.training.training_lease import TrainingLease
from monitor.pipeline.privacy import retention
from monitor.prose import plural
from monitor.store.cases import cases
from monitor.store.cases.scored import with_stored_scores
from monitor.store.engine.database import Db, Store
from monitor.store.examples import examples, issues, parents, span
from monitor.store.labeller import answers
from monitor.store.models import models
from monitor.store.segments import derived

UNLABELLED_CASES = 20_000


def retrain(
    store: Store,
    settings: Settings,
    *,
    activate: bool = True,
    clock: Clock = time.time,
    progress: OnProgress | None = None,
) -> int:
    """Train on all examples, rebuild the history and switch to it. Gives the model's number."""
    lease = TrainingLease(store, clock)
    lease.wait()
    with lease.kept():
        trained = train_model(store, settings, clock)
        number = publish(store, trained, clock, activate=activate, check=lease.require)
    del trained  # The rebuild loads the stored copy, and a large model should not be held twice.
    rebuild(store, settings, number, clock, progress)
    return number


def add_examples(store: Store, new: Sequence[Example], retire: Sequence[str] = ()) -> int:
    """Keep examples and retire issues, all or nothing. Gives how many examples were kept."""
    with store.writing() as db:
        kept = len(examples.add(db, new))
        for name in retire:
            issues.set_retired(db, issues.named(db, name).id, True)
    return kept


def train_model(store: Store, settings: Settings, clock: Clock = time.time) -> Trained:
    """Train on the store's examples, without publishing. Raises InputError if there are too few."""
    # 1. Read the examples and a sample of the cases, in one snapshot.
    retention.drop_old_text(store, settings, clock)
    with store.reading() as db:
        labelled, costs = read_examples(db)
        labelled, span_notes = _within_span(db, labelled, settings.time_zone)
        ids = {issue.name: issue.id for issue in issues.listed(db) if not issue.retired}
        tree = parents.tree(db)
        given = _answers_within_span(db, settings.time_zone)
        described = {each.name: each.description for each in issues.listed(db) if each.description}
        by_scores = settings.scorer.kind == "record"
        unlabelled = [s.case for s in cases.sample(db, UNLABELLED_CASES, by_scores=by_scores)]
        usable, unusable = as_scorer_needs(db, with_model_examples(labelled, given), by_scores)
        asked = {name: used for name, own in given.items() if (used := informative(own))}
        asked_about = {
            name: with_stored_scores(db, [one.as_example(name) for one in used])
            for name, used in asked.items()
        }
        settings = with_version(db, settings)
        onnx, known_as = kept_onnx(db, settings), other_names(db)
        window = _typical_window(db, unlabelled, settings.trends.window_days)
        notes = span_notes + unusable + scorer_notes(db, settings)
        notes += [] if by_scores else later_start(db, settings.time_zone)
        from_text = {rule.field for rule in derived.read(db).rules}
    seen = [each.segments for each in unlabelled] or [each.segments for each in labelled]
    segments, segment_notes = choose_segments(seen, settings.segments, len(ids))
    segment_notes += [
        f"The cases carry the segment field {field!r}, which the derived one of that name hides."
        for field in sorted(from_text & segments.keys())
    ]

    # 2. Fetch what else the scorer needs of them. From here on, the store only keeps vectors.
    is_linear = settings.scorer.kind == "linear"
    encoder = settings.scorer.encoder if is_linear else None
    batch = batch_for(store, encoder, usable)
    answered = {
        name: Answered(used, batch_for(store, encoder, asked_about[name]))
        for name, used in asked.items()
    }
    sample = batch_for(store, encoder, unlabelled)
    embed = embedder(store, settings) if is_linear and described.keys() & ids.keys() else None

    # 3. Train and calibrate, and warn of costs that may come out wrong.
    model, report = train(
        batch,
        ids,
        sample,
        settings,
        segments=segments,
        typical_window=window,
        descriptions=described,
        embed=embed,
        answered=answered,
        other_names=known_as,
        kept_onnx=onnx,
    )
    notes += segment_notes + confounding_notes(model, ids, batch, costs)
    notes += missing_cost_notes([c for c in unlabelled if c.text is not None], settings.seed)
    model = dataclasses.replace(model, parents=tree.parents)
    return Trained(model, dataclasses.replace(report, notes=(*report.notes, *notes)))


def publish(
    store: Store,
    trained: Trained,
    clock: Clock = time.time,
    *,
    activate: bool,
    check: Callable[[Db], None] | None = None,
) -> int:
    """Number a model and make it the candidate, for `rebuild` or any worker to complete.

    `check` runs first in the same transaction, so that nothing is published if it raises.
    """
    data = trained.model.to_bytes()
    with store.reading() as db:
        to_score = cases.count(db)  # Counted before the lock, which holds up ingest.
    with store.writing() as db:
        models.lock_exclusive(db)
        if check:
            check(db)
        candidate = models.in_state(db, "candidate")
        if candidate and candidate.digest == models.digest(data):
            # The same training again: resume its rebuild.
            number = candidate.number
        else:
            number = models.add(db, data, dataclasses.asdict(trained.report), clock())
            models.make_candidate(db, number, to_score)
        models.set_activate_when_ready(db, number, activate)
    return number


def read_examples(db: Db) -> tuple[list[Example], dict[str, int]]:
    """The examples, dated by their stored cases where they have no time, and those cases' costs."""
    labelled = parents.inherited_examples(db)
    stored = {id_: each.case for id_, each in cases.by_id(db, {e.id for e in labelled}).items()}
    dated = [
        dataclasses.replace(example, stamp=stored[example.id].stamp)
        if example.stamp is None and example.id in stored
        else example
        for example in labelled
    ]
    return dated, {id_: case.cost for id_, case in stored.items() if case.cost is not None}


def _within_span(db: Db, found: list[Example], time_zone: str) -> tuple[list[Example], list[str]]:
    """The examples of the days that they are limited to, and a note if that leaves some out."""
    days = span.kept(db)
    inside = days.of(found, time_zone)
    if found and not inside:
        raise InputError(f"Examples are limited to the days {days}, and those days have none.")
    left_out = len({each.id for each in found} - {each.id for each in inside})
    note = f"Left out {plural(left_out, 'example')}, since they are limited to the days {days}."
    return inside, [note] if left_out else []


def _answers_within_span(db: Db, time_zone: str) -> dict[str, list[ModelAnswer]]:
    """The labeller's, by issue name."""
    days = span.kept(db)
    return {
        name: [one for one in own if days.of([one.as_example(name)], time_zone)]
        for name, own in answers.by_issue_name(db).items()
    }


def _typical_window(db: Db, sample: Sequence[Case], window_days: int) -> int:
    if not sample:
        return tuning.USUAL_WINDOW_CASES
    _, sizes = np.unique(
        [c.stamp.instant // (window_days * DAY) for c in sample], return_counts=True
    )
    return max(round(float(np.median(sizes)) * cases.count(db) / len(sample)), 1)


def later_start(db: Db, time_zone: str) -> list[str]:
    """A warning, if a model that scores the cases now will miss the oldest."""
    oldest, with_text = cases.oldest(db), cases.oldest(db, with_text=True)
    if oldest is None or oldest.text is not None:
        return []
    start = f"on {to_date(with_text.stamp.day(time_zone))}" if with_text else "with the next case"
    why = "retention has dropped the text of the older cases"
    why = "the older cases have no text" if oldest.scores else why
    return [
        f"This model's series will start {start}, not on {to_date(oldest.stamp.day(time_zone))}: "
        f"{why}, so it cannot score them."
    ]
