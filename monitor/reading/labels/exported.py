"""Examples as the product exports them, written so that they are read back exactly."""

import io
import json
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from monitor.cases.days import to_date, to_datetime
from monitor.cases.example import Example
from monitor.cases.tree import Place
from monitor.reading.formats.spreadsheet import cell_text, unguarded, write_csv
from monitor.reading.labels.cells import says_something
from monitor.reading.records.decoding import BadRecordError
from monitor.reading.records.fields import Record, is_blank
from monitor.reading.records.scores import BY_VERSION

_COLUMNS = (
    *("id", "timestamp", "text", "labels", "judged", "drawn", "weight"),
    *("segments", "written_day", "retired", "escaped", "model_labelled_by", BY_VERSION),
)
_TREE = "issue_tree"
"""Only the first row has it, and only if there is a tree to state."""
_LISTS = ("labels", "judged", "retired")
_PLAIN_NAME = re.compile(r"(?!\w*[(\[])[\w=+@-][^;<&\s]*(?: (?:&|[^;<&\s]+))*")
"""A name that reads the same between semicolons. Any other puts its list in JSON."""


def to_json_lines(
    examples: Iterable[Example], retired: Collection[str], tree: Sequence[Place] = ()
) -> bytes:
    records = [_record(each, retired) for each in examples]
    if tree and records:
        records[0][_TREE] = tree
    return msgspec.json.Encoder().encode_lines(records)


def to_csv(
    examples: Iterable[Example], retired: Collection[str], tree: Sequence[Place] = ()
) -> str:
    rows = [_row(_record(each, retired)) for each in examples]
    for number, row in enumerate(rows if tree else ()):
        row[_TREE] = None if number else _json_cell(msgspec.to_builtins(tree))
    write_csv(rows, (*_COLUMNS, _TREE) if tree else _COLUMNS, out := io.StringIO())
    return out.getvalue()


def tree_of(record: Record) -> list[Place]:
    """The issues' places that a row states, if any. Raises BadRecordError."""
    if is_blank(stated := record.get(_TREE)):
        return []
    try:
        return msgspec.convert(_json(stated, list) or stated, list[Place])
    except msgspec.ValidationError as error:
        raise BadRecordError(f"{_TREE} is not as it was exported: {error}") from None


def from_csv(row: Record) -> Record:
    """A row of `to_csv` with its cells' true values. A cell that somebody edited stays as it is."""
    record = {name: unguarded(c) if isinstance(c, str) else c for name, c in row.items()}
    for name, value in (_json(record.get("escaped"), dict) or {}).items():
        if isinstance(value, str) and row.get(name) == cell_text(value):
            record[name] = value
    for name in ("segments", BY_VERSION):
        if (table := _json(record.get(name), dict)) is not None:
            record[name] = table
    for name in _LISTS:
        if (listed := _json(record.get(name), list)) is not None:
            record[name] = listed
    return record


def _record(example: Example, retired: Collection[str]) -> dict[str, Any]:
    instant, written_day = example.stamp or (None, None)
    return {
        "id": example.id,
        "timestamp": None if instant is None else to_datetime(instant),
        "text": example.text,
        "segments": example.segments,
        "labels": sorted(example.labels),
        "judged": sorted(example.judged),
        "drawn": example.drawn,
        "weight": example.weight,
        # A time that had no zone keeps its day in every zone, which an instant in UTC might not.
        "written_day": None if written_day is None else to_date(written_day),
        "retired": sorted(example.judged.intersection(retired)),
        "model_labelled_by": example.labeller,
    } | ({BY_VERSION: example.scores} if example.scores else {})


def _row(record: dict[str, Any]) -> dict[str, Any]:
    """`escaped` holds, as JSON, an id or a text with characters that no cell may have."""
    own = {name: record[name] for name in ("id", "text")}
    escaped = {name: value for name, value in own.items() if unguarded(cell_text(value)) != value}
    tables = {
        "segments": record["segments"],
        "escaped": escaped,
        BY_VERSION: record.get(BY_VERSION),
    }
    return (
        record
        | {name: _list_cell(record[name]) for name in _LISTS}
        | {name: _json_cell(table) if table else None for name, table in tables.items()}
    )


def _list_cell(names: list[str]) -> str:
    cell = "; ".join(names)
    is_plain = all(_PLAIN_NAME.fullmatch(name) and says_something(name) for name in names)
    return cell if is_plain and len(cell) < 5_000 else _json_cell(names)


def _json_cell(value: object) -> str:
    readable = json.dumps(value, ensure_ascii=False)
    return readable if readable.isprintable() else json.dumps(value)


def _json(cell: object, kind: type) -> Any:
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return value if isinstance(value := json.loads(cell), kind) else None
    return None
