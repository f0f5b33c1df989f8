import time
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from monitor.cli.models.issues import note_rearranged
from monitor.cli.models.labeller import note_unchecked
from monitor.cli.models.method import note_noise
from monitor.cli.models.scorer import note_new_version
from monitor.cli.options import (
    ConfigOption,
    CostMethodOption,
    Format,
    FormatOption,
    MethodOption,
    ModelOption,
    Order,
    Period,
    SegmentOption,
    StoreOption,
    connect,
    one_segment,
    parse_days,
    read_settings,
)
from monitor.cli.output import Row, indented, note, note_if_made_up, print_listing, print_table, say
from monitor.errors import UsageError
from monitor.prose import NULL, amount, percent, plural, quantity

if TYPE_CHECKING:
    from monitor.cases.base import Base
    from monitor.config import TrendSettings
    from monitor.trends.estimates import Query
    from monitor.trends.history import History
    from monitor.trends.ranking import Ranked


def trends(
    issue: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this issue. May be repeated.")
    ] = None,
    first: Annotated[str | None, typer.Option("--from", metavar="DAY", help="First day.")] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="DAY", help="Last day.")] = None,
    window: Annotated[int | None, typer.Option(min=1, max=366, help="Days per window.")] = None,
    period: Annotated[
        Period | None, typer.Option(help="Calendar periods instead of sliding windows.")
    ] = None,
    method: MethodOption = None,
    cost_method: CostMethodOption = None,
    segment: SegmentOption = None,
    per: Annotated[
        str | None, typer.Option(metavar="BASE", help="Add the figures per 1,000 of this base.")
    ] = None,
    by: Annotated[Order, typer.Option(help="How to rank the newest window.")] = "count",
    model: ModelOption = None,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Show each issue's share, count and cost.

    With no range, the table ranks the newest complete window; JSON and CSV give every day.
    """
    from monitor.store import bases
    from monitor.trends.bases.rates import RATE_COLUMNS, with_rates
    from monitor.trends.estimates import COLUMNS, Query, trend_rows
    from monitor.trends.history import require_history
    from monitor.trends.method import in_force
    from monitor.trends.parents import needing_training
    from monitor.trends.tags.book import TagBook

    flags = {"method": method, "cost_method": cost_method, "window_days": window}
    settings = read_settings(config, store, trends=flags)
    first_day, last_day = parse_days(first, last)
    if period and window:
        raise UsageError("--period sets the windows' length, so leave out --window.")
    pair = one_segment(segment)

    with connect(settings) as opened, opened.reading() as db:
        history = require_history(db, model)
        ids = {history.issue_named(name) for name in issue} if issue else None
        query = Query(ids, first_day, last_day, pair, period)
        base = None if per is None else bases.named(db, per)
        note_if_made_up(db)
        if not history.days:
            note(f"Model {history.number} has counted no case yet. Run `monitor ingest FILE`.")
        note_unchecked(history, ids)
        note_rearranged(list(needing_training(db, history.model).values()))
        note_new_version(history)
        if not method:
            note_noise(history, settings.trends)
        if form is Format.table and not (first or last or period):
            _print_newest_window(history, settings.trends, query, by, base)
            return
        method = in_force(db, settings.trends).method
        has_tags = bool(TagBook(history, settings.trends).issue_ids)
        found = trend_rows(history, settings.trends, query, time.time())
        rows = with_rates(found, base, history.days)
    if history.days and not history.days_between(first_day, last_day):
        note(f"No case is in that range. The cases run from {_span(history.days)}.")
    elif history.days and form is Format.table:
        say(", ".join([f"Model {history.number}", method, *(segment or ())]))
    columns: tuple[str, ...] = COLUMNS
    if segment:
        rows, columns = (row | {"segment": segment[0]} for row in rows), (*COLUMNS, "segment")
    columns += RATE_COLUMNS if base else ()
    print_listing(rows, columns, form, partial(_day_row, has_tags, bool(history.unscored)))


def _print_newest_window(
    history: "History",
    settings: "TrendSettings",
    query: "Query",
    by: Order,
    base: "Base | None",
) -> None:
    from monitor.trends.bases.rates import rates_in
    from monitor.trends.estimates import newest_complete_day
    from monitor.trends.method import in_force
    from monitor.trends.ranking import rank_issues

    settings = in_force(history.db, settings)
    day = newest_complete_day(history, time.time())
    if day is None:
        return
    ranked = rank_issues(history, settings, day, by, query.segment)
    shown = [each for each in ranked if query.issue_ids is None or each.issue_id in query.issue_ids]
    has_costs = any(each.figures["cost_total"] is not None for each in shown)
    with_tags = [n for each in shown if (n := each.figures["cases_with_tags"]) is not None]
    days = range(day - settings.window_days + 1, day + 1)
    of = " with {}={}".format(*query.segment) if query.segment else ""
    cases = f"{ranked[0].figures['cases']:,} cases{of}"
    say(f"{_span(days)}: {cases}. Model {history.number}, {settings.method}.")
    rates = rates_in(base, history.days, days[0], day)
    shown = [replace(each, figures=each.figures | rates(each.figures)) for each in shown]
    rows = [_ranked_row(each, has_costs, bool(with_tags)) for each in shown]
    for row, each in zip(rows, shown, strict=True):
        if each.above and query.issue_ids is None:
            row |= {"rank": "", "issue": indented(each.short_name, len(each.above))}
    print_table(rows)
    if base and (value := shown[0].figures["base"]) is not None:
        say(f"Per 1,000 of {quantity(value)} {base.name}.")
    elif base:
        say(f"{base.name} has a gap in these days, so there is no figure per 1,000.")
    if with_tags:
        effect = "are counted" if settings.tags.counted else "do not change the estimates"
        say(f"Cases with tags: {with_tags[0]:,}. Tags {effect}; see `monitor tags`.")
    if unscored := ranked[0].figures["unscored"]:
        say(f"Not counted: {plural(unscored, 'more case')} with no score. See `monitor scorer`.")
    if any(row["rank"].endswith("=") for row in rows):
        say("= marks ranks that the data cannot tell apart.")
    if any(each.figures["drift"] for each in shown):
        say("drift: these cases score unlike the examples. Label some fresh ones, and train.")


def _ranked_row(ranked: "Ranked", has_costs: bool, has_tags: bool) -> dict[str, Any]:
    figures = ranked.figures
    change = ranked.change if figures["share"] is not None else NULL
    if change in ("up", "down") and ranked.share_before is not None:
        change += f" from {percent(ranked.share_before)}"
    row = {"rank": NULL if ranked.rank is None else f"{ranked.rank}{'=' * ranked.tied}"}
    row |= {"issue": ranked.issue, **_figures(figures, has_costs, has_tags), "change": change}
    return row | {"status": _status(figures)}


def _day_row(has_tags: bool, has_unscored: bool, row: Row) -> Row:
    status = _status(row) + ("" if row["complete"] else ", incomplete")
    start = {"day": row["day"], "issue": row["issue"], "cases": row["cases"]}
    start |= {"unscored": row["unscored"]} if has_unscored else {}
    return start | _figures(row, has_costs=True, has_tags=has_tags) | {"status": status}


def _figures(figures: Row, has_costs: bool, has_tags: bool) -> dict[str, Any]:
    known = figures["share"] is not None
    cells = {
        "share": percent(figures["share"]),
        "95% interval": f"{percent(figures['low'])} to {percent(figures['high'])}"
        if known
        else NULL,
        "count": round(figures["count"]) if known else None,
    }
    if has_tags:
        cells["tagged"] = figures["tagged"]
    costs = {"total cost": amount(figures["cost_total"]), "mean cost": amount(figures["cost_mean"])}
    return cells | (costs if has_costs else {}) | _rate_cells(figures, has_costs)


def _rate_cells(row: Row, has_costs: bool) -> dict[str, str]:
    """A row's figures per 1,000 of its base, if it has one."""
    if "per" not in row:
        return {}
    ends = quantity(row["count_per_1000_low"]), quantity(row["count_per_1000_high"])
    cells = {
        "per 1,000": quantity(row["count_per_1000"]),
        "its interval": NULL if row["count_per_1000"] is None else " to ".join(ends),
    }
    return cells | {"cost per 1,000": quantity(row["cost_per_1000"])} if has_costs else cells


def _status(figures: Row) -> str:
    unchecked = ", unchecked model labels" * (figures["model_labels"] == "unchecked")
    return figures["status"] + (", drift" if figures["drift"] else "") + unchecked


def _span(days: range) -> str:
    from monitor.cases.days import to_date

    return f"{to_date(days[0])} to {to_date(days[-1])}"
