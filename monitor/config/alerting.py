from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, SecretStr, StringConstraints, model_validator

from monitor.config.kafka import TopicName
from monitor.config.section import Section

Rule = Literal[
    "rise",
    "shift",
    "share_limit",
    "count_limit",
    "cost_limit",
    "drift",
    "volume",
    "no_data",
    "emerging",
    "rejects",
    "offsets",
    "source",
    "scorer",
]

BaseName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]


class IssueAlertSettings(Section):
    """Settings for one issue. What is not set here comes from [alerts]."""

    off: list[Rule] | None = Field(None, examples=[["shift", "drift"]])
    """Rules that are not judged for this issue, instead of those in `alerts.off`."""
    false_alerts_per_year: float | None = Field(None, ge=0.001, le=12, examples=[2.0])
    """How often chance alone may raise an alert about this issue."""
    min_rise: float | None = Field(None, ge=0, le=100, examples=[0.1])
    """The smallest relative rise of this issue that is worth an alert."""
    share_limit: float | None = Field(None, gt=0, lt=1, examples=[0.15])
    """Alert when this issue's share of a window is above this fraction."""
    count_limit: float | None = Field(None, gt=0, examples=[200])
    """Alert when this issue has more cases than this in a window."""
    cost_limit: float | None = Field(None, gt=0, examples=[5000])
    """Alert when this issue costs more than this in a window."""
    per: BaseName | None = Field(None, examples=["active users"])
    """The base that this issue's count and cost limits are per 1,000 of, or "" for none."""


class AlertSettings(Section):
    """When to alert. docs/alerts.md describes the rules."""

    off: list[Rule] = Field([])
    """Rules that are not judged, such as "no_data" for a store that is filled by hand."""
    false_alerts_per_year: float = Field(0.3, ge=0.001, le=12)
    """How often chance alone may raise an alert, for each issue. More catches smaller rises."""
    min_rise: float = Field(0.25, ge=0, le=100)
    """The smallest relative rise that is worth an alert: 0.25 is from a share of 8% to 10%."""
    falls: bool = False
    """Let the `shift` rule report lasting falls as well as lasting rises."""
    share_limit: float | None = Field(None, gt=0, lt=1, examples=[0.15])
    """Alert when an issue's share of a window is above this fraction."""
    count_limit: float | None = Field(None, gt=0, examples=[200])
    """Alert when an issue has more cases than this in a window."""
    cost_limit: float | None = Field(None, gt=0, examples=[5000])
    """Alert when an issue costs more than this in a window."""
    per: BaseName | None = Field(None, examples=["active users"])
    """The name of a base. The count and cost limits are then per 1,000 of it."""
    no_data_hours: float | None = Field(None, gt=0, le=24 * 366, examples=[3])
    """Alert when the newest case is this old. Unset, the stream's own rhythm decides."""
    quiet_days: int = Field(3, ge=1, le=90)
    """An alert is resolved once its rule has been quiet for this many whole days."""
    digest_hour: int = Field(8, ge=0, le=23)
    """Digests go out from this hour, on the day after their week or month."""
    issues: dict[str, IssueAlertSettings] = Field({})
    """Settings for single issues, by name, as in [alerts.issues.battery]."""

    def with_own(self, own: IssueAlertSettings) -> Self:
        return self.model_copy(update=own.model_dump(exclude_none=True))

    @model_validator(mode="after")
    def _limits_keep_their_unit(self) -> Self:
        for name, own in self.issues.items():
            merged = self.with_own(own)
            for rule in ("count_limit", "cost_limit"):
                is_inherited = getattr(self, rule) and not getattr(own, rule)
                if (
                    is_inherited
                    and rule not in merged.off
                    and (merged.per or "") != (self.per or "")
                ):
                    raise ValueError(f"{name} has its own `per`, so it needs its own `{rule}`")
        return self


