"""From the labelled rows of one file to examples."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from hashlib import blake2b
from typing import NamedTuple, get_args

from msgspec import UNSET

from monitor.cases.case import Stamp
from monitor.cases.days import DAY, to_day
from monitor.cases.example import Drawn, Example
from monitor.cases.limits import MAX_EXAMPLES
from monitor.cases.tree import Place
from monitor.errors import InputError
from monitor.reading.files import CaseFile
from monitor.reading.formats.contents import parse_record
from monitor.reading.labels import exported
from monitor.reading.labels.cells import names_in
from monitor.reading.labels.judgements import Blank, LabelReader
from monitor.reading.records.decoding import BadRecordError
from monitor.reading.records.fields import Record, find, is_blank
from monitor.reading.records.scores import exported_scores, scores_digest
from monitor.reading.values.masking import EVERYTHING, mask
from monitor.reading.values.text import shown

_WEIGHT_RANGE = (1e-9, 1e9)
"""Wide enough for any sampling design, and narrow enough that sums of weights stay finite."""


class _Row(NamedTuple):
    example: Example
    """Without its labels, which can be read only once all the files are known."""
    cells: Record
    """The cells that hold its labels."""
    lost_its_date: bool
    id_hash: bytes


class LabelledRows:
    """A file's labelled rows. The others are only counted, so the file may be of any size."""

    def __init__(
        self,
        file: CaseFile,
        labels: LabelReader,
        drawn: Drawn,
        at_most: int | None,
        limit: int | None = None,
    ) -> None:
        self._limit = limit or MAX_EXAMPLES
        self.labels = labels
        self.kept: dict[int, _Row] = {}
        self.problems: list[tuple[int, str]] = []
        self.retired: set[str] = set()
        self.tree: list[Place] = []
        self.parents_of_others: dict[str, set[str]] = {}
        """By example id, the parents that are spelled by labels that are taken as no issue."""
        self.not_drawn = 0
        self._name = file.name
        self._not_segments = {n for n, at in file.reader.fields.segments if at in labels.columns}
        self._is_exported = file.sample.is_exported
        self._exported_ids: set[str] = set()
        self._unlabelled = 0
        self._first_unlabelled: int | None = None
        for position, item in file.contents.rows():
            try:
                self._add(file, position, parse_record(item), drawn)
            except BadRecordError as error:
                self.problems.append((position, str(error)))
            if at_most and len(self.kept) > 2 * at_most:
                draw([self], at_most)
            # The limit is on cases, and an export has several rows for some.
            held = len(self._exported_ids if self._is_exported else self.kept)
            self._check_limit(len(self.problems) + (0 if at_most else held))

    def check(self, *, has_issues: bool, blank: Blank | None) -> None:
        """Raises InputError if there is nothing to learn, or if empty cells need explaining."""
        where = f"{self._name}: {shown(self.labels.columns[0])}"
        problems, incomplete = list(self.problems), []
        for position, row in self.kept.items():
            try:
                incomplete += [] if self.labels.is_complete(row.cells) else [position]
            except BadRecordError as error:
                problems.append((position, str(error)))
        if not has_issues and problems:
            position, why = min(problems)
            raise InputError(
                f"{self._name} has no row with labels that can be read. "
                f"Row {position}: {mask(why, EVERYTHING)}."
            )
        if not has_issues:
            raise InputError(
                f"{where} names no issue. Add --issues A,B to say which ones these cases are not "
                "about, or choose another column with --labels."
            )
        if blank is None and (empty := self._unlabelled + len(incomplete)):
            first = min(at for at in [self._first_unlabelled, *incomplete] if at is not None)
            raise InputError(
                f"{where} is empty in row {first}"
                + (f" and {empty - 1:,} more" if empty > 1 else "")
                + ". Add --blank unlabelled if nobody has labelled such a row, or --blank none if "
                "it is about no issue."
            )

    def examples(self, known_as: str) -> list[Example]:
        """The rows with their labels. Call it after `LabelReader.settle`."""
        # A labeller's answer stays apart from a person's about the same case.
        by_id: dict[tuple[str, str | None], list[Example]] = {}
        last = None
        for position, (example, cells, *_) in self.kept.items():
            try:
                labels, judged = self.labels.labels_of(cells)
            except BadRecordError as error:
                self.problems.append((position, str(error)))
                continue
            if not judged:
                self._unlabelled += 1
                continue
            segments = {k: v for k, v in example.segments.items() if k not in self._not_segments}
            example = replace(example, labels=labels, judged=judged, segments=segments)
            if self.labels.is_blank(cells):
                example = replace(example, blank_in=known_as)
            if last and not self._is_exported and _continues(last, example):
                example = replace(example, id=last.id)
            if others := self.labels.parents_of_others(cells):
                self.parents_of_others.setdefault(example.id, set()).update(others)
            key = example.id, example.labeller
            by_id[key] = _with_row(by_id.get(key, []), example, self._is_exported)
            last = by_id[key][-1]
        return [example for own in by_id.values() for example in own]

    def notes(self) -> list[str]:
        counts = {
            "Rows left out as not labelled": self._unlabelled,
            "Labelled rows left out by --sample": self.not_drawn,
            "Examples kept without their unreadable date": sum(
                row.lost_its_date for row in self.kept.values()
            ),
        }
        return [f"{what}: {count:,}." for what, count in counts.items() if count]

    def _add(self, file: CaseFile, position: int, record: Record, drawn: Drawn) -> None:
        if self._is_exported and file.sample.is_table:
            record = exported.from_csv(record)
        try:
            stamp, lost_its_date = file.reader.stamp_of(record) or None, False
        except BadRecordError:  # An example is of use without its date.
            stamp, lost_its_date = None, True
        if self._is_exported and stamp:
            stamp = _with_written_day(stamp, record.get("written_day"))
        example = _example(file, record, stamp, drawn, self._is_exported)
        if self._is_exported:
            self._exported_ids.add(example.id)
            self.tree += exported.tree_of(record)
            self.retired.update(names_in(record, ["retired"], ";", keep_spacing=True) or ())
        if (cells := self.labels.cells(record)) is not None:
            id_hash = blake2b(example.id.encode()).digest()
            self.kept[position] = _Row(example, cells, lost_its_date, id_hash)
        else:
            self._unlabelled += 1
            self._first_unlabelled = self._first_unlabelled or position

    def _check_limit(self, held: int) -> None:
        if held <= self._limit:
            return
        start = f"{self._name} has more than the limit of {self._limit:,}"
        if len(self.problems) > len(self.kept):
            raise InputError(f"{start} rows with a problem, such as: {self.problems[0][1]}")
        raise InputError(f"{start} examples. Add --sample 20000 to train on a random part.")


