"""What the servers share: a folder, loopback ports, and a process that can be restarted."""

import functools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import httpx

CACHE = Path(
    os.environ.get("MONITOR_TEST_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "trend-monitor"
)
"""Where .ci/install-servers puts what no system package provides."""
HTTP = httpx.Client(timeout=60, trust_env=False, headers={"Connection": "close"})
"""For asking a server over and over: `httpx.get` loads all the root certificates each time."""


class ServerMissingError(Exception):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is not installed: run .ci/install-servers")


def find_program(*names: str, also_in: Sequence[Path] = ()) -> str:
    """The first of these programs that is installed. Raises ServerMissingError."""
    path = os.pathsep.join([*map(str, also_in), os.environ.get("PATH", "")])
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    raise ServerMissingError(names[0])


def free_port() -> int:
    """A port below the range for outgoing connections, so none takes it during a restart."""
    while True:
        port = 10_000 + int.from_bytes(os.urandom(2)) % 22_000
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port


def wait_until(
    condition: Callable[[], Any], what: str, seconds: float = 120, pause: float = 0.1
) -> Any:
    """Wait for another process, and give the first true value. Raises TimeoutError."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds:.0f} s for {what}")
        time.sleep(pause)
    return found


@functools.cache
def docker_answers() -> bool:
    """MONITOR_TEST_DOCKER=no chooses native servers even so."""
    if os.environ.get("MONITOR_TEST_DOCKER") == "no":
        return False
    if not os.environ.get("DOCKER_HOST") and not Path("/var/run/docker.sock").exists():
        return False
    import docker
    import requests

    try:
        return docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, requests.RequestException):
        return False


class Native:
    def __init__(self, command: Sequence[str], folder: Path, stop_signal: int, **options) -> None:
        self._command, self._stop_signal = command, stop_signal
        self._options = {"cwd": folder, "stdin": subprocess.DEVNULL, **options}
        self._log = folder / "server.log"
        self._process: subprocess.Popen | None = None

    def start(self) -> None:
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)

    def stop(self) -> None:
        if self.is_running():
            self._process.send_signal(self._stop_signal)
            self._process.wait()

    remove = stop

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def log(self) -> str:
        return self._log.read_text(errors="replace")


class Container:
    """On the host's network, with the folder at the same path, so one configuration fits both."""

    def __init__(self, image: str, command: Sequence[str], folder: Path, **options) -> None:
        from testcontainers.core.container import DockerContainer

        self._container = (
            DockerContainer(image)
            .with_envs(**options.pop("environment", {}))
            .with_command(list(command))
            .with_volume_mapping(folder, str(folder), "rw")
            .with_kwargs(network_mode="host", **options)
        )
        self._created = False

    def start(self) -> None:
        if self._created:
            self._container.get_wrapped_container().start()
        else:
            self._container.start()
            self._created = True

    def stop(self) -> None:
        if self.is_running():
            self._container.get_wrapped_container().stop(timeout=0)

    def remove(self) -> None:
        if self._created:
            self._container.stop()

    def is_running(self) -> bool:
        if self._created:
            self._container.reload()
        return self._created and self._container.status in ("created", "running")

    def log(self) -> str:
        return b"".join(self._container.get_logs()).decode(errors="replace")


class Server:
    """Use it in a `with` block. `stop` is a crash; `start` brings it back with its data."""

    image: str
    _process: Native | Container

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix=f"monitor-{type(self).__name__.lower()}-"))
        try:
            self._process = self._prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_) -> None:
        if hasattr(self, "_process"):
            self._process.remove()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self) -> None:
        name = type(self).__name__
        self._process.start()
        wait_until(lambda: not self._process.is_running() or self._answers(), name, 240)
        if not self._process.is_running():
            raise RuntimeError(f"{name} did not start:\n{self._process.log()[-3000:]}")

    def stop(self) -> None:
        self._process.stop()

    def restart(self) -> None:
        self.stop()
        self.start()

    def _run(self, program: str, arguments: Sequence[str]) -> Native | Container:
        """The same command line, in the image or on this machine."""
        if docker_answers():
            user = f"{os.getuid()}:{os.getgid()}"
            return Container(self.image, arguments, self.folder, entrypoint=program, user=user)
        return Native([program, *arguments], self.folder, signal.SIGKILL)

    def _prepare(self) -> Native | Container:
        raise NotImplementedError

    def _answers(self) -> bool:
        raise NotImplementedError
