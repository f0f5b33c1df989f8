"""Telling a case's id, opening time and text by what the columns hold, in any language."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise
from statistics import fmean, median

from monitor.config import DateOrder, FieldSettings
from monitor.reading.columns import names
from monitor.reading.columns.sample import Sample
from monitor.reading.records.fields import FieldMap, as_text, find, is_blank, single
from monitor.reading.records.identity import all_rounded, is_rounded
from monitor.reading.values.stamps import ORDERS, BadStampError, looks_like_date, parse_moment
from monitor.reading.values.text import shown

_VALUES_TRIED_AS_DATES = 50
_VALUES_TRIED_AS_PROSE = 200
"""So many of a column's values tell what it holds."""
_MIN_SPACES_IN_PROSE = 3
"""With fewer, a value is likelier a name or a category than a customer's words."""
_MIN_SHARE_DATED = 0.9
"""Every case has an opening date, so a column that is emptier than this holds some other date."""
_MIN_SHARE_IN_ORDER = 0.9
"""Allows for the few cases that were entered late or backdated."""
_LONGEST_LEAD = timedelta(days=60)
"""A date that usually comes this long before all others may be of a purchase or a birth."""

_DATE_WORD = re.compile(r"date|time|stamp|day|when|(?<![a-z])(?:dt|at|on|ts)\b", re.I)
_OTHER_EVENT = re.compile(
    r"clos|solv|resol|due|updat|modif|last|\bend|_end|finish|complet|return|birth|assign|export"
    r"|purchas|respon|deliver|shipped|viewed",
    re.I,
)
_UNSPACED_PROSE = re.compile(r"(?:[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]\W?){7}")
"""Thai, Lao, Japanese and Chinese put no spaces between words."""
_TOKEN = re.compile(r"(?=.*\d)[\w#:/-]{1,64}")
_KEY = re.compile(r"[A-Za-z]{1,12}[-_]?\d[\d-]*|(?=.*[a-f])[\da-f-]{8,}")
"""A ticket's key such as AB-12, or a UUID or a hash."""


def completed(
    sample: Sample,
    fields: FieldMap,
    stated: FieldSettings,
    vendor: names.Vendor | None,
    notes: list[str],
    *,
    for_examples: bool,
    needs_text: bool,
    has_scores: bool,
) -> FieldMap:
    """`fields`, with the text, the timestamp and the id that the columns' names did not tell.

    Raises InputError if a part that is needed stays unclear.
    """
    taken = fields.used | {sample.column(name) for name in stated.labels or []} | {*fields.tags}
    columns = [column for column in sample.columns if column not in taken]
    has_news = fields.cost in sample.columns or fields.tags or has_scores
    is_update = fields.id and has_news and not fields.timestamp
    # Where text is optional, only its name tells: no column of categories is taken for it.
    seeks_text = fields.text or (needs_text and (for_examples or not is_update))
    if stated.text is None and seeks_text:
        fields = replace(fields, text=_text(sample, fields.text, columns, vendor, notes))
    is_whole = fields.text or not (needs_text or (is_update and not date_columns(sample, columns)))
    if is_whole and not fields.timestamp and stated.timestamp is None:
        dates = date_columns(sample, columns)
        # A column with the right name and unreadable values gives rejects that say what is wrong.
        dates = dates or names.called(columns, names.TIMESTAMPS)[:1]
        fields = replace(fields, timestamp=_earliest(sample, dates))
        if not fields.timestamp and not for_examples:
            raise sample.unclear(
                "it is not clear which column says when a case was opened",
                f"Add --timestamp COLUMN{f', such as {shown(dates[0])}' if dates else ''}.",
            )
        if fields.timestamp and len(dates) > 1:
            notes.append(
                f"Of {len(dates)} columns of dates, {shown(fields.timestamp)} is taken for when a "
                "case was opened. If another says that, add --timestamp COLUMN."
            )
    if is_whole and fields.timestamp and not fields.id and stated.id is None:
        unused = [column for column in columns if column not in fields.used]
        if ids := _id_columns(sample, unused, fields.timestamp):
            fields = replace(fields, id=ids[0])
    return fields


