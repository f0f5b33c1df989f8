"""`monitor issues`: list the issues as a tree, and arrange them."""

from typing import TYPE_CHECKING, Annotated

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
from monitor.cli.output import Row, indented, note, print_listing, say
from monitor.errors import UsageError
from monitor.prose import first_few, plural

if TYPE_CHECKING:
    from monitor.config import Settings
    from monitor.store.engine.database import Db, Store

app = typer.Typer()


@app.callback(invoke_without_command=True)
def issues(
    context: typer.Context,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """List the issues, each under its parent."""
    if context.invoked_subcommand:
        pass_to_subcommand(context, store, config, form)
        return

    from collections import Counter

    from monitor.store.examples import issues as stored
    from monitor.store.examples import parents

    with connect(read_settings(config, store)) as opened, opened.reading() as db:
        names = {each.id: each.name for each in stored.listed(db) if not each.retired}
        tree = parents.tree(db).among(names)
        short_names = parents.short_names(db, tree)
        accepted = Counter(name for each in parents.inherited_examples(db) for name in each.labels)
        if unnested := len(parents.unnested(db)):
            note(
                f"`monitor issues nest` would put {plural(unnested, 'issue')} under the parents "
                "that their names spell."
            )
        _note_training(db)
    order = tree.in_order(sorted(names, key=lambda issue: names[issue].casefold()))
    shown = {names[i]: indented(short_names[i], len(tree.above(i))) for i in order}
    rows = [
        {
            "issue": names[issue],
            "parent": names.get(tree.parents.get(issue, 0)),
            "positives": accepted[names[issue]],
        }
        for issue in order
    ]

    def for_table(row: Row) -> Row:
        return {"issue": shown[row["issue"]], "positives": row["positives"]}

    if not rows:
        note("There are no issues yet. `monitor train FILE` makes them from a file's labels.")
    print_listing(rows, ("issue", "parent", "positives"), form, for_table)


@app.command()
def move(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="The issues to move.")],
    under: Annotated[
        str | None, typer.Option(metavar="NAME", help="Their parent. A new name makes one.")
    ] = None,
    top: Annotated[bool, typer.Option("--top", help="Leave them with no parent.")] = False,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Put issues under a parent, or back at the top. No example changes."""
    from monitor.store.examples import issues as stored
    from monitor.store.examples import parents

    if top == (under is not None):
        raise UsageError("Give either --under NAME or --top.")
    settings = read_settings(config, store)
    with connect(settings) as opened:
        with opened.writing() as db:
            moved = [stored.named(db, name) for name in names]
            for issue in moved:
                parents.move(db, issue.id, under)
            where = "at the top" if under is None else f"under {stored.named(db, under).name}"
        for issue in moved:
            say(f"{issue.name} is {where}.")
        _follow(opened, settings)


@app.command()
def nest(store: StoreOption = None, config: ConfigOption = None) -> None:
    """Put each issue at the top that is named `parent > child` under that parent."""
    from monitor.store.examples import parents

    settings = read_settings(config, store)
    with connect(settings) as opened:
        with opened.writing() as db:
            moved = parents.nest(db)
        say(f"Moved {plural(moved, 'issue')}.")
        _follow(opened, settings)


def _follow(store: "Store", settings: "Settings") -> None:
    """With no service running, nothing else would bring the tags and the SQL view up to date."""
    from monitor.pipeline.models.refresh import refresh_estimates

    refresh_estimates(store, settings.trends)
    with store.reading() as db:
        _note_training(db)


def note_rearranged(names: list[str]) -> None:
    if names:
        some = first_few(names)
        note(f"The issues under {some} have changed. Run `monitor train` for a model of that.")


def _note_training(db: "Db") -> None:
    from monitor.store.models import models
    from monitor.trends.parents import needing_training

    if active := models.in_state(db, "active"):
        note_rearranged(list(needing_training(db, models.load(db, active)).values()))
