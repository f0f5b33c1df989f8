"""The first format."""

from alembic import op

from monitor.store import search
from monitor.store.schema import all_tables
from monitor.store.schema.models import FIGURES

revision = "0001"
down_revision = None

_CLOCK = {
    "sqlite": ("e.starts", "date(e.day * 86400, 'unixepoch')", "CAST(strftime('%s') AS INTEGER)"),
    "postgresql": (
        "to_timestamp(e.starts)",
        "DATE '1970-01-01' + e.day",
        "date_part('epoch', now())",
    ),
}


def upgrade() -> None:
    db = op.get_bind()
    all_tables().create_all(db)
    search.create(db)
    time, day, now = _CLOCK[db.dialect.name]
    op.execute(f"""
        CREATE VIEW trends AS
        SELECT {time} AS time, {day} AS day, i.name AS issue, e.model, m.method, e.status,
            e.ends <= {now} AS complete, e.drift, e.cases, {", ".join("e." + f for f in FIGURES)}
        FROM estimates e
        JOIN models m ON m.number = e.model AND m.state = 'active'
        JOIN issues i ON i.id = e.issue
    """)
