"""The days that a stream runs over, apart from the cases that have a stray date."""

from collections.abc import Mapping

from monitor.cases.days import ALL_DAYS

LONG_GAP_DAYS = 90
GAP_PER_STRAY_DAY = 30


def stream_span(cases_by_day: Mapping[int, int], today: int) -> range:
    """From the stream's first day with cases to its last, leaving out the strays.

    A day is a stray if it has not come yet. So are a few early days that hold the smaller part
    of the cases, if the gap after them is over 90 days, and over 30 days for each of them.

    >>> stream_span({3652: 1, 20_000: 50, 20_001: 60, 20_003: 1}, today=20_002)
    range(20000, 20002)
    """
    days = sorted(day for day, cases in cases_by_day.items() if cases and day <= today)
    if not days:
        return range(0)
    first, before, total = days[0], 0, sum(cases_by_day[day] for day in days)
    for earlier_days, day in enumerate(days[1:], start=1):
        previous = days[earlier_days - 1]
        before += cases_by_day[previous]
        if 2 * before > total:
            break
        if day - previous > max(LONG_GAP_DAYS, GAP_PER_STRAY_DAY * earlier_days):
            first = day
    return range(first, days[-1] + 1)


def usual_coverage(cases_by_day: Mapping[int, int], unscored: Mapping[int, int]) -> float:
    """The part of a day's cases that have scores, on the day of the median case that has one."""
    scored = {day: cases - unscored.get(day, 0) for day, cases in cases_by_day.items()}
    parts = sorted((count / cases_by_day[day], count) for day, count in scored.items() if count)
    left = sum(scored.values()) / 2
    for part, count in parts:
        if (left := left - count) <= 0:
            return part
    return 0.0


def scores_start(cases_by_day: Mapping[int, int], unscored: Mapping[int, int]) -> int:
    """The first day on which at least half as many of the cases have scores as is usual.

    An old ticket that was edited, and so scored by a new version, does not start its series.

    >>> scores_start({1: 50, 2: 50, 3: 50, 4: 50}, unscored={1: 49, 2: 50, 3: 10})
    3
    """
    if not unscored:
        return ALL_DAYS.start
    least = usual_coverage(cases_by_day, unscored) / 2
    return min(
        day for day, n in cases_by_day.items() if n and 1 - unscored.get(day, 0) / n >= least
    )
