"""`monitor compare`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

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
    read_settings,
)
from monitor.cli.output import Row, note, note_if_made_up, print_listing, print_table, say
from monitor.prose import NULL, amount, percent, quantity

if TYPE_CHECKING:
    from monitor.trends.before_after.rows import ChangeRow, Span, SpanComparison


def compare(
    before: Annotated[
        str | None, typer.Option(metavar="DAY..DAY", help="The span to compare with.")
    ] = None,
    after: Annotated[
        str | None, typer.Option(metavar="DAY..DAY", help="The span to judge.")
    ] = None,
    event: Annotated[
        str | None, typer.Option(metavar="NAME", help="The days before and after this event.")
    ] = None,
    days: Annotated[
        int | None, typer.Option(min=1, max=366, help="Days on each side. Default: 28.")
    ] = None,
    period: Annotated[
        Period | None,
        typer.Option(help="The newest complete period, and the one before it."),
    ] = None,
    issue: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this issue. May be repeated.")
    ] = None,
    segment: SegmentOption = None,
    by: Annotated[
        Order,
        typer.Option(help="Rank by extra cases, extra cost, or the change in share."),
    ] = "count",
    per: Annotated[
        str | None, typer.Option(metavar="BASE", help="Judge cases per 1,000 of this base.")
    ] = None,
    method: MethodOption = None,
    cost_method: CostMethodOption = None,
    model: ModelOption = None,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Show what changed between two spans of days, or after an event.

    With neither, it compares the newest four weeks with the four before them.
    """
    from monitor.explore.change_words import with_words
    from monitor.store import bases, events
    from monitor.trends.before_after.compare import compare_spans
    from monitor.trends.before_after.rows import COLUMNS
    from monitor.trends.before_after.spans import choose_spans, parse_span
    from monitor.trends.before_after.wording import judge_fixes, volume_in_words
    from monitor.trends.history import require_history

    settings = read_settings(config, store, trends={"method": method, "cost_method": cost_method})
    earlier = None if before is None else parse_span("--before", before)
    later = None if after is None else parse_span("--after", after)
    pair = one_segment(segment)

    with connect(settings) as opened, opened.reading() as db:
        history = require_history(db, model)
        ids = {history.issue_named(name) for name in issue} if issue else None
        named = None if event is None else events.named(db, event)
        spans = choose_spans(
            history, before=earlier, after=later, event=named, days=days, period=period
        )
        base = None if per is None else bases.named(db, per)
        found = compare_spans(
            history, settings.trends, *spans, segment=pair, issue_ids=ids, by=by, per=base
        )
        found = with_words(history, found)
        note_if_made_up(db)

    # Programs get only the rows on standard output.
    tell = say if form is Format.table else note
    tell(_heading(found))
    tell(volume_in_words(found))
    for fix in judge_fixes(found, named, ids):
        tell(fix.summary)
    if form is Format.table:
        _print_for_people(found)
    else:
        words = list if form is Format.json else "; ".join
        rows = (asdict(row) | {"words": words(row.words)} for row in found.rows)
        print_listing(rows, COLUMNS, form)


def _heading(found: "SpanComparison") -> str:
    def days(span: "Span") -> str:
        return f"{span.first_day} to {span.last_day}{'' if span.complete else ' (not over yet)'}"

    of = f", {found.segment}" if found.segment else ""
    spans = f"{days(found.after)} against {days(found.before)}"
    return f"{spans}{of}. Model {found.model}, {found.method}."


def _print_for_people(found: "SpanComparison") -> None:
    has_costs = any(row.extra_cost is not None for row in found.rows)
    print_table([_table_row(row, has_costs, bool(found.per)) for row in found.rows])
    say("The change and its interval are in points, and the verdict is about the share.")
    say("Of the extra cases, 'by volume' is more of everything and 'by share' is more of this.")
    if found.per:
        say(f"Extra cases are those beyond the earlier span's rate per 1,000 {found.per.name}.")
    for row in found.rows:
        reasons = []
        if row.leading_segment:
            reasons.append(f"{row.leading_segment_part:.0%} of it is in {row.leading_segment}.")
        if row.words:
            reasons.append(f"Words: {', '.join(row.words)}.")
        if reasons:
            say(f"{row.issue} is {row.verdict}. {' '.join(reasons)}")


def _table_row(row: "ChangeRow", has_costs: bool, has_base: bool) -> Row:
    from monitor.trends.before_after.wording import verdict_in_words

    def in_points(share: float | None) -> str:
        return NULL if share is None else f"{100 * share:+.1f}"

    def cases(extra: float | None) -> str:
        return NULL if extra is None else f"{round(extra):+,}"

    ends = in_points(row.change_low), in_points(row.change_high)
    cells = {
        "issue": row.issue,
        "before": percent(row.before),
        "after": percent(row.after),
        "change": in_points(row.change),
        "95% interval": NULL if row.change is None else " to ".join(ends),
        "extra cases": cases(row.extra_cases),
        "by volume": cases(row.extra_from_volume),
        "by share": cases(row.extra_from_share),
    }
    if has_costs:
        cells["extra cost"] = ("+" if (row.extra_cost or 0) > 0 else "") + amount(row.extra_cost)
    if has_base:
        rates = f"{quantity(row.count_per_1000_before)} to {quantity(row.count_per_1000_after)}"
        cells["per 1,000"] = f"{rates}, {row.cases_verdict}" if row.cases_verdict else NULL
    status = row.status + ", drift" * row.drift
    status += ", unchecked model labels" * (row.model_labels == "unchecked")
    return cells | {"verdict": verdict_in_words(row), "status": status}
