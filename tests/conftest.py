import functools
import gc
import os
import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path

import hypothesis
import pytest
import typer.main

from monitor.cli.app import collect_garbage_less_often, main
from monitor.config import Settings
from monitor.store.engine.database import open_store

collect_garbage_less_often()
# Typer builds its parser anew for every command, and the tests run hundreds of them.
typer.main.get_command = functools.cache(typer.main.get_command)
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")

pytest_plugins = ["tests.servers.fixtures", "tests.encoders"]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Two more than the cores, since many tests wait for a server."""
    return (os.cpu_count() or 1) + 2


def pytest_collection_finish():
    """Spares the garbage collector from going through all the imported modules again and again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def _no_settings_from_the_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("MONITOR_") and not name.startswith("MONITOR_TEST_"):
            monkeypatch.delenv(name)


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path):
    """Settings for an empty store. A test that uses them runs on both databases."""
    if request.param == "sqlite":
        return Settings(store=str(tmp_path / "monitor.db"))
    url = request.getfixturevalue("postgres_url")
    return Settings(store=url, product=f"test_{uuid.uuid4().hex[:12]}")


@pytest.fixture(scope="session")
def empty_file(tmp_path_factory):
    """A migrated store, since copying is quicker than migrating."""
    path = tmp_path_factory.mktemp("empty") / "monitor.db"
    open_store(Settings(store=str(path))).close()
    return path


@pytest.fixture
def store(settings, empty_file):
    if "://" not in settings.store and not Path(settings.store).exists():
        shutil.copy(empty_file, settings.store)
    with open_store(settings) as opened:
        yield opened


@dataclass(frozen=True)
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def monitor(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder, and checks its exit code."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code=0):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        ran = Ran(ended.value.code or 0, *capsys.readouterr())
        assert ran.code == code, ran
        return ran

    return run
