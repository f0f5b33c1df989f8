"""Changes to histograms that are committed, but not yet added to the stored sums.

All workers add to today's rows, and would queue for them. So one transaction at a time holds the
sums, and any other appends its change here. The next holder folds those in. Readers add them to
what they read, and since integers add alike in any order, folding changes no figure.
"""

import secrets
from collections.abc import Mapping

from sqlalchemy import delete

from monitor.store.engine.bulk import insert_rows
from monitor.store.engine.database import Db
from monitor.store.schema.models import pending_days, pending_histograms

HistogramKey = tuple[int, int, int]
"""Segment, block of issues, and day."""


def append(
    db: Db, model: int, cases: Mapping[int, int], packed: Mapping[HistogramKey, bytes | None]
) -> None:
    """`cases` is by day. The rows' keys are new, so this waits for nobody."""
    token = secrets.randbits(63)
    insert_rows(db, pending_days, [(model, day, token, own) for day, own in cases.items()])
    rows = [(model, *key, token, own) for key, own in packed.items() if own]
    insert_rows(db, pending_histograms, rows)


def take(
    db: Db, model: int, day: int | None = None
) -> tuple[list[tuple[int, int]], list[tuple[HistogramKey, bytes]]]:
    """Delete a model's changes, or one day's, and give the (day, cases) and the histograms.

    A commit between the two statements leaves only its days' rows, which the next call finds.
    """
    days, histograms = (
        delete(table).where(table.c.model == model, *([] if day is None else [table.c.day == day]))
        for table in (pending_days, pending_histograms)
    )
    cases = db.execute(days.returning(pending_days.c.day, pending_days.c.cases)).all()
    if not cases:
        return [], []
    rows = db.execute(
        histograms.returning(*pending_histograms.c["segment", "block", "day", "packed"])
    )
    return [(own, added) for own, added in cases], [((s, b, d), packed) for s, b, d, packed in rows]
