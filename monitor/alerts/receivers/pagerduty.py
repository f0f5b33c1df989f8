"""PagerDuty's Events API v2. Each alert is an event of its own, so that each can be resolved."""

from typing import Any

import msgspec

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
from monitor.store.alerts.outbox import Message

EVENTS_URL = "https://events.pagerduty.com/v2/enqueue"
MAX_SUMMARY_BYTES = 1024


class PagerDuty:
    pause_seconds = 0.5
    resend_seconds: float | None = None

    def __init__(self, settings: ReceiverSettings, sender: Sender) -> None:
        self._url = read_url(settings, EVENTS_URL)
        self._routing_key = read_secret(settings)
        self._sender = sender

    def send(self, message: Message, now: float) -> Reply:
        (alert,) = message.alerts
        event: dict[str, Any] = {
            "routing_key": self._routing_key,
            "dedup_key": alert.id,
            "event_action": "resolve" if message.event == "resolved" else "trigger",
        }
        if message.event != "resolved":
            summary = alert.details.summary.encode()[:MAX_SUMMARY_BYTES].decode(errors="ignore")
            event["client"] = "trend-monitor"
            event["links"] = [{"href": self._sender.link(alert), "text": "Look at the trend"}]
            event["payload"] = {
                "summary": summary,
                "source": self._sender.product,
                "severity": "warning",
                "timestamp": timestamp(alert.opened_at),
                "class": alert.rule,
                "custom_details": self._sender.fields(alert, message),
            }
        return post(self._url, msgspec.json.encode(event), now)

    def failure(self, status: int, attempts: int) -> Failure:
        return Failure.REFUSED if status in BAD_MESSAGE else Failure.RETRY
