"""A record's scores or predicted labels, and the version of the classifier that made them."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from hashlib import blake2b

from msgspec import UNSET

from monitor.cases.example import printable, tidy_name
from monitor.cases.limits import MAX_ISSUES, MAX_NAME_LENGTH
from monitor.cases.scores import Prediction, Scores
from monitor.config import Settings
from monitor.reading.labels.cells import says_something
from monitor.reading.labels.lists import parse_list
from monitor.reading.records.decoding import BadRecordError
from monitor.reading.records.fields import FieldMap, Record, as_text, find, is_blank, single
from monitor.reading.records.tags import TagReader
from monitor.reading.values.text import shown

BY_VERSION = "scores_by_version"
"""The field in which exported examples carry the scores of every version."""
_USUAL_FIELDS = ("scorer", "scores", "predicted")
_LARGEST_SCORE = 1e30
"""Scores are kept in single precision."""


class ScoreReader:
    """Reads the score fields of a `FieldMap`."""

    def __init__(self, fields: FieldMap, settings: Settings) -> None:
        self._fields = fields
        holders = {fields.score_table, *fields.predicted}
        self._is_usual = not fields.scores and holders <= {None, "scores", "predicted"}
        self._unnamed = settings.scorer.version or ""
        self._are_counted = settings.scorer.kind == "record"
        self._labels = TagReader(
            replace(fields, tags=fields.predicted, tag_separator=None),
            settings.input.model_copy(update={"blank_tags": settings.input.blank_predicted}),
            settings.privacy.mask,
            noun="predicted label",
        )

    def read(self, record: Record) -> Scores:
        """Empty if the record has none. Scores say more than labels, so they win over them.

        Raises BadRecordError for unreadable scores, if they are what is counted. Otherwise such a
        field is taken to be about something else, as a survey's `scores` would be.
        """
        if self._is_usual and "scores" not in record and "predicted" not in record:
            return {}  # Most records, which should not pay for the rest.
        try:
            prediction = self._scores(record) or self._predicted(record)
            return {} if prediction is None else {self._version(record): prediction}
        except BadRecordError:
            if self._are_counted:
                raise
            return {}

    def _scores(self, record: Record) -> dict[str, float]:
        cells = {name: find(record, field) for name, field in self._fields.scores}
        if (field := self._fields.score_table) and says_something(table := _get(record, field)):
            cells = _by_name(field, table) | cells
        return _numbers(cells)

    def _predicted(self, record: Record) -> tuple[str, ...] | None:
        if all(_get(record, field) is UNSET for field in self._fields.predicted):
            return None
        labels = self._labels.read(record)
        return None if labels is UNSET else labels

    def _version(self, record: Record) -> str:
        field = self._fields.scorer
        if field is None or not says_something(value := single(_get(record, field))):
            return self._unnamed
        if isinstance(value, dict) or len(version := printable(as_text(value))) > MAX_NAME_LENGTH:
            raise BadRecordError(f"{field} is {shown(value)}, which is not the name of a version")
        return version


def exported_scores(record: Record) -> Scores:
    """The scores that an exported example has under BY_VERSION. Raises BadRecordError."""
    if is_blank(written := record.get(BY_VERSION)):
        return {}
    if not isinstance(written, dict) or not all(
        isinstance(each, dict | list) for each in written.values()
    ):
        raise BadRecordError(f"{BY_VERSION} is {shown(written)}, not an object of versions")
    return {printable(version): _prediction(each) for version, each in written.items()}


def scores_digest(scores: Scores) -> str:
    """Stands in for the text of a row that has neither text nor id, when its id is made."""
    return "scores" + blake2b(json.dumps(scores, sort_keys=True).encode()).hexdigest()


def as_score(cell: object) -> float | None:
    """A cell's number, or None if it holds none.

    >>> as_score("0,93"), as_score("93%"), as_score(True), as_score("high"), as_score("inf")
    (0.93, 0.93, 1.0, None, None)
    """
    with suppress(ValueError, TypeError, OverflowError):
        if isinstance(cell, str):
            text = cell.strip().replace(",", ".")
            number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        else:
            number = float(cell)  # type: ignore[arg-type]
        return number if abs(number) < _LARGEST_SCORE else None
    return None


def _get(record: Record, field: str) -> object:
    """Most records have no scores, and `find` is slow to say that a field is absent."""
    return record.get(field, UNSET) if field in _USUAL_FIELDS else find(record, field)


def _prediction(written: dict[str, object] | list[object]) -> Prediction:
    if isinstance(written, dict):
        return _numbers(written)
    return tuple(sorted({tidy_name(as_text(name)) for name in written}))


def _by_name(field: str, table: object) -> dict[str, object]:
    """From an object, a cell that spells one, or a list of {"label": …, "score": …}."""
    parsed = parse_list(table)
    if isinstance(parsed, str):  # too long for a cell of labels
        with suppress(ValueError, RecursionError):
            parsed = json.loads(parsed)
    if isinstance(parsed, dict):
        return parsed
    if isinstance(parsed, list) and all(
        isinstance(item, dict) and {"label", "score"} <= item.keys() for item in parsed
    ):
        return {as_text(item["label"]): item["score"] for item in parsed}
    raise BadRecordError(f"{field} is {shown(table)}, not an object with a score for each issue")


def _numbers(cells: Mapping[str, object]) -> dict[str, float]:
    """A blank cell, a null and a NaN are no score, and never a zero."""
    if len(cells) > MAX_ISSUES:
        raise BadRecordError(f"there are more scores than the limit of {MAX_ISSUES:,}")
    scores = {}
    for written, cell in cells.items():
        if not says_something(cell) or (isinstance(cell, float) and math.isnan(cell)):
            continue
        if len(name := tidy_name(as_text(written))) > MAX_NAME_LENGTH:
            raise BadRecordError(
                f"a score's name is over the limit of {MAX_NAME_LENGTH} characters"
            )
        if (score := as_score(cell)) is None:
            raise BadRecordError(f"the score for {shown(name)} is {shown(cell)}, not a number")
        scores[name] = score
    return dict(sorted(scores.items()))
