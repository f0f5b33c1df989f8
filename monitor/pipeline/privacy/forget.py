"""Deletes cases for good, with everything that was made from them."""

import json
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from monitor.cases.case import Stamp
from monitor.cases.days import SECOND
from monitor.config import Settings
from monitor.errors import UsageError
from monitor.pipeline.ingest import counting
from monitor.pipeline.ingest.scoring import live_models
from monitor.pipeline.models.refresh import refresh_live
from monitor.pipeline.privacy.traces import clear_traces, text_hashes
from monitor.store.cases import browsing, cases, forgotten, rejects, uploads, vectors
from monitor.store.engine.database import Db, Store
from monitor.store.examples import examples
from monitor.store.labeller import answers
from monitor.store.models import bins, histograms, models, segment_values
from monitor.store.search import search

_BATCH_CASES = 1_000
"""Ingest waits while a batch is deleted."""


@dataclass(frozen=True)
class Selection:
    """What to forget. Every condition that is given must hold."""

    ids: frozenset[str] | None = None
    before_day: int | None = None
    matching: str | None = None
    """A piece of the text, in any letter case and spacing."""
    prefix: str | None = None
    """What the ids of one named source start with."""

    def __post_init__(self) -> None:
        if (self.ids, self.before_day, self.matching, self.prefix) == (None,) * 4:
            raise UsageError(
                "Say what to forget: --id, --before, --older-than, --matching or --source."
            )
        if self.matching is not None and not self.matching.strip():
            raise UsageError("--matching is empty, which would match every case.")

    @property
    def by_id_alone(self) -> bool:
        return self.before_day is None and self.matching is None

    def holds(self, case_id: str | None, stamp: Stamp | None, text: str | None, zone: str) -> bool:
        if self.ids is not None and case_id not in self.ids:
            return False
        if self.prefix and not (case_id or "").startswith(self.prefix):
            return False
        if self.before_day is not None and (stamp is None or stamp.day(zone) >= self.before_day):
            return False
        return self.matching is None or _folded(self.matching) in _folded(text or "")


@dataclass
class Forgotten:
    cases: int = 0
    examples: int = 0
    rejects: int = 0
    first_ids: list[str] = field(default_factory=list)


def forget(store: Store, settings: Settings, selection: Selection, *, dry_run: bool) -> Forgotten:
    """Commits in batches. If it is interrupted, run it again."""
    zone, done = settings.time_zone, Forgotten()
    with store.reading() as db:
        own_examples = examples.identities(db) + answers.identities(db)
        segments = browsing.example_segments(db)
        versions = [
            each.seq
            for each in (uploads.each_version(db) if selection.matching else ())
            if selection.holds(each.case.id, each.case.stamp, each.case.text, zone)
        ]
        kept_rejects = [
            (kept.number, kept.reject.case_id, rejects.digest(kept.reject))
            for kept in rejects.each(db)
            if selection.holds(
                kept.reject.case_id,
                Stamp(int(kept.received * SECOND)),
                _words_of(kept.reject.raw),
                zone,
            )
        ]
    doomed = {
        row.id: row.text_hash
        for row in own_examples
        if selection.holds(
            row.id, row.instant and Stamp(row.instant, row.written_day), row.text, zone
        )
    }
    reject_numbers = {number for number, _, _ in kept_rejects}
    for batch in _selected(store, selection, zone):
        ids, hashes = {stored.case.id for stored in batch}, set(text_hashes(batch))
        done.cases += len(batch)
        done.first_ids += [stored.case.id for stored in batch[: 10 - len(done.first_ids)]]
        doomed |= {r.id: r.text_hash for r in own_examples if r.id in ids or r.text_hash in hashes}
        with store.reading() as db:
            reject_numbers.update(rejects.numbers_of_cases(db, ids))
            # Loaded and kept now, or ingest would wait for that too.
            segment_values.in_any_model(db)
            live_models(db)
        if not dry_run:
            with store.writing() as db:
                forget_cases(db, ids)
    done.examples, done.rejects = len(doomed), len(reject_numbers)
    if not dry_run:
        example_segments = {pair for own in doomed for pair in segments.get(own, {}).items()}
        with store.writing() as db:
            # An id is barred before its case has come, unless a condition might have spared it.
            forget_cases(db, (selection.ids or ()) if selection.by_id_alone else ())
            _forget_examples(db, doomed, ())
            _erase_segment_values(db, example_segments)
            uploads.remove_versions(db, versions)
            vectors.delete(db, list(doomed.values()))
            rejects.remove(db, reject_numbers)
            forgotten.add(db, [digest for _, _, digest in kept_rejects])
        refresh_live(store, settings)
        _purge_search_index(store)
        store.scrub()
    return done


