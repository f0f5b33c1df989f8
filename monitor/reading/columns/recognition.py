"""Recognising which of a file's columns hold each part of a case.

What the user has stated comes first, then the columns' names, and last what the columns hold.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date

from monitor.config import FieldSettings
from monitor.reading.columns import by_names, by_values, names, score_columns
from monitor.reading.columns.messages import Messages, find_messages
from monitor.reading.columns.sample import Sample
from monitor.reading.columns.stated import as_spelled, check_score_columns
from monitor.reading.records.fields import FieldMap, as_text, single
from monitor.reading.records.identity import all_rounded, is_rounded
from monitor.reading.values.stamps import unordered_parts
from monitor.reading.values.text import shown

_MIN_ROWS_ALIKE = 3
"""So many rows with one time are no coincidence."""
_OWN_FIELDS = set(FieldSettings.model_fields)
"""In the product's own format, each field is named as its setting is."""


@dataclass(frozen=True)
class Recognised:
    """A file's field map, the help desk that exported it, and notes for the user."""

    fields: FieldMap
    vendor: str | None = None
    notes: list[str] = field(default_factory=list)
    messages: Messages | None = None
    """Set if the rows are the messages of conversations."""
    is_export: bool = False
    """False for records in the product's own format, which are taken as they are."""
    is_id_guessed: bool = False
    """Whether the id was told by the sample's values, which later rows may contradict."""


def recognise(
    sample: Sample, stated: FieldSettings, *, for_examples: bool = False, needs_text: bool = True
) -> Recognised:
    """The settings' fields, and for the other parts the columns that plainly hold them.

    Raises InputError, listing the columns and the flag to add, if a part that is needed is unclear.
    Examples need only text. `needs_text` is False where the scores on records are counted.
    """
    if not sample.records:
        return Recognised(FieldMap().under(stated))
    is_whole = not sample.is_table or {"id", "drawn", "weight"} <= set(sample.columns)
    if for_examples and sample.is_exported and is_whole:
        return Recognised(FieldMap(cost=None, updated=None, tags=()))
    notes: list[str] = []
    if sample.is_table and not for_examples:
        check_score_columns(sample, stated)
    scored = score_columns.score_columns(sample, stated, notes, are_counted=not needs_text)
    # No column of scores may be taken for another part of a case.
    of_scores = {sample.column(name) for name in scored.of_scores if name} - {None}
    stated = as_spelled(
        sample, stated, notes, for_examples=for_examples, has_scores=bool(of_scores)
    )
    vendor = names.vendor_of(sample.columns)
    messages, is_id_guessed, is_export = None, False, not _is_own_format(sample)
    if is_export:
        rest = replace(sample, columns=[c for c in sample.columns if c not in of_scores])
        named = by_names.named_fields(rest, stated, vendor).under(stated).with_scores_of(scored)
        fields = by_values.completed(
            rest,
            named,
            stated,
            vendor,
            notes,
            for_examples=for_examples,
            needs_text=needs_text,
            has_scores=bool(of_scores),
        )
        is_id_guessed = fields.id != named.id
        # One column named `text` is stored with no record of whether it was carried.
        omits_empty = not sample.is_table and [n.casefold() for n in fields.text] != ["text"]
        fields = replace(fields, is_utc=_is_utc(sample, fields, vendor), omits_empty=omits_empty)
        if fields.is_utc:
            notes.append("Times are read as UTC, as ServiceNow's API gives them.")
    else:
        fields, vendor = FieldMap().under(stated).with_scores_of(scored), None
    if for_examples:
        fields = replace(fields, cost=None, tags=())
    if fields.id:
        fields = _checked_id(sample, fields, notes)
    # What is left of rounded ids cannot tie messages together.
    has_ids = not any(is_rounded(single(id)) for id in sample.values(fields.id or ""))
    if is_export and has_ids and not sample.is_exported:
        messages = find_messages(sample, fields, is_id_stated=stated.id is not None)
    if messages:
        fields, is_id_guessed = replace(fields, id=messages.conversation), False
    elif fields.id and (reused := by_names.reused_id(sample, fields.id, fields.timestamp)):
        notes.append(
            f"Rows with different times share the id {shown(reused)}, and count as one case. "
            "If they are different cases, add --id none."
        )
    if is_id_guessed:
        notes.append(
            f"{shown(fields.id)} is taken for the id. If different cases can share one of its "
            "values, add --id none."
        )
    notes += _warnings(sample, fields, needs_text)
    vendor_name = vendor.name if vendor else None
    return Recognised(fields, vendor_name, notes, messages, is_export, is_id_guessed)


