"""Figures as people read them, in the terminal and in alerts."""

import math
from collections.abc import Iterable

NULL = "–"


def percent(share: float | None) -> str:
    return NULL if share is None else f"{100 * share:.1f}%"


def points(share: float | None) -> str:
    return NULL if share is None else f"{100 * share:.1f} points"


def amount(value: float | None) -> str:
    """A cost, with the decimals that its size calls for.

    >>> amount(12345.6), amount(2.5), amount(0.0042)
    ('12,346', '2.50', '0.0042')
    """
    if value is None:
        return NULL
    return f"{value:,.{0 if abs(value) >= 100 or not value else 2 if abs(value) >= 0.1 else 4}f}"


def quantity(value: float | None) -> str:
    """A rate or a base, to three figures or else whole.

    >>> quantity(48210.4), quantity(12.34), quantity(0.000012345), quantity(0)
    ('48,210', '12.3', '0.0000123', '0')
    """
    if value is None:
        return NULL
    return f"{value:,.{max(2 - math.floor(math.log10(abs(value))), 0) if value else 0}f}"


def first_few(names: Iterable[str], most: int = 5) -> str:
    """
    >>> first_few("ab"), first_few("abcd", most=2)
    ('a, b', 'a, b and 2 more')
    """
    listed = list(names)
    more = len(listed) - most
    return ", ".join(listed[:most]) + (f" and {more:,} more" if more > 0 else "")


def plural(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