def forget_cases(db: Db, ids: Collection[str]) -> None:
    """Delete these cases, if they are stored, and refuse their ids from now on.

    It shuts other writers out, so call it first in its transaction.
    """
    models.lock_exclusive(db)
    stored = list(cases.by_id(db, ids).values())
    remove_cases(db, stored)
    _erase_segment_values(db, {pair for each in stored for pair in each.case.segments.items()})
    _forget_examples(db, ids, text_hashes(stored))
    rejects.remove(db, rejects.numbers_of_cases(db, ids))
    forgotten.add(db, map(forgotten.digest, ids))


def remove_cases(db: Db, stored: Sequence[cases.StoredCase]) -> None:
    """Delete cases, and take them out of the histograms. The caller holds `lock_exclusive`."""
    seqs = [each.seq for each in stored]
    for live in live_models(db):
        change = counting.uncount(live, stored, bins.take(db, live.number, seqs))
        histograms.apply(db, live.number, change)
    clear_traces(db, stored)
    cases.remove(db, seqs)


def _erase_segment_values(db: Db, pairs: set[segment_values.Pair]) -> None:
    """Take out of every model those of the values that no case has any more."""
    in_models = pairs & segment_values.in_any_model(db) if pairs else set()
    unsure = in_models - cases.recent_segments(db) if in_models else set()
    if gone := {pair for pair in unsure if not cases.any_in_segment(db, *pair)}:
        segment_values.erase(db, gone)


def _forget_examples(db: Db, ids: Collection[str], hashes: Collection[int]) -> None:
    removed = examples.remove_of_cases(db, ids, hashes) + answers.remove_of_cases(db, ids, hashes)
    forgotten.add(db, {forgotten.example_digest(example_id) for example_id in removed})


def _selected(store: Store, selection: Selection, zone: str) -> Iterator[list[cases.StoredCase]]:
    for batch in _candidates(store, selection):
        chosen = [s for s in batch if selection.holds(s.case.id, s.case.stamp, s.case.text, zone)]
        if chosen:
            yield chosen


def _candidates(store: Store, selection: Selection) -> Iterator[list[cases.StoredCase]]:
    """The cases to check, in batches.

    Each batch has its own snapshot, since a long one would keep deleted text in the journal.
    """
    if selection.ids is not None:
        ids = sorted(selection.ids)
        for first in range(0, len(ids), _BATCH_CASES):
            with store.reading() as db:
                found = cases.by_id(db, ids[first : first + _BATCH_CASES])
            yield list(found.values())
        return
    start, stop = cases.FIRST, cases.LAST
    if selection.before_day is not None:
        stop = cases.around_days(selection.before_day, selection.before_day)[1]
    while start < stop:
        with store.reading() as db:
            end = cases.place_after(db, start, stop, _BATCH_CASES)
            batch = cases.between(db, start, end)
        yield batch
        start = end


def _purge_search_index(store: Store) -> None:
    more = True
    while more:
        with store.writing() as db:
            more = search.purge_some(db)


def _words_of(raw: bytes) -> str:
    """A kept record's text, with JSON's escapes undone."""
    try:
        words = json.dumps(json.loads(raw), ensure_ascii=False)
    except (ValueError, RecursionError):
        words = raw.decode(errors="replace")
    for escape, character in (
        ('\\"', '"'),
        ("\\n", " "),
        ("\\r", " "),
        ("\\t", " "),
        ("\\\\", "\\"),
    ):
        words = words.replace(escape, character)
    return words


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