def _is_utc(sample: Sample, fields: FieldMap, vendor: names.Vendor | None) -> bool:
    """ServiceNow's API gives UTC, unless it was asked for the values that its pages display."""
    if sample.is_table or not vendor or vendor.name != "ServiceNow" or not fields.timestamp:
        return False
    stamps = sample.values(fields.timestamp)
    if any(isinstance(stamp, dict) for stamp in stamps):
        return all(isinstance(stamp, dict) and "value" in stamp for stamp in stamps)
    # Displayed, a choice is "1 - Critical" rather than 1, and a reference has a display value.
    choices = names.called(sample.columns, ["state", "priority", "impact", "urgency"])
    is_raw = all(re.fullmatch(r"-?\d+", as_text(v)) for c in choices for v in sample.values(c))
    cells = (cell for record in sample.records for cell in record.values())
    is_raw = is_raw and not any(isinstance(c, dict) and "display_value" in c for c in cells)
    return is_raw and all(re.fullmatch(r"\d{4}-[\d-]+ [\d:]{8}", as_text(s)) for s in stamps)


def _is_own_format(sample: Sample) -> bool:
    columns = set(sample.columns)
    is_own = {"timestamp", "text"} <= columns and (
        "id" in columns or not by_names.named_ids(sample, vendor=None, timestamp=None)
    )
    return not sample.is_table and (is_own or columns <= _OWN_FIELDS)


def _checked_id(sample: Sample, fields: FieldMap, notes: list[str]) -> FieldMap:
    """Drops the id column if a spreadsheet has rounded it."""
    column = fields.id or ""
    ids = [single(value) for value in sample.values(column)]
    lost = f"A spreadsheet has rounded the ids in {shown(column)}"
    if all_rounded(id for id in ids if not is_rounded(id)) or (ids and all(map(is_rounded, ids))):
        notes.append(f"{lost}, so rows are identified by their time and text.")
        return replace(fields, id=None)
    if any(map(is_rounded, ids)):
        notes.append(f"{lost} in some rows, which are identified by their time and text.")
    return fields


def _warnings(sample: Sample, fields: FieldMap, needs_text: bool) -> Iterator[str]:
    """Notes on columns that can be read, but probably do not hold what the user expects."""
    if needs_text and fields.text and not any(map(sample.values, fields.text)):
        yield "The first rows have no text. If it is in another column, add --text COLUMN."
    stamps = sample.values(fields.timestamp) if fields.timestamp else []
    if len(stamps) >= _MIN_ROWS_ALIKE and by_values.is_constant(sample, fields.timestamp or ""):
        others = by_values.date_columns(sample, [c for c in sample.columns if c not in fields.used])
        yield (
            f"{shown(fields.timestamp)} has the same time in the first {len(stamps):,} rows. "
            "If that is when the file was made, add --timestamp COLUMN"
            + (f", such as {shown(others[0])}." if others else ".")
        )
    days = [stamp.day for stamp in stamps if isinstance(stamp, date)]
    if days and max(days) <= 12 and any(map(unordered_parts, stamps)):
        yield (
            f"Only some cells of {shown(fields.timestamp)} are dates, none after the 12th: the "
            "spreadsheet has probably swapped their day and month. Ingest the original export."
        )
