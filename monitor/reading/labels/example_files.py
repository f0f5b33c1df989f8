"""Reading files of examples. Several files give the examples that one file would."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from monitor.cases.days import Clock
from monitor.cases.example import Drawn, Example
from monitor.cases.tree import Place
from monitor.config import Settings
from monitor.errors import InputError
from monitor.reading.columns.sample import Sample, filled_sample
from monitor.reading.files import CaseFile, open_cases
from monitor.reading.formats.contents import parse_record
from monitor.reading.labels.cells import says_something
from monitor.reading.labels.judgements import Blank, LabelReader
from monitor.reading.labels.rows import LabelledRows, draw
from monitor.reading.records.decoding import BadRecordError
from monitor.reading.records.fields import Record
from monitor.reading.values.masking import mask

_CELLS_POOLED = 1_000
"""So many filled cells of each column tell where the labels of several files are."""


@dataclass(frozen=True)
class ExampleFile:
    """A file's examples, and what to tell the user about how it was read."""

    name: str
    examples: list[Example]
    problems: list[str]
    """One for each row that was left out: "row 14: the text is missing"."""
    mapping: dict[str, str]
    notes: list[str]
    retired: frozenset[str] = frozenset()
    """The issues that it says are retired, as an export does."""
    tree: Sequence[Place] = ()
    """As an export states it."""
    parents_of_others: Mapping[str, Collection[str]] | None = None
    """See `LabelledRows`. None unless each row lists all its labels, and so settles any parent."""

    @property
    def issues(self) -> frozenset[str]:
        return frozenset[str]().union(*{example.judged for example in self.examples})


def read_examples(
    path: Path | str,
    settings: Settings,
    *,
    issues: Collection[str] | None = None,
    blank: Blank | None = None,
    none: Collection[str] = (),
    drawn: Drawn = "unknown",
    name: str | None = None,
    clock: Clock = time.time,
    limit: int | None = None,
) -> ExampleFile:
    """The examples in one file. See `read_example_files`."""
    (file,) = read_example_files(
        [path],
        settings,
        names=[name],
        issues=issues,
        blank=blank,
        none=none,
        drawn=drawn,
        clock=clock,
        limit=limit,
    )
    return file


def read_example_files(
    paths: Sequence[Path | str],
    settings: Settings,
    *,
    names: Sequence[str | None] | None = None,
    issues: Collection[str] | None = None,
    blank: Blank | None = None,
    none: Collection[str] = (),
    drawn: Drawn = "unknown",
    clock: Clock = time.time,
    limit: int | None = None,
) -> list[ExampleFile]:
    """The examples in each file, with the ids that `open_cases` gives their rows.

    They are judged for `issues`, or else for all that the files name. `blank` says what an empty
    label cell means, and `none` lists categories that mean no issue. A row's own `judged`, `drawn`
    and `weight`, as the product exports them, come first. Raises InputError naming a flag to add.
    `limit` replaces the usual limit on a file's examples, if not all will be trained on.
    """
    named = list(zip(paths, names or [None] * len(paths), strict=True))

    # 1. Files with the same columns have their labels in the same ones, even on a day with none.
    pooled: dict[_Columns, _Pool] = {}
    for path, name in named if len(named) > 1 else ():
        if Path(path).is_file():  # A pipe can be read only once.
            with open_cases(path, settings, clock, name=name, for_examples=True) as file:
                sample = filled_sample(file.name, file.contents)
                if sample.records:
                    pooled.setdefault(_columns_of(sample), _Pool(sample)).add(sample.records)

    # 2. Read the rows.
    readers: dict[_Columns, LabelReader] = {}
    read: list[tuple[LabelledRows | None, ExampleFile]] = []
    for path, name in named:
        with open_cases(path, settings, clock, name=name, for_examples=True) as file:
            sample, rows = filled_sample(file.name, file.contents), None
            if sample.records:
                if (columns := _columns_of(sample)) not in readers:
                    sample = pooled[columns].sample() if columns in pooled else sample
                    fields = file.reader.fields
                    readers[columns] = LabelReader(
                        sample, fields, settings, issues or (), none, blank
                    )
                rows = LabelledRows(file, readers[columns], drawn, settings.input.sample, limit)
            else:
                _check_is_empty(file)
            mapping = {k: v for k, v in file.mapping().items() if k not in ("cost", "updated")}
            read.append((rows, ExampleFile(file.name, [], [], mapping, file.notes())))
        if settings.input.sample:
            draw([rows for rows, _ in read if rows], settings.input.sample)
    if read and not readers:
        raise InputError(f"{read[0][1].name} has no examples")

    # 3. Only now are the issues known, and so what each row is a "no" to.
    _settle_issues(readers.values(), [rows for rows, _ in read if rows], blank)
    return [_with_examples(file, rows, settings) if rows else file for rows, file in read]


def base_name(name: str) -> str:
    """What a file is known by from one training to the next, wherever it is."""
    return Path(name).name.encode(errors="replace").decode().replace("\0", "")


_Columns = tuple[object, ...]


def _columns_of(sample: Sample) -> _Columns:
    return (sample.is_table, *sorted(sample.columns))


class _Pool:
    """Records of several files, enough to have values in every column."""

    def __init__(self, first: Sample) -> None:
        self._first = replace(first, records=[])
        self._records: list[Record] = []
        self._filled: Counter[str] = Counter()

    def add(self, records: Iterable[Record]) -> None:
        for record in records:
            columns = [column for column, value in record.items() if says_something(value)]
            if any(self._filled[column] < _CELLS_POOLED for column in columns):
                self._records.append(record)
                self._filled.update(columns)

    def sample(self) -> Sample:
        return replace(self._first, records=self._records)


def _check_is_empty(file: CaseFile) -> None:
    """A file with no rows is a day with no tickets. One with no readable row is an error."""
    for position, item in file.contents.rows():
        try:
            parse_record(item)
        except BadRecordError as error:
            raise InputError(f"{file.name} has no examples. Row {position}: {error}") from None


def _settle_issues(
    readers: Collection[LabelReader], files: Sequence[LabelledRows], blank: Blank | None
) -> None:
    shared: Counter[str] = Counter()
    for reader in readers:
        own = [rows for rows in files if rows.labels is reader]
        reader.find_issues([row.cells for rows in own for row in rows.kept.values()])
        shared.update(reader.counts if reader.shares_issues else ())
    for reader in readers:
        found = reader.settle(shared if reader.shares_issues else reader.counts)
        for rows in files:
            if rows.labels is reader:
                rows.check(has_issues=bool(found), blank=blank)


def _with_examples(file: ExampleFile, rows: LabelledRows, settings: Settings) -> ExampleFile:
    examples = rows.examples(base_name(file.name))
    return ExampleFile(
        file.name,
        examples,
        [f"row {at}: {mask(why, settings.privacy.mask)}" for at, why in sorted(rows.problems)],
        file.mapping | {"labels": str(rows.labels)},
        [*file.notes, *rows.labels.notes(), *rows.notes()],
        frozenset(rows.retired),
        rows.tree,
        rows.parents_of_others if rows.labels.shares_issues else None,
    )
