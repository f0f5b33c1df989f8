"""The labelled history that a backtest reads, from files or from the store."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from monitor.cases.case import Case, CaseUpdate
from monitor.cases.example import Drawn, Example
from monitor.config import Settings, TagSettings
from monitor.model.scorers.own.onnx_scorer import OnnxScorer
from monitor.pipeline.ingest.merging import apply_update, first_case
from monitor.pipeline.models.training.own_scorer import as_scorer_needs, kept_onnx
from monitor.pipeline.models.training.retrain import read_examples
from monitor.pipeline.tags.listing import places_of
from monitor.pipeline.tags.teaching import (
    NEARLY_ALL,
    as_examples,
    beneath,
    choose_issues,
    share_tagged,
    with_parents,
)
from monitor.prose import percent, plural
from monitor.reading.files import open_cases
from monitor.store.cases import cases, tagged
from monitor.store.engine.database import Db
from monitor.store.examples import issues, parents, span
from monitor.trends.method import in_force
from monitor.trends.tags.book import tag_span

MOST_LABELLED_ROWS = 500_000
"""Of one file. It is above training's limit, since most of them only judge."""
_MOST_STORED_CASES = 100_000
_TAGGED_LOOKED_AT = 2_000
"""So many tagged cases show which days have tags."""


@dataclass(frozen=True)
class LabelledHistory:
    examples: Sequence[Example]
    cases: Sequence[Case]
    """The stream that they are from, labelled or not. An example need not be among these."""
    notes: list[str] = field(default_factory=list)
    onnx: OnnxScorer | None = None
    """The store's classifier, if the settings leave it to the store."""
    parents: Mapping[str, str] = field(default_factory=dict)
    """By name, each child's parent."""


def from_files(
    examples: Sequence[Example], paths: Iterable[Path], settings: Settings
) -> LabelledHistory:
    """The examples of some files, with all of those files' rows as the cases."""
    versions: dict[str, list[CaseUpdate]] = {}
    notes = []
    for path in paths:
        if not path.is_file():
            notes.append(f"{path} can be read only once, so only its labelled rows are cases.")
            continue
        with open_cases(path, settings, time.time, for_examples=True) as file:
            for item in (item for batch in file.batches() for item in batch):
                if isinstance(item, CaseUpdate):
                    versions.setdefault(item.id, []).append(item)
    merged = []
    for updates in versions.values():
        if case := first_case(updates):
            for update in updates:
                case = apply_update(case, update)
            merged.append(case)
    return LabelledHistory(examples, merged, notes)


def from_store(db: Db, settings: Settings) -> LabelledHistory:
    """The store's examples and tagged cases, and its cases from the days that they span."""
    time_zone, limit = settings.time_zone, span.kept(db)
    by_scores = settings.scorer.kind == "record"
    examples, _ = as_scorer_needs(db, limit.of(read_examples(db)[0], time_zone), by_scores)
    tag_settings = in_force(db, settings.trends).tags
    first = tagged.sample(db, _TAGGED_LOOKED_AT, *places_of(tag_span(tag_settings), time_zone))
    days = [example.stamp.day(time_zone) for example in examples if example.stamp]
    days += [each.case.stamp.day(time_zone) for each in first]
    if not days:
        return LabelledHistory(examples, [])
    places = cases.around_days(min(days), max(days))
    sample = cases.sample(db, _MOST_STORED_CASES, *places, by_scores=by_scores)
    notes = []
    if len(sample) == _MOST_STORED_CASES:
        notes.append(
            f"The estimates are from a sample of {len(sample):,} stored cases, so they are a "
            "little noisier than those of the whole stream."
        )
    stream = [each.case for each in sample]
    if first:
        by_tags, said = _tags_as_labels(db, stream, tag_settings, time_zone)
        examples, notes = examples + beneath(examples, by_tags), notes + said
    names = issues.names(db)
    above = {names[child]: names[parent] for child, parent in parents.tree(db).parents.items()}
    return LabelledHistory(examples, stream, notes, kept_onnx(db, settings), above)


def _tags_as_labels(
    db: Db, sample: Sequence[Case], settings: TagSettings, time_zone: str
) -> tuple[list[Example], list[str]]:
    """For the issues that tags mean; or if they mean none, for the commonest tags."""
    days = tag_span(settings).days
    own = [c for c in sample if c.tags is not None and c.stamp.day(time_zone) in days]
    names, _ = choose_issues(db, own, (), settings.except_issues or ())
    names = names & set(issues.names(db).values()) or names
    if not names:
        return [], []
    notes = [f"The tags of {plural(len(own), 'stored case')} serve as labels."]
    if (share := share_tagged(db, own)) < NEARLY_ALL:
        notes.append(
            f"Only {percent(share)} of those days' cases are tagged. If some kinds of case get "
            "tagged more often than others, every method will look further off than it is."
        )
    drawn: Drawn = "random" if share >= NEARLY_ALL else "unknown"
    found = as_examples(db, own, with_parents(db, names), drawn)
    return parents.with_inherited(db, found, parents.tree(db)), notes
