"""Reading files of examples, which `train` and `audit` share."""

import csv
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.output import note
from monitor.cli.reading import print_mapping, print_notes
from monitor.prose import plural

if TYPE_CHECKING:
    from monitor.cases.example import Drawn, Example
    from monitor.config import Settings
    from monitor.store.database import Store

_PROBLEMS_SHOWN = 5


class Blank(StrEnum):
    none = "none"
    unlabelled = "unlabelled"


IssuesOption = Annotated[
    list[str] | None,
    typer.Option(metavar="A,B", help="The issues judged. Default: those that a file names."),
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
) -> list["Example"]:
    """Tells how each file was read, and what was left out."""
    from monitor.cases.example_files import read_examples

    examples = []
    for path in files or ():
        file = read_examples(
            path,
            settings,
            issues=split_names(issues) or None,
            blank=blank.value if blank else None,
            none=split_names(none),
            drawn=drawn,
        )
        print_mapping(file.name, file.mapping)
        print_notes([*file.notes, plural(len(file.examples), "example")])
        print_notes(f"Left out {problem}" for problem in file.problems[:_PROBLEMS_SHOWN])
        if len(file.problems) > _PROBLEMS_SHOWN:
            print_notes([f"… and {len(file.problems) - _PROBLEMS_SHOWN:,} more."])
        examples += file.examples
    return examples


def keep_examples(store: "Store", new: Sequence["Example"], retire: Sequence[str] = ()) -> None:
    from monitor.pipeline.retrain import add_examples

    if passed_over := len(new) - add_examples(store, new, retire):
        note(f"Passed over {plural(passed_over, 'example')} that had been forgotten.")


def split_names(given: list[str] | None) -> list[str]:
    """Names are separated by commas. One that holds a comma goes in double quotes.

    >>> split_names(['a, b', '"Hand, left"'])
    ['a', 'b', 'Hand, left']
    """
    rows = csv.reader((" ".join(each.splitlines()) for each in given or ()), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]