def _text(
    sample: Sample,
    named: tuple[str, ...],
    columns: list[str],
    vendor: names.Vendor | None,
    notes: list[str],
) -> tuple[str, ...]:
    """The columns `named` like text, with the longest prose if they hold no more than a title."""
    labels = names.called(columns, [name for tier in names.LABELS for name in tier])
    prose = _prose_columns(sample, columns)
    own = [column for column in prose if not names.is_reply(column) and column not in labels]
    size = partial(_amount_of_text, sample)
    text = named
    if not named:
        if not own and len(prose) != 1:
            raise sample.unclear(
                "it is not clear which column holds the text",
                "Add --text COLUMN, once for each column to join.",
            )
        # Shorter prose just before the longest is its title.
        body = (own or prose)[0]
        before = columns[: columns.index(body)][-1:]
        text = (*(column for column in before if column in own), body)
    elif own and not vendor and names.called(named, names.TITLES) == list(named):
        text += tuple(column for column in own[:1] if size(column) > size(named[0]))
    longest = max(map(size, text))
    for column in [c for c in prose if c not in text and (not named or size(c) > longest)][:3]:
        notes.append(
            f"{shown(column)} holds prose that is not part of the text. If customers wrote it, "
            "add --text once for each column to join."
        )
    return text


def holds_dates(sample: Sample, column: str) -> bool:
    values = sample.values(column)[:_VALUES_TRIED_AS_DATES]
    return 2 * sum(looks_like_date(single(value)) for value in values) >= max(len(values), 1)


def is_constant(sample: Sample, column: str) -> bool:
    """Whether several rows all have the same value."""
    values = sample.values(column)
    return len(values) > 1 and all(value == values[0] for value in values)


def _prose_columns(sample: Sample, columns: Iterable[str]) -> list[str]:
    """The columns that hold people's own words, the one with most first."""

    def holds_prose(column: str) -> bool:
        values = [v for v in sample.values(column)[:_VALUES_TRIED_AS_PROSE] if isinstance(v, str)]
        wordy = sum(
            value.count(" ") >= _MIN_SPACES_IN_PROSE or bool(_UNSPACED_PROSE.search(value))
            for value in values
        )
        is_varied = len(set(values)) > len(values) / 2
        return wordy > len(values) / 2 and is_varied and not holds_dates(sample, column)

    return sorted(filter(holds_prose, columns), key=lambda column: -_amount_of_text(sample, column))


def _amount_of_text(sample: Sample, column: str) -> int:
    return sum(len(as_text(value)) for value in sample.values(column))


def date_columns(sample: Sample, columns: Iterable[str]) -> list[str]:
    """The columns that may say when a case was opened.

    One with the same value in every row is the date of the export, unless there is no other.
    """

    def may_be_opening(column: str) -> bool:
        if _OTHER_EVENT.search(column) or not holds_dates(sample, column):
            return False
        values = sample.values(column)
        # Any five-digit number is some day's serial, so numbers need a name that says "date".
        first = as_text(single(values[0])).strip()
        is_number = re.fullmatch(r"[\d.,]+", first) is not None and first.count(".") < 2
        is_filled = len(values) >= _MIN_SHARE_DATED * len(sample.records)
        return is_filled and (not is_number or bool(_DATE_WORD.search(column.replace("_", " "))))

    dates = list(filter(may_be_opening, columns))
    return [column for column in dates if not is_constant(sample, column)] or dates


