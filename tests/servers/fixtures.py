"""A pytest plugin. A test whose server is missing skips, unless MONITOR_TEST_SERVERS=required."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import pytest

from tests.servers.apicurio import Apicurio
from tests.servers.kafka import Kafka
from tests.servers.postgres import PgBouncer, Postgres
from tests.servers.prometheus import Alertmanager, Prometheus
from tests.servers.server import CACHE, ServerMissingError, find_program


@contextmanager
def skipping_if_missing() -> Iterator[None]:
    try:
        yield
    except ServerMissingError as error:
        if os.environ.get("MONITOR_TEST_SERVERS") == "required":
            pytest.fail(str(error), pytrace=False)
        pytest.skip(str(error))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Under `--dist loadgroup` the tests that need Java share a process, and so its servers.

    So do the other tests of each file, whose shared stores and browser are then made only once.
    """
    if config.pluginmanager.hasplugin("xdist"):
        for item in items:
            if {"kafka", "apicurio"} & set(getattr(item, "fixturenames", ())):
                item.add_marker(pytest.mark.xdist_group("kafka"))
            elif not item.get_closest_marker("xdist_group"):
                item.add_marker(pytest.mark.xdist_group(item.nodeid.partition("::")[0]))


@pytest.fixture(scope="session")
def kafka() -> Iterator[Kafka]:
    with skipping_if_missing(), Kafka() as server:
        yield server


@pytest.fixture(scope="session")
def postgres() -> Iterator[Postgres]:
    with skipping_if_missing(), Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def pgbouncer(postgres: Postgres) -> Iterator[PgBouncer]:
    with skipping_if_missing(), PgBouncer(postgres) as server:
        yield server


@pytest.fixture(scope="session")
def apicurio() -> Iterator[Apicurio]:
    with skipping_if_missing(), Apicurio() as server:
        yield server


@pytest.fixture(scope="session")
def postgres_url(postgres: Postgres) -> str:
    """Shared by all tests: use a `product` of your own, or `postgres.create_database()`."""
    return postgres.url


@pytest.fixture(scope="session")
def alertmanager() -> Iterator[Alertmanager]:
    with skipping_if_missing(), Alertmanager() as server:
        yield server


@pytest.fixture(scope="session")
def alertmanager_url(alertmanager: Alertmanager) -> str:
    return alertmanager.url


@pytest.fixture
def start_prometheus() -> Iterator[Callable[[dict], Prometheus]]:
    """Starts a Prometheus with the given configuration, until the test ends."""

    def start(config: dict) -> Prometheus:
        with skipping_if_missing():
            return running.enter_context(Prometheus(config))

    with ExitStack() as running:
        yield start


@pytest.fixture(scope="session")
def promtool() -> str:
    with skipping_if_missing():
        return find_program("promtool")


@pytest.fixture(scope="session")
def docker_compose() -> str:
    with skipping_if_missing():
        return find_program("docker-compose", also_in=[CACHE / "compose" / "bin"])
