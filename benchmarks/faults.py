"""Is every case counted once, and every alert sent once, whatever breaks?

Sends made-up cases through Kafka to real workers on PostgreSQL. Meanwhile it kills workers, freezes
one inside a transaction during a retrain, crashes the broker and the database, and retrains again.
Then it compares the store with what was sent, and with a quiet single process's store.
A surge and a pause in the cases last through the faults, and a webhook must hear each of them
opened once and resolved once.
"""

import argparse
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from fault_injection.fault_alerts import Webhook
from fault_injection.fault_probes import Reader, freeze_while_writing, open_writes
from fault_injection.fault_stream import (
    EPISODES,
    NO_DATA_HOURS,
    Stream,
    make_stream,
    plant_episodes,
)
from harness.fleet import Fleet, Kafka, Postgres, Worker, records_read, servers, wait_until
from harness.scorecard import Scorecard
from monitor.config import Settings
from monitor.demo.story import ISSUES
from monitor.pipeline.models.check import check
from monitor.pipeline.models.rebuild import rebuild, request_rebuild
from monitor.pipeline.models.training.retrain import add_examples
from monitor.pipeline.sources.kafka.consumer import Consumer
from monitor.store.cases import cases, rejects
from monitor.store.engine.database import Store, open_store
from monitor.store.engine.postgres import FROZEN_SECONDS
from monitor.store.examples import issues
from monitor.store.models import chunks, models
from monitor.trends.history import require_history

SESSION_SECONDS = 3
PARTITIONS = 6
PATIENCE_SECONDS = 400
MODEL_ISSUES = {number: frozenset(ISSUES[: 3 + number]) for number in (1, 2, 3)}


@dataclass(frozen=True)
class Plan:
    cases: int = 200_000
    workers: int = 3
    kills: int = 54
    freeze_seconds: float = FROZEN_SECONDS + 10
    """Past the group's session timeout, and by default past the database's patience too."""
    poll_seconds: float = 0.25
    """Between the reader's looks at the view and the gauges."""
    episodes: bool = False
    """Whether to check the alerts too, which takes two minutes or so of waiting for leases."""


