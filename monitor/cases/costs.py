"""Costs as people write them: 12.5, "1.234,50 €", "$1,200", "45 min"."""

import re
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple
from unicodedata import normalize

from monitor.cases.case import COST_SCALE, MAX_COST
from monitor.config import DecimalMark

_SIGN = r"[A-Z]{0,3}[$¢£¤¥₠-⃀฿]"
_AMOUNT = re.compile(
    rf"(?P<before>{_SIGN}|[A-Z]{{3}}|(?:kr|Fr|Rs|Rp|R|zł)\.?)? ?\+?"
    r"(?P<digits>[.,]?\d[\d.,' ’]*?)(?:[.,]-)?(?P<exponent>[eE][+-]?\d{1,3})?"
    rf" ?(?P<after>{_SIGN}|[^\W\d_]{{1,12}}\.?)?"
)
_SPELLINGS: dict[DecimalMark, re.Pattern[str]] = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|(?:[,' ’]\d{3})+))(?:\.(\d*))?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}(?:[.' ’]\d{3})+)(?:,(\d*))?"),
}
_MULTIPLIERS = {"k", "mio", "mn", "bn", "million", "thousand", "tsd"}
_LONGEST = 60


class Amount(NamedTuple):
    readings: dict[DecimalMark, float]
    """Its value under each decimal mark that can spell it."""
    unit: str

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


def parse_amount(text: str) -> Amount | None:
    """
    >>> parse_amount("1.234,5 €")
    Amount(readings={'comma': 1234.5}, unit='€')
    >>> parse_amount("1,234").readings
    {'point': 1234.0, 'comma': 1.234}
    """
    match = len(text) <= _LONGEST and _AMOUNT.fullmatch(normalize("NFKC", text).strip())
    if not match or (match["after"] or "").lower().rstrip(".") in _MULTIPLIERS:
        return None
    readings = {}
    for mark, spelling in _SPELLINGS.items():
        if number := spelling.fullmatch(match["digits"].strip()):
            whole = re.sub(r"\D", "", number[1])
            readings[mark] = float(f"0{whole}.{number[2] or 0}{match['exponent'] or ''}")
    return Amount(readings, match["before"] or match["after"] or "") if readings else None


def scaled_cost(number: object) -> int | None:
    """In units of 1 / COST_SCALE, or None if it is not a cost. A duration counts in hours."""
    if isinstance(number, timedelta):
        number = number / timedelta(hours=1)
    elif isinstance(number, Decimal) and number.is_finite():
        number = float(number)
    if isinstance(number, float | int) and not isinstance(number, bool) and 0 <= number <= MAX_COST:
        return round(number * COST_SCALE)
    return None


def read_cost(
    value: object, stated: DecimalMark | None, decide: Callable[[], DecimalMark | None]
) -> int | None:
    """None if it is not a cost. Without a `stated` mark, `decide` is asked about 1,234."""
    if not isinstance(value, str):
        return scaled_cost(value)
    if duration := re.fullmatch(r"\s*(\d{1,5}):([0-5]\d):([0-5]\d)\s*", value):
        hours, minutes, seconds = map(int, duration.groups())
        return scaled_cost(timedelta(hours=hours, minutes=minutes, seconds=seconds))
    amount = parse_amount(value)
    if amount is None:
        return None
    if stated is None and not amount.is_ambiguous:
        return scaled_cost(next(iter(amount.readings.values())))
    mark = stated or decide()
    return scaled_cost(amount.readings.get(mark)) if mark else None
