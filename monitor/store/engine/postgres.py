"""The shared store: a schema per product in one PostgreSQL database.

Nothing is kept in a session, since a pooler such as PgBouncer may run each transaction on another
server connection, which other products use too.
"""

import re
import zlib
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, InterfaceError, OperationalError

from monitor.errors import ConflictError, MonitorError, StoreError, UnavailableError, UsageError

FROZEN_SECONDS = 20
"""A writer that is silent for this long loses its connection, and with it its locks."""
LOCK_SECONDS = 30

_CONNECTION = {
    "application_name": "trend-monitor",
    "client_encoding": "utf8",
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
}
_BINARY = 1
_PLANNER = (
    "SET LOCAL random_page_cost = 1.1;"  # Or it reads a whole table to find a batch's ids.
    " SET LOCAL cursor_tuple_fraction = 1;"  # Our cursors are read to the end.
    " SET LOCAL jit = off"  # Compiling would take longer than our queries do.
)
_UNIQUE_VIOLATION, _DEADLOCK, _SERIALIZATION = "23505", "40P01", "40001"
_LOCK_TIMEOUT, _IDLE_TIMEOUT, _DISK_FULL, _NOT_PERMITTED = "55P03", "25P03", "53100", "42501"
_READ_ONLY, _UNTRANSLATABLE = "25006", "22P05"
_NEEDS_UTF8 = "Make one with CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0"


def schema_name(product: str) -> str:
    """A name that needs no quotes, and that differs between any two products.

    >>> schema_name("default"), schema_name("Phones EU")
    ('monitor_default', 'monitor_phones_eu_5e4f1364')
    """
    plain = re.sub("[^a-z0-9]", "_", product.lower())
    return f"monitor_{plain}" + ("" if plain == product else f"_{zlib.crc32(product.encode()):08x}")


def _choose_format(
    _db: Connection, cursor: Any, _sql: str, _values: Any, context: Any, _many: bool
) -> None:
    """A statement with the option `binary` gets its bytes as they are, and not in hexadecimal."""
    if context.execution_options.get("binary"):
        cursor.format = _BINARY


class Postgres:
    def __init__(self, address: str, product: str) -> None:
        try:
            url = make_url(address)
        except (ArgumentError, ValueError):
            raise UsageError("The store's URL should be postgresql://user@host/database") from None
        self.name = f"postgresql://{url.host or ''}:{url.port or 5432}/{url.database or ''}"
        self.schema = schema_name(product)
        try:
            from monitor.store.engine.arrays import teach_driver

            teach_driver()
            self.engine = create_engine(
                url.set(query=_CONNECTION | dict(url.query)),
                # A prepared statement belongs to a session.
                connect_args={"prepare_threshold": None},
                pool_pre_ping=True,
                max_overflow=-1,
                hide_parameters=True,
            )
        except ImportError:
            raise MonitorError('PostgreSQL needs an extra: pip install ".[postgres]"') from None
        event.listen(self.engine, "before_cursor_execute", _choose_format)

    def begin(self, db: Connection, *, write: bool) -> None:
        if write:
            kind = f"SET LOCAL idle_in_transaction_session_timeout = '{FROZEN_SECONDS}s'"
        else:
            kind = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        db.exec_driver_sql(
            f"{kind}; SET LOCAL search_path = {self.schema};"
            f" SET LOCAL lock_timeout = '{LOCK_SECONDS}s'; {_PLANNER}"
        )

    def prepare(self) -> None:
        """Nothing has to happen outside the migration's transaction."""

    def begin_migration(self, db: Connection) -> None:
        db.execute(text("SELECT pg_advisory_xact_lock(hashtext(:name), 0)"), {"name": self.schema})
        encoding = db.scalar(text("SHOW server_encoding"))
        # A store that exists is still opened, so that it can be copied to a better database.
        if encoding != "UTF8" and db.scalar(text("SELECT to_regclass('alembic_version')")) is None:
            raise StoreError(
                f"{self.name} has the encoding {encoding}, and cases need a UTF-8 database. "
                f"{_NEEDS_UTF8}."
            )
        # Creating needs a right that a user who was handed a ready schema may lack.
        if db.scalar(text("SELECT to_regnamespace(:name)"), {"name": self.schema}) is None:
            db.exec_driver_sql(f"CREATE SCHEMA {self.schema}")

    def scrub(self) -> None:
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
            mine = text(
                "SELECT schemaname || '.' || quote_ident(tablename) FROM pg_tables"
                " WHERE schemaname = :name"
            )
            db.exec_driver_sql("VACUUM " + ", ".join(db.scalars(mine, {"name": self.schema})))

    def damage(self, db: Connection) -> list[str]:
        """The server checks its own pages as they are read."""
        return []

    def explain(self, error: DBAPIError) -> MonitorError | None:
        state = getattr(error.orig, "sqlstate", None) or ""
        cause = str(error.orig).partition("\n")[0]
        if state in (_UNIQUE_VIOLATION, _DEADLOCK, _SERIALIZATION):
            return ConflictError(cause)
        if state == _LOCK_TIMEOUT:
            self._end_frozen_writers()
        if state in (_DISK_FULL, _NOT_PERMITTED) or state.startswith("XX"):
            return StoreError(f"Cannot use {self.name}: {cause}. What was committed is safe.")
        if state == _UNTRANSLATABLE:
            return StoreError(
                f"{self.name} is not a UTF-8 database: {cause}. {_NEEDS_UTF8}, "
                "and move the store there with `monitor backup`."
            )
        away = isinstance(error, OperationalError | InterfaceError) or error.connection_invalidated
        if away or state in (_IDLE_TIMEOUT, _READ_ONLY):
            return UnavailableError(f"The database {self.name} is unavailable: {cause}")
        return None

    def _end_frozen_writers(self) -> None:
        """Disconnect the writers that have been silent for too long, to free their locks.

        PostgreSQL's idle timeout misses a worker that froze halfway through sending a statement.
        """
        frozen = text(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE application_name = current_setting('application_name')"
            " AND usename = current_user AND datname = current_database()"
            " AND wait_event_type = 'Client' AND state_change < now() - make_interval(secs => :age)"
            " AND pid IN (SELECT pid FROM pg_locks JOIN pg_class ON pg_class.oid = relation"
            "   WHERE relnamespace = to_regnamespace(:schema) AND mode <> 'AccessShareLock')"
        )
        with suppress(DBAPIError), self.engine.begin() as db:
            db.execute(frozen, {"age": FROZEN_SECONDS, "schema": self.schema})
