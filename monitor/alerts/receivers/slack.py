"""A Slack incoming webhook."""

import html

import msgspec

from monitor.alerts.digest.plain import RANKING_HEADING, ranked, sentence
from monitor.alerts.receivers.posting import post
from monitor.alerts.receivers.receiver import (
    BAD_MESSAGE,
    HEADINGS,
    Failure,
    Reply,
    Sender,
    read_url,
)
from monitor.config import ReceiverSettings
from monitor.store.alerts.alerts import Alert
from monitor.store.alerts.digests import Digest
from monitor.store.alerts.outbox import Message

MAX_CHARACTERS = 4000


class Slack:
    pause_seconds = 1.0
    resend_seconds: float | None = None

    def __init__(self, settings: ReceiverSettings, sender: Sender) -> None:
        self._url = read_url(settings)
        self._sender = sender

    def send(self, message: Message, now: float) -> Reply:
        text = self._digest(message.digest, message) if message.digest else self._alerts(message)
        # Without mrkdwn, the asterisks and backticks in a name or a quote stay what they are.
        body = {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
        return post(self._url, msgspec.json.encode(body), now)

    def failure(self, status: int, attempts: int) -> Failure:
        # 403, 404 and 410 are about the channel or the URL, which someone can mend.
        return Failure.REFUSED if status in BAD_MESSAGE else Failure.RETRY

    def _digest(self, digest: Digest, message: Message) -> str:
        lines = [f"Digest ({self._sender.product}): {digest.title}"]
        lines += [f"• {sentence(line, message.quotes)}" for line in digest.lines]
        lines += [RANKING_HEADING, *ranked(digest)] if digest.ranking else []
        link = _escaped(self._sender.pages_url + digest.page, 500)
        text = ""
        for line in (_escaped(each, 1200) for each in lines):
            if len(f"{text}{line}\n… {link}") > MAX_CHARACTERS:
                return f"{text}… {link}"
            text += f"{line}\n"
        return text + link

    def _alerts(self, message: Message) -> str:
        text = f"{HEADINGS[message.event]} ({_escaped(self._sender.product, 300)})"
        everything = f"{_escaped(self._sender.pages_url, 500)}/alerts"
        room = MAX_CHARACTERS - len(f"\n… and {len(message.alerts)} more: {everything}")
        for shown, alert in enumerate(message.alerts):
            entry = self._entry(alert, message)
            if len(text) + len(entry) > room:
                text += f"\n… and {len(message.alerts) - shown} more: {everything}"
                break
            text += entry
        return text

    def _entry(self, alert: Alert, message: Message) -> str:
        link = "\n    ".join(_escaped(line, 500) for line in self._sender.link_lines(alert))
        quotes = message.quotes.get(alert.id, ())[:3]
        lines = [f"\n• {_escaped(alert.details.summary, 1200)}\n    {link}"]
        return "\n".join(lines + [f"    “{_escaped(quote, 300)}”" for quote in quotes])


def _escaped(text: str, limit: int) -> str:
    """One line that can mention nobody, cut between entities.

    >>> _escaped("<!channel>\\nR&D", 100), _escaped("a&b", 4)
    ('&lt;!channel&gt; R&amp;D', 'a…')
    """
    escaped = html.escape(" ".join(text.split()), quote=False)
    if len(escaped) <= limit:
        return escaped
    whole, ampersand, rest = escaped[: limit - 1].rpartition("&")
    return (whole if ampersand and ";" not in rest else whole + ampersand + rest) + "…"
