"""A record's tags: the categories that its help desk gave it, spelled as labels may be."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from msgspec import UNSET, UnsetType

from monitor.cases.case import Tags
from monitor.cases.limits import MAX_NAME_LENGTH, MAX_TAGS
from monitor.config import InputSettings
from monitor.reading.columns.sample import Sample, whole_column
from monitor.reading.formats.contents import Row
from monitor.reading.labels.cells import find_separator, is_plural, names_in, separator_named
from monitor.reading.labels.lists import parse_list
from monitor.reading.records.decoding import BadRecordError
from monitor.reading.records.fields import NONE, FieldMap, Record, find
from monitor.reading.values.masking import mask

_REMEMBERED = 10_000
"""Bounds the memory of distinct cells, in case every record has a new one."""


class TagReader:
    """Reads the tag fields of a `FieldMap`. It remembers cells, since a stream repeats them."""

    def __init__(
        self, fields: FieldMap, settings: InputSettings, masked: Collection[str], noun: str = "tag"
    ) -> None:
        self._noun = noun
        self._fields = fields.tags
        self._separator = settings.label_separator or fields.tag_separator
        self._blank: Tags | UnsetType = () if settings.blank_tags == "none" else UNSET
        self._masked = masked
        self._seen: dict[tuple[str, str | tuple[str, ...]], Tags | None] = {}

    def read(self, record: Record) -> Tags | UnsetType | None:
        """UNSET if the record says nothing of tags, and None if it takes them away with a null.

        Raises BadRecordError past a limit.
        """
        cells = {name: cell for name in self._fields if (cell := find(record, name)) is not UNSET}
        if not cells:
            return UNSET
        said = [tags for each in cells.items() if (tags := self._in_cell(*each)) is not None]
        if not said:
            is_null = all(cell is None for cell in cells.values())
            return None if is_null and self._blank is UNSET else self._blank
        tags = said[0] if len(said) == 1 else tuple(sorted(set().union(*said)))
        if len(tags) > MAX_TAGS:
            raise BadRecordError(f"there are more {self._noun}s than the limit of {MAX_TAGS}")
        return tags

    def _in_cell(self, field: str, cell: object) -> Tags | None:
        key = (field, tuple(cell) if isinstance(cell, list) else cell)
        is_names = isinstance(cell, list) and all(isinstance(item, str) for item in cell)
        if not (is_names or isinstance(cell, str)):
            return self._parse(field, cell)
        if key not in self._seen:
            if len(self._seen) >= _REMEMBERED:
                self._seen.clear()
            self._seen[key] = self._parse(field, cell)  # type: ignore[index]
        return self._seen[key]  # type: ignore[index]

    def _parse(self, field: str, cell: object) -> Tags | None:
        value = parse_list(cell)
        names = names_in({field: value}, [field], self._separator_in(field, value))
        # Repeated columns that are all empty are a blank cell, and not an empty list.
        if names is None or (not names and isinstance(cell, list) and cell):
            return None
        if any(len(name) > MAX_NAME_LENGTH for name in names):
            limit = f"the limit of {MAX_NAME_LENGTH} characters"
            raise BadRecordError(f"a {self._noun} is longer than {limit}")
        return tuple(sorted({mask(name, self._masked) for name in names}))

    def _separator_in(self, field: str, cell: object) -> str | None:
        """A lone record has no column to tell by, so a comma splits only under a plural name."""
        if self._separator or not isinstance(cell, str):
            return separator_named(self._separator or NONE)
        marks = ";|\n," if is_plural([field]) else ";|\n"
        return next((mark for mark in marks if mark in cell), None)


def column_separator(sample: Sample, rows: Iterable[Row], columns: Collection[str]) -> str | None:
    """What separates the tags in a file's cells, by the whole column, as for labels.

    None if no cell has one. Raises InputError if commas leave it open.
    """
    cells: dict[tuple[str, str], None] = {}
    for _, column, cell in whole_column(rows, list(columns)):
        if isinstance(cell, str):
            cells[column, cell] = None
            if len(cells) >= _REMEMBERED:
                break
    distinct = replace(sample, records=[{column: parse_list(cell)} for column, cell in cells])
    return find_separator(distinct, columns, None, ())
