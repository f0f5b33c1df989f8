"""A file's first records, from which its columns are recognised."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from msgspec import UNSET

from monitor.cases.limits import MAX_COLUMNS, MIB
from monitor.errors import InputError
from monitor.reading.columns import names
from monitor.reading.formats.contents import FileContents, Row, record_in
from monitor.reading.records.fields import Record, find, is_blank, name_key
from monitor.reading.values.text import shown

_ROWS = 1_000
"""The records in a sample, or for labels the filled cells of each column."""
_BYTES = 8 * MIB
"""A sample of large records ends sooner, at this size."""
_ROWS_SEARCHED = 100_000
"""How far into a file its labelled rows are looked for."""
_COLUMNS_LISTED = 80
"""The most columns that an error message names."""


@dataclass(frozen=True)
class Sample:
    """Some of a file's records, and the names of their columns."""

    name: str
    records: list[Record]
    columns: list[str]
    """With the fields of a container such as Jira's `fields`, as dotted names."""
    is_table: bool

    @property
    def is_exported(self) -> bool:
        """Whether these are examples as the product writes them, which no mapping applies to."""
        return {"text", "labels", "judged"} <= set(self.columns)

    def values(self, column: str) -> list[Any]:
        """A column's values, without the blank ones."""
        if column in self._by_column:
            return self._by_column[column]
        return list(filter(_is_filled, (find(record, column) for record in self.records)))

    @cached_property
    def _by_column(self) -> dict[str, list[Any]]:
        values: dict[str, list[Any]] = {column: [] for column in self.columns}
        for record in self.records:
            for column, value in _fields(record):
                if column in values and _is_filled(value):
                    values[column].append(value)
        return values

    def column(self, name: str) -> str | None:
        """The file's own spelling of a name that the user gave."""
        if name in self.columns:
            return name
        alike = [column for column in self.columns if column.casefold() == name.casefold()]
        alike += [column for column in self.columns if name_key(column) == name_key(name)]
        if alike:
            return alike[0]
        if "." not in name and name_key(name) not in self._field_keys:
            return None  # `find` is slow to say so of every record.
        return name if any(find(r, name) not in (UNSET, []) for r in self.records) else None

    @cached_property
    def _field_keys(self) -> set[str]:
        return {name_key(str(field)) for field in set().union(*self.records)}

    def unclear(self, problem: str, remedy: str) -> InputError:
        """An error that lists the columns, so that the user can name the right one."""
        listed = ", ".join(map(shown, self.columns[:_COLUMNS_LISTED]))
        more = ", …" if len(self.columns) > _COLUMNS_LISTED else ""
        kind = "columns" if self.is_table else "fields"
        return InputError(f"{self.name}: {problem}. Its {kind} are {listed}{more}. {remedy}")


def take_sample(name: str, contents: FileContents) -> Sample:
    records: list[Record] = []
    size = 0
    try:
        for count, (_, item) in enumerate(contents.rows()):
            if (record := record_in(item)) is not None:
                records.append(record)
                size += len(item if isinstance(item, bytes) else repr(item))
            if len(records) == _ROWS or size > _BYTES or count > 10 * _ROWS:
                break
    except InputError:
        # Damage is reported when reading reaches it, after the records before it are taken.
        if not records:
            raise
    return _sample_of(name, records, contents.columns)


def filled_sample(name: str, contents: FileContents) -> Sample:
    """A sample with values in every column, even one that most rows leave blank, as labels are."""
    records, size = [], 0
    filled: Counter[str] = Counter()
    for _, item in islice(contents.rows(), _ROWS_SEARCHED):
        record = record_in(item) or {}
        columns = [column for column, value in _fields(record) if _is_filled(value)]
        if any(filled[column] < _ROWS for column in columns):
            records.append(record)
            filled.update(columns)
            if (size := size + len(repr(record))) > 4 * _BYTES:
                break
    return _sample_of(name, records, contents.columns)


def _sample_of(name: str, records: list[Record], header: list[str] | None) -> Sample:
    columns = dict.fromkeys(header or [])
    for record in records:
        if len(columns) < MAX_COLUMNS:
            columns.update(dict.fromkeys(column for column, _ in _fields(record)))
    return Sample(name, records, list(columns)[:MAX_COLUMNS], header is not None)


def whole_column(rows: Iterable[Row], columns: list[str]) -> Iterator[tuple[int, str, Any]]:
    """Each position, column and value, to the end of the file or as far as it can be read."""
    with suppress(InputError):
        for position, item in rows:
            if (record := record_in(item)) is not None:
                for column in columns:
                    yield position, column, find(record, column)


def _is_filled(value: object) -> bool:
    return not is_blank(value) and value != []


def _fields(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and name_key(key) in names.CONTAINERS and len(value) > 1:
            yield from _fields(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
