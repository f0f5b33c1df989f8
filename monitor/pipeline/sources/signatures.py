"""Signatures, which show that a webhook's delivery comes from someone who has its secret."""

import base64
import hmac
from collections.abc import Mapping
from contextlib import suppress

from monitor.errors import UsageError

_STANDARD_SECONDS = 300
"""Standard Webhooks renews the time with each retry, so an older delivery is a replay."""


def same(sent: str | None, expected: str) -> bool:
    """Compared in constant time, so that the answer's speed gives nothing away."""
    return hmac.compare_digest((sent or "").encode(errors="replace"), expected.encode())


def is_hub_signed(secret: str, signature: str | None, body: bytes) -> bool:
    """As GitHub and Jira sign: "sha256=" and the body's HMAC in hexadecimal."""
    return same(signature, "sha256=" + hmac.digest(secret.encode(), body, "sha256").hex())


def is_standard_signed(key: bytes, headers: Mapping[str, str], body: bytes, now: float) -> bool:
    """By the Standard Webhooks specification. A sender that is changing keys signs with both."""
    id, sent = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
    if not sent.isdecimal() or abs(now - float(sent)) > _STANDARD_SECONDS:
        return False
    expected = standard_signature(key, id, sent, body)
    return any(same(each, expected) for each in headers.get("webhook-signature", "").split())


def standard_signature(key: bytes, id: str, sent: str, body: bytes) -> str:
    """The webhook-signature header for a webhook-id and a webhook-timestamp."""
    digest = hmac.digest(key, f"{id}.{sent}.".encode() + body, "sha256")
    return "v1," + base64.b64encode(digest).decode()


def standard_key(secret: str, what: str) -> bytes:
    """The key in a secret such as whsec_c2VjcmV0. `what` names the secret in a UsageError."""
    encoded = secret.removeprefix("whsec_")
    with suppress(ValueError):
        if key := base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True):
            return key
    raise UsageError(
        f"{what} should be whsec_ and then base64; "
        "`echo whsec_$(openssl rand -base64 32)` makes one"
    )
