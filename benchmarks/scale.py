"""Time, memory and size at 500,000 and 5 million cases over three years, and at 1,000 issues.

It runs the real commands and the real service, on PostgreSQL unless told otherwise. The larger
store needs 20 GB of free disk in TMPDIR.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from harness.fleet import Postgres, free_port, wait_until
from harness.release import environment_for
from harness.scorecard import Scorecard
from timing.load import Database, peak_mb, process_seconds
from timing.pages import requests_by_page, seconds_to_load
from timing.scale_input import YEARS, records, write_cases, write_examples

ISSUES = 20
MEMORY_MB = 1_000
PROPORTION = 1.3
"""How much dearer a case may be in the larger store, and how much more memory it may take."""
PAGE_SECONDS = 1
STALL_SECONDS = 1
"""The longest that a batch of cases may take to be stored while old ones are being dropped."""
DROP_OLD_TEXT = """
from monitor.config import load_settings
from monitor.pipeline.privacy.retention import drop_old_text
from monitor.store.engine.database import open_store
settings = load_settings()
assert drop_old_text(open_store(settings), settings)
"""
"""The service's housekeeping, in a process of its own so that its end can be seen."""

_numbers = itertools.count()


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    """With the database server's."""
    peak_mb: float


class Site:
    """A folder with a store, and what has been spent on it."""

    def __init__(self, card: Scorecard, folder: Path, url: str | None, cases: int) -> None:
        self.card, self.folder, self.cases = card, folder, cases
        self.costs: dict[str, Cost] = {}
        self.database = Database(url, "default") if url else None
        # Scanning two years for emerging issues costs the same at any size, and would hide growth.
        settings = f'store = "{url or "monitor.db"}"\nemerging.history_days = 30\n'
        (folder / "monitor.toml").write_text(settings)

    def close(self) -> None:
        if self.database:
            self.database.close()

    def python(self, *arguments: object, **variables: str) -> subprocess.Popen:
        with (self.folder / "log").open("ab") as log:
            line, environment = (
                [sys.executable, *map(str, arguments)],
                environment_for() | variables,
            )
            return subprocess.Popen(line, cwd=self.folder, env=environment, stdout=log, stderr=log)

    def monitor(self, *arguments: object) -> subprocess.Popen:
        return self.python("-m", "monitor", *arguments)

    def finish(self, process: subprocess.Popen) -> None:
        if process.wait():
            raise SystemExit((self.folder / "log").read_text()[-3000:])

    def database_seconds(self) -> float:
        return self.database.seconds() if self.database else 0

    def command(self, step: str, *arguments: object) -> None:
        began, before, process = time.monotonic(), self.database_seconds(), self.monitor(*arguments)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        self.finish(process)
        self.card.note(f"{step}: time", time.monotonic() - began, "s")
        self.note_cost(step, usage.ru_utime + usage.ru_stime, before, usage.ru_maxrss / 1024)

    def note_cost(self, step: str, own: float, database_before: float, peak_mb: float) -> None:
        database = self.database_seconds() - database_before
        self.costs[step] = Cost(own + database, peak_mb)
        self.card.note(f"{step}: processor time", own, "s")
        if self.database:
            self.card.note(f"{step}: the database's processor time", database, "s")
        self.card.below(f"{step}: peak memory", peak_mb, MEMORY_MB, "MB")

    def note_size(self, what: str) -> None:
        if self.database:
            stored = self.database.number("SELECT pg_database_size(current_database())")
        else:
            stored = sum(each.stat().st_size for each in self.folder.glob("monitor.db*"))
        self.card.note(f"stored per case: {what}", stored / self.cases, "bytes")


@contextmanager
def filled(
    card: Scorecard, postgres: Postgres | None, cases: int, issues: int, examples: int
) -> Iterator[Site]:
    card.heading(f"{cases:,} cases, {issues:,} issues, {examples:,} examples")
    url = postgres.create_database() if postgres else None
    with TemporaryDirectory() as name, closing(Site(card, Path(name), url, cases)) as site:
        card.note("text per case", write_cases(site.folder / "cases.jsonl", cases) / cases, "bytes")
        write_examples(site.folder / "examples.jsonl", examples, issues, narrow=True)
        site.finish(site.monitor("train", "examples.jsonl"))
        site.command("ingest", "ingest", "cases.jsonl")
        (site.folder / "cases.jsonl").unlink()
        site.note_size("one model")
        site.command("retrain", "train")
        yield site


