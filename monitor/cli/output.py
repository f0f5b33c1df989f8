"""Printing: listings go to standard output, progress and notes to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from monitor.cli.options import Format
from monitor.prose import NULL

if TYPE_CHECKING:
    from monitor.store.engine.database import Db

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FIGURE = re.compile(r"[-+−±]?\d[\d,.]*(%| points?)?( to [-\d,.]+%?)?|–|")

Row = Mapping[str, Any]


def printable(text: str) -> str:
    r"""Users' text with its control characters spelled out, so that it cannot drive a terminal.

    >>> print(printable("red\x1b[31m"))
    red\x1b[31m
    """
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def say(message: str = "") -> None:
    """A line of the command's result."""
    print(printable(message))


def note(message: str) -> None:
    """A line about the work, which a program that reads the result should not get."""
    sys.stdout.flush()
    print(printable(message), file=sys.stderr)


def note_if_made_up(db: "Db") -> None:
    from monitor.store.workers import facts

    if facts.get(db, facts.MADE_UP):
        note("These cases are made up.")


def print_mapping(name: str, mapping: Mapping[str, str]) -> None:
    """Which column of a file or source holds each part of a case."""
    note(f"Reading {name}")
    for part, columns in mapping.items():
        note(f"  {part:<10} {columns}")


def print_notes(notes: Iterable[str]) -> None:
    for line in notes:
        note(f"  {line}")


def iso_time(seconds: float) -> str:
    """A clock's time in a listing.

    >>> iso_time(90.5)
    '1970-01-01T00:01:30+00:00'
    """
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def indented(name: str, depth: int) -> str:
    """An issue's name in a table that lists each parent's children beneath it."""
    return "  " * depth + name


def print_listing(
    rows: Iterable[Row],
    columns: Sequence[str],
    form: Format,
    as_table: Callable[[Row], Row] | None = None,
) -> None:
    """`as_table` rewrites a row for people to read; its keys become the table's headings."""
    if form is Format.json:
        print("[", end="")
        for position, row in enumerate(rows):
            values = json.dumps({column: row[column] for column in columns}, allow_nan=False)
            print(",\n" if position else "\n", values, sep="", end="")
        print("\n]")
    elif form is Format.csv:
        from monitor.reading.formats.spreadsheet import write_csv

        write_csv(rows, columns, sys.stdout)
    else:
        shown = as_table or (lambda row: {column: row[column] for column in columns})
        print_table([shown(row) for row in rows])


def print_table(rows: Sequence[Row]) -> None:
    """Aligned columns, headed by the first row's keys. Nothing is cut to fit the screen."""
    from rich.cells import cell_len

    if not rows:
        return
    columns = []
    for heading in rows[0]:
        cells = [_cell(row[heading]) for row in rows]
        figures = all(_FIGURE.fullmatch(cell) for cell in cells)
        cells.insert(0, printable(heading))
        width = max(map(cell_len, cells))
        gaps = [" " * (width - cell_len(cell)) for cell in cells]
        columns.append([g + c if figures else c + g for g, c in zip(gaps, cells, strict=True)])
    heading, *lines = ("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
    print(f"\x1b[1m{heading}\x1b[0m" if sys.stdout.isatty() else heading, *lines, sep="\n")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function to call with how much is done, and of how much if that is known."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(printable(label), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _cell(value: Any) -> str:
    if value is None:
        return NULL
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else printable(str(value))