def _earliest(sample: Sample, dates: list[str]) -> str | None:
    """The column whose time comes first in nearly every row, as a case's opening does."""
    if len(dates) < 2:
        return next(iter(dates), None)
    moments = {column: _moments(sample, column) for column in dates}
    # A system stamps its cases to the minute. A bare date beside such a stamp was typed in.
    timed = [c for c in dates if any(m and (m.hour or m.minute) for m in moments[c])] or dates

    def leads(column: str, other: str) -> bool:
        gaps = [b - a for a, b in zip(moments[column], moments[other], strict=True) if a and b]
        in_order = [gap >= timedelta(0) for gap in gaps]
        return bool(gaps) and fmean(in_order) >= _MIN_SHARE_IN_ORDER

    def is_far_ahead(column: str) -> bool:
        rows = zip(moments[column], *(moments[c] for c in timed if c != column), strict=True)
        gaps = [(min(filter(None, rest)) - own).days for own, *rest in rows if own and any(rest)]
        return bool(gaps) and median(gaps) > _LONGEST_LEAD.days

    first = next((c for c in timed if all(leads(c, other) for other in timed)), None)
    return None if first is None or is_far_ahead(first) else first


def _id_columns(sample: Sample, columns: Iterable[str], timestamp: str) -> list[str]:
    """The columns that identify the cases, the likeliest first.

    A wrong id would merge different cases. So besides a different code in every row, a column
    needs two signs: a word such as "id" in its name, values like AB-12, values that rise with
    time as serial numbers do, or the first place in the table.
    """
    signs = {}
    for column in columns:
        ids = [as_text(single(value)).strip() for value in sample.values(column)]
        if len(set(ids)) < len(sample.records) or not all(map(_TOKEN.fullmatch, ids)):
            continue
        if names.is_about_another(column) or any(map(is_rounded, ids)) or all_rounded(ids):
            continue
        is_named, is_key = names.has_id_word(column), all(map(_KEY.fullmatch, ids))
        if not is_key and not _are_serial_numbers(sample, column, ids, is_named):
            continue
        is_first = column == sample.columns[0]
        if is_named + is_key + is_first + _rises(ids, _moments(sample, timestamp)) >= 2:
            # Rising does not rank, since it may differ from one export to the next.
            signs[column] = (not is_named, not is_key)
    return sorted(signs, key=signs.__getitem__)


def _are_serial_numbers(sample: Sample, column: str, ids: list[str], is_named: bool) -> bool:
    """Whether they are neither dates, amounts nor a count of the rows, which starts again."""
    if is_named and names.has_id_word(column, strictly=True):
        return True
    if not all(id.isdecimal() for id in ids):
        return is_named and not holds_dates(sample, column)
    if is_named:
        return min(map(int, ids)) > len(ids) and not names.called([column], names.DOUBTFUL_IDS)
    is_wide = len({len(id) for id in ids}) == 1 and len(ids[0]) >= 4
    is_dense = max(map(int, ids)) < 1.1 * min(map(int, ids))
    return len(ids) > 2 and is_wide and is_dense and not _DATE_WORD.search(column.replace("_", " "))


def _rises(ids: list[str], moments: list[datetime | None]) -> bool:
    by_id = sorted(zip(ids, moments, strict=True), key=lambda row: (len(row[0]), row[0]))
    steps = [a <= b for a, b in pairwise(moment for _, moment in by_id if moment)]
    return not steps or fmean(steps) >= _MIN_SHARE_IN_ORDER


def _moments(sample: Sample, column: str) -> list[datetime | None]:
    """Each record's time as written, in the order of day and month that fits most of them."""
    values = [single(find(record, column)) for record in sample.records]
    best: list[datetime | None] = [None] * len(values)
    for order in ORDERS:
        moments = list(map(partial(_moment, order), values))
        best = max(best, moments, key=lambda each: -each.count(None))
        if best.count(None) == sum(map(is_blank, values)):
            break
    return best


def _moment(order: DateOrder, value: object) -> datetime | None:
    try:
        return parse_moment(value, lambda: order).replace(tzinfo=None)
    except BadStampError:
        return None
