"""The truth about each week of the made-up stream, beside what the product says of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from monitor.config import TrendSettings
from monitor.demo.story import ISSUES
from monitor.demo.stream import MadeUpCase
from monitor.trends.estimates import Query, estimate_trends
from monitor.trends.history import History


@dataclass(frozen=True)
class Week:
    """One issue in the seven days that end on `last_day`."""

    issue: str
    last_day: int
    true_share: float
    true_cost: float
    counted: dict[str, Any]
    """The estimate by plain counting."""
    swept: dict[str, Any]
    """The estimate by Median Sweep."""


def compare_weeks(history: History, stream: Sequence[MadeUpCase]) -> list[Week]:
    """Complete weeks that do not overlap, up to the day before the stream's last, by issue."""
    by_day = defaultdict(list)
    for case in stream:
        by_day[case.day].append(case)
    last_days = range(stream[-1].day - 1, stream[0].day + 5, -7)[::-1]
    query = Query(first_day=last_days[0], last_day=last_days[-1])
    counted = estimate_trends(history, TrendSettings(method="classify_count"), query)
    swept = estimate_trends(history, TrendSettings(method="median_sweep"), query)
    weeks = []
    for plain, corrected in zip(counted, swept, strict=True):
        issue = history.names[plain.issue_id]
        # The pages can rename issues and add others, and the truth about those is not known.
        for last_day in last_days if issue in ISSUES else ():
            week = [case for day in range(last_day - 6, last_day + 1) for case in by_day[day]]
            about = [case for case in week if issue in case.labels]
            costs = [case.cost for case in about if case.cost is not None]
            cost = len(about) * fmean(costs or [0])
            rows = (each.estimates.row(last_day - last_days[0]) for each in (plain, corrected))
            weeks.append(Week(issue, last_day, len(about) / len(week), cost, *rows))
    return weeks


def mean_errors(weeks: Sequence[Week]) -> tuple[float, float]:
    """The mean absolute error of plain counting, and that of Median Sweep."""
    both = [w for w in weeks if None not in (w.counted["share"], w.swept["share"])]
    return (
        fmean(abs(week.counted["share"] - week.true_share) for week in both),
        fmean(abs(week.swept["share"] - week.true_share) for week in both),
    )
