"""Reading files of examples, which `train` and `audit` share."""

import csv
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli.output import note, print_mapping, print_notes
from monitor.prose import plural

if TYPE_CHECKING:
    from monitor.cases.example import Drawn, Example
    from monitor.config import Settings
    from monitor.reading.labels.example_files import ExampleFile
    from monitor.store.engine.database import Store
    from monitor.store.examples.span import Span

_PROBLEMS_SHOWN = 5
_NOTES_SHOWN = 20


Blank = Literal["none", "unlabelled"]
IssuesOption = Annotated[
    list[str] | None,
    typer.Option(metavar="A,B", help="The issues judged. Default: those that the files name."),
]
BlankOption = Annotated[
    Blank | None, typer.Option(help="Whether an empty label means no issue or not labelled.")
]
NoneOption = Annotated[
    list[str] | None, typer.Option(metavar="A,B", help="Categories that mean no issue.")
]


def read_files(
    files: list[Path] | None,
    settings: "Settings",
    issues: list[str] | None,
    blank: Blank | None,
    none: list[str] | None,
    drawn: "Drawn",
    limit: int | None = None,
) -> list["ExampleFile"]:
    """Tells how the files were read and what was left out, without saying anything twice."""
    from monitor.reading.labels.example_files import read_example_files

    read = read_example_files(
        files or (),
        settings,
        issues=split_names(issues) or None,
        blank=blank,
        none=split_names(none),
        drawn=drawn,
        limit=limit,
    )
    alike: dict[tuple[tuple[str, str], ...], list[ExampleFile]] = {}
    for file in read:
        alike.setdefault(tuple(file.mapping.items()), []).append(file)
    for group in alike.values():
        _print_reading(group)
    return read


def keep_examples(
    store: "Store",
    files: Sequence["ExampleFile"],
    blank: Blank | None,
    none: list[str] | None,
    retire: Sequence[str] = (),
) -> None:
    """Tells of whatever in the store is at odds with the files and their flags."""
    from monitor.pipeline.models.training.keeping import keep_files

    kept = keep_files(store, files, blank=blank, none=split_names(none), retire=retire)
    for line in kept.notes:
        note(line)
    if any(line.endswith(("was retired.", "retire it.")) for line in kept.notes):
        note("`monitor train --retire NAME` keeps an issue out.")


def take_from_tags(
    store: "Store",
    settings: "Settings",
    issues: list[str] | None,
    none: list[str] | None,
    drawn: "Drawn",
    days: "Span",
    *,
    dry_run: bool,
) -> list["Example"]:
    from monitor.pipeline.tags.teaching import take_examples

    taken = take_examples(
        store,
        settings,
        wanted=split_names(issues),
        none=split_names(none),
        drawn=drawn,
        days=days,
        dry_run=dry_run,
    )
    note("Reading the stored cases' tags")
    print_notes([*taken.notes, plural(len(taken.examples), "example")])
    return taken.examples


def _print_reading(files: Sequence["ExampleFile"]) -> None:
    """Of files that were read in the same way."""
    more = f" and {plural(len(files) - 1, 'more file')}" if len(files) > 1 else ""
    print_mapping(files[0].name + more, files[0].mapping)
    said_of = Counter(line for file in files for line in file.notes)
    notes: dict[str, None] = {}
    problems = []
    for file in files:
        where = f"{file.name}, " if more else ""
        notes |= {
            line if said_of[line] == len(files) else f"{file.name}: {line}": None
            for line in file.notes
        }
        problems += [f"Left out {where}{problem}" for problem in file.problems]
    _print_first(list(notes), _NOTES_SHOWN)
    print_notes([plural(sum(len(file.examples) for file in files), "example")])
    _print_first(problems, _PROBLEMS_SHOWN)


def _print_first(lines: Sequence[str], most: int) -> None:
    print_notes(lines[:most])
    if len(lines) > most:
        print_notes([f"… and {len(lines) - most:,} more."])


def split_names(given: list[str] | None) -> list[str]:
    """Names are separated by commas. One that holds a comma may go in double quotes.

    >>> split_names(['a, b', '"Hand, left"'])
    ['a', 'b', 'Hand, left']
    """
    rows = csv.reader((" ".join(each.splitlines()) for each in given or ()), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]
