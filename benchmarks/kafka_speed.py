"""From Kafka into PostgreSQL: the cost of a case, how workers share, and the delay to a gauge.

It runs `monitor run` with every stage on, on the Firefox support texts with 20 issues. A case has
been paid for once it is counted and in the search index. Name some parts to run only those.
"""

import argparse
import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import msgspec

from harness.fleet import Fleet, Kafka, Postgres, Worker, servers, wait_until
from harness.release import CHECKOUT, RELEASE, unpack_release
from harness.scorecard import Scorecard
from timing.load import Database, process_seconds
from timing.scale_input import records, write_cases, write_examples

PRODUCT = "speed"
PARTITIONS = 8
HISTORY_CASES = 10_000
PATIENCE_SECONDS = 900
DAY_SECONDS = 86_400

_numbers = itertools.count()


def record(seconds: float) -> bytes:
    """The stream's next text, as a new case. It ends in a word of its own, as real ones have."""
    number = next(_numbers)
    text = f"{records()[number % len(records())]['text']} new{number:x}"
    stamp = datetime.fromtimestamp(seconds, UTC).isoformat()
    return msgspec.json.encode({"id": f"K-{number}", "timestamp": stamp, "text": text})


@dataclass(frozen=True)
class Cost:
    """Of one burst of cases."""

    worker: float
    database: float
    """Both in microseconds of processor time per case."""
    stored_rate: float
    indexed_rate: float
    waits: dict[str, int]

    @property
    def total(self) -> float:
        return self.worker + self.database


@dataclass(frozen=True)
class Service:
    """Workers on a topic and a store of their own."""

    kafka: Kafka
    topic: str
    fleet: Fleet
    workers: list[Worker]
    database: Database

    def offsets(self) -> int:
        """The sum of those that are committed."""
        return self.database.number("SELECT sum(next_offset) FROM offsets")

    def stored(self) -> int:
        return self.database.number("SELECT count(*) FROM cases")

    def burst(self, count: int) -> Cost:
        """Today's cases, in one transaction, so that they come at once and not at our pace."""
        options = {"transactional_id": self.topic, "transaction_timeout_ms": 900_000}
        with self.kafka.producer(compression_type="lz4", **options) as producer:
            producer.init_transactions()
            producer.begin_transaction()
            for number in range(count):
                producer.send(self.topic, record(time.time()), partition=number % PARTITIONS)
            producer.flush()
            read = self.offsets()
            wanted, before, started = self.stored() + count, self._spent(), time.perf_counter()
            producer.commit_transaction()
        with self.database.sampling_commits() as waits:
            self._wait(
                lambda: self.offsets() >= read + count and self.stored() == wanted, "the cases"
            )
        stored = time.perf_counter() - started
        self._wait(lambda: not self.database.unindexed(), "the search index")
        indexed = time.perf_counter() - started
        worker, database = (
            1e6 * (b - a) / count for a, b in zip(before, self._spent(), strict=True)
        )
        return Cost(worker, database, count / stored, count / indexed, waits)

    def _spent(self) -> tuple[float, float]:
        workers = sum(process_seconds(worker.process.pid) for worker in self.workers)
        return workers, self.database.seconds()

    def _wait(self, done: Callable[[], bool], what: str) -> None:
        wait_until(done, what, PATIENCE_SECONDS, pause=0.1)


class Bench:
    def __init__(self, kafka: Kafka, postgres: Postgres, folder: Path, cases: int) -> None:
        self.card, self.cases, self.folder = Scorecard(), cases, folder
        self._kafka, self._postgres = kafka, postgres
        self._templates: dict[Path, str] = {}
        write_cases(folder / "history.jsonl", HISTORY_CASES, plain=True)
        write_examples(folder / "examples.jsonl", 1_000, 20)

    @contextmanager
    def service(self, size: int, source: Path = CHECKOUT) -> Iterator[Service]:
        """On three years of history, and with everything loaded and compiled."""
        topic = self._kafka.create_topic(PARTITIONS)
        url = self._postgres.create_database(template=self._template(source))
        kafka = {"brokers": [self._kafka.address], "topics": [topic], "group": topic}
        # Scanning the past for emerging issues is done once, and is no cost of a new case.
        settings = {"store": url, "kafka": kafka, "emerging": {"history_days": 1}}
        with (
            Fleet(self.folder, source, product=PRODUCT, **settings) as fleet,
            closing(Database(url, PRODUCT)) as database,
        ):
            workers = [Worker(fleet) for _ in range(size)]
            claims = f"SELECT count(DISTINCT claim) FROM offsets HAVING count(*) = {PARTITIONS}"
            shared = f"SELECT ({claims})"
            wait_until(lambda: database.number(shared) == size, "the group", PATIENCE_SECONDS, 0.5)
            service = Service(self._kafka, topic, fleet, workers, database)
            service.burst(4_000)
            yield service

    def _template(self, source: Path) -> str:
        if source not in self._templates:
            url = self._postgres.create_database()
            with Fleet(self.folder, source, product=PRODUCT, store=url) as fleet:
                fleet.run("ingest", self.folder / "history.jsonl")
                fleet.run("train", self.folder / "examples.jsonl")
            self._templates[source] = url.rpartition("/")[2]
        return self._templates[source]