def draw(files: Sequence[LabelledRows], size: int) -> None:
    """Keeps a random sample of the rows, by a hash of the id so that later exports overlap it."""
    ranked = sorted(
        (row.id_hash, number, position)
        for number, file in enumerate(files)
        for position, row in file.kept.items()
    )
    for _, number, position in ranked[size:]:
        del files[number].kept[position]
        files[number].not_drawn += 1


def _with_written_day(stamp: Stamp, written: object) -> Stamp:
    """A day that no time zone could give for the instant is left over from an edited time."""
    try:
        day = to_day(date.fromisoformat(str(written)[:10]))
    except ValueError:
        return stamp
    return Stamp(stamp.instant, day) if abs(day - stamp.instant // DAY) <= 1 else stamp


def _example(
    file: CaseFile, record: Record, stamp: Stamp | None, drawn: Drawn, is_exported: bool
) -> Example:
    """An example without its labels.

    Unlabelled rows come here too, so that identical rows get the ids that `ingest` gives them.
    """
    reader = file.reader
    text = reader.text_of(record, as_it_is=is_exported)
    id, scores = reader.id_of(record), exported_scores(record) | reader.scores_of(record)
    if text is UNSET and (reader.needs_text or not (id or scores)):
        lacks = "the text is missing" if reader.needs_text else "it has no id, text or scores"
        raise BadRecordError(lacks)
    text = text or ""
    id = id or reader.made_id(stamp, text if text or reader.needs_text else scores_digest(scores))
    weight = 1.0
    if not is_blank(own := find(record, "drawn")):
        if own not in get_args(Drawn):
            raise BadRecordError(f"drawn is {shown(own)}, not one of {', '.join(get_args(Drawn))}")
        drawn = drawn if own == "unknown" else own
        weight = _weight(find(record, "weight"))
    empty: frozenset[str] = frozenset()
    segments, labeller = reader.segments_of(record), _labeller(find(record, "model_labelled_by"))
    return Example(
        id, text, empty, empty, drawn, weight, stamp, segments, labeller=labeller, scores=scores
    )


def _labeller(value: object) -> str | None:
    if is_blank(value):
        return None
    if not (name := str(value).strip()).isprintable() or len(name) > 200:
        raise BadRecordError(f"model_labelled_by is {shown(value)}, not a model's name")
    return name


def _weight(value: object) -> float:
    if is_blank(value):
        return 1.0
    try:
        weight = float(str(value).replace(",", "."))
    except ValueError:
        weight = 0.0
    if not _WEIGHT_RANGE[0] <= weight <= _WEIGHT_RANGE[1]:
        raise BadRecordError(f"weight is {shown(value)}, not a positive number")
    return weight


def _continues(last: Example, example: Example) -> bool:
    """Whether a row with neither id nor time repeats the text above it to add a label."""
    is_bare = example.id.startswith("text-") and example.id.startswith(last.id)
    if example.scores and not example.text:
        return False  # Many different cases have the same scores.
    return is_bare and bool(last.labels and example.labels) and not example.labels <= last.labels


def _with_row(earlier: list[Example], row: Example, is_exported: bool) -> list[Example]:
    """A case's examples, with one more of its rows.

    Rows that judge different issues stay apart, since each has its own draw and weight. Otherwise
    rows with one text add up their labels, and a row with other text replaces.
    """
    is_apart = all(row.judged.isdisjoint(each.judged) for each in earlier)
    if is_apart and (is_exported or any(_draw_of(each) != _draw_of(row) for each in earlier)):
        return [*earlier, row]
    others = [each for each in earlier[:-1] if is_exported or each.text == row.text]
    if earlier and (last := earlier[-1]).text == row.text:
        labels, judged = last.labels | row.labels, last.judged | row.judged
        row = replace(row, scores=last.scores | row.scores)
        row = replace(row, labels=labels, judged=judged, blank_in=last.blank_in and row.blank_in)
    return [*others, row]


def _draw_of(example: Example) -> tuple[Drawn, float]:
    return example.drawn, example.weight
