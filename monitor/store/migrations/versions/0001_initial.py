"""The first format. It spells everything out, since the schema's own files will move on."""

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Float,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

revision = "0001"
down_revision = None

SERIAL = BigInteger().with_variant(Integer(), "sqlite")
KEY = Text().with_variant(Text(collation="C"), "postgresql")
FIGURES = (
    *("share", "low", "high", "count", "count_low", "count_high"),
    *("cost_total", "cost_total_low", "cost_total_high"),
    *("cost_mean", "cost_mean_low", "cost_mean_high"),
)
SEARCH_INDEX = {
    "sqlite": [
        "CREATE VIRTUAL TABLE search_words USING"
        " fts5(keys, content='', detail=none, columnsize=0, tokenize='ascii')",
    ],
    "postgresql": [
        "ALTER TABLE search_entries ADD COLUMN keys bigint[] NOT NULL",
        "CREATE INDEX search_entries_by_keys ON search_entries USING gin (keys)",
        "CREATE INDEX search_entries_by_time ON search_entries (instant, seq)",
    ],
}
TIME_DAY_AND_NOW = {
    "sqlite": ("e.starts", "date(e.day * 86400, 'unixepoch')", "CAST(strftime('%s') AS INTEGER)"),
    "postgresql": (
        "to_timestamp(e.starts)",
        "DATE '1970-01-01' + e.day",
        "date_part('epoch', now())",
    ),
}


def upgrade() -> None:
    db = op.get_bind()
    _tables().create_all(db)
    for statement in SEARCH_INDEX[db.dialect.name]:
        op.execute(statement)
    op.execute("INSERT INTO search_state VALUES (1, 0, 0, '', false, false)")
    time, day, now = TIME_DAY_AND_NOW[db.dialect.name]
    op.execute(f"""
        CREATE VIEW trends AS
        SELECT {time} AS time, {day} AS day, i.name AS issue, e.model, m.method, e.status,
            e.ends <= {now} AS complete, e.drift, e.cases, {", ".join("e." + f for f in FIGURES)}
        FROM estimates e
        JOIN models m ON m.number = e.model AND m.state = 'active'
        JOIN issues i ON i.id = e.issue
    """)


