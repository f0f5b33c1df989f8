"""Every setting, in a file per topic. config/monitor.toml is written from their docstrings."""

from monitor.config.alerting import (
    AlertSettings,
    EmergingSettings,
    IssueAlertSettings,
    ReceiverSettings,
    Rule,
)
from monitor.config.kafka import KafkaSettings, RegistrySettings, SaslSettings, TlsSettings
from monitor.config.labeller import LabellerSettings
from monitor.config.loading import load_settings
from monitor.config.reading import DateOrder, DecimalMark, FieldSettings, InputSettings
from monitor.config.scoring import ScorerSettings
from monitor.config.settings import (
    CostMethod,
    Method,
    PrivacySettings,
    SegmentSettings,
    Settings,
    TrendSettings,
)
from monitor.config.sources import SourceSettings
from monitor.config.tags import TagSettings
from monitor.config.web import WebSettings

__all__ = [
    "AlertSettings",
    "CostMethod",
    "DateOrder",
    "DecimalMark",
    "EmergingSettings",
    "FieldSettings",
    "InputSettings",
    "IssueAlertSettings",
    "KafkaSettings",
    "LabellerSettings",
    "Method",
    "PrivacySettings",
    "ReceiverSettings",
    "RegistrySettings",
    "Rule",
    "SaslSettings",
    "ScorerSettings",
    "SegmentSettings",
    "Settings",
    "SourceSettings",
    "TagSettings",
    "TlsSettings",
    "TrendSettings",
    "WebSettings",
    "load_settings",
]
