"""What makes a record one of a named source's: its id's prefix, and a note on its reject."""

from msgspec.structs import replace

from monitor.cases.case import CaseUpdate, Reject
from monitor.config import Settings
from monitor.reading.formats.contents import record_in
from monitor.reading.records.decoding import encode_json
from monitor.reading.records.reader import HOW_READ


class IdSpace:
    """The ids of one source. With no name, those of files, `[kafka]` and `POST /api/cases`.

    >>> settings = Settings(sources={"app": {"kind": "webhook"}})
    >>> IdSpace(settings, "app").case_id("12"), IdSpace(settings, None).case_id("12")
    ('app:12', '12')
    """

    def __init__(self, settings: Settings, source: str | None) -> None:
        self._source = source
        is_shared = source is None or settings.source(source).shared_ids
        self.prefix = "" if is_shared else f"{source}:"

    def case_id(self, own_id: str) -> str:
        return self.prefix + own_id

    def own_id(self, case_id: str) -> str:
        return case_id.removeprefix(self.prefix)

    def adopt(self, item: CaseUpdate | Reject) -> CaseUpdate | Reject:
        """What was read under `Settings.of_source`, as the store should have it."""
        if self._source is None:
            return item
        raw = item.raw and self._marked(item.raw)
        if isinstance(item, Reject):
            return replace(item, raw=raw, case_id=item.case_id and self.case_id(item.case_id))
        return replace(item, raw=raw, id=self.case_id(item.id))

    def _marked(self, raw: bytes) -> bytes:
        """A kept record says whose it is, so that a replay reads it with that source's mapping."""
        if (record := record_in(raw)) is None:
            return raw
        how = record.get(HOW_READ)
        how = (how if isinstance(how, dict) else {}) | {"source": self._source}
        return encode_json(record | {HOW_READ: how})
