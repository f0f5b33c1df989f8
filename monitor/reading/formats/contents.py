"""What a file holds, whatever its format."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from monitor.cases.limits import TOO_DEEP
from monitor.config import DecimalMark
from monitor.reading.records.decoding import BadRecordError, decode_json, is_too_deep
from monitor.reading.records.fields import Record


class Unreadable(NamedTuple):
    """A row that could not even be split into fields."""

    raw: bytes
    reason: str


Row = tuple[int, Record | bytes | Unreadable]
"""A position and what is there. Bytes are JSON, left for the record reader to decode."""


@dataclass(frozen=True)
class FileContents:
    """A file's rows, and what its format says about them."""

    format: str
    """In words for the user: "CSV with semicolons, cp1252"."""
    rows: Callable[[], Iterator[Row]]
    """Each call starts a new pass over the file."""
    columns: list[str] | None = None
    """None for JSON, where each record names its own fields."""
    usual_mark: DecimalMark | None = "point"
    """The decimal mark that is usual in this format. It settles 1.234 if no other cost does."""
    notes: dict[str, str] = field(default_factory=dict)
    """What was skipped or guessed, by subject. A pass may add to it."""


def parse_record(item: Record | bytes | Unreadable) -> Record:
    """A row's fields. Raises BadRecordError with the reason if it has none."""
    if isinstance(item, Unreadable):
        raise BadRecordError(item.reason)
    record = decode_json(item) if isinstance(item, bytes) else item
    if not isinstance(record, dict):
        raise BadRecordError("the record is not an object")
    if is_too_deep(record):
        raise BadRecordError(TOO_DEEP)
    return record


def record_in(item: Record | bytes | Unreadable) -> Record | None:
    """A row's fields, or None if it cannot be read."""
    with suppress(BadRecordError):
        return parse_record(item)
    return None
