"""Finding the table among rows of cells: under its titles, above its footer."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from monitor.cases import names
from monitor.cases.charsets import to_bytes
from monitor.cases.contents import Row, Unreadable
from monitor.cases.costs import parse_amount
from monitor.cases.fields import Record, as_text, is_blank, name_key
from monitor.cases.limits import MAX_COLUMNS
from monitor.cases.stamps import looks_like_date
from monitor.cases.text import clean_text
from monitor.config import FieldSettings
from monitor.errors import InputError

Cells = Sequence[Any]
CellRow = tuple[int, Cells | Unreadable]

TOP_ROWS = 60
"""The header is looked for among this many rows."""
_LONGEST_FOOTER = 30
_TOTAL = re.compile(
    r"(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt|totale?|count|average|rows|records)"
    r"(?: (?:rows|records|tickets|cases|cost))?\s*(?:[:(].*|\d+)?",
    re.I,
)
_CREDIT = re.compile(
    r"(?:report )?(?:generated|exported|printed)(?::|$| (?:at|on|by|from)\b)", re.I
)


@dataclass(frozen=True)
class Header:
    position: int
    names: list[str]
    """Repeated names are spelled alike. A column with no name is "column 3"."""
    fit: tuple[int, int, int]
    """Greater for a likelier header: the parts it names, the rows as wide as it, its width."""
    starts_with_text: bool


def find_header(rows: Iterable[CellRow], fields: FieldSettings) -> Header | None:
    """The row near the top that names most parts of a case, or else the first of full width."""
    top = [
        (position, cells)
        for position, cells in islice(rows, TOP_ROWS)
        if not isinstance(cells, Unreadable) and not all(map(is_blank, cells))
    ]
    wanted = [
        fields.id,
        fields.timestamp,
        fields.cost,
        *(fields.text or []),
        *(fields.labels or []),
    ]
    asked_for = {name_key(name) for name in wanted if name}
    best, best_rank = None, (-1, 0)
    for index, (_, cells) in enumerate(top):
        words = [cell for cell in cells[:MAX_COLUMNS] if isinstance(cell, str) and cell.strip()]
        parts = names.kinds_named(words) + len(asked_for.intersection(map(name_key, words)))
        if parts and any(map(looks_like_date, words)):
            parts = 0  # "Created, 2026-03-01" is about the export, or is a case.
        # One familiar word is too little to pass over an earlier row that is as wide.
        rank = (parts if parts > 1 else 0, sum(not is_blank(cell) for cell in cells))
        if rank > best_rank and (rank[0] > best_rank[0] or best_rank[0] == 0):
            if best and not rank[0] and best[1] and best_rank[1] * 2 > rank[1]:
                continue
            best, best_rank = (index, parts), rank
    if best is None:
        return None
    index, parts = best
    position, cells = top[index]
    below = [row for _, row in top[index + 1 :]]
    columns = _column_names(cells)
    is_text = names.called(columns[:1], names.TITLES + names.BODIES + names.REMARKS)
    is_prose = sum(as_text(row[0]).count(" ") > 1 for row in below) > max(1, len(below) / 2)
    as_wide = sum(len(row) == len(cells) for row in below) if len(cells) > 1 else 0
    return Header(position, columns, (parts, as_wide, len(cells)), bool(is_text) or is_prose)


def table_rows(
    rows: Iterable[CellRow], header: Header, note: Callable[[str], None]
) -> Iterator[Row]:
    """The records under the header. Blank rows, repeated headers and the footer are left out."""
    to_record = _record_maker(header.names)
    known = {name.casefold() for name in header.names}
    held: list[tuple[int, Cells]] = []
    for position, cells in rows:
        if position <= header.position:
            continue
        if isinstance(cells, Unreadable):
            yield position, cells
            continue
        first = next((cell for cell in cells if not is_blank(cell)), None)
        if first is None:
            continue
        if isinstance(first, str):
            if first.strip('\ufeff" ').casefold() in known and _is_header(cells, header):
                # Exports that were joined may differ in the order of their columns.
                to_record = _record_maker(_column_names(cells, header.names))
                held.clear()
                continue
            if len(held) < _LONGEST_FOOTER and _is_footer(first, cells, header):
                held.append((position, cells))
                continue
        if held:
            yield from ((place, to_record(row)) for place, row in held)
            held.clear()
        yield position, to_record(cells)
    if held:
        places = f"rows {held[0][0]} to {held[-1][0]}" if held[1:] else f"row {held[0][0]}"
        note(f"Skipped the footer in {places}.")


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has more columns than the limit of {MAX_COLUMNS:,}")


def _column_names(cells: Cells, spelled: Sequence[str] = ()) -> list[str]:
    spellings = {name.casefold(): name for name in spelled}
    written = [" ".join(clean_text(as_text(cell)).strip('"').split()) for cell in cells]
    while written and not written[-1]:
        written.pop()
    return [
        spellings.setdefault(name.casefold(), name) if name else f"column {number}"
        for number, name in enumerate(written, 1)
    ]


def _record_maker(columns: list[str]) -> Callable[[Cells], Record | Unreadable]:
    places: dict[str, list[int]] = {}
    for place, name in enumerate(columns):
        places.setdefault(name, []).append(place)
    repeated = {name: found for name, found in places.items() if len(found) > 1}
    width = len(columns)

    def to_record(cells: Cells) -> Record | Unreadable:
        if len(cells) > width and not all(map(is_blank, cells[width:])):
            reason = f"the row has {len(cells)} cells and the header has {width}"
            return Unreadable(to_bytes("\t".join(map(as_text, cells))), reason)
        record = dict(zip(columns, cells, strict=False))
        for name, found in repeated.items():
            record[name] = [cells[n] for n in found if n < len(cells) and cells[n] != ""] or ""
        return record

    return to_record


def _is_header(cells: Cells, header: Header) -> bool:
    return set(_column_names(cells, header.names)) == set(header.names)


def _is_footer(first: str, cells: Cells, header: Header) -> bool:
    """Whether the row is no case, provided that no case follows it."""
    first = first.strip()
    if len(first) < 100 and _TOTAL.fullmatch(first):
        others = [cell for cell in cells if not is_blank(cell)][1:]
        return all(isinstance(cell, int | float) or parse_amount(str(cell)) for cell in others)
    if _CREDIT.match(first):
        return sum(not is_blank(cell) for cell in cells) <= (1 if header.starts_with_text else 2)
    if is_blank(cells[0]) or not all(map(is_blank, cells[1:])):
        return False
    if first == "```" or first == "\x1a":
        return True
    return " " in first and not header.starts_with_text and not looks_like_date(first)