class Trial:
    def __init__(self, plan: Plan, fleet: Fleet, kafka: Kafka, running: ExitStack) -> None:
        self.plan, self.fleet, self.kafka, self.random = plan, fleet, kafka, Random(0)
        self.stream = make_stream(plan.cases, self.random)
        self.leading = plant_episodes(self.stream, time.time()) if plan.episodes else 0
        self.part_per_kill = 0.35 / plan.kills * (1 - self.leading / len(self.stream.messages))
        self.sent = self.kills = self.kills_with_work = self.deaths = 0
        self._producer = running.enter_context(kafka.producer(compression_type="lz4"))
        # They start together on an empty database, and with no model.
        self.workers = [Worker(fleet) for _ in range(plan.workers)]
        self.wait(lambda: all(w.problems() == {} for w in self.workers), "the workers to start")
        self.store = running.enter_context(open_store(fleet.settings))

    def wait(self, condition: Callable[[], Any], what: str) -> Any:
        return wait_until(condition, f"{what}; see {self.fleet.log}", PATIENCE_SECONDS, pause=0.2)

    def reading_workers(self) -> list[Worker]:
        return [worker for worker in self.workers if worker.gauge("trend_kafka_partitions")]

    def send(self, part: float) -> None:
        """The next part of the stream."""
        messages = self.stream.messages
        some = messages[self.sent : self.sent + max(round(part * len(messages)), 1)]
        topic = self.fleet.settings.kafka.topics[0]
        for sent in [self._producer.send(topic, value, key) for key, value in some]:
            sent.get(PATIENCE_SECONDS)
        self.sent += len(some)

    def drain(self) -> None:
        self.wait(lambda: records_read(self.store) == self.sent, "every record to be read")

    def kill_some(self) -> None:
        """A third of the kills. Each hits a worker that is reading, not one that is starting."""
        for _ in range(self.plan.kills // 3):
            before = records_read(self.store)
            self.send(self.part_per_kill)
            self.wait(lambda before=before: records_read(self.store) > before, "progress")
            worker = self.random.choice(self.wait(self.reading_workers, "a worker to read"))
            self.send(self.part_per_kill)
            time.sleep(self.random.expovariate(1 / 0.15))
            self.deaths += worker.process.poll() is not None
            worker.process.kill()
            worker.process.wait()
            self.kills += 1
            self.kills_with_work += records_read(self.store) < self.sent
            worker.start()

    def train(self, number: int, *flags: str) -> subprocess.Popen:
        add_examples(self.store, examples_for(self.stream, number))
        return self.fleet.command("train", *flags)

    def finish(self, command: subprocess.Popen) -> None:
        if command.wait(PATIENCE_SECONDS):
            raise RuntimeError(f"{command.args} failed:\n{self.fleet.log.read_text()[-3000:]}")

    def model_in(self, state: models.State) -> int | None:
        with self.store.reading() as db:
            info = models.in_state(db, state)
        return info and info.number

    def retire_issues(self) -> None:
        """A rise otherwise ends only after some quiet days."""
        with self.store.writing() as db:
            for issue in issues.listed(db):
                issues.set_retired(db, issue.id, True)

    def freeze_during_retrain(self, card: Scorecard) -> None:
        self.wait(lambda: self.reading_workers() == self.workers, "a whole group")
        self.drain()
        # Activation is a command of its own here, so that it surely meets the frozen worker.
        training = self.train(2, "--no-activate")
        self.wait(lambda: self.model_in("candidate") or training.poll() is not None, "a candidate")
        for _ in range(200):
            worker = self.random.choice(self.workers)
            self.send(0.0005)
            if held := freeze_while_writing(self.store, worker, 0.5):
                break
        with self.store.reading() as db:
            rebuilding = chunks.remain(db, 2)
        activating = self.fleet.command("models", "activate", 2)
        self.send(0.02)
        time.sleep(SESSION_SECONDS + 1)
        card.holds(
            "Frozen in a write, past its session timeout", bool(held & open_writes(self.store))
        )
        card.holds("The new model waited for that write", self.model_in("active") == 1)
        card.note("The rebuild was still running when it froze", "yes" if rebuilding else "no")
        time.sleep(max(self.plan.freeze_seconds - SESSION_SECONDS - 1, 0))
        if self.plan.freeze_seconds > FROZEN_SECONDS:
            self.drain()
            card.holds("The others went on without it", not held & open_writes(self.store))
        worker.process.send_signal(signal.SIGCONT)
        self.finish(training)
        self.finish(activating)

    def crash(self, server: Kafka | Postgres, part: str, card: Scorecard) -> None:
        """In the midst of work. No worker is restarted until they have all gone on."""

        def problems() -> list[dict[str, str] | None]:
            return [worker.problems() for worker in self.workers]

        name = type(server).__name__
        self.wait(lambda: all(each == {} for each in problems()), "every worker to be ready")
        self.drain()
        self.send(0.03)
        server.stop()
        self.wait(lambda: all(part in (each or {}) for each in problems()), f"{part} in /readyz")
        server.start()
        back = time.monotonic()
        self.wait(lambda: all(each == {} for each in problems()), f"recovery from {name}'s crash")
        self.drain()
        card.note(f"{name} crashed, all said so, and went on in", time.monotonic() - back, "s")


def run_trial(
    plan: Plan,
    kafka: Kafka,
    store_address: str,
    crashes: dict[str, Kafka | Postgres],
    folder: Path,
    card: Scorecard,
) -> None:
    """`crashes` has the servers to crash, each under the name that /readyz should give it."""
    topic = kafka.create_topic(PARTITIONS)
    options = {"brokers": [kafka.address], "topics": [topic], "batch_records": 500}
    options["session_timeout_seconds"] = SESSION_SECONDS
    with ExitStack() as running:
        webhook = running.enter_context(Webhook())
        alerting = {
            "alerts": {"no_data_hours": NO_DATA_HOURS},
            "receivers": [{"url": webhook.url, "rules": ["rise", "no_data"]}],
        }
        fleet = running.enter_context(
            Fleet(folder, store=store_address, product=topic, kafka=options, **alerting)
        )
        trial = Trial(plan, fleet, kafka, running)
        card.heading(f"{plan.cases:,} cases to {plan.workers} workers")
        with Reader(trial.store, trial.workers, MODEL_ISSUES, plan.poll_seconds) as reader:
            trial.send(0.04 + trial.leading / len(trial.stream.messages))
            trial.drain()
            trial.finish(trial.train(1))
            if plan.episodes:
                trial.wait(lambda: webhook.open_episodes() >= EPISODES, "the alerts to open")
            trial.kill_some()
            trial.freeze_during_retrain(card)
            trial.kill_some()
            for part, server in crashes.items():
                trial.crash(server, part, card)
            # This retrain's command is killed too, and the workers finish what it began.
            training = trial.train(3)
            trial.wait(lambda: trial.model_in("candidate") or training.poll() == 0, "a candidate")
            training.kill()
            if plan.episodes:
                card.holds("The alerts stayed open through it", webhook.open_episodes() >= EPISODES)
                trial.retire_issues()
            trial.kill_some()
            trial.send(1)
            trial.drain()
            trial.wait(lambda: reader.answers[3], "the last model to be active")
        if plan.episodes:
            trial.wait(lambda: not webhook.open_episodes(), "the alerts to be resolved")
            webhook.judge(card, len(EPISODES))

        for worker in trial.workers:
            trial.wait(lambda worker=worker: worker.problems() == {}, "the workers to be ready")
        for worker in trial.workers:
            worker.process.terminate()
            trial.deaths += worker.process.wait(PATIENCE_SECONDS) != 0
        card.at_least("Reading workers killed with SIGKILL", trial.kills, plan.kills)
        card.note("  while records were waiting or being written", trial.kills_with_work)
        card.at_most("Workers that failed by themselves", trial.deaths, 0)
        card.at_most("Tracebacks in the log", fleet.log.read_text().count("Traceback"), 0)
        card.note("Answers that the reader checked", reader.answers.total())
        card.at_least("Models that it saw", len(reader.answers), len(MODEL_ISSUES))
        card.at_most("Answers that were mixed or incomplete", len(reader.faults), 0)
        for fault in reader.faults[:5]:
            card.note(fault, "")
        judge_store(trial, folder, card)


def examples_for(stream: Stream, model: int) -> list:
    names = MODEL_ISSUES[model]
    return [replace(e, labels=e.labels & names, judged=names) for e in stream.examples]


def judge_store(trial: Trial, folder: Path, card: Scorecard) -> None:
    with trial.store.reading() as db:
        stored = [each.case for batch in cases.in_batches(db) for each in batch]
        kept = rejects.count(db)
    found = Counter((case.stamp.instant, case.text, case.cost) for case in stored)
    sent = trial.stream.cases.total()
    card.between("Cases stored", len(stored), sent, sent)
    card.at_most("Cases lost, or left at an old version", (trial.stream.cases - found).total(), 0)
    card.at_most("Cases doubled", (found - trial.stream.cases).total(), 0)
    card.between("Poison records kept", kept, trial.stream.rejects, trial.stream.rejects)
    card.holds("`monitor check` finds nothing wrong", check(trial.store).sound)

    changes = {"store": str(folder / "quiet.db"), "product": f"quiet-{trial.random.random()}"}
    changes["kafka"] = trial.fleet.settings.kafka.model_copy(update={"session_timeout_seconds": 45})
    settings = trial.fleet.settings.model_copy(update=changes)
    with open_store(settings) as quiet:
        run_quietly(trial, quiet, settings)
        compared, different = compare_histograms(trial.store, quiet)
    card.at_least("Daily histograms compared with a quiet run's", compared, 1)
    card.at_most("  that differ", different, 0)


def run_quietly(trial: Trial, quiet: Store, settings: Settings) -> None:
    """One consumer reads the same topic into a new store, with the last model from the start."""
    with trial.store.reading() as db:
        model = require_history(db).model
    for number in MODEL_ISSUES:
        add_examples(quiet, examples_for(trial.stream, number))
    with quiet.writing() as db:
        number = models.add(db, model.to_bytes(), {}, time.time())
    request_rebuild(quiet, number, activate=True)
    rebuild(quiet, settings, number)
    with closing(Consumer(quiet, settings)) as consumer:
        while records_read(quiet) < trial.sent:
            consumer.step()


def compare_histograms(one: Store, other: Store) -> tuple[int, int]:
    """How many there are, by issue, segment and day, and how many differ in any bin."""
    compared = different = 0
    with one.reading() as db, other.reading() as other_db:
        ours, theirs = require_history(db), require_history(other_db)
        days = range(min(ours.days[0], theirs.days[0]), max(ours.days.stop, theirs.days.stop))
        for segment in [None, *ours.segments]:
            pairs = zip(
                ours.daily(None, segment, days), theirs.daily(None, segment, days), strict=True
            )
            for (_, first), (_, second) in pairs:
                unequal = np.array(astuple(first)) != np.array(astuple(second))
                compared += len(days)
                different += int(unequal.any(axis=(0, 2)).sum())
    return compared, different


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("cases", "workers", "kills"):
        parser.add_argument(f"--{name}", type=int, default=getattr(Plan, name))
    plan = Plan(**vars(parser.parse_args()), episodes=True)
    card, folder = Scorecard(), Path(tempfile.mkdtemp(prefix="monitor-faults-"))
    print(f"The workers' log is in {folder}, which stays if anything fails.", flush=True)
    with servers() as (kafka, postgres):
        run_trial(plan, kafka, postgres.url, {"kafka": kafka, "store": postgres}, folder, card)
    if not card.missed:
        shutil.rmtree(folder)
    card.exit()


if __name__ == "__main__":
    main()
