"""A PostgreSQL server that trusts the user `monitor` on loopback, and a pooler for it."""

import os
import pwd
import signal
import socket
import subprocess
import uuid
from pathlib import Path

from tests.servers.server import (
    Container,
    Native,
    Server,
    ServerMissingError,
    docker_answers,
    find_program,
    free_port,
)


class Postgres(Server):
    image = "postgres:17"

    def __init__(self, *, durable: bool = False) -> None:
        """Without `durable` it survives its own crash but not the machine's, and is faster."""
        self.port = free_port()
        self.url = f"postgresql://monitor@127.0.0.1:{self.port}/postgres"
        self._durable = durable

    def create_database(self, encoding: str = "UTF8", template: str = "template0") -> str:
        """The URL of a new database: an empty one, or a copy of `template`."""
        name = f"test_{uuid.uuid4().hex}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE {template}")
        return f"{self.url.removesuffix('postgres')}{name}"

    def connect(self):
        import psycopg

        return psycopg.connect(self.url, autocommit=True, connect_timeout=10)

    def _prepare(self) -> Native | Container:
        options = [f"--port={self.port}", "--listen_addresses=127.0.0.1", "--max_connections=200"]
        if not self._durable:
            # The tests leave thousands of small tables behind, which are not worth vacuuming.
            options += ["--fsync=off", "--autovacuum=off"]
        if docker_answers():
            environment = {
                "POSTGRES_USER": "monitor",
                "POSTGRES_HOST_AUTH_METHOD": "trust",
                "PGPORT": str(self.port),
            }
            command = ["postgres", *options]
            return Container(self.image, command, self.folder, environment=environment)
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        try:
            initdb = Path(find_program("initdb", also_in=debian))
        except ServerMissingError:
            raise ServerMissingError("PostgreSQL") from None
        account = unprivileged(self.folder)
        data = f"--pgdata={self.folder}/data"
        subprocess.run(
            [initdb, data, "-U", "monitor", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"],
            check=True,
            stdout=subprocess.DEVNULL,
            cwd=self.folder,
            **account,
        )
        command = [str(initdb.with_name("postgres")), "-D", "data", "-k", "", *options]
        # SIGQUIT skips the shutdown checkpoint, so the next start recovers as after a crash.
        return Native(command, self.folder, signal.SIGQUIT, **account)

    def _answers(self) -> bool:
        import psycopg

        try:
            self.connect().close()
        except psycopg.OperationalError:
            return False
        return True


class PgBouncer(Server):
    """In transaction mode, with one server connection, which every client therefore shares."""

    def __init__(self, postgres: Postgres) -> None:
        self._postgres, self._port = postgres, free_port()

    def in_front_of(self, url: str) -> str:
        return url.replace(f":{self._postgres.port}/", f":{self._port}/")

    def _prepare(self) -> Native:
        program = find_program("pgbouncer", also_in=[Path("/usr/sbin")])
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._postgres.port} user=monitor\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self._port}\n"
            "unix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
        )
        command = [program, "pgbouncer.ini"]
        return Native(command, self.folder, signal.SIGKILL, **unprivileged(self.folder))

    def _answers(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0


def unprivileged(folder: Path) -> dict:
    """Options for a process that refuses to run as root, and that owns this folder."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