def note_cost(card: Scorecard, name: str, cost: Cost) -> None:
    card.note(f"{name}: worker, processor time per case", cost.worker, "µs")
    card.note(f"{name}: database, processor time per case", cost.database, "µs")
    card.note(f"{name}: counted", cost.stored_rate, "cases/s")
    card.note(f"{name}: counted and indexed", cost.indexed_rate, "cases/s")


def beside_release(bench: Bench, rounds: int = 3) -> None:
    """The two take turns, since one burst's cost can be a tenth off the next one's."""
    card, sources = bench.card, {"release": unpack_release(bench.folder), "now": CHECKOUT}
    card.heading(f"{bench.cases:,} cases through one worker, beside release {RELEASE}")
    spent = dict.fromkeys(sources, 0.0)
    for turn in range(1, rounds + 1):
        for name, source in sources.items():
            with bench.service(1, source) as service:
                cost = service.burst(bench.cases)
            note_cost(card, f"{name}, round {turn}", cost)
            spent[name] += cost.total
    ratio = spent["now"] / spent["release"]
    card.at_most("processor time per case, over the release's", ratio, 0.5)


def workers(bench: Bench) -> None:
    card = bench.card
    for size in (1, 2, 4, 8):
        name = f"{size} workers" if size > 1 else "1 worker"
        card.heading(f"{bench.cases:,} cases of one day through {name}")
        with bench.service(size) as service:
            cost = service.burst(bench.cases)
            note_cost(card, name, cost)
            samples = sum(cost.waits.values())
            card.note(f"{name}: samples of open commits", samples)
            card.below(f"{name}: waiting for locks", 100 * cost.waits["Lock"] / samples, 10, "%")
            card.note(
                f"{name}: waiting for shared memory", 100 * cost.waits["LWLock"] / samples, "%"
            )
            if size == 8:
                card.holds("`monitor check` passes", service.fleet.command("check").wait() == 0)


def gauge(bench: Bench, singles: int = 20) -> None:
    """Single cases at random moments, dated yesterday so that the gauge of complete days grows."""
    card, random = bench.card, Random(0)
    card.heading(f"From produce to a gauge, {singles} times")
    found: dict[str, list[float]] = {"the store": [], "a gauge": []}
    with bench.service(1) as service, service.kafka.producer(linger_ms=0) as producer:

        def shown() -> float:
            return service.workers[0].gauge("trend_window_cases")

        wait_until(lambda: not service.workers[0].gauge("trend_estimates_pending"), "the estimates")
        for _ in range(singles):
            time.sleep(random.uniform(0, 2))
            stored, before, sent = service.stored(), shown(), time.perf_counter()
            producer.send(service.topic, record(time.time() - DAY_SECONDS))
            wait_until(lambda n=stored: service.stored() > n, "the case", pause=0.005)
            found["the store"].append(time.perf_counter() - sent)
            wait_until(lambda n=before: shown() > n, "the gauge", pause=0.1)
            found["a gauge"].append(time.perf_counter() - sent)
    card.note("to the store: median", statistics.median(found["the store"]), "s")
    card.note("to the store: longest", max(found["the store"]), "s")
    card.at_most("to a gauge: median", statistics.median(found["a gauge"]), 2, "s")
    card.at_most("to a gauge: longest", max(found["a gauge"]), 5, "s")


PARTS = {"release": beside_release, "workers": workers, "gauge": gauge}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--cases", type=int, default=200_000)
    options = parser.parse_args()
    with servers() as (kafka, postgres), TemporaryDirectory() as folder:
        bench = Bench(kafka, postgres, Path(folder), options.cases)
        for part in options.only:
            PARTS[part](bench)
    bench.card.exit()


if __name__ == "__main__":
    main()