@contextmanager
def serving(site: Site) -> Iterator[httpx.Client]:
    """The service, once it has indexed every case."""
    address, before = f"127.0.0.1:{free_port()}", site.database_seconds()
    service = site.monitor("run", "--listen", address)

    def indexed() -> bool:
        if service.poll() is not None:
            raise SystemExit((site.folder / "log").read_text())
        with suppress(httpx.TransportError):
            return client.get("/api/search").json()["unindexed"] == 0
        return False

    try:
        with httpx.Client(base_url=f"http://{address}", timeout=600, trust_env=False) as client:
            wait_until(indexed, "the search index", 6 * 3600, pause=3)
            site.note_cost("index", process_seconds(service.pid), before, peak_mb(service.pid))
            site.note_size("two models and the search index")
            yield client
            site.costs["serve"] = Cost(0, peak_mb(service.pid))
            site.card.below("serve: peak memory", site.costs["serve"].peak_mb, MEMORY_MB, "MB")
    finally:
        service.terminate()
        service.wait()


def time_pages(card: Scorecard, client: httpx.Client, pages: dict[str, list[str]]) -> None:
    """While the service's other stages carry on, and with a new case before each load."""
    for page, paths in pages.items():
        times = []
        for _ in range(5):
            send_cases(client, 1)
            times.append(seconds_to_load(client, paths))
        card.note(f"{page}: first time", times[0], "s")
        card.at_most(f"{page}: median of 5", statistics.median(times), PAGE_SECONDS, "s")


def send_cases(client: httpx.Client, count: int = 100, days_ago: int = 0) -> float:
    """Gives the seconds until they were committed."""
    stamp = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
    new = [
        {"id": f"new-{next(_numbers)}", "timestamp": stamp, "text": record["text"]}
        for record in records()[:count]
    ]
    return client.post("/api/cases", json=new).raise_for_status().elapsed.total_seconds()


def drop_old_months(site: Site, client: httpx.Client) -> None:
    """The oldest month's cases, and then the next month's text, while new cases keep coming."""
    card, days = site.card, YEARS * 365
    usual = statistics.median(send_cases(client) for _ in range(9))
    card.note("storing 100 cases: median", usual, "s")
    retention = {"MONITOR_PRIVACY__RETENTION_DAYS": str(days - 60)}
    for what, start in {
        "cases": lambda: site.monitor("forget", "--older-than", days - 30),
        "text": lambda: site.python("-c", DROP_OLD_TEXT, **retention),
    }.items():
        began, process, times = time.monotonic(), start(), []
        while process.poll() is None:
            times.append(send_cases(client))
            time.sleep(0.1)
        site.finish(process)
        name = f"dropping a month of {what}"
        card.note(f"{name}: time", time.monotonic() - began, "s")
        card.note(f"{name}: storing 100 cases, median", statistics.median(times), "s")
        card.at_most(f"{name}: storing 100 cases, longest", max(times), STALL_SECONDS, "s")


def many_cases(card: Scorecard, postgres: Postgres | None, sizes: list[int]) -> None:
    costs = []
    for cases in sizes:
        with filled(card, postgres, cases, ISSUES, 1_000) as site, serving(site) as client:
            time_pages(card, client, requests_by_page())
            card.note("discover: cases grouped", client.get("/api/discover").json()["sampled"])
            drop_old_months(site, client)
        costs.append(site.costs)
    if len(sizes) < 2:
        return
    card.heading(f"From {sizes[0]:,} cases to {sizes[-1]:,}")
    for step, fewer in costs[0].items():
        more = costs[-1][step]
        if fewer.cpu_seconds:
            growth = more.cpu_seconds / fewer.cpu_seconds / (sizes[-1] / sizes[0])
            card.at_most(f"{step}: processor time per case", growth, PROPORTION, "times")
        card.at_most(f"{step}: peak memory", more.peak_mb / fewer.peak_mb, PROPORTION, "times")


def many_issues(card: Scorecard, postgres: Postgres | None, cases: int) -> None:
    pages = requests_by_page()
    with filled(card, postgres, cases, 1_000, 5_000) as site, serving(site) as client:
        shown = ("a scrape", "the overview", "an issue's page", "the cases behind a week")
        shown += ("the list of issues, for a menu or a parent's line",)
        time_pages(card, client, {page: pages[page] for page in shown})
        for page in ("the overview of a segment", "compare"):
            card.note(f"{page}: first time", seconds_to_load(client, pages[page]), "s")
        times = []
        for _ in range(5):
            send_cases(client, 1, days_ago=1)
            times.append(seconds_to_load(client, pages["the overview"]))
        name = "the overview straight after a change: median of 5"
        card.at_most(name, statistics.median(times), PAGE_SECONDS, "s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, nargs="+", default=[500_000, 5_000_000])
    parser.add_argument("--cases-of-many-issues", type=int, default=200_000)
    parser.add_argument("--only", choices=["cases", "issues"])
    parser.add_argument("--sqlite", action="store_true")
    options, card = parser.parse_args(), Scorecard()
    with ExitStack() as stack:
        postgres = None if options.sqlite else stack.enter_context(Postgres(durable=True))
        if options.only != "issues":
            many_cases(card, postgres, sorted(options.cases))
        if options.only != "cases":
            many_issues(card, postgres, options.cases_of_many_issues)
    card.exit()


if __name__ == "__main__":
    main()
