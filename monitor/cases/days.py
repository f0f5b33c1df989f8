"""Instants are microseconds and days are whole days, both counted from 1970-01-01 UTC."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

Clock = Callable[[], float]
"""Gives the time in seconds, as `time.time` does. Passed in, so that tests need not wait."""

SECOND = 1_000_000
DAY = 86_400 * SECOND
A_MONDAY = 4
ALL_DAYS = range(-(2**30), 2**30)
"""Its start and stop stand for open ends. They fit the store's 32-bit columns."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EPOCH_ORDINAL = _EPOCH.toordinal()
_MICROSECOND = timedelta(microseconds=1)


def to_instant(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def to_datetime(instant: int) -> datetime:
    return _EPOCH + instant * _MICROSECOND


def to_day(day: date) -> int:
    return day.toordinal() - _EPOCH_ORDINAL


def to_date(day: int) -> date:
    return date.fromordinal(int(day) + _EPOCH_ORDINAL)


def day_at(seconds: float, time_zone: str) -> int:
    """The calendar day in a zone at a clock's time.

    >>> to_date(day_at(0, "America/New_York"))
    datetime.date(1969, 12, 31)
    """
    return to_day(datetime.fromtimestamp(seconds, ZoneInfo(time_zone)))


def day_start(day: int, time_zone: str) -> int:
    """The instant at which a calendar day begins in a zone."""
    return to_instant(datetime.combine(to_date(day), time(), ZoneInfo(time_zone)))
