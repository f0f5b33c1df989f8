"""A source's first tickets as they would be stored. It writes nothing and moves no position."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import UNSET

from monitor.cases.case import CaseUpdate, Reject
from monitor.cases.days import SECOND, Clock
from monitor.config import Settings
from monitor.errors import UsageError
from monitor.pipeline.sources.desks.kinds import open_desk
from monitor.pipeline.sources.desks.storing import TicketReader
from monitor.pipeline.sources.status import named_source
from monitor.reading.preview import PreviewedCase, previewed
from monitor.reading.records.fields import FieldMap, Record, find
from monitor.reading.records.sources import IdSpace
from monitor.store.cases import cases
from monitor.store.engine.database import Store
from monitor.store.workers.desks import Position

ROWS = 10
_MOST_PAGES = 3
"""The first pages may hold only pull requests, deleted tickets or nothing."""
_KAFKA_RECORDS = 500


@dataclass(frozen=True)
class Preview:
    mapping: dict[str, str]
    cases: list[PreviewedCase]
    notes: list[str]


def preview(store: Store | None, settings: Settings, name: str, clock: Clock) -> Preview:
    """Blocks, and raises UnavailableError. "kafka" names the topics of [kafka]."""
    source = named_source(settings, name)
    own, notes = settings.of_source(source), list[str]()
    fields, ids = FieldMap().under(own.fields), IdSpace(settings, source)
    if own.kafka.topics:
        items = [ids.adopt(item) for item in _first_messages(own, clock)]
    elif settings.source(name).is_polled:
        items, records = _first_tickets(settings, name, clock)
        notes += _missing_fields(fields, records)
    else:
        raise UsageError(f"The source {name} only listens, so there is nothing to ask it for.")
    if store and ids.prefix and _are_stored_unprefixed(store, ids, items):
        notes.append(
            f"Some of these are stored already, without {ids.prefix} in their ids, and would be "
            f"counted twice. To update those cases instead, set sources.{name}.shared_ids = true."
        )
    shown = [previewed(item, settings.time_zone) for item in items[:ROWS]]
    return Preview(_in_words(fields, ids), shown, notes)


def _first_messages(settings: Settings, clock: Clock) -> list[CaseUpdate | Reject]:
    from monitor.pipeline.sources.kafka.messages import MessageReader
    from monitor.pipeline.sources.kafka.peek import first_records

    reader = MessageReader(settings, clock, stored=lambda _: ())
    return reader.read(first_records(settings.kafka, _KAFKA_RECORDS), topic_id="").items


def _first_tickets(
    settings: Settings, name: str, clock: Clock
) -> tuple[list[CaseUpdate | Reject], list[Record]]:
    desk, reader = open_desk(settings, name, clock), TicketReader(settings, name, clock)
    position = Position(reader.first_instant / SECOND)
    for asked in range(_MOST_PAGES):
        time.sleep(desk.seconds_between_pages if asked else 0)
        page = desk.page(position)
        live = [ticket for ticket in page.tickets if not ticket.deleted]
        items = [item for ticket in live if (item := reader.read(ticket))]
        if items or not page.more:
            break
        position = page.position
    return items, [ticket.record for ticket in live]


def _missing_fields(fields: FieldMap, records: list[Record]) -> Iterator[str]:
    named = {*fields.used, *fields.tags, *(name for _, name in fields.segments)}
    for name in sorted(filter(None, named)):
        if records and all(find(record, name) is UNSET for record in records):
            yield f"None of the first {len(records):,} tickets has the field {name}."


def _are_stored_unprefixed(store: Store, ids: IdSpace, items: list[CaseUpdate | Reject]) -> bool:
    """Whether an export of the same help desk was uploaded. Its times may be in another zone."""
    stamps = {ids.own_id(i.id): i.stamp for i in items if isinstance(i, CaseUpdate) and i.stamp}
    with store.reading() as db:
        stored = cases.by_id(db, stamps)
    return any(
        abs(each.case.stamp.instant - stamps[id].instant) < 86_400 * SECOND
        for id, each in stored.items()
    )


def _in_words(fields: FieldMap, ids: IdSpace) -> dict[str, str]:
    segments = [fields.segment_table, *(f"{name}={at}" for name, at in fields.segments)]
    parts = {
        "id": fields.id and fields.id + (f" (with {ids.prefix} in front)" if ids.prefix else ""),
        "timestamp": fields.timestamp,
        "text": " + ".join(fields.text),
        "cost": fields.cost,
        "updated": fields.updated,
        "segments": ", ".join(filter(None, segments)),
        "tags": ", ".join(fields.tags),
    }
    return {part: words or "(none)" for part, words in parts.items()}