class EmergingSettings(Section):
    """Groups of recent cases whose wording has surged."""

    enabled: bool = True
    """Whether `monitor run` looks for such groups."""
    strength: float = Field(35.0, ge=15, le=10_000)
    """How surprising a group's leading word must be, as a G statistic; lower finds more groups."""
    least_cases: int = Field(8, ge=3, le=1000)
    """How many cases must hold that word, copies of one text counting once."""
    history_days: int = Field(730, ge=1, le=3660)
    """How many days are scanned, back from the newest case."""


Address = Annotated[str, Field(pattern=r"^[A-Za-z0-9._%+'-]+@[A-Za-z0-9.-]+$")]
DigestPeriods = Annotated[
    list[Literal["week", "month"]],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]
_SETTINGS_OF_ALL = ("kind", "name", "issues", "rules")
_SETTINGS_OF = {
    "webhook": (("url",), ("secret", "case_text", "digest")),
    "slack": (("url",), ("case_text", "digest")),
    "pagerduty": (("secret",), ("url", "case_text")),
    "alertmanager": (("url",), ("secret",)),
    "email": (
        ("url", "to", "sender"),
        ("secret", "username", "starttls", "ca_file", "case_text", "digest"),
    ),
    # A compacted topic would keep a quoted case after it has been forgotten.
    "kafka": (("topic",), ()),
}
"""For each kind of receiver, the settings that it needs and those that it may have."""


class ReceiverSettings(Section):
    """Where alerts go. Write one [[receivers]] table for each."""

    kind: Literal["webhook", "slack", "pagerduty", "alertmanager", "email", "kafka"] = "webhook"
    """The contract that the receiver follows."""
    name: str | None = Field(None, pattern=r"^[\w.-]{1,40}$", examples=["on-call"])
    """Names the receiver in logs and commands. Unset, its kind does, so two of a kind need one."""
    url: SecretStr | None = Field(None, examples=["https://example.com/hooks/trends"])
    """Where to send, or "env:NAME" to read that. PagerDuty and Kafka need none."""
    secret: SecretStr | None = Field(None, examples=["env:WEBHOOK_SECRET"])
    """A webhook's signing key, PagerDuty's routing key, a bearer token or a mail password."""
    issues: list[str] | None = Field(None, examples=[["battery", "login"]])
    """Send only the alerts about these issues. Unset, send all, and those about no issue."""
    rules: list[Rule] | None = Field(None, examples=[["rise", "no_data"]])
    """Send only the alerts of these rules. With none, [], it gets only its digest."""
    digest: DigestPeriods = Field([], examples=[["week"]])
    """Also send a digest of each "week" or "month", or both. For Slack, webhooks and email."""
    case_text: bool = False
    """Let alerts to this receiver quote a few of the cases behind them, and digests new words."""
    to: list[Address] = Field([], examples=[["support-leads@example.com"]])
    """For email, the recipients."""
    sender: Address | None = Field(None, examples=["trends@example.com"])
    """For email, the address that it comes from."""
    username: str | None = Field(None, examples=["trends"])
    """For email, the login that goes with `secret`. Unset, the sender's address."""
    starttls: bool = True
    """For email by smtp://, require encryption. Turn it off only for a relay with no login."""
    ca_file: Path | None = Field(None, examples=["/etc/ssl/mail-ca.pem"])
    """For email, the certificates to trust, as PEM. Unset, the system's."""
    topic: TopicName | None = Field(None, examples=["trend-alerts"])
    """For kafka, the topic to write to, on the brokers of [kafka]."""

    @property
    def label(self) -> str:
        return self.name or self.kind

    @property
    def takes_digests(self) -> bool:
        return "digest" in _SETTINGS_OF[self.kind][1]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needed, optional = _SETTINGS_OF[self.kind]
        for name in needed:
            if not getattr(self, name):
                raise ValueError(f"a receiver of kind {self.kind} needs `{name}`")
        for name, field in type(self).model_fields.items():
            is_given = getattr(self, name) != field.default
            if is_given and name not in (*_SETTINGS_OF_ALL, *needed, *optional):
                raise ValueError(f"a receiver of kind {self.kind} takes no `{name}`")
        if self.secret and not self.starttls:
            raise ValueError("with `starttls` off, the `secret` would be sent in the clear")
        return self
