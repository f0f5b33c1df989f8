from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cases.stated_draw import StatedDraw, stated_draw
from monitor.cli.models.audit import print_findings
from monitor.cli.models.example_days import example_span, keep_span
from monitor.cli.models.examples import (
    BlankOption,
    IssuesOption,
    NoneOption,
    keep_examples,
    read_files,
    split_names,
    take_from_tags,
)
from monitor.cli.models.method import print_choice
from monitor.cli.models.models import complete_rebuild, print_movement
from monitor.cli.options import ConfigOption, StoreOption, connect, parse_days, read_settings
from monitor.cli.output import note, print_table, progress_bar, say
from monitor.cli.preview import preview_examples
from monitor.cli.reading import Reading, with_example_flags
from monitor.errors import UsageError
from monitor.prose import percent, points

if TYPE_CHECKING:
    from monitor.config import Settings
    from monitor.model.training.advice import TrainingReport
    from monitor.store.engine.database import Store


@with_example_flags
def train(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="Labelled cases, in a format that ingest reads."),
    ] = None,
    from_tags: Annotated[
        bool, typer.Option("--from-tags", help="Take examples from the stored cases' tags.")
    ] = False,
    first: Annotated[
        str | None, typer.Option("--from", metavar="DAY", help="From now on, use no older example.")
    ] = None,
    last: Annotated[
        str | None, typer.Option("--to", metavar="DAY", help="From now on, use no newer example.")
    ] = None,
    all_days: Annotated[bool, typer.Option("--all-days", help="Lift --from and --to.")] = False,
    random: Annotated[
        bool, typer.Option("--random", help="The files are a random sample of the stream.")
    ] = False,
    drawn: Annotated[
        StatedDraw | None,
        typer.Option(
            help="How the files' examples were chosen. Without it, training works that out."
        ),
    ] = None,
    issues: IssuesOption = None,
    blank: BlankOption = None,
    none: NoneOption = None,
    retire: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Leave these issues out from now on.")
    ] = None,
    activate: Annotated[
        bool, typer.Option(help="Switch to the new model when it is ready.")
    ] = True,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the files are read; store nothing.")
    ] = False,
    store: StoreOption = None,
    config: ConfigOption = None,
    *,
    reading: Reading,
) -> None:
    """Train a model, and re-quantify the whole history with it.

    The files' examples are added to those in the store, and the model learns from them all.
    """
    settings = read_settings(config, store, **reading)
    days = parse_days(first, last, all_days=all_days)
    if from_tags and (files or blank):
        raise UsageError("--from-tags reads no file, so it takes neither FILE nor --blank.")
    if dry_run and not (files or from_tags):
        raise UsageError("--dry-run shows how a file is read, so name one.")
    if drawn and not (files or from_tags):
        raise UsageError("--drawn says how a file's examples were chosen, so name one.")
    draw = stated_draw(drawn, random=random)
    read = read_files(files, settings, issues, blank, none, draw)
    if dry_run and files:
        preview_examples([example for file in read for example in file.examples])
        return
    with connect(settings, create=bool(files)) as opened:
        span = example_span(opened, *days, lift=all_days)
        if from_tags:
            taken = take_from_tags(opened, settings, issues, none, draw, span, dry_run=dry_run)
            if dry_run:
                preview_examples(taken)
                return
        keep_examples(opened, read, blank, none, split_names(retire))
        if all_days or first or last:
            keep_span(opened, settings, span)
        train_and_switch(opened, settings, activate=activate)


def train_and_switch(store: "Store", settings: "Settings", *, activate: bool) -> None:
    from monitor.pipeline.models.audit import audit
    from monitor.pipeline.models.choosing import method_choice
    from monitor.pipeline.models.training.retrain import publish, train_model
    from monitor.pipeline.models.training.training_lease import TrainingLease
    from monitor.store.models import models
    from monitor.trends.history import require_history

    with store.reading() as db:
        before = models.in_state(db, "active")
    if before and (found := audit(store, settings)).findings:
        say(f"How far off model {found.model} has been, by random examples that it has not seen:")
        print_findings(found)
        say()
    lease = TrainingLease(store)
    lease.wait(lambda: note("Another training is under way. This one starts when it has ended."))
    with lease.kept():
        with progress_bar("Training"):
            trained = train_model(store, settings)
        _print_report(trained.report)
        number = publish(store, trained, activate=activate, check=lease.require)
    # The rebuild loads the stored copy, and a large model should not be held twice.
    del trained
    complete_rebuild(store, settings, number)
    with store.reading() as db:
        if before and {before.number, number} <= {info.number for info in models.live(db)}:
            print_movement(db, settings, before.number, number)
        print_choice(method_choice(db, settings.trends, require_history(db, number)))


def _print_report(report: "TrainingReport") -> None:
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
