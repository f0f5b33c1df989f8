"""Compares two spans of days, issue by issue. Every page, command and report of it starts here."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from monitor.cases.base import Base
from monitor.cases.days import to_date
from monitor.config import TrendSettings
from monitor.errors import UsageError
from monitor.model.frozen import IssueModel
from monitor.quantify.change import direction
from monitor.quantify.estimates import Estimates, from_shares
from monitor.quantify.figures import Status
from monitor.quantify.histograms import BINS, Floats, Histograms
from monitor.quantify.spans.amounts import Volume, extra_cases, extra_cost
from monitor.quantify.spans.shares import share_change, verdict
from monitor.trends.before_after.per_base import PerBase, per_base
from monitor.trends.before_after.rows import ChangeOrder, ChangeRow, Direction, Span, SpanComparison
from monitor.trends.before_after.segments import with_leading_segments
from monitor.trends.changes import change_statistics
from monitor.trends.estimates import Query, estimate_windows
from monitor.trends.history import History, Segment
from monitor.trends.known.labels import LabelBook
from monitor.trends.known.model_labels import model_label_use
from monitor.trends.method import in_force
from monitor.trends.parents import tree_of
from monitor.trends.windows import MAX_DAYS, Windows

_DIRECTIONS: dict[int, Direction] = {1: "up", -1: "down", 0: "no clear change"}
_WORST_FIRST: tuple[Status, ...] = (
    *("no_cases", "no_scores", "weak_model"),
    *("partly_scored", "few_cases", "partial", "ok"),
)
_RANKED_BY = {"count": "extra_cases", "cost": "extra_cost", "change": "change"}


@dataclass(frozen=True, eq=False)
class _Side:
    """One issue in one span."""

    estimates: Estimates
    drift: bool
    cases: Floats
    """(1, BINS)"""


def compare_spans(
    history: History,
    settings: TrendSettings,
    before: range,
    after: range,
    *,
    segment: Segment | None = None,
    issue_ids: Collection[int] | None = None,
    by: ChangeOrder = "count",
    per: Base | None = None,
) -> SpanComparison:
    """A row per issue, whose `before` and `after` are the trends' figures for the same days.

    The spans are ranges of days, of any lengths. Days before the first case and after the last
    have not been read, so they are left out, and do not pass for quiet days. With `per`, cases
    are extra only beyond what that base's growth would bring.
    """
    settings = in_force(history.db, settings)
    asked, book = (before, after), LabelBook(history, settings)
    reached = [history.days_between(span[0], span[-1]) for span in asked]
    if max(map(len, reached)) > MAX_DAYS:
        raise UsageError(f"A span is over the limit of {MAX_DAYS:,} days.")
    query = Query(issue_ids, segment=segment)
    old, new = (_read_span(history, settings, query, days, book) for days in reached)
    daily = [_daily_cases(history, segment, days) for days in reached]
    spans = reached[0] or before, reached[1] or after
    rates = per_base(per, *spans) if per else None
    volume = _volume(daily, rates)
    issues = [issue for issue in history.model.issues if issue.id in old]
    rows = [_levels(history, issue, old[issue.id], new[issue.id]) for issue in issues]
    if volume:
        statistics = change_statistics(
            history, settings, reached[0], reached[1], issue_ids, segment
        )
        rows = [
            _with_change(row, issue, old[issue.id], new[issue.id], statistics[issue.id], volume)
            for row, issue in zip(rows, issues, strict=True)
        ]
        rows = rows if segment else with_leading_segments(history, rows, *reached)
    elif after[-1] >= min(history.days.stop, history.today):
        # The later span's cases are still to come.
        rows = [row if row.before is None else replace(row, verdict="too early") for row in rows]
    if missing := history.unscored_of(segment):
        # Cases that lost their scores are still cases, and must not pass for a fall in volume.
        pairs = zip(daily, reached, strict=True)
        daily = [own + [missing.get(day, 0) for day in days] for own, days in pairs]
        volume = _volume(daily, rates)
    use = model_label_use(history)
    rows = [replace(row, model_labels=use[row.issue_id].of_spans(before, after)) for row in rows]
    above = {child: history.names[own] for child, own in tree_of(history).parents.items()}
    rows = [replace(row, parent=above.get(row.issue_id)) for row in rows]
    rows = [rates.row(row) for row in rows] if rates else rows
    volume = None if rates and rates.scale is None else volume
    figure = _RANKED_BY[by]
    rows.sort(key=lambda r: (getattr(r, figure) is None, -(getattr(r, figure) or 0), r.issue))

    def span(days: range, cases: Floats) -> Span:
        ends = to_date(days[0]), to_date(days[-1])
        return Span(*ends, len(days), int(cases.sum()), days[-1] < history.today)

    return SpanComparison(
        model=history.number,
        method=settings.method,
        segment="=".join(segment) if segment else None,
        before=span(spans[0], daily[0]),
        after=span(spans[1], daily[1]),
        volume_change=float(volume.extra / (volume.scale * daily[0].sum())) if volume else None,
        volume_verdict=_DIRECTIONS[volume.sign] if volume else None,
        rows=rows,
        per=rates.of_all(*(float(each.sum()) for each in daily)) if rates else None,
    )


def _volume(daily: list[Floats], rates: PerBase | None) -> Volume | None:
    if not all(each.any() for each in daily):
        return None
    return Volume.of(daily[0], daily[1], rates.scale if rates else None)


def _read_span(
    history: History, settings: TrendSettings, query: Query, days: range, book: LabelBook
) -> dict[int, _Side]:
    """By issue id."""
    cases = {
        issue.id: daily.cases.sum(axis=0, keepdims=True)
        for issue, daily in history.daily(query.issue_ids, query.segment, days, costs=False)
    }
    if not days:
        empty, nothing = Histograms.without_costs(np.zeros((1, BINS))), np.full(1, np.nan)
        blank = from_shares(empty, history.model.issues[0].calibration, nothing, nothing, nothing)
        return dict.fromkeys(cases, _Side(blank, False, empty.cases))
    window = Windows(np.array([days[0]]), np.array([days[-1]]))
    over_span = settings.model_copy(update={"window_days": len(days)})
    return {
        series.issue_id: _Side(series.estimates, bool(series.drift[0]), cases[series.issue_id])
        for series in estimate_windows(history, over_span, query, window, days.stop, book)
    }


def _daily_cases(history: History, segment: Segment | None, days: range) -> Floats:
    """Any one issue's histograms hold all the cases."""
    ((_, daily),) = history.daily([history.model.issues[0].id], segment, days, costs=False)
    return daily.cases.sum(axis=1)


