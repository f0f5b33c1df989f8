import csv
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.models import complete_rebuild, print_movement
from monitor.cli.options import ConfigOption, StoreOption, connect, read_settings
from monitor.cli.output import note, percent, plural, points, print_table, progress_bar, say
from monitor.cli.reading import Reading, print_mapping, print_notes, with_example_flags

if TYPE_CHECKING:
    from monitor.config import Settings
    from monitor.model.advice import TrainingReport
    from monitor.store.database import Store

_PROBLEMS_SHOWN = 5


class Blank(StrEnum):
    none = "none"
    unlabelled = "unlabelled"


@with_example_flags
def train(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="Labelled cases, in a format that ingest reads."),
    ] = None,
    random: Annotated[
        bool, typer.Option("--random", help="The files are a random sample of the stream.")
    ] = False,
    issues: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="The issues judged. Default: those that a file names."),
    ] = None,
    blank: Annotated[
        Blank | None, typer.Option(help="Whether an empty label means no issue or not labelled.")
    ] = None,
    none: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Categories that mean no issue.")
    ] = None,
    retire: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Leave these issues out from now on.")
    ] = None,
    activate: Annotated[
        bool, typer.Option(help="Switch to the new model when it is ready.")
    ] = True,
    store: StoreOption = None,
    config: ConfigOption = None,
    *,
    reading: Reading,
) -> None:
    """Train a model, and re-quantify the whole history with it.

    The files' examples are added to those in the store, and the model learns from them all.
    """
    from monitor.cases.example_files import read_examples
    from monitor.pipeline.retrain import add_examples

    settings = read_settings(config, store, **reading)
    examples = []
    for path in files or ():
        file = read_examples(
            path,
            settings,
            issues=split_names(issues) or None,
            blank=blank.value if blank else None,
            none=split_names(none),
            drawn="random" if random else "unknown",
        )
        print_mapping(file.name, file.mapping)
        print_notes([*file.notes, plural(len(file.examples), "example")])
        print_notes(f"Left out {problem}" for problem in file.problems[:_PROBLEMS_SHOWN])
        if len(file.problems) > _PROBLEMS_SHOWN:
            print_notes([f"… and {len(file.problems) - _PROBLEMS_SHOWN:,} more."])
        examples += file.examples

    with connect(settings, create=bool(files)) as opened:
        if passed_over := len(examples) - add_examples(opened, examples, split_names(retire)):
            note(f"Passed over {plural(passed_over, 'example')} that had been forgotten.")
        train_and_switch(opened, settings, activate=activate)


def split_names(given: list[str] | None) -> list[str]:
    """Names are separated by commas. One that holds a comma goes in double quotes.

    >>> split_names(['a, b', '"Hand, left"'])
    ['a', 'b', 'Hand, left']
    """
    rows = csv.reader((" ".join(each.splitlines()) for each in given or ()), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def train_and_switch(store: "Store", settings: "Settings", *, activate: bool = True) -> None:
    """Train on the store's examples, and tell of each step."""
    from monitor.pipeline.retrain import publish, train_model
    from monitor.store import models

    with progress_bar("Training"):
        trained = train_model(store, settings)
    print_report(trained.report)
    with store.reading() as db:
        before = models.in_state(db, "active")
    number = publish(store, trained, activate=activate)
    complete_rebuild(store, settings, number)
    with store.reading() as db:
        if before and models.get(db, before.number).state != "archived":
            print_movement(db, settings, before.number, number)


def print_report(report: "TrainingReport") -> None:
    print_table(
        [
            {
                "issue": issue.name,
                "positives": issue.positives,
                "negatives": issue.negatives,
                "separation (AUC)": f"{issue.auc:.3f}",
                "share": percent(issue.share),
                "error to expect": points(issue.expected_error),
            }
            for issue in sorted(report.issues, key=lambda issue: issue.name)
        ]
    )
    for issue in report.issues:
        if issue.advice:
            say(f"{issue.name} {issue.advice}.")
    for name, reason in report.left_out.items():
        say(f"{name} was left out: it {reason}.")
    for line in report.notes:
        say(line)
