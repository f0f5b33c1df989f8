"""Listing, replaying and clearing the records that could not be read."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from monitor.cases.days import SECOND, to_datetime
from monitor.config import DateOrder, DecimalMark
from monitor.pipeline.ingest.replay import replay_rejects
from monitor.pipeline.models.refresh import refresh_estimates
from monitor.store.cases import rejects
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.intake.cases import Ingested, Rejected
from monitor.web.api.intake.reading import Names, with_reading
from monitor.web.shapes import Shape, Words

router = APIRouter(prefix="/rejects", tags=["Cases"])

_SOURCES_LISTED = 100

Serial = Annotated[int, Field(ge=0, lt=2**63)]


class KeptReject(Rejected):
    received: datetime


class Rejects(Shape):
    total: int
    rejects: list[KeptReject]
    """Oldest first."""
    next: int | None
    """Pass it as `after` for the next page."""
    sources: dict[str, int]
    """How many each file or partition has, for the 100 with most."""
    newest: int
    """Pass it as `through` to clear no reject that came after this answer."""


class Replay(Shape):
    """Each of these stands for the flag of the same name. Left out, the first reading's holds."""

    source: str | None = None
    """Only the rejects of this file or topic[partition]."""
    id: Words | None = None
    timestamp: Words | None = None
    text: Names = None
    segment: Names = None
    cost: Words | None = None
    updated: Words | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None


class Cleared(Shape):
    deleted: int


@router.get("")
def list_rejects(
    store: StoreDep,
    after: Annotated[Serial, Query()] = 0,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    source: str | None = None,
) -> Rejects:
    """The records that could not be read, each with its origin and the reason."""
    with store.reading() as db:
        found, total = rejects.page(db, after, limit + 1, source), rejects.count(db, source)
        sources, newest = rejects.count_by_source(db, _SOURCES_LISTED), rejects.newest_number(db)
    listed = [
        KeptReject.of(kept.reject, received=to_datetime(int(kept.received * SECOND)))
        for kept in found[:limit]
    ]
    following = found[limit - 1].number if len(found) > limit else None
    return Rejects(total=total, rejects=listed, next=following, sources=sources, newest=newest)


@router.post("/replay")
def read_rejects_again(
    replay: Annotated[Replay, Query()], store: StoreDep, settings: SettingsDep, clock: ClockDep
) -> Ingested:
    """Read the rejects again, and store those that are now readable. The others stay."""
    tally = replay_rejects(store, with_reading(settings, replay), replay.source, clock)
    refresh_estimates(store, settings.trends)
    return Ingested.of(tally)


@router.delete("")
def clear_rejects(
    store: StoreDep, source: str | None = None, through: Annotated[Serial | None, Query()] = None
) -> Cleared:
    """Delete rejects that will never be readable: all, or those of one source."""
    with store.writing() as db:
        return Cleared(deleted=rejects.clear(db, source, through))
