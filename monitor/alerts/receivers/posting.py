"""One HTTP POST to a receiver, made so that its URL and its secrets reach no log or message."""

from collections.abc import Mapping

from monitor.alerts.receivers.receiver import Reply
from monitor.errors import UnavailableError
from monitor.outbound import exchange, retry_after, status_words

TIMEOUT_SECONDS = 10


def post(url: str, body: bytes, now: float, headers: Mapping[str, str] | None = None) -> Reply:
    """Blocks until the reply's headers are in. A failure is a Reply too, never an exception."""
    try:
        response = exchange(
            "POST", url, headers=headers or {}, content=body, seconds=TIMEOUT_SECONDS, max_bytes=0
        )
    except UnavailableError as error:
        return Reply(False, str(error))
    wait = retry_after(response.headers.get("retry-after", ""), now)
    return Reply(
        response.is_success, status_words(response.status_code), response.status_code, wait
    )
