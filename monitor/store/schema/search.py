"""The search index's bookkeeping. The migration adds the part that differs by database."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text

from monitor.store.schema.base import Serial, metadata

search_state = Table(
    "search_state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    # Every case up to this seq is indexed or in search_queue.
    Column("queued_to", BigInteger, nullable=False),
    # On PostgreSQL: a later seq, and the transactions that may yet commit a case below it.
    Column("seen", BigInteger, nullable=False),
    Column("writers", Text, nullable=False),
    # On SQLite: the file still holds the keys of discarded words, or is being rid of them.
    Column("needs_purge", Boolean, nullable=False),
    Column("purging", Boolean, nullable=False),
)

search_queue = Table(
    "search_queue",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("first_seq", BigInteger, nullable=False),
    Column("last_seq", BigInteger, nullable=False),
    Index(None, "last_seq"),
)

search_entries = Table(
    "search_entries",
    metadata,
    Column("seq", Serial, primary_key=True, autoincrement=False),
    Column("instant", BigInteger, nullable=False),
    Column("checksum", Integer, nullable=False),
)
