from typing import Literal, Self

from pydantic import Field, SecretStr, model_validator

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
]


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
    no_data_hours: float | None = Field(None, gt=0, le=24 * 366, examples=[3])
    """Alert when the newest case is this old. Unset, the stream's own rhythm decides."""
    quiet_days: int = Field(3, ge=1, le=90)
    """An alert is resolved once its rule has been quiet for this many whole days."""
    issues: dict[str, IssueAlertSettings] = Field({})
    """Settings for single issues, by name, as in [alerts.issues.battery]."""

    def with_own(self, own: IssueAlertSettings) -> Self:
        return self.model_copy(update=own.model_dump(exclude_none=True))


class ReceiverSettings(Section):
    """Where alerts go. Write one [[receivers]] table for each."""

    kind: Literal["webhook", "slack", "pagerduty", "alertmanager"] = "webhook"
    """The contract that the receiver follows."""
    name: str | None = Field(None, pattern=r"^[\w.-]{1,40}$", examples=["on-call"])
    """Names the receiver in logs and commands. Unset, its kind does, so two of a kind need one."""
    url: SecretStr | None = Field(None, examples=["https://example.com/hooks/trends"])
    """Where to post, or "env:NAME" to read that from the environment. PagerDuty needs none."""
    secret: SecretStr | None = Field(None, examples=["env:WEBHOOK_SECRET"])
    """A webhook's signing key (whsec_...), PagerDuty's routing key or a bearer token."""
    issues: list[str] | None = Field(None, examples=[["battery", "login"]])
    """Send only the alerts about these issues. Unset, send all, and those about no issue."""
    rules: list[Rule] | None = Field(None, examples=[["rise", "no_data"]])
    """Send only the alerts of these rules."""
    case_text: bool = False
    """Let alerts to this receiver quote a few of the cases behind them."""

    @property
    def label(self) -> str:
        return self.name or self.kind

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind == "pagerduty" and self.secret is None:
            raise ValueError("a pagerduty receiver needs its routing key as `secret`")
        if self.kind != "pagerduty" and self.url is None:
            raise ValueError(f"a {self.kind} receiver needs a `url`")
        if self.kind == "slack" and self.secret is not None:
            raise ValueError("a slack receiver takes no `secret`, since its `url` is one")
        if self.kind == "alertmanager" and self.case_text:
            raise ValueError("an alertmanager receiver cannot take `case_text`")
        return self
