"""`monitor segments`: issues by segment value, and segments that are derived from the text."""

import time
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli.options import (
    ConfigOption,
    CostMethodOption,
    Format,
    FormatOption,
    MethodOption,
    ModelOption,
    StoreOption,
    connect,
    parse_days,
    pass_to_subcommand,
    read_settings,
)
from monitor.cli.output import (
    Row,
    indented,
    note,
    note_if_made_up,
    print_listing,
    print_table,
    progress_bar,
    say,
)
from monitor.errors import UsageError
from monitor.prose import NULL, amount, percent, plural

if TYPE_CHECKING:
    from monitor.config import Settings
    from monitor.store.engine.database import Store
    from monitor.trends.by_segment import SegmentTable

app = typer.Typer()

Measure = Literal["share", "count", "cost"]
FieldArgument = Annotated[str, typer.Argument(metavar="FIELD", help="Such as os.")]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Even if cases without text lose their values for good.")
]
_FIGURES = {
    "share": ("share", "low", "high"),
    "count": ("count", "count_low", "count_high"),
    "cost": ("cost_total", "cost_total_low", "cost_total_high"),
}
_MARKS = {"higher": " ▲", "lower": " ▼", None: ""}


@app.callback(invoke_without_command=True)
def segments(
    context: typer.Context,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """List the segments, break the issues down by one, or derive one from the text."""
    if context.invoked_subcommand:
        pass_to_subcommand(context, store, config, form)
        return

    from monitor.pipeline.segments.listing import list_fields

    with connect(read_settings(config, store)) as opened, opened.reading() as db:
        fields = list_fields(db)
    words = list if form is Format.json else ", ".join
    rows = [
        {"field": f.field, "value": each.value, "derived": f.derived, "words": words(each.words)}
        for f in fields
        for each in f.values
    ]
    print_listing(rows, ("field", "value", "derived", "words"), form)
    if not rows:
        note("There are no segments yet. `monitor segments derive` makes one from the text.")
    for each in fields:
        if each.progress is not None:
            note(f"{each.field} is {each.progress:.0%} derived: run `monitor segments refresh`.")


@app.command()
def table(
    field: FieldArgument,
    start: Annotated[
        str | None, typer.Option("--from", metavar="DAY", help="The first day. Default: a window.")
    ] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="DAY", help="The last day.")] = None,
    window: Annotated[
        int | None, typer.Option(min=1, max=366, help="Days, in place of trends.window_days.")
    ] = None,
    issue: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this issue. May be repeated.")
    ] = None,
    show: Annotated[
        Measure, typer.Option(help="What the table's cells hold. JSON and CSV have all three.")
    ] = "share",
    method: MethodOption = None,
    cost_method: CostMethodOption = None,
    model: ModelOption = None,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Show every issue in every value of a field, for the newest window or any span of days."""
    from monitor.trends.by_segment import COLUMNS, tabulate_segments
    from monitor.trends.history import require_history

    first, last = parse_days(start, end)
    if first is not None and window:
        raise UsageError("Give --window or --from, not both.")
    chosen = {"method": method, "cost_method": cost_method, "window_days": window}
    settings = read_settings(config, store, trends=chosen)
    with connect(settings) as opened, opened.reading() as db:
        history = require_history(db, model)
        ids = {history.issue_named(name) for name in issue} if issue else None
        found = tabulate_segments(history, settings.trends, field, time.time(), first, last, ids)
        note_if_made_up(db)
    if form is Format.table:
        _print_for_people(found, show)
    else:
        print_listing(found.rows, COLUMNS, form)


@app.command()
def derive(
    field: FieldArgument,
    values: Annotated[
        list[str],
        typer.Argument(metavar="VALUE=WORDS...", help="Such as 'Windows=windows, win10'."),
    ],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only try the words on a sample of the cases.")
    ] = False,
    force: ForceOption = False,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Derive a field from the text of stored and new cases, or change its words.

    A case gets the first value that its text has a word or phrase of. win* is any word that
    starts with win. If it is interrupted, run it again.
    """
    from monitor.pipeline.segments import defining

    wanted = defining.definition(field, map(defining.parse_value, values))
    settings = read_settings(config, store)
    with connect(settings) as opened:
        with opened.reading() as db:
            trial = defining.try_out(db, wanted)
        if trial.sampled:
            say(f"In a sample of {plural(trial.sampled, 'case')}:")
            print_table(
                [
                    vars(each) | {"share": percent(each.cases / trial.sampled)}
                    for each in trial.cases
                ]
            )
        for line in trial.notes:
            note(line)
        if dry_run:
            say("Nothing was changed.")
            return
        defining.define(opened, wanted, force=force)
        _apply_rules(opened, settings)
    say(f"Stored and new cases now get their {wanted.field} from their text.")


