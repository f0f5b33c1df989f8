"""Reading a base from a small file, which has a column of days and a column of numbers."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import islice
from pathlib import Path

from monitor.cases.base import Every
from monitor.cases.days import to_day
from monitor.config import Settings
from monitor.errors import InputError
from monitor.reading.columns.sample import Sample, take_sample
from monitor.reading.columns.spelling import ColumnSpelling
from monitor.reading.formats.contents import parse_record
from monitor.reading.formats.detection import contents_of
from monitor.reading.formats.source import open_source
from monitor.reading.records.decoding import BadRecordError
from monitor.reading.records.fields import FieldMap, as_text, find, is_blank, single
from monitor.reading.values.costs import parse_amount
from monitor.reading.values.months import month_number
from monitor.reading.values.stamps import BadStampError, looks_like_date, parse_moment
from monitor.reading.values.text import shown

MAX_ROWS = 20_000
_NO_VALUE = {"", "-", "–", "—", "n/a", "na", "#n/a", "nan", "null", "none"}
_NAMES_A_DAY = re.compile(r"dat[eau]|day|week|month|period|time|tag\b|woche|monat|fecha|jour", re.I)
_WEEK_ENDING = re.compile(r"week[\W_]*end|^w/e$", re.I)
_NO_NAME = re.compile(r"column \d+|unnamed: \d+|index|value|count|n|total", re.I)
_ISO_WEEK = re.compile(r"(\d{4})[- ]?W(\d\d?)", re.I)
_MONTHS = [
    re.compile(r"(?P<year>\d{4})[-/. ](?P<month>\d\d?|[^\W\d]{3,})"),
    re.compile(r"(?P<month>\d\d?|[^\W\d]{3,})[-/., ]+(?P<year>\d{4})"),
]
_SHORT_MONTH = re.compile(r"(?P<month>[^\W\d]{3,})[- ](?P<year>\d\d)")
"""As Excel saves one. "Mar-26" could be a day too, so its column must be called "month"."""


@dataclass(frozen=True)
class BaseFile:
    values: list[tuple[int, float | None]]
    """A day of each period, and its value. None for an empty cell."""
    every: Every | None
    """If the days are spelled as weeks or months."""
    name: str | None
    """Its column's, if that says what it is."""
    mapping: dict[str, str]
    notes: list[str]

    def named(self, given: str | None) -> str:
        if not (name := given or self.name):
            raise InputError("The file does not say what its numbers are. Add --name NAME.")
        return name


def read_base_file(
    path: Path | str,
    settings: Settings,
    *,
    day_column: str | None = None,
    value_column: str | None = None,
    name: str | None = None,
) -> BaseFile:
    """All or nothing: raises InputError for any row that cannot be read."""
    # The cases' columns must not decide which row is this file's header.
    wanted = {"timestamp": day_column, "text": [value_column] if value_column else None}
    own = settings.model_copy(update={"fields": type(settings.fields)(**wanted)})
    with open_source(path, settings.input.max_expansion, name) as source:
        # Counts run to thousands, so 12.500 is not taken for a decimal without proof.
        contents = replace(contents_of(source, own), usual_mark=None)
        sample = take_sample(source.name, contents)
        if not sample.records:
            raise InputError(f"{source.name} has no rows.")
        days = _stated(sample, day_column) or _day_column(sample)
        numbers = _stated(sample, value_column) or _value_column(sample, days)
        fields = FieldMap(timestamp=days, cost=numbers, updated=None)
        spelling = ColumnSpelling(source.name, contents, fields, settings.input)
        values, steps = [], set()
        for position, item in islice(contents.rows(), MAX_ROWS + 1):
            try:
                record = parse_record(item)
                day, every = _day(days, single(find(record, days)), spelling)
                values.append((day, _number(numbers, single(find(record, numbers)), spelling)))
            except BadRecordError as error:
                raise InputError(f"{source.name} row {position}: {error}.") from None
            steps.add(every)
    if len(values) > MAX_ROWS:
        raise InputError(f"{source.name} has over {MAX_ROWS:,} rows. Give a row for each day.")
    if len(steps) > 1:
        raise InputError(f"{source.name}: {days} mixes days, weeks or months. Give only one kind.")
    return BaseFile(
        values,
        steps.pop(),
        None if _NO_NAME.fullmatch(numbers) else numbers.replace("_", " "),
        {"format": contents.format, "day": days, "value": numbers},
        list(contents.notes.values()),
    )


