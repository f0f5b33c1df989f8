"""A JSON webhook by the Standard Webhooks specification, signed if it has a secret."""

import msgspec

from monitor.alerts.digest.plain import as_json
from monitor.alerts.receivers.posting import post
from monitor.alerts.receivers.receiver import (
    BAD_MESSAGE,
    Failure,
    Reply,
    Sender,
    read_secret,
    read_url,
    timestamp,
)
from monitor.config import ReceiverSettings
from monitor.pipeline.sources.signatures import standard_key, standard_signature
from monitor.store.alerts.outbox import Message

ATTEMPTS_AT_A_BAD_MESSAGE = 10


class Webhook:
    pause_seconds = 0.0
    resend_seconds: float | None = None

    def __init__(self, settings: ReceiverSettings, sender: Sender) -> None:
        self._url = read_url(settings)
        secret, what = read_secret(settings), f"The secret of receiver {settings.label}"
        self._key = None if secret is None else standard_key(secret, what)
        self._sender = sender

    def send(self, message: Message, now: float) -> Reply:
        if digest := message.digest:
            kind, data = "digest", as_json(digest, message.quotes, self._sender.pages_url)
        else:
            alerts = [self._sender.fields(alert, message) for alert in message.alerts]
            kind, data = f"alert.{message.event}", {"alerts": alerts}
        body = msgspec.json.encode(
            {
                "type": kind,
                "timestamp": timestamp(message.created_at),
                "data": {"product": self._sender.product, **data},
            }
        )
        sent = str(int(now))
        headers = {"webhook-id": message.id, "webhook-timestamp": sent}
        if self._key is not None:
            headers["webhook-signature"] = standard_signature(self._key, message.id, sent, body)
        return post(self._url, body, now, headers)

    def failure(self, status: int, attempts: int) -> Failure:
        if status == 410:
            return Failure.GONE
        # A bad message must not hold up those behind it for ever.
        if status in BAD_MESSAGE and attempts >= ATTEMPTS_AT_A_BAD_MESSAGE:
            return Failure.REFUSED
        return Failure.RETRY
