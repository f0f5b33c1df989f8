import shutil

import pytest

from monitor.config import Settings
from monitor.store.engine.database import open_store
from tests.alerts.world import World, fill


@pytest.fixture(scope="session")
def filled_file(tmp_path_factory):
    settings = Settings(store=str(tmp_path_factory.mktemp("world") / "monitor.db"))
    with open_store(settings) as store:
        fill(store, settings)
    return settings.store


@pytest.fixture
def world(settings, filled_file, request):
    if on_file := "://" not in settings.store:
        shutil.copy(filled_file, settings.store)
    store = request.getfixturevalue("store")
    if not on_file:
        fill(store, settings)
    return World(store, settings)
