"""The settings as a whole, and those that decide the trends."""

import zoneinfo
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, ValidationInfo, field_validator

from monitor.config.alerting import AlertSettings, EmergingSettings, ReceiverSettings
from monitor.config.kafka import KafkaSettings
from monitor.config.labeller import LabellerSettings
from monitor.config.reading import FieldSettings, InputSettings
from monitor.config.scoring import ScorerSettings
from monitor.config.section import Section
from monitor.config.sources import SourceName, SourceSettings
from monitor.config.tags import TagSettings
from monitor.config.web import WebSettings
from monitor.errors import NotFoundError
from monitor.quantify.costs.means import COST_METHODS
from monitor.quantify.methods.shares import COUNT_METHODS

# A type checker cannot follow a Literal that is made from a list, but pydantic can.
if TYPE_CHECKING:
    Method = str
    CostMethod = str
else:
    Method, CostMethod = Literal[*COUNT_METHODS], Literal[*COST_METHODS]


class TrendSettings(Section):
    """How histograms become estimates. None of these needs retraining."""

    method: Method = Field("median_sweep", json_schema_extra={"commented_out": True})
    """How shares are estimated; docs/methods.md compares the choices. Unset, the choice that
    `monitor method` keeps in the store, or else median_sweep."""
    cost_method: CostMethod = "median_precision_corrected"
    """How an issue's mean cost is estimated."""
    window_days: int = Field(7, ge=1, le=366)
    """The length of the sliding window."""
    exclusive: bool = False
    """Every case has exactly one issue, so scale the shares to sum to 100%."""
    few_cases: int = Field(30, ge=0)
    """A window with fewer cases than this has the status `few_cases`."""
    tags: TagSettings = Field(TagSettings(), json_schema_extra={"copied": True})
    """No setting of its own, but a copy of [tags], so that whatever estimates has them."""


class SegmentSettings(Section):
    """Which segments get trends of their own. A change takes effect at the next `monitor train`."""

    fields: list[str] | None = Field(None, max_length=10, examples=[["os", "locale"]])
    """Unset, the five segment fields that most cases carry."""
    max_values: int = Field(12, ge=1, le=200)
    """Each field keeps this many of its commonest values. The rest are pooled as "(other)"."""
    sql_fields: list[str] | None = Field(None, max_length=20, examples=[["os"]])
    """The fields of the SQL view segment_trends, derived ones too. Unset, all of them; with an
    empty list, none is stored. This needs no training."""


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
    tags: TagSettings = TagSettings()
    trends: TrendSettings = Field(TrendSettings(), validate_default=True)
    alerts: AlertSettings = AlertSettings()
    receivers: list[ReceiverSettings] = []
    emerging: EmergingSettings = EmergingSettings()
    labeller: LabellerSettings = LabellerSettings()
    kafka: KafkaSettings = KafkaSettings()
    sources: dict[SourceName, SourceSettings] = Field({}, json_schema_extra={"name": "support"})
    web: WebSettings = WebSettings()
    privacy: PrivacySettings = PrivacySettings()

    @field_validator("trends")
    @classmethod
    def _with_tags(cls, trends: TrendSettings, info: ValidationInfo) -> TrendSettings:
        tags = info.data.get("tags", TagSettings())
        if trends.tags not in (tags, TagSettings()):
            raise ValueError("has no table of tags. Put these settings under [tags]")
        return trends.model_copy(update={"tags": tags})

    def source(self, name: str) -> SourceSettings:
        """Raises NotFoundError."""
        if name not in self.sources:
            known = ", ".join(self.sources) or "none"
            raise NotFoundError(f"There is no source {name!r}. The settings have: {known}.")
        return self.sources[name]

    def of_source(self, name: str | None) -> Self:
        """These settings, with a named source's `fields` and `kafka` in place of the shared."""
        if name is None:
            return self
        source = self.source(name)
        kafka = source.kafka_under(self.kafka, f"trend-monitor.{self.product}.{name}")
        return self.model_copy(update={"fields": source.mapping, "kafka": kafka})

    @property
    def all_topics(self) -> list[str]:
        """Those that are read, for [kafka] and for the named sources."""
        own = (source.kafka.topics for source in self.sources.values() if source.kafka)
        return [topic for topics in (self.kafka.topics, *own) for topic in topics]

    @field_validator("sources")
    @classmethod
    def _topics_read_once(
        cls, sources: dict[str, SourceSettings], earlier: ValidationInfo
    ) -> dict[str, SourceSettings]:
        """The store keeps one offset for a topic's name, whichever cluster it is on."""
        shared = earlier.data.get("kafka") or KafkaSettings()
        taken = {*shared.topics, shared.estimates_topic}
        for name, source in sources.items():
            for topic in source.kafka.topics if source.kafka else ():
                if topic in taken:
                    raise ValueError(f"{name} reads the topic {topic}, which is already in use")
                taken.add(topic)
        return sources

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            zoneinfo.ZoneInfo(name)
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError("should be a time zone such as Europe/Berlin") from None
        return name
