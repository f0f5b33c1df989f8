"""`monitor bases`: series to divide by, such as active users or units sold."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli.options import (
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    connect,
    parse_day,
    pass_to_subcommand,
    read_settings,
)
from monitor.cli.output import Row, note, print_listing, say
from monitor.errors import UsageError

if TYPE_CHECKING:
    from monitor.trends.bases.keeping import Kept

app = typer.Typer()

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="Such as 'active users'.")]
KindOption = Annotated[
    Literal["level", "total"] | None,
    typer.Option(help="For a new base: a level is averaged over a window, and a total adds up."),
]
EveryOption = Annotated[
    Literal["day", "week", "month"] | None,
    typer.Option(help="What each value is of. Default: as stored, or as the days show."),
]
ColumnOption = Annotated[str | None, typer.Option(metavar="NAME", help="Default: recognised.")]


@app.callback(invoke_without_command=True)
def bases(
    context: typer.Context,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """List the bases: series to divide by, such as active users or units sold."""
    if context.invoked_subcommand:
        pass_to_subcommand(context, store, config, form)
        return

    from monitor.cases.days import to_date
    from monitor.store import bases as stored
    from monitor.trends.bases.keeping import gaps

    with connect(read_settings(config, store)) as opened, opened.reading() as db:
        rows = [
            {
                **vars(base),
                "first_day": str(to_date(base.values[0].first_day)) if base.values else None,
                "last_day": str(to_date(base.values[-1].last_day)) if base.values else None,
                "values": len(base.values),
                "gaps": len(gaps(base)),
            }
            for base in stored.listed(db)
        ]
    if not rows:
        note("There is no base yet. `monitor bases load FILE --kind level` reads one.")
    print_listing(rows, ("name", "kind", "every", "first_day", "last_day", "values", "gaps"), form)


@app.command()
def load(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Days and numbers; - is stdin.")],
    name: Annotated[str | None, typer.Option(help="Default: that of the numbers' column.")] = None,
    kind: KindOption = None,
    every: EveryOption = None,
    day_column: ColumnOption = None,
    value_column: ColumnOption = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read 01/02/2026.")
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None, typer.Option(help="The decimal mark.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1252.")] = None,
    separator: Annotated[str | None, typer.Option(help="Between cells, or 'tab'.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Read a base from a file. Its values replace those stored for the same days."""
    from monitor.reading.base_files import read_base_file
    from monitor.trends.bases.keeping import keep_values
    from monitor.trends.before_after.spans import today

    spelling = {"date_order": date_order, "decimal": decimal, "encoding": encoding}
    settings = read_settings(
        config, store, input=spelling | {"separator": separator, "sheet": sheet}
    )
    read = read_base_file(file, settings, day_column=day_column, value_column=value_column)
    note("Read as " + "; ".join(f"{part}: {column}" for part, column in read.mapping.items()))
    for line in read.notes:
        note(line)
    with connect(settings, create=True) as opened, opened.writing() as db:
        day, step = today(db, settings, time.time()), every or read.every
        kept = keep_values(db, read.named(name), read.values, day, kind=kind, every=step)
    _tell(kept)


@app.command("set")
def set_value(
    name: NameArgument,
    value: Annotated[str, typer.Argument(metavar="VALUE", help="A number, or 'none' for a gap.")],
    day: Annotated[
        str | None,
        typer.Option("--day", metavar="DAY", help="Any day of its period. Default: today."),
    ] = None,
    kind: KindOption = None,
    every: EveryOption = None,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Set one day's, week's or month's value, as from a nightly job."""
    from monitor.trends.bases.keeping import keep_values
    from monitor.trends.before_after.spans import today

    settings, given = read_settings(config, store), parse_day("--day", day)
    try:
        number = None if value.lower() == "none" else float(value)
    except ValueError:
        raise UsageError(f"VALUE is {value!r}, which is not a number such as 48200.") from None
    with connect(settings, create=True) as opened, opened.writing() as db:
        now = today(db, settings, time.time())
        dated = [(now if given is None else given, number)]
        kept = keep_values(db, name, dated, now, kind=kind, every=every)
    _tell(kept)


@app.command()
def show(
    name: NameArgument,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """List a base's values."""
    from monitor.cases.days import to_date
    from monitor.store import bases as stored

    with connect(read_settings(config, store)) as opened, opened.reading() as db:
        base = stored.named(db, name)
    rows = [
        {"first_day": str(to_date(first)), "last_day": str(to_date(last)), "value": value}
        for first, last, value in base.values
    ]
    print_listing(rows, ("first_day", "last_day", "value"), form, _as_table)


@app.command()
def remove(name: NameArgument, store: StoreOption = None, config: ConfigOption = None) -> None:
    """Delete a base and its values."""
    from monitor.store import bases as stored

    with connect(read_settings(config, store)) as opened, opened.writing() as db:
        base = stored.named(db, name)
        stored.remove(db, base.id)
    say(f"Removed {base.name}.")


def _as_table(row: Row) -> Row:
    return {**row, "value": f"{row['value']:,.15g}"}


def _tell(kept: "Kept") -> None:
    from monitor.trends.bases.keeping import kept_in_words

    say(f"Stored {kept_in_words(kept)}")
    for line in kept.notes:
        note(line)
