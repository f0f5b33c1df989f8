"""Finding a file's labels: a list, a delimited cell, repeated columns, or a column per issue."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from monitor.reading.columns import names
from monitor.reading.columns.sample import Sample
from monitor.reading.labels.categories import category_columns
from monitor.reading.labels.cells import all_yes_or_no, has_answers, says_something
from monitor.reading.records.fields import FieldMap, name_key
from monitor.reading.values.text import shown

_NUMBERED = re.compile(r"[ ._#-]{0,3}\d{1,4}$")
_PREFIXED = re.compile(r"(?:labels?|issues?|is|has)[._: ]\s*+(.+)", re.I)


@dataclass(frozen=True)
class LabelColumns:
    """The columns that hold a file's labels."""

    columns: tuple[str, ...]
    is_column_per_issue: bool = False
    passed_over: tuple[str, ...] = ()
    """Others whose names and values suggest labels."""
    is_by_content: bool = False
    """Chosen by what it holds, since no name told."""

    def __str__(self) -> str:
        kind = " (yes or no for each issue)" if self.is_column_per_issue else ""
        return ", ".join(self.columns) + kind


def find_label_columns(
    sample: Sample, fields: FieldMap, stated: list[str] | None, issues: Collection[str]
) -> LabelColumns:
    """The stated columns, or else those named after issues, named like labels, or yes/no."""
    free = [column for column in sample.columns if column not in fields.used]
    if stated:
        if missing := [name for name in stated if sample.column(name) is None]:
            raise sample.unclear(f"there is no {shown(missing[0])}", "Name another with --labels.")
        columns = tuple(sample.column(name) or name for name in stated)
        return LabelColumns(columns, all_yes_or_no(sample, columns))
    wanted = {name_key(name) for name in issues}
    named = tuple(column for column in free if name_key(issue_of(column)) in wanted)
    if all_yes_or_no(sample, named):
        return LabelColumns(named, is_column_per_issue=True)
    yes_or_no = tuple(column for column in free if all_yes_or_no(sample, [column]))
    tiers = [groups for tier in names.LABELS if (groups := _filled_groups(sample, free, tier))]
    if tiers and len(tiers[0]) > 1:
        listed = " or ".join(shown(group[0]) for group in tiers[0])
        raise sample.unclear(f"the labels may be in {listed}", "Add --labels COLUMN.")
    if tiers:
        best, *rest = (group for groups in tiers for group in groups)
        return LabelColumns(best, all_yes_or_no(sample, best), tuple(group[0] for group in rest))
    # Among many other columns, "escalated" and "active" are no issues.
    others = [column for column in set(free).difference(yes_or_no) if sample.values(column)]
    if yes_or_no and len(others) <= 2 + len(fields.segments):
        blank = [column for column in free if not sample.values(column)]
        # Beside such columns, one with more stray words is an issue too. Its bad rows are named.
        mostly = tuple(column for column in free if all_yes_or_no(sample, [column], 0.5))
        unread = [c for c in free if c not in mostly and has_answers(sample.values(c))]
        columns = mostly + tuple(column for column in blank if _PREFIXED.match(column))
        return LabelColumns(columns, True, tuple(unread))
    likely = category_columns(sample, fields, (c for c in free if c not in yes_or_no))
    if len(likely) == 1:
        return LabelColumns((likely[0],), is_by_content=True)
    such_as = f" They may be in {' or '.join(map(shown, likely[:5]))}." if likely else ""
    raise sample.unclear(
        "it is not clear which column holds the labels",
        f"Add --labels COLUMN, once for each column if every issue has its own.{such_as}",
    )


def issue_of(column: str) -> str:
    """The issue that a yes/no column is about.

    >>> issue_of("label_battery"), issue_of("Login")
    ('battery', 'Login')
    """
    prefixed = _PREFIXED.fullmatch(column)
    return prefixed[1] if prefixed else column


def _filled_groups(
    sample: Sample, columns: list[str], tier: Collection[str]
) -> list[tuple[str, ...]]:
    """The columns with one of the names, with "Tag 1" and "Tag 2" together."""
    groups: dict[str, list[str]] = {}
    for column in columns:
        if names.called([stem := _NUMBERED.sub("", column)], tier):
            groups.setdefault(name_key(stem), []).append(column)
    # A help desk's export has a column for labels even if nobody uses it.
    is_own = tier == names.LABELS[0] and not names.vendor_of(sample.columns)
    return [
        tuple(group)
        for group in groups.values()
        if is_own or any(says_something(v) for column in group for v in sample.values(column))
    ]
