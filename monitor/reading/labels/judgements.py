"""What each row of a label file says: the issues it is about, and those it was judged for."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from monitor.cases.example import issue_key, rejoin_names, tidy_name
from monitor.cases.limits import MAX_ISSUES, MAX_NAME_LENGTH
from monitor.cases.tree import nearest_in, parents_in
from monitor.config import Settings
from monitor.errors import InputError
from monitor.reading.columns import names
from monitor.reading.columns.sample import Sample
from monitor.reading.labels.cells import (
    answer,
    find_separator,
    is_plural,
    names_in,
    says_something,
    whole_names,
)
from monitor.reading.labels.columns import find_label_columns, issue_of
from monitor.reading.labels.lists import parse_list
from monitor.reading.records.decoding import BadRecordError
from monitor.reading.records.fields import FieldMap, Record, find, name_key, single
from monitor.reading.values.text import shown

Blank = Literal["none", "unlabelled"]
"""What an empty label cell means: no issue, or that nobody has looked."""

_LIKELY_NONE = {"none", "other", "noissue", "unknown", "uncategorized", "uncategorised"}
"""Categories that probably mean no issue. They are taken as issues, with a note."""


class LabelReader:
    """Reads a file's labels in two passes, since one row's meaning depends on the others.

    First call `cells` on each row, of one file or of several with the same columns. `find_issues`
    then learns the separator and the names from those cells, and `settle` fixes the issues. After
    that, `labels_of` reads any one row.
    """

    def __init__(
        self,
        sample: Sample,
        fields: FieldMap,
        settings: Settings,
        issues: Collection[str],
        none: Collection[str],
        blank: Blank | None,
    ) -> None:
        self._sample = sample
        self._asked = list(filter(None, map(tidy_name, issues)))
        self._none_given = list(none)
        self._none: set[str] = set()
        self._blank = blank
        stated = None if sample.is_exported else settings.fields.labels
        self._layout = find_label_columns(sample, fields, stated, self._asked)
        self.columns = self._layout.columns
        self._issue_in = {}
        if self._layout.is_column_per_issue:
            self._check_count(len(self._asked or self.columns))
            self._issue_in = {column: self._issue_of(column) for column in self.columns}
        self._stated_separator = settings.input.label_separator
        self._separator: str | None = None
        self._has_judged = "judged" in sample.columns
        self.counts: Counter[str] = Counter()
        """How often each name is written."""
        self._any_row_says_no = False
        self._written: set[str] = set()
        self._named: set[str] = set()
        """The keys of the names that are written, and of the parents that they spell."""
        self._spellings: dict[str, str] = {}
        self._all_issues: frozenset[str] = frozenset()

    def __str__(self) -> str:
        split = f" (split at {shown(self._separator)})" if self._separator else ""
        return f"{self._layout}{split}"

    @property
    def shares_issues(self) -> bool:
        """Whether a row is a "no" to whatever it does not name."""
        return not (self._layout.is_column_per_issue or self._has_judged)

    def cells(self, record: Record) -> Record | None:
        """The part of a row that holds its labels, or None if it is not labelled."""
        cells = {column: find(record, column) for column in self.columns}
        if self._has_judged:
            cells["judged"] = record.get("judged")
        if not self._layout.is_column_per_issue:
            cells = {column: parse_list(value) for column, value in cells.items()}
        is_labelled = self._blank == "none" or any(map(says_something, cells.values()))
        return cells if is_labelled else None

    def find_issues(self, rows: Sequence[Record]) -> None:
        """Finds the separator, and counts the names. Raises InputError if commas are ambiguous."""
        if not self._layout.is_column_per_issue:
            labelled = replace(self._sample, records=list(rows))
            whole = whole_names(labelled, self.columns, self._stated_separator)
            self._none_given = rejoin_names(self._none_given, whole)
            # Under "Labels", the issues a and b are likelier than one that is called "a,b".
            if self._stated_separator or self._has_judged or not is_plural(self.columns):
                self._asked = rejoin_names(self._asked, whole)
            self._separator = find_separator(
                labelled, self.columns, self._stated_separator, [*self._asked, *self._none_given]
            )
        self._none = set(map(issue_key, self._none_given))
        self.counts.update(self._issue_in.values())
        for record in rows:
            with suppress(BadRecordError):
                yes, no, _ = self._answers(record)
                self.counts.update([*yes, *no])
                self._any_row_says_no = self._any_row_says_no or bool(no)

    def settle(self, counts: Counter[str]) -> frozenset[str]:
        """Fixes the issues as the commonest spellings of these names, and gives them."""
        self._named = {issue_key(each) for name in counts for each in (name, *parents_in(name))}
        self._written = set(map(issue_key, counts))
        for name in self._asked or sorted(counts, key=lambda name: (-counts[name], name)):
            if issue_key(name) not in self._none:
                self._spellings.setdefault(issue_key(name), name)
        self._all_issues = frozenset(self._spellings.values())
        self._check_count(len(self._all_issues))
        return self._all_issues

    def is_complete(self, record: Record) -> bool:
        """Whether the row leaves no label cell empty. Raises BadRecordError."""
        return self._answers(record)[2]

    def labels_of(self, record: Record) -> tuple[frozenset[str], frozenset[str]]:
        """The issues that a row is about, and those it was judged for. Empty if unlabelled."""
        yes, no, is_complete = self._answers(record)
        # Where only a parent was asked for, its children's labels are its own.
        keys = (nearest_in(name, self._spellings) for name in self._without_none(yes))
        labels = frozenset(self._spellings[key] for key in keys if key)
        if no and not self._layout.is_column_per_issue:  # It lists what it was judged for.
            return labels, labels | self._issues(no)
        # Where only a yes is ever marked, a row with a mark is one that somebody has looked at.
        if is_complete or self._blank == "none" or (yes and not self._any_row_says_no):
            return labels, self._all_issues
        return labels, labels | self._issues(no)

    def parents_of_others(self, record: Record) -> set[str]:
        """The keys of the parents that are spelled by a row's labels that were not asked for."""
        written = self._without_none(self._answers(record)[0]) if self._asked else []
        others = (name for name in written if issue_key(name) not in self._spellings)
        return {issue_key(parent) for name in others for parent in parents_in(name)}

    def is_blank(self, record: Record) -> bool:
        yes, no, is_complete = self._answers(record)
        return not (yes or no or is_complete)

    def notes(self) -> list[str]:
        notes = [
            f"No row has the label {shown(name)}."
            for name in self._asked
            if issue_key(name) not in self._named
        ]
        notes += [
            f"No row has the category {shown(key)} of --none."
            for key in sorted(self._none - self._written)
        ]
        if not self._asked and not self._has_judged:
            notes += [
                f"{shown(name)} is taken as an issue. If it means none, add --none {shown(name)}, "
                "and --retire it if it is already stored."
                for key, name in self._spellings.items()
                if key in _LIKELY_NONE
            ]
        if self._layout.is_by_content:
            notes.append(
                f"{shown(self.columns[0])} is taken as the labels, by what it holds. To choose "
                "another column, add --labels COLUMN."
            )
        if others := ", ".join(map(shown, self._layout.passed_over)):
            notes.append(f"Labels may also be in {others}. To choose, add --labels COLUMN.")
        return notes

    def _answers(self, record: Record) -> tuple[list[str], list[str], bool]:
        """The names that a row says yes to and no to, and whether it leaves no cell empty."""
        if self._layout.is_column_per_issue:
            answers = {name: _answer(record, column) for column, name in self._issue_in.items()}
            yes = [name for name, said in answers.items() if said]
            no = [name for name, said in answers.items() if said is False]
            return yes, no, len(yes) + len(no) == len(answers)
        exact, judged = self._sample.is_exported, None
        listed = names_in(record, self.columns, self._separator, keep_spacing=exact)
        if self._has_judged:
            judged = names_in(record, ["judged"], self._separator or ";", keep_spacing=exact)
        for column in self.columns:
            if isinstance(table := find(record, column), dict) and single(table) is table:
                judged = [*(judged or []), *(tidy_name(n) for n in table if n != "nodes")]
        if any(len(name) > MAX_NAME_LENGTH for name in [*(listed or []), *(judged or [])]):
            raise BadRecordError(
                f"a label is longer than the limit of {MAX_NAME_LENGTH} characters"
            )
        return listed or [], judged or [], listed is not None or bool(judged)

    def _issue_of(self, column: str) -> str:
        """A lone yes/no column that is just called "label" is about the one issue asked for."""
        name = tidy_name(issue_of(column))
        asked = [issue for issue in self._asked if issue_key(issue) == issue_key(name)]
        asked += [issue for issue in self._asked if name_key(issue) == name_key(name)]
        if len(self.columns) == 1 and name_key(name) in names.LABELS[0] and not asked:
            if len(self._asked) != 1:
                raise InputError(
                    f"{self._sample.name}: {shown(column)} says yes or no, but not to which issue. "
                    "Add --issues NAME."
                )
            return self._asked[0]
        return asked[0] if asked else name

    def _without_none(self, written: Iterable[str]) -> list[str]:
        return [name for name in written if not (self._none and issue_key(name) in self._none)]

    def _issues(self, written: Iterable[str]) -> frozenset[str]:
        keys = map(issue_key, written)
        return frozenset(self._spellings[key] for key in keys if key in self._spellings)

    def _check_count(self, issues: int) -> None:
        if issues > MAX_ISSUES:
            raise InputError(
                f"{self._sample.name} names {issues:,} issues, past the limit of {MAX_ISSUES:,}. "
                "Choose some with --issues, or another column with --labels."
            )


def _answer(record: Record, column: str) -> bool | None:
    value = find(record, column)
    try:
        return answer(value)
    except ValueError:
        raise BadRecordError(f"{column} is {shown(value)}, not yes or no") from None
