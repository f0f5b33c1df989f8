"""Debian's Chromium, and the whole service on a loopback port."""

import itertools
import shutil
import socket
import threading
import uuid
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from monitor.config import Settings
from monitor.service import Runner, build_stages
from monitor.store.backup import back_up
from monitor.store.engine.database import open_store
from monitor.web.app import create_app
from monitor.web.server import create_server
from tests.servers.fixtures import skipping_if_missing
from tests.servers.server import find_program
from tests.tickets import Clock

PATIENCE_MS = 120_000
SCANNED_DAYS = 5
"""Each test starts a service, which would otherwise scan all its days for emerging issues."""


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: Playwright's event loop would be in other tests' way."""
    with skipping_if_missing():
        chromium = find_program("chromium-headless-shell", "chromium", "chromium-browser")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def worker(settings, clock):
    with open_store(settings) as store:
        runner = Runner(store, build_stages(store, settings, clock))
        runner.start(on_fatal=lambda: None)
        try:
            yield store, create_app(store, settings, clock=clock, problems=runner.problems)
        finally:
            runner.stop()


@contextmanager
def service(settings, clock, workers=1):
    """The workers take requests in turn, as behind a load balancer. Each runs all the stages."""
    with ExitStack() as running, socket.create_server(("127.0.0.1", 0)) as listener:
        started = [running.enter_context(worker(settings, clock)) for _ in range(workers)]
        store, turns = started[0][0], itertools.cycle(app for _, app in started)

        async def balancer(scope, receive, send):
            await next(turns)(scope, receive, send)

        server = create_server(balancer)
        serving = threading.Thread(target=server.run, args=([listener],))
        serving.start()
        try:
            yield store, f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            serving.join()


@pytest.fixture
def database():
    """A module overrides this to run on "postgresql" too, which is with two workers."""
    return "sqlite"


@pytest.fixture
def visit(browser, database, request, tmp_path):
    """Gives a page on a service whose store starts as a copy of `source`, if one is given.

    The test fails if a script does, if the browser blocks anything, or if another host is asked.
    """
    faults = []

    def on_console(message):
        if (
            message.type == "error"
            and "the server responded with a status of 4" not in message.text
        ):
            faults.append(message.text)

    def open_page(source=None, **settings):
        path = tmp_path / "monitor.db"
        if source:
            shutil.copy(source, path)
        settings.setdefault("emerging", {"history_days": SCANNED_DAYS})
        chosen = Settings(store=str(path), **settings)
        workers = 1
        if database == "postgresql":
            url, product = request.getfixturevalue("postgres_url"), f"test_{uuid.uuid4().hex[:12]}"
            shared, workers = Settings(store=url, product=product, **settings), 2
            if source:
                with open_store(chosen) as copied:
                    back_up(copied, shared, lambda *_: None)
            chosen = shared
        store, address = running.enter_context(service(chosen, Clock(), workers))
        context = running.enter_context(browser.new_context(base_url=address))
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", on_console)
        page.on("request", lambda r: r.url.startswith((address, "file:")) or faults.append(r.url))
        page.store, page.settings = store, chosen
        return page

    with ExitStack() as running:
        yield open_page
    assert faults == []
