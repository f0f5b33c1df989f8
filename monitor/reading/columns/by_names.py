"""Telling each part of a case by the usual names of its column."""

import re

from monitor.cases.limits import MAX_NAME_LENGTH
from monitor.config import FieldSettings
from monitor.reading.columns import names
from monitor.reading.columns.by_values import holds_dates
from monitor.reading.columns.sample import Sample
from monitor.reading.records.fields import FieldMap, as_text, find, is_blank, single
from monitor.reading.records.identity import is_rounded
from monitor.reading.records.segments import segment_table

_SEGMENT_COLUMN = re.compile(r"segments?[._: ]\s*+(.+)", re.I)


def named_fields(sample: Sample, stated: FieldSettings, vendor: names.Vendor | None) -> FieldMap:
    """Among the columns that the settings do not already name for some part."""
    taken = {stated.id, stated.timestamp, stated.cost, stated.updated, *(stated.text or [])}
    taken |= {sample.column(name) for name in stated.labels or []} | set(stated.tags or ())
    columns = [column for column in sample.columns if column not in taken]
    text = names.called(columns, names.TITLES)[:1] + names.called(columns, names.BODIES)[:1]
    if {"timestamp", "text"} <= {column.lower() for column in columns}:
        text = text[-1:]
    if text and not sample.is_table:
        columns = _beside(text[0], columns)
    stamps = names.called(columns, names.TIMESTAMPS)
    if text and not sample.is_table and "." in text[0]:
        # A time outside the object that wraps the case is the time of an event about it.
        wrapper = text[0].partition(".")[0] + "."
        stamps.sort(key=lambda column: not column.startswith(wrapper))
    timestamp = next((column for column in stamps if holds_dates(sample, column)), None)
    updates = [c for c in names.called(columns, names.UPDATES) if holds_dates(sample, c)]
    ids = named_ids(sample, vendor, stated.timestamp or timestamp)
    costs = names.called(columns, names.COSTS)
    tables = [c for c in names.called(columns, ["segments"]) if _holds_segments(sample, c)]
    return FieldMap(
        id=next((column for column in ids if column in columns), None),
        timestamp=timestamp,
        text=tuple(text or names.called(columns, names.REMARKS)[:1]),
        cost=costs[0] if costs else None if sample.is_table else "cost",
        updated=updates[0] if updates else None,
        segments=_segments(sample, [column for column in columns if column not in tables]),
        segment_table=tables[0] if tables else None,
        # A help desk's own "Tags" are often notes on routing, so they are read only if named.
        tags=(),
    )


def named_ids(sample: Sample, vendor: names.Vendor | None, timestamp: str | None) -> list[str]:
    """The columns that may hold the id, the likeliest first."""

    def is_unique(column: str) -> bool:
        return not reused_id(sample, column, timestamp)

    def is_counter(column: str) -> bool:
        """A bare "No." that counts rows starts again in the next export."""
        is_bare = len(names.spellings(column)) == 1
        return is_bare and all(as_text(value).strip().isdigit() for value in sample.values(column))

    vendors = names.called(sample.columns, vendor.ids if vendor else ())
    doubtful = [c for c in names.called(sample.columns, names.DOUBTFUL_IDS) if not is_counter(c)]
    plain = names.called(sample.columns, names.IDS)
    return [*filter(is_unique, vendors), *plain, *filter(is_unique, doubtful), *vendors]


def reused_id(sample: Sample, column: str, timestamp: str | None) -> str | None:
    """An id that rows with different times share."""
    times: dict[str, str] = {}
    for record in sample.records if timestamp else []:
        id, time = single(find(record, column)), single(find(record, timestamp or ""))
        if is_blank(id) or is_blank(time) or is_rounded(id):
            continue
        if times.setdefault(as_text(id), as_text(time)) != as_text(time):
            return as_text(id)
    return None


def _beside(text: str, columns: list[str]) -> list[str]:
    """Of `id` and `ticket.id`, the case's own is the one in the same object as its text."""
    home = text.rpartition(".")[0]
    places = {column: column.rpartition(".") for column in columns}
    at_home = {name for within, _, name in places.values() if within == home}
    return [c for c, (within, _, name) in places.items() if within == home or name not in at_home]


def _segments(sample: Sample, columns: list[str]) -> tuple[tuple[str, str], ...]:
    segments = {m[1].lower(): m[0] for m in map(_SEGMENT_COLUMN.fullmatch, columns) if m}
    for name in names.SEGMENTS:
        for column in names.called(columns, [name])[:1]:
            values = [single(value) for value in sample.values(column)]
            if name == "via" and values and isinstance(values[0], dict):
                column, values = f"{column}.channel", sample.values(f"{column}.channel")
            if not any(
                isinstance(v, dict) or len(as_text(v)) > MAX_NAME_LENGTH / 2 for v in values
            ):
                segments.setdefault(names.SEGMENT_NAMES.get(name, name), column)
    return tuple(sorted(segments.items()))


def _holds_segments(sample: Sample, column: str) -> bool:
    values = sample.values(column)
    return 2 * sum(segment_table(value) is not None for value in values) >= len(values)
