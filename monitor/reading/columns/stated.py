"""The columns that flags and settings name, checked against those that a file has."""

from monitor.config import FieldSettings
from monitor.errors import InputError
from monitor.reading.columns import names
from monitor.reading.columns.sample import Sample
from monitor.reading.records.fields import NONE, score_field, segment_field
from monitor.reading.values.text import shown


def as_spelled(
    sample: Sample, stated: FieldSettings, notes: list[str], *, for_examples: bool, has_scores: bool
) -> FieldSettings:
    """The stated fields, spelled as the file spells them.

    A field that the file lacks is an error, unless the file holds examples or only updates costs,
    tags or scores.
    """
    has_case = any(map(sample.column, [stated.timestamp or "", *(stated.text or [])]))
    has_news = any(map(sample.column, [stated.cost or "cost", *(stated.tags or ["tags"])]))
    is_update = not has_case and (has_news or has_scores) and bool(sample.column(stated.id or "id"))
    is_update = is_update and not names.called(sample.columns, names.TITLES + names.BODIES)

    def spelled(part: str, name: str) -> str | None:
        if column := sample.column(name):
            return column
        if name == NONE:
            return name
        if is_update or (for_examples and part != "text"):
            return None
        if part in ("cost", "updated", "segments", "tags") and not sample.is_table:
            notes.append(f"The first records have no field {shown(name)}.")
            return name
        raise _absent(sample, part, name)

    changes: dict[str, object] = {}
    for part in ("id", "timestamp", "cost", "updated"):
        if name := getattr(stated, part):
            changes[part] = spelled(part, name)
    for part in ("text", "tags"):
        if several := getattr(stated, part):
            changes[part] = [at for name in several if (at := spelled(part, name))] or None
    if stated.segments:
        pairs = [
            (name, spelled("segments", at)) for name, at in map(segment_field, stated.segments)
        ]
        changes["segments"] = [
            at if at in (NONE, "segments") else f"{name}={at}" for name, at in pairs if at
        ]
    return stated.model_copy(update=changes)


def check_score_columns(sample: Sample, stated: FieldSettings) -> None:
    """Raises InputError if a table lacks a column that is named for scores."""
    named = {
        "scorer": [stated.scorer or NONE],
        "scores": [score_field(entry)[1] for entry in stated.scores or ()],
        "predicted": stated.predicted or [],
    }
    for part, columns in named.items():
        for column in columns:
            if column != NONE and not sample.column(column):
                raise _absent(sample, part, column)


def _absent(sample: Sample, part: str, name: str) -> InputError:
    flag = "segment" if part == "segments" else part
    remedy = f"Name another with --{flag}, or correct the setting fields.{part}."
    return sample.unclear(f"there is no {shown(name)}", remedy)