def _tables() -> MetaData:
    tables = MetaData(
        naming_convention={
            "pk": "%(table_name)s_pkey",
            "uq": "%(table_name)s_%(column_0_N_name)s_key",
        }
    )
    Table(
        "cases",
        tables,
        Column("seq", SERIAL, primary_key=True),
        Column("id", KEY, nullable=False, unique=True),
        Column("instant", BigInteger, nullable=False),
        Column("lottery", Integer, nullable=False),
        Column("written_day", Integer),
        Column("revision", Integer, nullable=False),
        Column("cost", BigInteger),
        Column("segments", Text),
        Column("updated", Text),
        Column("parts", Text),
        Column("text", Text),
        Index("cases_by_instant_lottery", "instant", "lottery"),
        sqlite_autoincrement=True,
    )
    Table(
        "rejects",
        tables,
        Column("number", SERIAL, primary_key=True),
        Column("digest", LargeBinary, nullable=False, unique=True),
        Column("received", Double, nullable=False),
        Column("source", Text, nullable=False),
        Column("position", BigInteger, nullable=False),
        Column("reason", Text, nullable=False),
        Column("case_id", KEY),
        Column("waiting", Text),
        Column("raw", LargeBinary, nullable=False),
        Index("rejects_by_case_id", "case_id"),
        sqlite_autoincrement=True,
    )
    Table(
        "forgotten",
        tables,
        Column("digest", LargeBinary, primary_key=True),
        sqlite_with_rowid=False,
    )
    Table(
        "offsets",
        tables,
        Column("topic", KEY, primary_key=True),
        Column("partition", Integer, primary_key=True, autoincrement=False),
        Column("topic_id", Text, nullable=False),
        Column("next_offset", BigInteger, nullable=False),
        Column("end_offset", BigInteger, nullable=False),
        Column("claim", Text, nullable=False),
        Column("seen", Double, nullable=False),
        Column("stopped", Text),
    )
    Table(
        "issues",
        tables,
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("name", Text, nullable=False),
        Column("retired", Boolean, nullable=False),
    )
    Table(
        "issue_keys",
        tables,
        Column("key", KEY, primary_key=True),
        Column("issue", Integer, nullable=False),
    )
    Table(
        "examples",
        tables,
        Column("number", SERIAL, primary_key=True),
        Column("id", KEY, nullable=False),
        Column("text_hash", BigInteger, nullable=False),
        Column("instant", BigInteger),
        Column("written_day", Integer),
        Column("drawn", Text, nullable=False),
        Column("weight", Double, nullable=False),
        Column("blank_in", Text),
        Column("labels", JSON, nullable=False),
        Column("judged", JSON, nullable=False),
        Column("segments", JSON, nullable=False),
        Column("text", Text, nullable=False),
        Index("examples_by_id", "id"),
        Index("examples_by_text_hash", "text_hash"),
        sqlite_autoincrement=True,
    )
    Table(
        "models",
        tables,
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("state", Text, nullable=False),
        Column("created", Double, nullable=False),
        Column("digest", Text, nullable=False),
        Column("activate_when_ready", Boolean, nullable=False),
        Column("cases_to_score", BigInteger, nullable=False),
        Column("cases_scored", BigInteger, nullable=False),
        Column("method", Text),
        Column("estimated_with", Text),
        Column("estimates_revision", BigInteger, nullable=False),
    )
    Table(
        "model_files",
        tables,
        Column("model", Integer, primary_key=True, autoincrement=False),
        Column("report", JSON, nullable=False),
        Column("data", LargeBinary, nullable=False),
    )
    Table(
        "bins",
        tables,
        Column("model", Integer, primary_key=True),
        Column("seq", BigInteger, primary_key=True),
        Column("bins", LargeBinary, nullable=False),
        sqlite_with_rowid=False,
    )
    Table(
        "days",
        tables,
        Column("model", Integer, primary_key=True),
        Column("day", Integer, primary_key=True),
        Column("cases", BigInteger, nullable=False),
        Column("revision", BigInteger, nullable=False),
        Column("estimated_revision", BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    Table(
        "histograms",
        tables,
        Column("model", Integer, primary_key=True),
        Column("segment", Integer, primary_key=True),
        Column("block", Integer, primary_key=True),
        Column("day", Integer, primary_key=True),
        Column("packed", LargeBinary, nullable=False),
    )
    Table(
        "estimates",
        tables,
        Column("model", Integer, primary_key=True),
        Column("day", Integer, primary_key=True),
        Column("issue", Integer, primary_key=True),
        Column("starts", BigInteger, nullable=False),
        Column("ends", BigInteger, nullable=False),
        Column("status", Text, nullable=False),
        Column("drift", Boolean, nullable=False),
        Column("cases", BigInteger, nullable=False),
        *(Column(figure, Double) for figure in FIGURES),
        sqlite_with_rowid=False,
    )
    Table(
        "chunks",
        tables,
        Column("number", SERIAL, primary_key=True),
        Column("model", Integer, nullable=False),
        Column("start_instant", BigInteger, nullable=False),
        Column("start_lottery", Integer, nullable=False),
        Column("stop_instant", BigInteger, nullable=False),
        Column("stop_lottery", Integer, nullable=False),
        Column("claimed_until", Double, nullable=False),
        sqlite_autoincrement=True,
    )
    Table(
        "vectors",
        tables,
        Column("text_hash", BigInteger, primary_key=True, autoincrement=False),
        Column("encoder", KEY, primary_key=True),
        Column("vector", LargeBinary, nullable=False),
    )
    Table(
        "alerts",
        tables,
        Column("id", KEY, primary_key=True),
        Column("rule", KEY, nullable=False),
        Column("subject", KEY, nullable=False),
        Column("issue_id", BigInteger),
        Column("issue", Text),
        Column("model", BigInteger),
        Column("started", Integer, nullable=False),
        Column("last_active", Integer, nullable=False),
        Column("ended", Integer),
        Column("opened_at", BigInteger, nullable=False),
        Column("resolved_at", BigInteger),
        Column("level", Float, nullable=False),
        Column("details", Text, nullable=False),
        Column("told", Text, nullable=False),
        Index("alerts_by_ended", "ended"),
        Index(
            "alerts_open_key",
            "rule",
            "subject",
            unique=True,
            sqlite_where=text("ended IS NULL"),
            postgresql_where=text("ended IS NULL"),
        ),
    )
    Table(
        "conditions",
        tables,
        Column("rule", KEY, primary_key=True),
        Column("subject", KEY, primary_key=True),
        Column("summary", Text, nullable=False),
        Column("page", Text, nullable=False),
        Column("quotes", Text, nullable=False),
        Column("until", BigInteger, nullable=False),
    )
    Table(
        "silences",
        tables,
        Column("id", SERIAL, primary_key=True),
        Column("issue_id", BigInteger),
        Column("rule", KEY),
        Column("until", BigInteger, nullable=False),
        Column("reason", Text, nullable=False),
    )
    Table(
        "outbox",
        tables,
        Column("seq", SERIAL, primary_key=True),
        Column("receiver", KEY, nullable=False),
        Column("id", KEY, nullable=False),
        Column("event", KEY, nullable=False),
        Column("created_at", BigInteger, nullable=False),
        Column("alerts", Text, nullable=False),
        Column("quotes", Text, nullable=False),
        Column("attempts", Integer, nullable=False),
        Column("next_attempt_at", BigInteger, nullable=False),
        Column("error", Text),
        Column("refused", Boolean, nullable=False),
        Index("outbox_by_receiver_seq", "receiver", "seq"),
    )
    Table(
        "emerging_scans",
        tables,
        Column("day", Integer, primary_key=True, autoincrement=False),
        Column("cases", BigInteger, nullable=False),
        Column("cases_before", BigInteger, nullable=False),
        Column("settings", Text, nullable=False),
    )
    Table(
        "emerging_surges",
        tables,
        Column("number", SERIAL, primary_key=True),
        Column("day", Integer, nullable=False),
        Column("days", Integer, nullable=False),
        Column("keys", JSON, nullable=False),
        Column("seqs", JSON, nullable=False),
        Column("strength", Double, nullable=False),
        Column("cases", BigInteger, nullable=False),
        Column("expected", Double, nullable=False),
        Column("share", Double, nullable=False),
        Index("emerging_surges_by_day", "day"),
        sqlite_autoincrement=True,
    )
    Table(
        "facts",
        tables,
        Column("name", KEY, primary_key=True),
        Column("value", JSON, nullable=False),
    )
    Table(
        "leases",
        tables,
        Column("name", KEY, primary_key=True),
        Column("holder", Text, nullable=False),
        Column("expires", Double, nullable=False),
    )
    Table(
        "search_entries",
        tables,
        Column("seq", SERIAL, primary_key=True, autoincrement=False),
        Column("instant", BigInteger, nullable=False),
        Column("checksum", Integer, nullable=False),
    )
    Table(
        "search_queue",
        tables,
        Column("id", SERIAL, primary_key=True),
        Column("first_seq", BigInteger, nullable=False),
        Column("last_seq", BigInteger, nullable=False),
        Index("search_queue_by_last_seq", "last_seq"),
    )
    Table(
        "search_state",
        tables,
        Column("id", Integer, primary_key=True, autoincrement=False),
        Column("queued_to", BigInteger, nullable=False),
        Column("seen", BigInteger, nullable=False),
        Column("writers", Text, nullable=False),
        Column("needs_purge", Boolean, nullable=False),
        Column("purging", Boolean, nullable=False),
    )
    Table(
        "sources",
        tables,
        Column("name", KEY, primary_key=True),
        Column("behind_until", Double, nullable=False),
    )
    return tables
