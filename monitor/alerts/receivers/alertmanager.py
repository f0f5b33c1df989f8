"""Alertmanager's API v2. It resolves what is not sent again, and forgets all on a restart."""

from typing import Any

import msgspec

from monitor.alerts.receivers.posting import post
from monitor.alerts.receivers.receiver import (
    Failure,
    Reply,
    Sender,
    read_secret,
    read_url,
    timestamp,
)
from monitor.cases.days import SECOND
from monitor.config import ReceiverSettings
from monitor.store.alerts.alerts import Alert
from monitor.store.alerts.outbox import Message

LIFE_SECONDS = 240
_PATH = "/api/v2/alerts"


class Alertmanager:
    pause_seconds = 0.0
    resend_seconds: float | None = 60.0

    def __init__(self, settings: ReceiverSettings, sender: Sender) -> None:
        self._url = read_url(settings).rstrip("/").removesuffix(_PATH) + _PATH
        token = read_secret(settings)
        self._headers = {"authorization": f"Bearer {token}"} if token else {}
        self._sender = sender

    def send(self, message: Message, now: float) -> Reply:
        alerts = [self._alert(alert, message, now) for alert in message.alerts]
        return post(self._url, msgspec.json.encode(alerts), now, self._headers)

    def failure(self, status: int, attempts: int) -> Failure:
        # It keeps the valid alerts of a batch that it answers with 400, so a retry adds nothing.
        return Failure.REFUSED if status in (400, 422) else Failure.RETRY

    def _alert(self, alert: Alert, message: Message, now: float) -> dict[str, Any]:
        # Labels are the alert's identity, so nothing that a retrain or an update changes is one.
        labels = {
            "alertname": "Trend" + alert.rule.title().replace("_", ""),
            "product": self._sender.product,
            "rule": alert.rule,
            "severity": "warning",
        }
        if alert.issue is not None:
            labels["issue"] = alert.issue
        elif alert.subject:
            labels["subject"] = alert.subject
        fields = self._sender.fields(alert, message)
        ends = alert.resolved_at or int((now + LIFE_SECONDS) * SECOND)
        return {
            "labels": labels,
            "annotations": {
                name: str(value)
                for name, value in fields.items()
                if value is not None and name not in labels
            },
            "startsAt": timestamp(min(alert.opened_at, ends)),
            "endsAt": timestamp(ends),
            "generatorURL": self._sender.link(alert),
        }
