"""One source's webhook: whether a delivery is signed, and storing a help desk's event."""

from collections.abc import Mapping
from urllib.parse import unquote_to_bytes

from monitor import metrics
from monitor.cases.case import Origin
from monitor.cases.days import Clock
from monitor.config import Settings
from monitor.errors import UsageError
from monitor.outbound import reveal
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.sources.desks.desk import Desk, Ignored, Ticket
from monitor.pipeline.sources.desks.kinds import open_desk
from monitor.pipeline.sources.desks.storing import Stored, TicketWriter
from monitor.pipeline.sources.signatures import is_standard_signed, standard_key
from monitor.reading.records.decoding import BadRecordError, decode_json, encode_json, is_too_deep
from monitor.reading.records.reader import RecordReader
from monitor.store.engine.database import Store
from monitor.store.workers import desks

_NOTE_SECONDS = 10
"""The store hears of deliveries no more often, so that strangers cannot keep it writing."""


class Webhook:
    """Making one raises UsageError for a secret that cannot be used. Threads may share it."""

    def __init__(self, store: Store, settings: Settings, name: str, clock: Clock) -> None:
        self._store, self._settings, self._name, self._clock = store, settings, name, clock
        source, setting = settings.source(name), f"sources.{name}.webhook_secret"
        self.desk = open_desk(settings, name, clock) if source.is_help_desk else None
        self._secret = reveal(source.webhook_secret, setting) if source.webhook_secret else ""
        if not self._secret:
            raise UsageError(f"{setting} is empty")
        self._key = b"" if self.desk else standard_key(self._secret, setting)
        self._noted = {"accepted": 0.0, "refused": 0.0}

    def admits(self, headers: Mapping[str, str], body: bytes) -> bool:
        """Whether a delivery is signed with the secret. The outcome shows on the Data page."""
        now = self._clock()
        if self.desk:
            is_signed = self.desk.is_signed(self._secret, headers, body)
        else:
            is_signed = is_standard_signed(self._key, headers, body, now)
        outcome = "accepted" if is_signed else "refused"
        metrics.WEBHOOKS.labels(self._name, outcome).inc()
        is_mended = is_signed and self._noted["refused"] > self._noted["accepted"]
        if is_mended or now - self._noted[outcome] >= _NOTE_SECONDS:
            self._noted[outcome] = now
            with self._store.writing() as db:
                desks.note_webhook(db, self._name, outcome, now)
        return is_signed

    def store_event(self, desk: Desk, headers: Mapping[str, str], body: bytes) -> Stored | Ignored:
        """Store the ticket that an event is about. What is no event is kept as a reject."""
        if body.startswith(b"payload="):  # GitHub's default content type is a form.
            body = unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))
        reason = f"the delivery is not one of {desk.title}'s events about a ticket"
        try:
            event = decode_json(body)
        except BadRecordError as error:
            event, reason = None, str(error)
        found = None
        if isinstance(event, dict) and not is_too_deep(event):
            found = desk.ticket_in(event, headers)
        if isinstance(found, Ignored):
            return found
        if isinstance(found, Ticket) and found.id:
            return TicketWriter(self._store, self._settings, self._name, self._clock).write([found])
        # Kept as text. As an object, a replay would take the event for a ticket.
        kept = encode_json(body.decode(errors="replace"))
        reject = RecordReader(self._settings, self._clock).reject(
            kept, Origin(self._name, 0), reason
        )
        return Stored(Ingester(self._store, self._settings, self._clock).ingest([reject]))


def open_webhooks(store: Store, settings: Settings, clock: Clock) -> dict[str, Webhook]:
    """By the source's name, for those that have a secret."""
    return {
        name: Webhook(store, settings, name, clock)
        for name, source in settings.sources.items()
        if source.webhook_secret is not None
    }
