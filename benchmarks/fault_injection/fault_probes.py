"""How faults.py looks into a running system: a polling reader, and catching a writer in the act."""

import signal
import sqlite3
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from typing import Self

from sqlalchemy import text

from harness.fleet import Worker
from monitor.errors import UnavailableError
from monitor.store.engine.database import Store

_WRITERS_OF_CASES = text(
    "SELECT backend_xid::text FROM pg_stat_activity JOIN pg_locks USING (pid)"
    " WHERE relation = 'cases'::regclass AND mode = 'RowExclusiveLock' AND backend_xid IS NOT NULL"
    " AND datname = current_database() AND wait_event_type = 'Client'"
)
_CONFIRM_SECONDS = 2


class Reader(threading.Thread):
    """Polls the SQL view and every worker's gauges until its `with` block ends.

    Each model has issues of its own, so a mixed or half-built answer shows in more than a label.
    """

    def __init__(
        self,
        store: Store,
        workers: Sequence[Worker],
        issues: Mapping[int, frozenset[str]],
        pause: float,
    ) -> None:
        super().__init__()
        self._store, self._workers, self._issues = store, workers, issues
        self._done, self._pause = threading.Event(), pause
        self.answers: Counter[int] = Counter()
        """By model."""
        self.faults: list[str] = []

    def run(self) -> None:
        try:
            while not self._done.wait(self._pause):
                self._read_view()
                for worker in self._workers:
                    gauges = [s.labels for s in worker.samples() if s.name == "trend_issue_status"]
                    self._judge("gauges", [(int(g["model"]), 0, g["issue"]) for g in gauges])
        except Exception as error:
            self.faults.append(f"the reader failed: {error!r}")

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self.join()

    def _read_view(self) -> None:
        with suppress(UnavailableError), self._store.reading() as db:
            rows = db.execute(text("SELECT model, day, issue FROM trends")).all()
            if not rows and self.answers:
                self.faults.append("the view was empty")
            self._judge("view", rows)

    def _judge(self, source: str, rows: Iterable[tuple[int, object, str]]) -> None:
        by_day = defaultdict(list)
        for model, day, issue in rows:
            by_day[model, day].append(issue)
        models = {model for model, _ in by_day}
        self.answers.update(models)
        whole = all(sorted(found) == sorted(self._issues[m]) for (m, _), found in by_day.items())
        if len(models) > 1 or not whole:
            self.faults.append(f"the {source} mixed models {models}, or lacked an issue")


def freeze_while_writing(store: Store, worker: Worker, seconds: float) -> set[str]:
    """Try for a while to stop the worker inside a write. Gives that transaction, if it worked."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if not open_writes(store):
            time.sleep(0.002)
            continue
        worker.process.send_signal(signal.SIGSTOP)
        # Another worker's transaction ends, or waits for a lock. The frozen one's stays as it is.
        held, confirmed = open_writes(store), time.monotonic() + _CONFIRM_SECONDS
        while held and time.monotonic() < confirmed:
            time.sleep(0.01)
            held &= open_writes(store)
        if held:
            return held
        worker.process.send_signal(signal.SIGCONT)
    return set()


def open_writes(store: Store) -> set[str]:
    """On PostgreSQL, only those that have written cases and wait for their worker."""
    if "://" in store.name:
        with store.reading() as db:
            return set(db.scalars(_WRITERS_OF_CASES))
    with closing(sqlite3.connect(store.name, timeout=0, isolation_level=None)) as probe:
        try:
            probe.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return {"the write lock"}
    return set()
