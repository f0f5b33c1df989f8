"""monitor uploads"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from monitor.cli.options import (
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    connect,
    pass_to_subcommand,
    read_settings,
)
from monitor.cli.output import iso_time, note, print_listing, progress_bar, say

if TYPE_CHECKING:
    from monitor.store.cases.uploads import Upload

app = typer.Typer()

_COLUMNS = ("number", "name", "received", "new", "replaced", "unchanged", "rejected")
_TABLE_ROWS = 50


@app.callback(invoke_without_command=True)
def uploads(
    context: typer.Context,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """List the files of cases that were stored, newest first, and take one back."""
    if context.invoked_subcommand:
        pass_to_subcommand(context, store, config, form)
        return
    from monitor.store.cases import uploads as stored

    with connect(read_settings(config, store)) as opened, opened.reading() as db:
        total = stored.count(db)
        listed = stored.listed(db, limit=_TABLE_ROWS if form is Format.table else None)
    print_listing(map(_row, listed), _COLUMNS, form)
    if total > len(listed):
        note(f"… and {total - len(listed):,} more. --format csv gives all.")
    elif not total:
        note("There are no uploads.")


@app.command("take-back")
def take_back(
    numbers: Annotated[
        list[int], typer.Argument(metavar="NUMBER...", help="As `monitor uploads` lists them.")
    ],
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Remove the cases that an upload brought, and undo its changes. It can be sent again."""
    from monitor.pipeline.ingest import taking_back
    from monitor.pipeline.ingest.ingester import Ingester
    from monitor.store.cases import uploads as stored

    settings = read_settings(config, store)
    with connect(settings) as opened:
        with opened.reading() as db:
            chosen = [stored.get(db, number) for number in sorted(set(numbers), reverse=True)]
        for upload in chosen:
            with progress_bar(upload.name):
                done = taking_back.take_back(Ingester(opened, settings), upload.number)
            say(f"Took back {upload.name}. {done}")


def _row(upload: "Upload") -> dict[str, Any]:
    return vars(upload) | {"received": iso_time(upload.received)}
