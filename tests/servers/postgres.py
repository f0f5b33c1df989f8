"""A PostgreSQL server that trusts the user `monitor` on loopback."""

import os
import pwd
import signal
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

    def create_database(self) -> str:
        """The URL of a new, empty database."""
        name = f"test_{uuid.uuid4().hex}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url.removesuffix('postgres')}{name}"

    def connect(self):
        import psycopg

        return psycopg.connect(self.url, autocommit=True, connect_timeout=10)

    def _prepare(self) -> Native | Container:
        options = [f"--port={self.port}", "--listen_addresses=127.0.0.1", "--max_connections=200"]
        options.append(f"--fsync={'on' if self._durable else 'off'}")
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
        account = self._account()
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

    def _account(self) -> dict:
        """PostgreSQL refuses to run as root."""
        if os.geteuid() != 0:
            return {}
        nobody = pwd.getpwnam("nobody")
        os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def _answers(self) -> bool:
        import psycopg

        try:
            self.connect().close()
        except psycopg.OperationalError:
            return False
        return True
