"""Going through every stored case a part at a time, to look for what no index can find."""

from sqlalchemy import func, select

from monitor.store.engine.bulk import among
from monitor.store.engine.database import Db
from monitor.store.schema.cases import cases
from monitor.store.search.search_queue import newest_seq


def part_in_turn(db: Db, size: int, turn: int) -> dict[str, str]:
    """The text of all cases that have any, by id; or of one part, if there are over `size`.

    A part is every nth case in order of arrival, and n turns in a row go through every case.
    """
    seqs = range(db.scalar(select(func.min(cases.c.seq))) or 1, newest_seq(db) + 1)
    parts = max(-(-len(seqs) // size), 1)
    part = among(db, cases.c.seq, seqs[turn % parts :: parts])
    found = db.execute(select(cases.c.id, cases.c.text).where(part, cases.c.text.is_not(None)))
    return dict(found.all())
