"""Writing CSV that a spreadsheet opens without running anything."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from numbers import Real
from typing import Protocol

from monitor.cases.example import UNPRINTABLE

# A spreadsheet set to another separator starts a new cell after ; or a tab or a line break.
_FORMULA = r"""(?='*+[ "]*+[=+\-@＝＋－＠])"""
_FORMULA_START = re.compile(rf"(^|[;\t\n]){_FORMULA}|^(?=\s)")
_GUARD = re.compile(rf"(^|[;\t\n])'{_FORMULA}")


class Writable(Protocol):
    def write(self, text: str, /) -> object: ...


def write_csv(rows: Iterable[Mapping[str, object]], columns: Sequence[str], out: Writable) -> None:
    r"""Writes a header and the rows. None, NaN and a missing key are empty cells.

    >>> import sys
    >>> write_csv([{"issue": "=1+1", "change": -0.5}], ["issue", "change", "share"], sys.stdout)
    issue,change,share
    '=1+1,-0.5,
    """
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(cell_text, columns))
    writer.writerows([cell_text(row.get(column)) for column in columns] for row in rows)


def unguarded(cell: str) -> str:
    """A cell without the apostrophes that `write_csv` put before formulas."""
    return _GUARD.sub(r"\1", cell)


def cell_text(value: object) -> str:
    """A value as `write_csv` writes it."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Real):
        return str(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, set | frozenset):
        value = sorted(value)
    if isinstance(value, list | tuple):
        value = "; ".join(map(str, value))
    elif isinstance(value, Mapping):
        value = "; ".join(f"{key}={item}" for key, item in value.items())
    text = UNPRINTABLE.sub("\ufffd", str(value).replace("\r\n", "\n").replace("\r", "\n"))
    return _FORMULA_START.sub(r"\1'", text)