def _levels(history: History, issue: IssueModel, old: _Side, new: _Side) -> ChangeRow:
    """A row with each span's own figures, and nothing yet about the change."""
    before, after = old.estimates.row(0), new.estimates.row(0)
    return ChangeRow(
        issue=history.names[issue.id],
        issue_id=issue.id,
        before=before["share"],
        after=after["share"],
        count_before=before["count"],
        count_after=after["count"],
        cost_before=before["cost_total"],
        cost_after=after["cost_total"],
        status=min(before["status"], after["status"], key=_WORST_FIRST.index),
        drift=old.drift or new.drift,
    )


def _with_change(
    row: ChangeRow, issue: IssueModel, old: _Side, new: _Side, statistic: float, volume: Volume
) -> ChangeRow:
    if row.before is None or row.after is None:
        return row
    # The rule of the overview's badge decides what is up or down.
    sign = {"up": 1, "down": -1}.get(direction(statistic, row.before, row.after), 0)
    estimates = old.estimates, new.estimates
    change = share_change(
        estimates, (old.cases, new.cases), issue.calibration, issue.anchor, np.array([sign])
    )
    cases = extra_cases(*estimates, change, volume)
    cost = extra_cost(*estimates, cases, volume)
    reach = float(max(-change.low[0], change.high[0]))
    sizes = [int(each.cases[0]) for each in estimates]
    said = verdict(sign, reach, max(row.before, row.after), min(sizes))
    of_shares = replace(
        row,
        change=_plain(change.value),
        change_low=_plain(change.low),
        change_high=_plain(change.high),
        verdict=said,
        beyond=reach if said == "no change" else None,
    )
    if row.status == "partly_scored":
        return of_shares  # Its counts are of some of the cases, so their difference means nothing.
    # The count's interval knows nothing of chance, so one of its two parts must be clear as well.
    way = int(cases.low[0] > 0) - int(cases.high[0] < 0)
    return replace(
        of_shares,
        extra_cases=_plain(cases.value),
        extra_cases_low=_plain(cases.low),
        extra_cases_high=_plain(cases.high),
        extra_cost=_plain(cost.value),
        extra_cost_low=_plain(cost.low),
        extra_cost_high=_plain(cost.high),
        extra_from_volume=row.before * volume.extra,
        extra_from_share=(row.after - row.before) * sizes[1],
        cases_verdict=_DIRECTIONS[way if way in (sign, volume.sign) else 0],
    )


def _plain(figure: Floats) -> float | None:
    return None if np.isnan(figure[0]) else float(figure[0])
