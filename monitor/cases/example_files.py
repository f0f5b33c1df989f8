"""Reading a file of examples."""

import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from msgspec import UNSET

from monitor.cases.case import Stamp
from monitor.cases.contents import Unreadable
from monitor.cases.days import Clock
from monitor.cases.decoding import BadRecordError, decode_json
from monitor.cases.example import Drawn, Example
from monitor.cases.fields import Record, find, is_blank
from monitor.cases.files import CaseFile, open_cases
from monitor.cases.judgements import Blank, Judge
from monitor.cases.limits import MAX_EXAMPLES_PER_FILE, TOO_DEEP
from monitor.cases.masking import mask
from monitor.cases.sample import record_in, sample_of
from monitor.cases.text import shown
from monitor.config import Settings
from monitor.errors import InputError

_FAIR_WEIGHTS = (1e-9, 1e9)


@dataclass(frozen=True)
class ExampleFile:
    name: str
    examples: list[Example]
    problems: list[str]
    """One for each row that was left out: "row 14: the text is missing"."""
    mapping: dict[str, str]
    notes: list[str]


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
) -> ExampleFile:
    """The examples in a file, each with the id that `open_cases` gives its row.

    They are judged for `issues`, or else for all that the file names. `blank` says what an empty
    label cell means, and `none` lists categories that mean no issue. A row's own `judged`, `drawn`
    and `weight`, as the product exports them, come first. Raises InputError naming a flag to add.
    """
    with open_cases(path, settings, clock, name=name, for_examples=True) as file:
        problems: dict[int, str] = {}
        rows = _rows(file, problems)
        if not rows:
            raise InputError(f"{file.name} has no examples" + _first(problems))
        sample = sample_of(file.name, list(rows.values()), file.contents.columns)
        stated = None if sample.is_exported else settings.fields.labels
        judge = Judge(sample, file.reader.fields, stated, settings.input, issues or (), none)
        judge.settle(rows, blank)
        not_segments = {name for name, at in file.reader.fields.segments if at in judge.columns}
        examples: dict[str, Example] = {}
        last = None
        undated = unlabelled = 0
        for position, record in rows.items():
            try:
                stamp, is_readable = _stamp(file, record)
                example = _example(file, record, stamp, drawn, sample.is_exported)
                labels, judged = judge.judge(record)
            except BadRecordError as error:
                problems[position] = str(error)
                continue
            if not judged:
                unlabelled += 1
                continue
            undated += not is_readable
            segments = {k: v for k, v in example.segments.items() if k not in not_segments}
            example = replace(example, labels=labels, judged=judged, segments=segments)
            if last and _continues(last, example):
                example = replace(example, id=last.id)
            last = examples[example.id] = _merged(examples.get(example.id), example)
        notes = [*file.notes(), *judge.notes()]
        if unlabelled:
            notes.append(f"Rows left out as not labelled: {unlabelled:,}.")
        if undated:
            notes.append(f"Examples kept without their unreadable date: {undated:,}.")
        mapping = {k: v for k, v in file.mapping().items() if k not in ("cost", "updated")}
        return ExampleFile(
            file.name,
            list(examples.values()),
            [f"row {at}: {mask(problems[at], settings.privacy.mask)}" for at in sorted(problems)],
            mapping | {"labels": str(judge)},
            notes,
        )


def _rows(file: CaseFile, problems: dict[int, str]) -> dict[int, Record]:
    rows = {}
    for position, item in file.contents.rows():
        if (record := record_in(item)) is not None:
            rows[position] = record
        else:
            problems[position] = _why_unreadable(item)
        if len(rows) + len(problems) > MAX_EXAMPLES_PER_FILE:
            raise InputError(
                f"{file.name} has more rows than the limit of {MAX_EXAMPLES_PER_FILE:,} for a file "
                "of examples. A random sample of a few thousand trains as well."
            )
    return rows


def _why_unreadable(item: Record | bytes | Unreadable) -> str:
    if isinstance(item, Unreadable):
        return item.reason
    try:
        record = decode_json(item) if isinstance(item, bytes) else item
    except BadRecordError as error:
        return str(error)
    return TOO_DEEP if isinstance(record, dict) else "the record is not an object"


def _first(problems: dict[int, str]) -> str:
    return "".join(f". Row {at}: {problems[at]}" for at in list(problems)[:1])


def _stamp(file: CaseFile, record: Record) -> tuple[Stamp | None, bool]:
    """An example is of use without its date, so a bad one is only counted."""
    try:
        return file.reader.stamp_of(record) or None, True
    except BadRecordError:
        return None, False


def _example(
    file: CaseFile, record: Record, stamp: Stamp | None, drawn: Drawn, is_exported: bool
) -> Example:
    """All but its labels. Unlabelled rows come here too, since they count towards a row's rank."""
    reader = file.reader
    text = reader.text_of(record, as_it_is=is_exported)
    if text is UNSET:
        raise BadRecordError("the text is missing")
    id = reader.id_of(record) or reader.made_id(stamp, text)
    weight = 1.0
    if not is_blank(own := find(record, "drawn")):
        if own not in get_args(Drawn):
            raise BadRecordError(f"drawn is {shown(own)}, not one of {', '.join(get_args(Drawn))}")
        drawn = drawn if own == "unknown" else own
        weight = _weight(find(record, "weight"))
    empty: frozenset[str] = frozenset()
    return Example(id, text, empty, empty, drawn, weight, stamp, reader.segments_of(record))


def _weight(value: object) -> float:
    if is_blank(value):
        return 1.0
    try:
        weight = float(str(value).replace(",", "."))
    except ValueError:
        weight = 0.0
    if not _FAIR_WEIGHTS[0] <= weight <= _FAIR_WEIGHTS[1]:
        raise BadRecordError(f"weight is {shown(value)}, not a positive number")
    return weight


def _continues(last: Example, example: Example) -> bool:
    """Whether a row with neither id nor time repeats the text above it to add a label."""
    is_bare = example.id.startswith("text-") and example.id.startswith(last.id)
    return is_bare and bool(last.labels and example.labels) and not example.labels <= last.labels


def _merged(earlier: Example | None, later: Example) -> Example:
    """Rows of one id and text add up their labels. With other text, the later row replaces."""
    if earlier is None or earlier.text != later.text:
        return later
    return replace(
        later, labels=earlier.labels | later.labels, judged=earlier.judged | later.judged
    )
