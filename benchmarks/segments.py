"""Segments on firefox: how right the table is, and what deriving and the SQL view cost.

docs/measurements/comparing.md has the results. Times are the process's own CPU time.
"""

import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from harness.scorecard import Scorecard
from monitor.cases.case import CaseUpdate, Origin
from monitor.config import Settings
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.models.check import check
from monitor.pipeline.models.refresh import refresh_estimates
from monitor.pipeline.models.training.retrain import add_examples, retrain
from monitor.pipeline.segments.defining import define, definition, parse_value
from monitor.pipeline.segments.deriving import derive_all
from monitor.pipeline.segments.refreshing import refresh_segments
from monitor.store.cases import cases
from monitor.store.engine.database import Store, open_store
from monitor.store.segments.derived import read as read_rules
from monitor.trends.by_segment import tabulate_segments
from monitor.trends.history import require_history, segments_of_case
from stream_protocol import protocol, stream_trials
from stream_protocol.protocol import Stream

WORDS = (
    "Windows=windows, win10, win11, win7",
    "Mac=mac, macos, macbook*, imac, os x",
    "Linux=linux, ubuntu",
)
SYSTEM = definition("system", map(parse_value, WORDS))
BATCH = 2_000
SPAN_DAYS = 91
LEAST_CASES = 80


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def ingest(store: Store, settings: Settings, stream: Stream, some: range) -> None:
    for first in some[::BATCH]:
        batch = stream.cases[first : min(first + BATCH, some.stop)]
        Ingester(store, settings).ingest(
            [CaseUpdate(c.id, Origin("", 0), c.stamp, c.text, segments=c.segments) for c in batch]
        )


def judge_table(card: Scorecard, store: Store, settings: Settings, stream: Stream) -> None:
    with store.reading() as db:
        history = require_history(db)
        stored = cases.by_id(db, [case.id for case in stream.cases])
        own = [segments_of_case(stored[c.id].case, history.segment_numbers) for c in stream.cases]
        for field in ("os", SYSTEM.field):
            judged, marked = [], []
            for first in range(stream.cut, history.days.stop - SPAN_DAYS + 1, SPAN_DAYS):
                span, last = stream.between(first, first + SPAN_DAYS), first + SPAN_DAYS - 1
                table = tabulate_segments(history, settings.trends, field, time.time(), first, last)
                for row in table.rows:
                    if row["value"] is None or row["cases"] < LEAST_CASES or row["share"] is None:
                        continue
                    truths = stream.truth[:, stream.issues.index(row["issue"])]
                    truth = truths[[at for at in span if (field, row["value"]) in own[at]]].mean()
                    judged.append((abs(row["share"] - truth), row["low"] <= truth <= row["high"]))
                    if row["against_all"]:
                        is_higher = truth > truths[span].mean()
                        marked.append(is_higher == (row["against_all"] == "higher"))
            error, coverage = 100 * np.mean(judged, axis=0)
            card.note(f"{field}: error of {len(judged)} cells", error, "points")
            card.note(f"{field}: coverage", coverage, "%")
            card.note(f"{field}: marks that point the right way", f"{sum(marked)} of {len(marked)}")


def main(folder: Path) -> None:
    card, stream = Scorecard(), stream_trials.as_ingested("firefox_support")
    plain, derived = (Settings(store=str(folder / name)) for name in ("plain.db", "derived.db"))
    early, late = range(stream.before_cut), range(stream.before_cut, len(stream.cases) - 20)
    with open_store(plain) as store:
        ingest(store, plain, stream, early)
        add_examples(store, protocol.as_examples(stream, protocol.draw_labelled(stream, 0)))
        retrain(store, plain)
    shutil.copy(plain.store, derived.store)

    with open_store(plain) as store, open_store(derived) as twin:
        card.heading("What a derived segment costs")
        define(twin, SYSTEM)
        without = with_rule = 0.0
        # In turns, so that a busy machine slows both alike.
        batches = [range(first, min(first + BATCH, late.stop)) for first in late[::BATCH]]
        for batch in batches:
            without += seconds(partial(ingest, store, plain, stream, batch))
            with_rule += seconds(partial(ingest, twin, derived, stream, batch))
        with store.reading() as db:
            asking = seconds(lambda: [read_rules(db) for _ in range(2 * len(batches))])
        card.at_most(
            "with none, ingest's time spent finding that out", 100 * asking / without, 1, "%"
        )
        card.note("ingest with one, against ingest with none", with_rule / without, "times")
        define(store, SYSTEM)
        each = seconds(lambda: derive_all(store)) / late.stop
        card.note(
            "deriving a stored case, against ingesting it", each * len(late) / without, "times"
        )

        card.heading("What the view costs after one more case, against a store that keeps none")
        derive_all(twin)
        for one in (store, twin):
            refresh_estimates(one, plain.trends)
        kept = refresh_segments(store, plain)

        def refresh_after(one: Store, position: int) -> float:
            ingest(one, plain, stream, range(position, position + 1))
            return seconds(lambda: refresh_estimates(one, plain.trends))

        last = range(late.stop, len(stream.cases))
        marking, alone = np.median(
            [[refresh_after(one, at) for one in (store, twin)] for at in last], 0
        )
        card.at_most(
            f"the refresh, with {kept} segments in the view", marking / alone, 1.25, "times"
        )
        own = seconds(lambda: refresh_segments(store, plain)) / kept
        card.note("one segment, in the stage of its own", own / alone, "times")

        card.heading(f"The table, in spans of {SPAN_DAYS} days")
        judge_table(card, store, plain, stream)
        card.holds("`monitor check` finds the store sound", check(store).sound)
    card.exit()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