@app.command()
def remove(
    field: FieldArgument,
    force: ForceOption = False,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Take a derived field away."""
    from monitor.pipeline.segments import defining

    settings = read_settings(config, store)
    with connect(settings) as opened:
        defining.remove(opened, field, force=force)
        _apply_rules(opened, settings)
    say(f"Removed {field}.")


@app.command()
def refresh(store: StoreOption = None, config: ConfigOption = None) -> None:
    """Finish deriving, and bring the SQL view segment_trends up to date, as the service does."""
    from monitor.pipeline.segments.refreshing import refresh_segments

    settings = read_settings(config, store)
    with connect(settings) as opened:
        _apply_rules(opened, settings)
        with progress_bar("Estimating") as progress:
            done = refresh_segments(opened, settings, progress=progress)
    say(f"Stored new estimates for {plural(done, 'segment')}.")


def _apply_rules(store: "Store", settings: "Settings") -> None:
    from monitor.pipeline.models.refresh import refresh_estimates
    from monitor.pipeline.segments.deriving import derive_all

    with progress_bar("Reading the cases") as progress:
        derive_all(store, progress)
    refresh_estimates(store, settings.trends)


def _print_for_people(found: "SegmentTable", show: Measure) -> None:
    days = f"{found.first_day} to {found.last_day}{'' if found.complete else ' (not over yet)'}"
    say(f"Each issue's {show} by {found.field}, {days}. Model {found.model}, {found.method}.")
    # The field's name keeps a value from being taken for another column's heading.
    headings = ["all" if c.value is None else f"{found.field}={c.value}" for c in found.columns]
    lines: list[Row] = [
        {"issue": "(cases)"}
        | {name: f"{c.cases:,}" for name, c in zip(headings, found.columns, strict=True)}
    ]
    by_issue = groupby(found.rows, key=lambda row: row["issue"])
    for issue, (_, own) in zip(found.issues, by_issue, strict=True):
        name, cells = indented(issue.name, issue.depth), (_cell(row, show) for row in own)
        lines.append({"issue": name} | dict(zip(headings, cells, strict=True)))
    print_table(lines)
    say("In brackets is the 95% interval. ▲ and ▼ mark a share clearly above or below that of all.")
    if any(_doubts(row) for row in found.rows):
        say("? marks a rough figure: --format csv has its status, drift and model_labels.")
    if found.without_value:
        say(f"{plural(found.without_value, 'case')} without {found.field} count only under all.")


def _doubts(row: Row) -> bool:
    unsure = row["status"] != "ok" or row["drift"] or row["model_labels"] == "unchecked"
    return row["share"] is not None and bool(unsure)


def _cell(row: Row, show: Measure) -> str:
    if row[_FIGURES[show][0]] is None:
        return NULL

    def worded(figure: float | None) -> str:
        if show == "count" and figure is not None:
            return f"{figure:,.0f}"
        return percent(figure) if show == "share" else amount(figure)

    value, low, high = (worded(row[name]) for name in _FIGURES[show])
    interval = f"{low.removesuffix('%')}–{high.removesuffix('%')}"
    return f"{value} ({interval}){_MARKS[row['against_all']]}{' ?' * _doubts(row)}"
