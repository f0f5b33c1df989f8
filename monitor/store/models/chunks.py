"""The cases that a rebuild has yet to score, as chunks: ranges of places in time order.

A rebuild starts as one chunk, and each worker's claim splits a piece off it.
"""

from dataclasses import dataclass

from sqlalchemy import delete, insert, select

from monitor.store.cases import cases
from monitor.store.cases.cases import Place
from monitor.store.engine.database import Db
from monitor.store.schema.models import chunks

CLAIM_SECONDS = 60
"""How long other workers leave a claimed chunk alone. If two do score it, it still counts once."""


@dataclass(frozen=True)
class Chunk:
    number: int
    start: Place
    stop: Place


def cover_everything(db: Db, model: int) -> None:
    _add(db, model, cases.FIRST, cases.LAST)


def claim(db: Db, model: int, size: int, now: float, *, steal: bool) -> Chunk | None:
    """Take about `size` cases that nobody is scoring or, with `steal`, that somebody may be."""
    free = select(chunks).where(chunks.c.model == model)
    if not steal:
        free = free.where(chunks.c.claimed_until <= now)
    oldest = free.order_by(chunks.c.claimed_until).limit(1)
    row = db.execute(oldest.with_for_update(skip_locked=True)).first()
    if row is None:
        return None
    start, stop = (row.start_instant, row.start_id_hash), (row.stop_instant, row.stop_id_hash)
    split = cases.place_after(db, start, stop, size)
    piece = {"stop_instant": split[0], "stop_id_hash": split[1]}
    claimed = chunks.update().values(claimed_until=now + CLAIM_SECONDS, **piece)
    db.execute(claimed.where(chunks.c.number == row.number))
    if split < stop:
        _add(db, model, split, stop)
    return Chunk(row.number, start, split)


def finish(db: Db, chunk: Chunk) -> bool:
    """Delete a scored chunk. False if another worker finished it, or its model was archived."""
    return bool(db.execute(delete(chunks).where(chunks.c.number == chunk.number)).rowcount)


def remain(db: Db, model: int) -> bool:
    return db.scalar(select(chunks.c.number).where(chunks.c.model == model).limit(1)) is not None


def drop_all(db: Db, model: int) -> None:
    db.execute(delete(chunks).where(chunks.c.model == model))


def _add(db: Db, model: int, start: Place, stop: Place) -> None:
    db.execute(
        insert(chunks).values(
            model=model,
            start_instant=start[0],
            start_id_hash=start[1],
            stop_instant=stop[0],
            stop_id_hash=stop[1],
            claimed_until=0,
        )
    )
