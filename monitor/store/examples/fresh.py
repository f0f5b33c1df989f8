"""What is kept about examples that correct the estimates without a new model."""

import zlib
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import delete, func, select, update

from monitor.cases.days import ALL_DAYS, DAY
from monitor.model.training.example_table import FAIR
from monitor.store.engine.bulk import among
from monitor.store.engine.database import Db
from monitor.store.examples import issues, parents, span
from monitor.store.schema.cases import cases
from monitor.store.schema.examples import examples
from monitor.store.workers import facts

_DISCARDS = "discarded_audits"
_WITHDRAWN = "withdrawn_audits"


class Revision(NamedTuple):
    """Differs whenever the judgements do, since an example's number is never used again."""

    newest: int
    rows: int
    held: int
    edits: int
    """A checksum of the merges, the parents, the examples' span of days, and the discards."""


def revision(db: Db, up_to: int | None = None) -> Revision:
    """Of all the examples, or of those numbered `up_to` or less."""
    newest = (db.scalar(select(func.max(examples.c.number))) or 0) if up_to is None else up_to
    counted = select(examples.c.held, func.count()).where(examples.c.number <= newest)
    rows = dict(db.execute(counted.group_by(examples.c.held)).all())
    chains = issues.merge_chains(db)
    merged = sorted(chain for chain in chains.values() if len(chain) > 1)
    links = parents.tree(db, apart=chains).parents.items()
    edits = (merged, facts.get(db, _DISCARDS), tuple(span.kept(db)), *links)
    checksum = zlib.crc32(repr(edits).encode())
    return Revision(newest, sum(rows.values()), rows.get(True, 0), checksum)


def first_day_changed(db: Db, since: Revision) -> int | None:
    """No day before this one has had its judgements changed. None if no day has."""
    if revision(db, since.newest) != since:
        return ALL_DAYS.start  # Some were taken back, and nothing says which.
    own, earlier = examples.alias(), examples.alias()
    # A new answer may overrule one that gave the case another date.
    added = own.outerjoin(cases, cases.c.id == own.c.id).join(earlier, earlier.c.id == own.c.id)
    oldest = select(func.min(cases.c.instant), func.min(earlier.c.instant)).select_from(added)
    found = db.execute(oldest.where(own.c.number > since.newest)).one()
    # A day to spare, for any time zone.
    return min((instant // DAY - 1 for instant in found if instant is not None), default=None)


def release_held(db: Db, issue_id: int | None = None) -> None:
    """Let the held examples correct the estimates: all, or those judged for one issue."""
    issues.lock(db)
    parts = None if issue_id is None else _parts(db, issue_id)
    held = db.execute(select(examples.c.number, examples.c.judged).where(examples.c.held))
    numbers = [number for number, judged in held if parts is None or parts & set(judged)]
    db.execute(update(examples).where(among(db, examples.c.number, numbers)).values(held=False))


def discard(db: Db, issue_id: int, ids: Collection[str]) -> None:
    """Take back what fair draws said of these cases about one issue. Other judgements stay."""
    issues.lock(db)
    parts = _parts(db, issue_id)
    own = select(examples.c.number, examples.c.judged, examples.c.labels).where(
        among(db, examples.c.id, ids), examples.c.drawn.in_(FAIR)
    )
    for number, judged, labels in db.execute(own).all():
        row = examples.c.number == number
        if not (left := sorted(set(judged) - parts)):
            db.execute(delete(examples).where(row))
        elif left != judged:
            labels = sorted(set(labels) - parts)
            db.execute(update(examples).where(row).values(judged=left, labels=labels))
    facts.put(db, _DISCARDS, (facts.get(db, _DISCARDS) or 0) + 1)


def withdraw_audits(db: Db, models: Collection[int], issue_id: int, days: Collection[int]) -> None:
    """Set aside what these models hold about an issue's labels of these days."""
    if new := [[model, issue_id, sorted(days)] for model in models]:
        issues.lock(db)
        facts.put(db, _WITHDRAWN, (facts.get(db, _WITHDRAWN) or []) + new)


def withdrawn_audits(db: Db, model: int) -> dict[int, list[int]]:
    """By issue id, the days whose audits in this model are set aside."""
    found: dict[int, list[int]] = {}
    for number, issue_id, days in facts.get(db, _WITHDRAWN) or []:
        if number == model:
            found.setdefault(issue_id, []).extend(days)
    return found


def _parts(db: Db, issue_id: int) -> set[int]:
    """The issue, and those that were merged into it."""
    return {part for part, chain in issues.merge_chains(db).items() if issue_id in chain}
