"""Reading kept rejects again, once the mapping is fixed."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing

import msgspec
from msgspec import UNSET, Struct

from monitor.cases.case import CaseUpdate, Reject
from monitor.cases.days import Clock
from monitor.config import DateOrder, DecimalMark, FieldSettings, Settings
from monitor.reading.columns.spelling import Spelling
from monitor.reading.formats.contents import record_in
from monitor.reading.records.fields import NONE, FieldMap, Record, find, score_field, segment_field
from monitor.reading.records.identity import Ranks
from monitor.reading.records.reader import HOW_READ, RecordReader
from monitor.reading.records.sources import IdSpace


class _HowRead(Struct):
    """What a reject keeps under `HOW_READ`."""

    fields: FieldMap = FieldMap()
    order: DateOrder | None = None
    mark: DecimalMark | None = None
    instant: int | None = None
    source: str | None = None


def read_again(
    rejects: Iterable[Reject], settings: Settings, clock: Clock
) -> Iterator[CaseUpdate | Reject]:
    """One result for each reject, in order. Those that had no fields come back as they are.

    A record is read as it first was, with its file's columns and order of day and month, except
    where today's settings name a field that it has or say how values are spelled. A named
    source's record is read with that source's mapping of today, and stays if the source is gone.
    """
    ranks: dict[str, Ranks] = {}
    with ExitStack() as stack:
        for reject in rejects:
            record = record_in(reject.raw)
            if record is None:
                yield reject
                continue
            try:
                how = msgspec.convert(record.pop(HOW_READ, {}), _HowRead)
            except msgspec.ValidationError:
                how = _HowRead()
            source = reject.origin.source
            if source not in ranks:
                ranks[source] = stack.enter_context(closing(Ranks()))
            if how.source in settings.sources:
                ids = IdSpace(settings, how.source)
                reader = RecordReader(settings.of_source(how.source), clock, ranks=ranks[source])
                id = reject.case_id and ids.own_id(reject.case_id)
                yield ids.adopt(
                    reader.read(record, reject.origin, fallback_id=id, fallback_instant=how.instant)
                )
                continue
            if how.source:
                yield reject
                continue
            stated = settings.input
            reader = RecordReader(
                settings,
                clock,
                fields=how.fields.under(_that_apply(settings.fields, record, how.fields)),
                spelling=Spelling(stated.date_order or how.order, stated.decimal or how.mark),
                ranks=ranks[source],
            )
            yield reader.read(
                record, reject.origin, fallback_id=reject.case_id, fallback_instant=how.instant
            )


def _that_apply(stated: FieldSettings, record: Record, first: FieldMap) -> FieldSettings:
    """The settings without the fields that the record lacks.

    Those were written for another source, and must not undo the columns that it was `first` read
    with.
    """

    single = ("id", "timestamp", "cost", "updated", "scorer")
    named = {part: [getattr(stated, part)] for part in single} | {
        "text": stated.text or [],
        "tags": stated.tags or [],
        "predicted": stated.predicted or [],
        "scores": [score_field(entry)[1] for entry in stated.scores or ()],
    }
    if first.segments and stated.segments:  # Otherwise the settings only choose what is kept.
        named["segments"] = [segment_field(entry)[1] for entry in stated.segments]

    def has(name: str | None) -> bool:
        return name is not None and (name == NONE or find(record, name) is not UNSET)

    lacking = [part for part, names in named.items() if not any(map(has, names))]
    return stated.model_copy(update=dict.fromkeys(lacking))
