"""`monitor sources`"""

import time
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.cases.rejects import REJECTS_ADVICE
from monitor.cli.options import (
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    connect,
    pass_to_subcommand,
    read_settings,
    store_if_any,
)
from monitor.cli.output import (
    iso_time,
    note,
    print_listing,
    print_mapping,
    print_notes,
    progress_bar,
    say,
)
from monitor.cli.preview import case_row, preview_cases
from monitor.errors import UnavailableError, UsageError

if TYPE_CHECKING:
    from monitor.config import Settings
    from monitor.pipeline.sources.desks.poller import Poller

app = typer.Typer()
Name = Annotated[str, typer.Argument(metavar="NAME", help="As in [sources.NAME], or kafka.")]

_COLUMNS = ("name", "kind", "state", "heard", "trouble")
_PREVIEW_COLUMNS = ("id", "timestamp", "cost", "segments", "tags", "text", "problem")
_PATIENCE_SECONDS = 120
"""How long `read` goes on trying a help desk that fails without saying when to come back."""


@app.callback(invoke_without_command=True)
def sources(
    context: typer.Context,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Show how each help desk, topic and webhook is doing, or read one."""
    if context.invoked_subcommand:
        pass_to_subcommand(context, store, config, form)
        return
    from monitor.pipeline.sources.status import statuses

    settings = read_settings(config, store)
    with connect(settings) as opened, opened.reading() as db:
        found = statuses(db, settings, time.time())
    rows = [vars(each) | {"heard": each.heard and iso_time(each.heard)} for each in found]
    print_listing(rows, _COLUMNS, form)
    if not found:
        note("The settings name no source. docs/intake/sources.md shows how to add one.")


@app.command()
def read(
    name: Name,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the first tickets, and store nothing.")
    ] = False,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Read a help desk until it is up to date. `monitor run` does this by itself."""
    settings = read_settings(config, store)
    if dry_run:
        _preview(settings, name, form)
        return
    if name == "kafka" or not settings.source(name).is_polled:
        raise UsageError(f"{name} is not a help desk with a token. `monitor run` takes its cases.")
    from monitor.pipeline.ingest.batch import OUTCOMES
    from monitor.pipeline.models.refresh import refresh_estimates
    from monitor.pipeline.sources.desks.poller import Poller

    with (
        connect(settings, create=True) as opened,
        closing(Poller(opened, settings, name)) as poller,
    ):
        try:
            with progress_bar(f"Reading {name}"):
                _catch_up(poller, name)
        finally:
            stored = poller.stored
            if form is Format.table:
                say(str(stored))
            else:
                row = vars(stored.tally) | {"removed": stored.removed}
                print_listing([row], (*OUTCOMES, "removed"), form)
        refresh_estimates(opened, settings.trends)
    if stored.tally.rejected:
        note(REJECTS_ADVICE)


@app.command()
def rewind(name: Name, store: StoreOption = None, config: ConfigOption = None) -> None:
    """Have a source read from its start again. No case is counted twice."""
    from monitor.pipeline.sources import status

    settings = read_settings(config, store)
    with connect(settings) as opened, opened.writing() as db:
        status.rewind(db, settings, name)
    say(f"{name} will be read from its start.")


def _catch_up(poller: "Poller", name: str) -> None:
    started = time.time()
    while True:
        before = poller.state()
        pause = poller.step()
        if not poller.is_leading:
            raise UnavailableError(f"Another worker is reading {name}, or was within a minute.")
        state = poller.state()
        if state.trouble and state != before:  # Not an earlier run's, which may be mended now.
            failing_since = max(state.failing_since or 0, started)
            is_asked_to_wait = state.not_before > time.time() + 10
            is_hopeless = time.time() - failing_since > _PATIENCE_SECONDS and not is_asked_to_wait
            if state.refused or is_hopeless:
                raise UnavailableError(state.trouble)
            note(f"{state.trouble} Trying again.")
        if poller.is_idle:
            if state.recheck_trouble:
                raise UnavailableError(state.recheck_trouble)
            return
        time.sleep(pause)


def _preview(settings: "Settings", name: str, form: Format) -> None:
    from monitor.pipeline.sources.preview import preview

    with store_if_any(settings) as store:
        found = preview(store, settings, name, time.time)
    print_mapping(name, found.mapping)
    print_notes(found.notes)
    preview_cases(list(map(case_row, found.cases)), _PREVIEW_COLUMNS, form)
    note("Nothing was stored." if found.cases else f"{name} answers, but gave no tickets.")
