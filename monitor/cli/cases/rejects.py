"""monitor rejects"""

from itertools import islice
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
from monitor.cli.reading import Reading, with_replay_flags
from monitor.prose import plural

if TYPE_CHECKING:
    from monitor.store.cases.rejects import KeptReject

app = typer.Typer()
SourceOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only those of this file or topic[partition].")
]

REJECTS_ADVICE = (
    "`monitor rejects` lists the rejects, and `monitor rejects replay` reads them again."
)
_COLUMNS = ("source", "row", "reason", "id", "received", "record")
_TABLE_ROWS = 50


@app.callback(invoke_without_command=True)
def rejects(
    context: typer.Context,
    source: SourceOption = None,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """List and replay the records that could not be read."""
    if context.invoked_subcommand:
        pass_to_subcommand(context, store, config, source=source)
        return
    from monitor.store.cases import rejects as stored

    with connect(read_settings(config, store)) as opened, opened.reading() as db:
        total, rows = stored.count(db, source), map(_row, stored.each(db, source))
        if form is not Format.table:
            print_listing(rows, _COLUMNS, form)
            return
        print_listing(islice(rows, _TABLE_ROWS), _COLUMNS[:3], form)
    if total > _TABLE_ROWS:
        note(f"… and {total - _TABLE_ROWS:,} more. --format csv gives all, with their records.")
    elif not total:
        note("There are no rejects.")


@app.command()
@with_replay_flags
def replay(
    source: SourceOption = None,
    store: StoreOption = None,
    config: ConfigOption = None,
    *,
    reading: Reading,
) -> None:
    """Read the rejects again with today's settings and these flags."""
    from monitor.pipeline.ingest.replay import replay_rejects
    from monitor.pipeline.models.refresh import refresh_estimates

    settings = read_settings(config, store, **reading)
    with connect(settings) as opened, progress_bar("Replaying"):
        tally = replay_rejects(opened, settings, source)
        refresh_estimates(opened, settings.trends)
    say(str(tally))


@app.command()
def clear(
    source: SourceOption = None, store: StoreOption = None, config: ConfigOption = None
) -> None:
    """Delete rejects that will never be readable."""
    from monitor.store.cases import rejects as stored

    with connect(read_settings(config, store)) as opened, opened.writing() as db:
        cleared = stored.clear(db, source)
    say(f"Deleted {plural(cleared, 'reject')}.")


def _row(kept: "KeptReject") -> dict[str, Any]:
    return {
        "source": kept.reject.origin.source,
        "row": kept.reject.origin.position,
        "reason": kept.reject.reason,
        "id": kept.reject.case_id,
        "received": iso_time(kept.received),
        "record": kept.reject.raw.decode(errors="backslashreplace"),
    }
