"""Reads Kafka's messages as updates of cases, rejects and tombstones."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from msgspec import UNSET

from monitor.cases.case import CaseUpdate, Origin, Reject
from monitor.cases.days import Clock
from monitor.config import Settings
from monitor.errors import InputError
from monitor.pipeline.sources.kafka.keys import KeyReader, undecoded_id
from monitor.pipeline.sources.kafka.membership import KafkaRecord
from monitor.pipeline.sources.kafka.registry import SCHEMA_HEADER, Registry
from monitor.reading.formats.contents import record_in
from monitor.reading.records.fields import NONE, as_text, find, single
from monitor.reading.records.reader import RecordReader


@dataclass
class DecodedMessages:
    items: list[CaseUpdate | Reject] = field(default_factory=list)
    tombstones: int = 0
    to_forget: set[str] = field(default_factory=set)
    """The ids that the tombstones' keys name."""
    filtered: int = 0


class MessageReader:
    """`stored` tells which of some ids belong to stored cases."""

    def __init__(
        self, settings: Settings, clock: Clock, stored: Callable[[set[str]], Collection[str]]
    ) -> None:
        self._kafka, self._stored = settings.kafka, stored
        if settings.kafka.timestamp == "record":
            fields = settings.fields.model_copy(update={"timestamp": NONE})
            settings = settings.model_copy(update={"fields": fields})
        self._records = RecordReader(settings, clock)
        self._registry = Registry(settings.kafka.schema_registry)
        self._keys = KeyReader(settings, self._registry)

    def read(self, messages: Sequence[KafkaRecord], topic_id: str) -> DecodedMessages:
        """Raises UnavailableError while the Schema Registry is away, and never for a bad record."""
        self._registry.forget_failures()
        contents = DecodedMessages()
        kept_ids = self._ids_to_keep(messages)
        for message in messages:
            if self._kafka.only_headers and not self._has_wanted_headers(message):
                contents.filtered += 1
            elif message.value is None:
                self._add_tombstone(message, contents)
            elif item := self._item(message, topic_id, kept_ids):
                contents.items.append(item)
            else:
                contents.filtered += 1
        return contents

    def _ids_to_keep(self, messages: Sequence[KafkaRecord]) -> Collection[str]:
        """The undecoded JSON keys under which cases are stored, so that edits still find them."""
        if not self._kafka.id_from_key:
            return ()
        texts = filter(None, (undecoded_id(message.key) for message in messages))
        in_json = {text for text in texts if text.startswith("{") or "\\" in text}
        return self._stored(in_json) if in_json else ()

    def _add_tombstone(self, message: KafkaRecord, contents: DecodedMessages) -> None:
        if self._kafka.tombstones == "forget":
            try:
                contents.to_forget |= self._keys.ids_to_forget(message)
            except InputError as error:
                reason = f"a tombstone forgot nothing, as its key cannot be used: {error}"
                key = message.key or b""
                contents.items.append(self._records.reject(key, _origin(message), reason))
                return
            if self._kafka.id_from_key and (undecoded := undecoded_id(message.key)):
                contents.to_forget.add(undecoded)
        contents.tombstones += 1

    def _item(
        self, message: KafkaRecord, topic_id: str, kept_ids: Collection[str]
    ) -> CaseUpdate | Reject | None:
        origin = _origin(message)
        # A topic that is made again reuses its offsets, but not its id.
        id, key_error = f"{origin.source[-200:]}@{origin.position}#{topic_id[:8]}", None
        if self._kafka.id_from_key and message.key:
            undecoded = undecoded_id(message.key) if kept_ids else None
            try:
                id = undecoded if undecoded and undecoded in kept_ids else self._keys.id_of(message)
            except InputError as error:
                key_error = f"the record has no id, and its key cannot be used: {error}"
        try:
            header = dict(message.headers).get(SCHEMA_HEADER) if message.headers else None
            data = self._registry.to_json(message.value, header)
        except InputError as error:
            return self._records.reject(message.value, origin, str(error), id)
        if self._kafka.only and not self._has_wanted_fields(data):
            return None
        instant = None if self._kafka.timestamp == "field" else message.timestamp * 1000
        item = self._records.read_json(data, origin, fallback_id=id, fallback_instant=instant)
        if key_error and isinstance(item, CaseUpdate) and item.id == id:
            return self._records.reject(data, origin, key_error, id)
        return item

    def _has_wanted_headers(self, message: KafkaRecord) -> bool:
        return all(
            any(key == name and as_text(value) in wanted for key, value in message.headers)
            for name, wanted in self._kafka.only_headers.items()
        )

    def _has_wanted_fields(self, data: bytes) -> bool:
        """Whether a record passes the filter. An unreadable one does, to be kept as a reject."""
        if (record := record_in(data)) is None:
            return True
        for name, wanted in self._kafka.only.items():
            found = find(record, name)
            values = [] if found is UNSET else found if isinstance(found, list) else [found]
            if not any(as_text(single(value)) in wanted for value in values):
                return False
        return True


def _origin(message: KafkaRecord) -> Origin:
    return Origin(f"{message.topic}[{message.partition}]", message.offset)
