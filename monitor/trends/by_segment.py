"""Every issue in every value of a segment field, over one span of days."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from monitor.cases.days import to_date
from monitor.config import TrendSettings
from monitor.errors import NotFoundError, UsageError
from monitor.store.models.histograms import OTHER
from monitor.store.segments.derived import NO_MATCH
from monitor.trends import estimates
from monitor.trends.history import History, Segment
from monitor.trends.method import in_force
from monitor.trends.parents import tree_of
from monitor.trends.windows import MAX_DAYS, sliding

Row = dict[str, Any]
AgainstAll = Literal["higher", "lower"]

COLUMNS = ("field", "value", "against_all", *estimates.COLUMNS)
"""A row is that of the trends for the same days, after these three."""


@dataclass(frozen=True)
class Column:
    value: str | None
    """Null for all cases together."""
    cases: int


@dataclass(frozen=True)
class Line:
    id: int
    name: str
    depth: int
    """How many of the table's issues are above it in the tree."""


@dataclass(frozen=True)
class SegmentTable:
    field: str
    model: int
    method: str
    first_day: date
    last_day: date
    complete: bool
    columns: list[Column]
    """All cases, and then the values, the largest first."""
    without_value: int
    """The cases that do not have the field, and so are in the first column alone."""
    issues: list[Line]
    """Those with the most cases first, and each parent before the issues below it."""
    rows: list[Row]
    """One for each issue and column, in their orders."""


def tabulate_segments(
    history: History,
    settings: TrendSettings,
    field: str,
    now: float,
    first_day: int | None = None,
    last_day: int | None = None,
    issue_ids: Collection[int] | None = None,
) -> SegmentTable:
    """Without `first_day` it is of one window, and by default of the newest complete one."""
    settings, segments = in_force(history.db, settings), history.segments_of(field)
    days = _days(history, settings.window_days, now, first_day, last_day)
    over_span = settings.model_copy(update={"window_days": len(days)})
    found = estimates.estimate_segments(
        history, over_span, issue_ids, [None, *segments], sliding(days[-1:], len(days)), days.stop
    )

    def by_issue(series: list[estimates.Series], segment: Segment | None) -> dict[str, Row]:
        rows = estimates.series_rows(history, over_span, series, segment, now)
        return {row["issue"]: row for row in rows}

    whole = by_issue(next(found), None)
    parts = {pair[1]: by_issue(own, pair) for pair, own in zip(segments, found, strict=True)}
    ids = {name: issue_id for issue_id, name in history.names.items() if name in whole}
    tree = tree_of(history).among(set(ids.values()))
    by_size = sorted(whole, key=lambda name: (-(whole[name]["count"] or 0), name))
    names = [history.names[issue] for issue in tree.in_order(ids[name] for name in by_size)]
    first = whole[names[0]]
    sizes = {value: own[names[0]]["cases"] for value, own in parts.items()}
    values = sorted(parts, key=lambda value: (value in (OTHER, NO_MATCH), -sizes[value], value))
    # Most fields have no values beyond those that the model keeps.
    values = [value for value in values if value != OTHER or sizes[value]]

    rows = []
    for name in names:
        rows.append({"field": field, "value": None, "against_all": None} | whole[name])
        for value in values:
            own = parts[value][name]
            against = against_all(own, whole[name])
            rows.append({"field": field, "value": value, "against_all": against} | own)
    return SegmentTable(
        field=field,
        model=history.number,
        method=settings.method,
        first_day=to_date(days[0]),
        last_day=to_date(days[-1]),
        complete=first["complete"],
        columns=[Column(None, first["cases"]), *(Column(value, sizes[value]) for value in values)],
        without_value=first["cases"] - sum(sizes.values()),
        issues=[Line(ids[name], name, len(tree.above(ids[name]))) for name in names],
        rows=rows,
    )


def against_all(part: Row, whole: Row) -> AgainstAll | None:
    """Whether a segment's interval lies wholly above or below the share among all cases.

    >>> against_all({"low": 0.3, "high": 0.5}, {"share": 0.2})
    'higher'
    >>> against_all({"low": 0.1, "high": 0.5}, {"share": 0.2})
    """
    if None in (part["low"], part["high"], whole["share"]):
        return None
    if part["low"] > whole["share"]:
        return "higher"
    return "lower" if part["high"] < whole["share"] else None


def _days(history: History, window: int, now: float, first: int | None, last: int | None) -> range:
    """Days before the first case and after the last are left out of a span, as in a comparison."""
    if first is None and last is None:
        last = estimates.newest_complete_day(history, now)
    if not (reached := history.days_between(first, last)):
        raise NotFoundError("There are no cases in that range of days.")
    if first is None:
        return range(reached.stop - window, reached.stop)
    if len(reached) > MAX_DAYS:
        raise UsageError(f"The span is over the limit of {MAX_DAYS:,} days.")
    return reached
