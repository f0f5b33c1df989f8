"""`monitor run`: every stage on a thread of its own, beside the web server."""

import logging
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from monitor import metrics, priority
from monitor.alerts.delivery import deliveries
from monitor.alerts.digest.sending import Digester
from monitor.alerts.evaluator import Evaluator
from monitor.cases.days import Clock
from monitor.config import Settings
from monitor.errors import MonitorError, UnavailableError
from monitor.pipeline.index import Indexer
from monitor.pipeline.labeller.stage import LabellerStage
from monitor.pipeline.models.rebuild import Rebuilder
from monitor.pipeline.models.refresh import Refresher
from monitor.pipeline.models.training.trainer import Trainer
from monitor.pipeline.privacy.retention import Housekeeper
from monitor.pipeline.publishing.estimates import EstimatePublisher
from monitor.pipeline.scan import Scanner
from monitor.pipeline.segments.deriving import Deriver
from monitor.pipeline.segments.refreshing import SegmentRefresher
from monitor.pipeline.sources.stages import source_stages
from monitor.pipeline.stage import Stage
from monitor.store.engine.database import Store, open_store
from monitor.store.ownership import claim
from monitor.web.app import create_app
from monitor.web.safety import check_exposure
from monitor.web.server import create_server

_LONGEST_PAUSE_SECONDS = 10
_STOP_SECONDS = 8
"""Within the ten that Docker allows. Work cut off then is rolled back, and done again later."""

log = logging.getLogger(__name__)


def build_stages(store: Store, settings: Settings, clock: Clock) -> list[Stage]:
    topic = settings.kafka.estimates_topic
    return [
        *source_stages(store, settings, clock),
        Trainer(store, settings, clock),
        Rebuilder(store, settings, clock),
        Refresher(store, settings, clock),
        Deriver(store),
        SegmentRefresher(store, settings, clock),
        *([EstimatePublisher(store, settings, clock, topic)] if topic else []),
        Evaluator(store, settings, clock),
        *([Digester(store, settings, clock)] if any(r.digest for r in settings.receivers) else []),
        *deliveries(store, settings, clock),
        Indexer(store),
        Scanner(store, settings, clock),
        *([LabellerStage(store, settings, clock)] if settings.labeller.url else []),
        Housekeeper(store, settings, clock),
    ]


class Runner:
    """Keeps stages running whatever they raise, and knows which of them are failing."""

    def __init__(self, store: Store, stages: Sequence[Stage]) -> None:
        self._store = store
        self._stopping = threading.Event()
        self._problems = {"store": "starting"}
        self._stages = stages
        self._threads: list[threading.Thread] = []
        self.fatal: MonitorError | None = None

    def problems(self) -> dict[str, str]:
        return dict(self._problems)

    def start(self, on_fatal: Callable[[], None]) -> None:
        """Start the stages as soon as the store answers. A store that is refused is fatal."""
        self._spawn("store", lambda: self._start_when_migrated(on_fatal))

    def stop(self) -> None:
        self._stopping.set()
        deadline = time.monotonic() + _STOP_SECONDS
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))

    def _start_when_migrated(self, on_fatal: Callable[[], None]) -> None:
        while not self._stopping.is_set():
            try:
                self._store.migrate()
            except UnavailableError as error:
                self._report("store", error)
                self._stopping.wait(1)
            except MonitorError as error:
                self.fatal = error
                on_fatal()
                return
            else:
                for stage in self._stages:
                    self._spawn(stage.name, partial(self._keep_running, stage))
                self._report("store", None)
                return

    def _keep_running(self, stage: Stage) -> None:
        failures = 0
        while not self._stopping.is_set():
            priority.begin_step()
            try:
                with metrics.STAGE_SECONDS.labels(stage.name).time():
                    pause = stage.step()
            except Exception as error:
                failures += 1
                pause = min(0.25 * 2 ** min(failures, 10), _LONGEST_PAUSE_SECONDS)
                self._report(stage.name, error)
            else:
                failures = 0
                self._report(stage.name, None)
            self._stopping.wait(pause)
        with suppress(MonitorError):
            stage.close()

    def _report(self, name: str, error: Exception | None) -> None:
        """Log a problem when it starts or changes, and when it ends."""
        metrics.STAGE_UP.labels(name).set(error is None)
        metrics.STAGE_ERRORS.labels(name).inc(error is not None)
        if error is None:
            if self._problems.pop(name, "starting") != "starting":
                log.info("%s: working again", name)
            return
        expected = isinstance(error, MonitorError)
        # /readyz needs no token, and only our own messages are known to hold no case text.
        problem = str(error) if expected else f"failed with {type(error).__name__}; see the log"
        if self._problems.get(name) != problem:
            log.warning("%s: %s", name, problem, exc_info=None if expected else error)
        self._problems[name] = problem

    def _spawn(self, name: str, work: Callable[[], None]) -> None:
        thread = threading.Thread(target=work, name=name, daemon=True)
        thread.start()
        self._threads.append(thread)


def run(settings: Settings, clock: Clock = time.time) -> None:
    """Serve until SIGTERM or Ctrl-C. Call it on the main thread."""
    check_exposure(settings)
    # A request gives up the GIL at each query and array operation, and then waits this long for a
    # busy stage to hand it back. The default of 5 ms adds seconds to a page.
    sys.setswitchinterval(0.0005)
    with _listen(settings) as listener, open_store(settings, migrate=False) as store:
        runner = Runner(store, build_stages(store, settings, clock))
        # Usually the store is there, and the first request should find its tables.
        with suppress(UnavailableError):
            store.migrate()
            claim(store, settings.product)
        server = create_server(create_app(store, settings, clock=clock, problems=runner.problems))

        def stop_serving() -> None:
            server.should_exit = True

        with _on_stop_signal(stop_serving):
            runner.start(on_fatal=stop_serving)
            listener.listen()
            log.info("Serving %s at %s", store.name, settings.web.base_url)
            try:
                server.run([listener])
            finally:
                runner.stop()
    if runner.fatal:
        raise runner.fatal
    log.info("Stopped.")


def _listen(settings: Settings) -> socket.socket:
    """Takes the address, but accepts nothing until `listen` is called."""
    host, port = settings.web.host, settings.web.port
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise MonitorError(
            f"Cannot listen on {settings.web.listen}: {error.strerror}. Choose another --listen."
        ) from None
    return listener


@contextmanager
def _on_stop_signal(stop: Callable[[], None]) -> Iterator[None]:
    """uvicorn passes the signal on once it has stopped, which would kill the stages mid-step."""
    signals = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(each, lambda *_: stop()) for each in signals]
    try:
        yield
    finally:
        for each, handler in zip(signals, before, strict=True):
            signal.signal(each, handler)
