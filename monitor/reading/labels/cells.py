"""What a cell of labels says: yes or no, or names with a separator between them."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any
from unicodedata import normalize

from msgspec import UNSET

from monitor.cases.example import issue_key, printable, tidy_name
from monitor.cases.limits import MAX_LABEL_CELL_LENGTH
from monitor.errors import InputError
from monitor.reading.columns import names
from monitor.reading.columns.sample import Sample
from monitor.reading.records.decoding import BadRecordError
from monitor.reading.records.fields import NONE, Record, as_text, find, is_blank, single
from monitor.reading.values.text import clean_text, shown

_YES = frozenset(
    {"1", "true", "t", "yes", "y", "x", "✓", "✔", "ja", "oui", "sí", "si", "wahr", "vrai"}
)
_NO = frozenset({"0", "false", "f", "no", "n", "nein", "non", "falsch", "faux"})
_MISSING = frozenset(
    {"n/a", "#n/a", "na", "nan", "null", "-", "--", "?", "--none--", "-- none --", "(empty)"}
)
"""What programs write in an empty cell."""
_MAX_STRAY_SHARE = 0.1
"""The share of a yes/no column that may be other words."""
_ZERO_OR_ONE = re.compile(r"([01])(?:[.,]0+)?(?:e[+-]?0+)?")
_PLURALS = ("labels", "issues", "tags", "categories", "topics", "components", "classes")


def says_something(value: object) -> bool:
    """Whether a cell is filled in. An empty list is, since it says "no issue"."""
    return not is_blank(value) and not (isinstance(value, str) and _word(value) in _MISSING)


def answer(value: object) -> bool | None:
    """A cell as yes or no, or None if blank. Raises ValueError if it is neither yes nor no."""
    word = _word(value)
    if word in _YES or word in _NO:
        return word in _YES
    if word and word not in _MISSING:
        raise ValueError(word)
    return None


def names_in(
    record: Record, columns: Iterable[str], separator: str | None, *, keep_spacing: bool = False
) -> list[str] | None:
    """The labels that a row gives, or None if its cells are blank. Lists are already parsed."""
    found: list[str] = []
    is_blank_row = True
    for column in columns:
        value = find(record, column)
        if isinstance(value, str) and len(value) > MAX_LABEL_CELL_LENGTH:
            limit = f"{MAX_LABEL_CELL_LENGTH:,} characters"
            raise BadRecordError(f"{column} is longer than the limit of {limit}")
        if (listed := _listed(value)) is not None:
            found += listed
            is_blank_row = False
        for cell in _cells(value):
            found += cell.split(separator) if separator else [cell]
            is_blank_row = False
    tidied = (printable(name) if keep_spacing else tidy_name(name) for name in found)
    return None if is_blank_row else list(filter(None, tidied))


def whole_names(sample: Sample, columns: Collection[str], stated: str | None) -> set[str]:
    """The labels in the columns, if no comma separates any."""
    separator = separator_named(stated) if stated else None
    if separator == ",":
        return set()
    between = re.escape(separator) if separator else r"[;|\n]"
    values = [value for column in columns for value in sample.values(column)]
    listed = {name for value in values for name in _listed(value) or ()}
    cells = {cell for value in values for cell in _cells(value)}
    return listed | {name.strip() for cell in cells for name in re.split(between, cell)}


def is_plural(columns: Collection[str]) -> bool:
    """Whether the columns' names promise several labels in a cell."""
    return bool(names.called(columns, _PLURALS))


def find_separator(
    sample: Sample, columns: Collection[str], stated: str | None, issues: Collection[str]
) -> str | None:
    """What stands between the labels in a cell, or None if each cell is one label.

    A comma may be part of a name, so it counts only if the pieces also occur alone. `sample` must
    therefore hold every labelled row. Raises InputError if they leave it open.
    """
    if stated:
        return separator_named(stated)
    if sample.is_exported:
        return ";"
    cells = {
        cell for column in columns for value in sample.values(column) for cell in _cells(value)
    }
    for separator in (";", "|", "\n"):
        if any(separator in cell for cell in cells):
            return separator
    several = is_plural(columns)
    vendor = names.vendor_of(sample.columns)
    if vendor and vendor.name == "Zendesk" and several and not any("," in c for c in cells):
        return " "
    with_commas = sorted(cell for cell in cells if "," in cell)
    alone = {issue_key(name) for name in [*cells, *issues]}
    parts = {issue_key(part) for cell in with_commas for part in cell.split(",")} - {""}
    if not parts or any(issue_key(cell) in map(issue_key, issues) for cell in with_commas):
        return None
    share_alone = len(parts & alone) / len(parts)
    if share_alone > 0.5 or (several and (share_alone > 0 or vendor)):
        return ","
    if share_alone == 0 and not several:
        return None
    raise InputError(
        f"{sample.name}: {shown(with_commas[0])} may be one label or several. "
        "Add --label-separator , or --label-separator none."
    )


def separator_named(stated: str) -> str | None:
    return {NONE: None, "space": " ", "tab": "\t"}.get(stated, stated)


def all_yes_or_no(
    sample: Sample, columns: Collection[str], max_strays: float = _MAX_STRAY_SHARE
) -> bool:
    """Whether the columns hold yes and no. Rows with a rare other word are left out later."""
    values = [value for column in columns for value in sample.values(column)]
    if any(isinstance(value, list | dict) for value in values):
        return False
    words = [word for word in map(_word, values) if word not in _MISSING]
    strays = [word for word in words if word not in _YES and word not in _NO]
    return (
        bool(words) and len(strays) <= max_strays * len(words) and not any(map(str.isdigit, strays))
    )


def has_answers(values: list[Any]) -> bool:
    """Whether at least half of the values are yes or no."""
    answers = sum(word in _YES or word in _NO for word in map(_word, values))
    return 2 * answers >= max(len(values), 1)


def _word(value: object) -> str:
    word = "" if is_blank(value) else normalize("NFKC", as_text(single(value))[:100])
    word = word.strip().lower()
    return number[1] if (number := _ZERO_OR_ONE.fullmatch(word)) else word.removesuffix(".0")


def _cells(value: Any) -> Iterator[str]:
    """The cells within a value that may still hold several labels."""
    if not isinstance(value, list | dict) and not is_blank(value) and _listed(value) is None:
        cell = clean_text(as_text(value), strip_html=True)
        if cell and cell.lower() not in _MISSING:
            yield cell


def _listed(value: Any) -> list[str] | None:
    """The names in a list or an object, or None for any other value."""
    if isinstance(value, dict):
        if (name := single(value)) is not value:
            return None if is_blank(name) else [clean_text(as_text(name))]
        if "nodes" in value:
            return _listed(value["nodes"])
        return [clean_text(name) for name, said in value.items() if _word(said) in _YES]
    if isinstance(value, list):
        named = (single(item) for item in value if item is not UNSET)
        return [clean_text(as_text(name)) for name in named if not isinstance(name, dict)]
    return None
