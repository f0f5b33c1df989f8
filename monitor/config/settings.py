"""Every setting, and reading them from a TOML file and the environment."""

import difflib
import tomllib
import zoneinfo
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsError

from monitor.config.alerting import AlertSettings, ReceiverSettings
from monitor.config.exploring import EmergingSettings
from monitor.config.kafka import KafkaSettings
from monitor.config.reading import FieldSettings, InputSettings
from monitor.config.scoring import ScorerSettings
from monitor.config.section import Section
from monitor.config.web import WebSettings
from monitor.errors import UsageError

Method = Literal[
    "median_sweep",
    "steady",
    "likelihood",
    "classify_count",
    "adjusted_count",
    "t50",
    "crossover",
    "max_gap",
    "mixture_model",
    "probability_average",
    "scaled_probability_average",
    "scaled_classify_count",
    "recentred_average",
]
CostMethod = Literal[
    "median_precision_corrected",
    "precision_corrected",
    "mixture_average",
    "classify_total",
    "grossed_up",
    "top_30",
    "top_half",
]


class TrendSettings(Section):
    """How histograms become estimates. None of these needs retraining."""

    method: Method = "median_sweep"
    """How shares are estimated; docs/methods.md compares the choices."""
    cost_method: CostMethod = "median_precision_corrected"
    """How an issue's mean cost is estimated."""
    window_days: int = Field(7, ge=1, le=366)
    """The length of the sliding window."""
    exclusive: bool = False
    """Every case has exactly one issue, so scale the shares to sum to 100%."""
    few_cases: int = Field(30, ge=0)
    """A window with fewer cases than this has the status `few_cases`."""


class SegmentSettings(Section):
    """Which segments get trends of their own. A change takes effect at the next `monitor train`."""

    fields: list[str] | None = Field(None, max_length=10, examples=[["os", "locale"]])
    """Unset, the five segment fields that most cases carry."""
    max_values: int = Field(12, ge=1, le=200)
    """Each field keeps this many of its commonest values. The rest are pooled as "(other)"."""


class PrivacySettings(Section):
    """What is kept of case text."""

    mask: list[Literal["email", "phone", "card"]] = []
    """Replace these before anything is stored: any of "email", "phone" and "card"."""
    retention_days: int | None = Field(None, ge=1, le=36_500, examples=[730])
    """Drop the text of cases older than this. Live models keep their figures."""


class Settings(Section):
    store: str = Field("monitor.db", min_length=1, repr=False)
    """A SQLite file, or a URL such as postgresql://user@host/database."""
    product: str = Field("default", min_length=1, max_length=40)
    """Labels every gauge and alert, and picks the consumer group and the PostgreSQL schema."""
    time_zone: str = "UTC"
    """Days are calendar days in this zone. A change takes effect at the next `monitor train`."""
    seed: int = Field(0, ge=0, lt=2**32)
    """The same cases, examples and seed give the same numbers."""
    fields: FieldSettings = FieldSettings()
    input: InputSettings = InputSettings()
    scorer: ScorerSettings = ScorerSettings()
    segments: SegmentSettings = SegmentSettings()
    trends: TrendSettings = TrendSettings()
    alerts: AlertSettings = AlertSettings()
    receivers: list[ReceiverSettings] = []
    emerging: EmergingSettings = EmergingSettings()
    kafka: KafkaSettings = KafkaSettings()
    web: WebSettings = WebSettings()
    privacy: PrivacySettings = PrivacySettings()

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            zoneinfo.ZoneInfo(name)
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("should be a time zone such as Europe/Berlin") from None
        return name


def load_settings(path: Path | None = None, overrides: dict[str, Any] | None = None) -> Settings:
    """The file's settings, under the environment's (MONITOR_WEB__LISTEN), under `overrides`.

    With no path, reads monitor.toml if there is one. Raises UsageError naming each wrong key.
    """
    if path is None and Path("monitor.toml").exists():
        path = Path("monitor.toml")
    values = _merged(_merged(_read_file(path) if path else {}, _environment()), overrides or {})
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        problems = [_describe(dict(problem)) for problem in error.errors()]
        raise UsageError("Wrong setting: " + "; ".join(problems)) from None


def _read_file(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read the settings in {path}: {error.strerror}") from None
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    try:
        return tomllib.loads("\n".join(text.replace("\r\n", "\n").split("\r")))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None


def _environment() -> dict[str, Any]:
    class FromEnvironment(BaseSettings, Settings):  # type: ignore[misc]
        pass

    try:
        return EnvSettingsSource(
            FromEnvironment, env_prefix="MONITOR_", env_nested_delimiter="__", env_ignore_empty=True
        )()
    except SettingsError as error:
        raise UsageError(f"A MONITOR_ variable should hold JSON: {error}") from None


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _merged(merged[key], value) if both_tables else value
    return merged


def _describe(problem: dict[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        close = difflib.get_close_matches(key, _known_keys(Settings), n=1)
        return f"{key} is not a setting" + (f" (did you mean {close[0]}?)" if close else "")
    rule = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    secret = any(word in key for word in ("token", "secret", "password", "url", "key", "store"))
    if secret or isinstance(problem["input"], dict | list):
        return f"{key}: {rule}"
    return f"{key} is {problem['input']!r}: {rule}"


def _known_keys(section: type[BaseModel], prefix: str = "") -> list[str]:
    keys = []
    for name, field in section.model_fields.items():
        keys.append(prefix + name)
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                keys += _known_keys(kind, f"{prefix}{name}.")
    return keys