def _stated(sample: Sample, name: str | None) -> str | None:
    if name and not (column := sample.column(name)):
        raise sample.unclear(f"there is no column {shown(name)}", "Check the spelling.")
    return column if name else None


def _day_column(sample: Sample) -> str:
    def is_day(column: str, value: object) -> bool:
        # 45,000 users would pass for a spreadsheet's day number, so a number needs the name too.
        is_bare = _is_number(value) and not _NAMES_A_DAY.search(column)
        return bool(_period(column, value)) or (looks_like_date(value) and not is_bare)

    found = _columns_of(sample, is_day)
    spelled = [c for c in found if not all(map(_is_number, sample.values(c)))] or found
    if len(spelled) > 1 and all(re.search("start|end|from|to|first|last", c, re.I) for c in found):
        spelled = [column for column in spelled if re.search("start|from|first", column, re.I)]
    if len(spelled) != 1:
        problem = "several columns hold days" if found else "no column holds days"
        raise sample.unclear(problem, "Add --day-column NAME.")
    return spelled[0]


def _value_column(sample: Sample, days: str) -> str:
    found = [c for c in _columns_of(sample, lambda _, value: _is_number(value)) if c != days]
    if len(found) > 1 and _numbers_the_rows(sample, found[0]):
        del found[0]
    if len(found) != 1:
        problem = "several columns hold numbers" if found else "no column holds numbers"
        raise sample.unclear(problem, "Add --value-column NAME.")
    return found[0]


def _numbers_the_rows(sample: Sample, column: str) -> bool:
    """As the first column does that pandas or R writes."""
    cells = list(map(as_text, sample.values(column)))
    counts = ([str(start + row) for row in range(len(cells))] for start in (0, 1))
    return column == sample.columns[0] and cells in counts


def _columns_of(sample: Sample, fits: Callable[[str, object], bool]) -> list[str]:
    """Those where most of the cells fit. A cell that does not is reported when its row is read."""

    def mostly_fits(column: str) -> bool:
        cells = [cell for cell in map(single, sample.values(column)) if not _is_empty(cell)]
        return 2 * sum(fits(column, cell) for cell in cells) > len(cells)

    return list(filter(mostly_fits, sample.columns))


def _day(column: str, value: object, spelling: ColumnSpelling) -> tuple[int, Every | None]:
    """The day as it is written, in whatever zone, and what its spelling shows."""
    if is_blank(value):
        raise BadRecordError(f"{column} is empty")
    if period := _period(column, value):
        return period
    try:
        day = to_day(parse_moment(value, spelling.date_order))
    except BadStampError as error:
        raise BadRecordError(f"{column} is {shown(value)}, which {error}") from None
    return (day - 6, "week") if _WEEK_ENDING.search(column) else (day, None)


def _period(column: str, value: object) -> tuple[int, Every] | None:
    """The first day of a week or month that is spelled as one.

    >>> _period("week", "1970-W02"), _period("when", "Feb 1970"), _period("when", "1970-02-01")
    ((4, 'week'), (31, 'month'), None)
    """
    text = value.strip() if isinstance(value, str) else ""
    try:
        if week := _ISO_WEEK.fullmatch(text):
            return to_day(date.fromisocalendar(int(week[1]), int(week[2]), 1)), "week"
        for pattern in [*_MONTHS, *[_SHORT_MONTH] * ("month" in column.lower())]:
            if found := pattern.fullmatch(text):
                name, year = found["month"].lower(), int(found["year"])
                month = int(name) if name.isdecimal() else month_number(name) or 0
                return to_day(date(year + 2000 * (year < 100), month, 1)), "month"
    except ValueError:
        pass
    return None


def _number(column: str, value: object, spelling: ColumnSpelling) -> float | None:
    if _is_empty(value):
        return None
    if isinstance(value, str) and (amount := parse_amount(value)):
        if spelling.mark is None and not amount.is_ambiguous:
            return next(iter(amount.readings.values()))
        if (number := amount.readings.get(spelling.decimal_mark())) is not None:
            return number
    elif not isinstance(value, str) and _is_number(value):
        return float(as_text(value))
    raise BadRecordError(f"{column} is {shown(value)}, which is not a number of 0 or more")


def _is_number(value: object) -> bool:
    if isinstance(value, str):
        return parse_amount(value) is not None
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _is_empty(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _NO_VALUE
    return is_blank(value) or (isinstance(value, float) and math.isnan(value))
