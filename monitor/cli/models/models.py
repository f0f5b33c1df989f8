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
from monitor.cli.output import Row, iso_time, note, print_listing, print_table, progress_bar, say
from monitor.errors import NotFoundError, UsageError
from monitor.prose import percent, points

if TYPE_CHECKING:
    from monitor.config import Settings
    from monitor.store.engine.database import Db, Store
    from monitor.store.models.models import ModelInfo

app = typer.Typer()
Number = Annotated[int, typer.Argument(help="The model's number.")]

_COLUMNS = ("model", "state", "active", "created", "issues", "complete", "scored")
_MOVEMENT_COLUMNS = ("issue", "mean_before", "mean_after", "mean_move", "largest_move")


@app.callback(invoke_without_command=True)
def models(
    context: typer.Context,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """List, compare, activate and roll back models."""
    if context.invoked_subcommand:
        pass_to_subcommand(context, store, config, form=form)
        return
    from monitor.store.models import models as stored

    with connect(read_settings(config, store)) as opened, opened.reading() as db:
        rows = [_describe(db, info) for info in stored.listed(db)]
    if not rows:
        note("There is no model yet. Run `monitor train FILE` on some examples.")
    print_listing(rows, _COLUMNS, form, _model_row)


@app.command()
def activate(number: Number, store: StoreOption = None, config: ConfigOption = None) -> None:
    """Switch to a model, first scoring any cases that it does not cover."""
    settings = read_settings(config, store)
    with connect(settings) as opened:
        _switch(opened, settings, number)


@app.command()
def rollback(store: StoreOption = None, config: ConfigOption = None) -> None:
    """Switch back to the model that was active before."""
    from monitor.store.models import models as stored

    settings = read_settings(config, store)
    with connect(settings) as opened:
        with opened.reading() as db:
            previous = stored.in_state(db, "previous")
        if previous is None:
            raise NotFoundError("There is no previous model to roll back to.")
        _switch(opened, settings, previous.number)


@app.command()
def rebuild(
    number: Annotated[
        int | None, typer.Argument(help="An archived model to make the candidate.")
    ] = None,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Finish an interrupted rebuild, or rebuild an archived model without activating it."""
    from monitor.store.models import models as stored

    settings = read_settings(config, store)
    with connect(settings) as opened:
        if number is not None:
            _request(opened, settings, number, activate=False)
        with opened.reading() as db:
            info = stored.in_state(db, "candidate") if number is None else stored.get(db, number)
        if info is None:
            say("No rebuild is under way.")
        else:
            complete_rebuild(opened, settings, info.number)


@app.command()
def compare(
    number: Annotated[
        int | None, typer.Argument(help="Default: the candidate, or else the previous model.")
    ] = None,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Show how far another live model's history is from the active one's."""
    from monitor.store.models import models as stored
    from monitor.trends.history import require_history

    settings = read_settings(config, store)
    with connect(settings) as opened, opened.reading() as db:
        active = require_history(db).number
        if number is None:
            other = stored.in_state(db, "candidate") or stored.in_state(db, "previous")
            if other is None:
                raise NotFoundError("There is no other live model to compare with.")
            number = other.number
        if number == active:
            raise UsageError(f"Model {number} is the active one. Name another.")
        print_movement(db, settings, min(active, number), max(active, number), form)


def complete_rebuild(store: "Store", settings: "Settings", number: int) -> None:
    from monitor.pipeline.models import rebuild as rebuilding
    from monitor.store.models import models as stored

    try:
        with progress_bar(f"Scoring the history with model {number}") as progress:
            rebuilding.rebuild(store, settings, number, progress=progress)
    except KeyboardInterrupt:
        note("Interrupted. `monitor models rebuild` or `monitor run` goes on from here.")
        raise
    with store.reading() as db:
        active = stored.get(db, number).state == "active"
    if active:
        say(f"Model {number} is active.")
    else:
        say(f"Model {number} is ready. `monitor models activate {number}` switches to it.")


def print_movement(
    db: "Db", settings: "Settings", before: int, after: int, form: Format = Format.table
) -> None:
    from dataclasses import asdict

    from monitor.trends.comparison import compare_histories
    from monitor.trends.history import require_history

    histories = require_history(db, before), require_history(db, after)
    rows = [asdict(each) for each in compare_histories(*histories, settings.trends)]
    if form is not Format.table:
        print_listing(rows, _MOVEMENT_COLUMNS, form)
        return
    if rows:
        say(f"How far the history moved from model {before} to model {after}:")
    print_table(
        [
            {
                "issue": row["issue"],
                f"mean share, model {before}": percent(row["mean_before"]),
                f"model {after}": percent(row["mean_after"]),
                "mean move": points(row["mean_move"]),
                "largest move": points(row["largest_move"]),
            }
            for row in rows
        ]
    )


def _switch(store: "Store", settings: "Settings", number: int) -> None:
    _request(store, settings, number, activate=True)
    complete_rebuild(store, settings, number)


def _request(store: "Store", settings: "Settings", number: int, *, activate: bool) -> None:
    from monitor.pipeline.models.rebuild import request_rebuild
    from monitor.pipeline.models.training.retrain import later_start
    from monitor.store.models import models as stored

    with store.reading() as db:
        if stored.get(db, number).state == "archived":
            for warning in later_start(db, settings.time_zone):
                note(warning)
    request_rebuild(store, number, activate=activate)


def _describe(db: "Db", info: "ModelInfo") -> dict[str, Any]:
    from monitor.store.models import chunks
    from monitor.store.models import models as stored

    rebuilding = chunks.remain(db, info.number)
    scored = min(info.cases_scored / max(info.cases_to_score, 1), 1.0) if rebuilding else 1.0
    return {
        "model": info.number,
        "state": info.state,
        "active": info.state == "active",
        "created": iso_time(info.created),
        "issues": len(stored.report(db, info.number).get("issues", ())),
        "complete": info.state != "archived" and not rebuilding,
        "scored": None if info.state == "archived" else scored,
    }


def _model_row(row: Row) -> Row:
    shown = {name: row[name] for name in ("model", "state", "created", "issues")}
    return shown | {"history scored": percent(row["scored"])}
