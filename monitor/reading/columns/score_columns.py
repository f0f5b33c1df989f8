"""Recognising the columns in which a file carries a classifier's scores or predicted labels."""

from dataclasses import replace

from monitor.config import FieldSettings
from monitor.reading.columns.sample import Sample
from monitor.reading.records.fields import SCORE_COLUMN, FieldMap, score_field
from monitor.reading.values.text import shown

_VERSIONS = ("scorer", "scorer_version", "model_version")
_PREDICTED = ("predicted", "predicted_labels", "predicted_label", "prediction", "predictions")


def score_columns(
    sample: Sample, stated: FieldSettings, notes: list[str], *, are_counted: bool
) -> FieldMap:
    """A map with only the parts that hold scores. Raises InputError if a stated one is absent.

    Columns such as `score_battery` may be a survey's. Unless scores `are_counted`, they are read
    only beside a column with the version.
    """

    def first(*names: str) -> str | None:
        return next(filter(None, map(sample.column, names)), None)

    version, table = first(*_VERSIONS), first("scores")
    columns = [column for column in sample.columns if SCORE_COLUMN.fullmatch(column)]
    predicted = first(*_PREDICTED)
    if not (are_counted or version or stated.scores or stated.predicted):
        columns = [
            column for column in columns if column not in (stated.cost, *(stated.text or ()))
        ]
        if unread := [*columns, *([predicted] if predicted not in (None, "predicted") else [])]:
            notes.append(
                f"{shown(unread[0])} may hold a classifier's answers, and is not read. "
                'To count those, set scorer.kind = "record".'
            )
        columns, predicted = [], first("predicted")
    found = FieldMap(
        scorer=version,
        score_table=table,
        scores=tuple(map(score_field, columns)),
        predicted=(predicted,) if predicted else (),
    )
    if not sample.is_table:
        # Later records may have fields that the first ones lack.
        usual = FieldMap()
        found = replace(
            found,
            scorer=found.scorer or usual.scorer,
            score_table=found.score_table or usual.score_table,
            predicted=found.predicted or usual.predicted,
        )
    if stated.predicted and not stated.scores:
        found = replace(found, score_table=None, scores=())
    return found.scores_under(stated)


def described(sample: Sample, fields: FieldMap) -> dict[str, str]:
    """The columns that are read, for `CaseFile.mapping`. Empty for a file with no scores."""

    def present(*columns: str | None) -> str:
        return ", ".join(column for column in columns if column and sample.column(column))

    scores = present(fields.score_table, *(column for _, column in fields.scores))
    predicted = present(*fields.predicted)
    if not (scores or predicted):
        return {}
    if scores and predicted:
        predicted += " (only where a row has no scores)"
    parts = {"scorer": present(fields.scorer) or "(none)", "scores": scores, "predicted": predicted}
    return {part: columns for part, columns in parts.items() if columns}
