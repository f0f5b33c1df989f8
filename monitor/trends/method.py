"""Which method estimates the shares, and how tags count. This is the only place that decides it.

A flag comes first, then a setting that is given, then the choice kept in the store, and then the
default. A flag reaches here as a given setting.
"""

from typing import Any, Literal

from monitor.config import TagSettings, TrendSettings
from monitor.store.engine.database import Db
from monitor.store.workers import facts

KEPT_METHOD = "method"
"""The name of the fact that holds the choice."""
KEPT_TAGS = "tags"
"""The name of the fact that holds the `TagSettings` that were chosen in the store."""

ChosenBy = Literal["setting", "store", "default"]


def kept_method(db: Db) -> str | None:
    kept: str | None = facts.get(db, KEPT_METHOD)
    return kept


def chosen_by(settings: TrendSettings, kept: str | None) -> ChosenBy:
    """
    >>> chosen_by(TrendSettings(), "bounded_sweep")
    'store'
    >>> chosen_by(TrendSettings(method="median_sweep"), "bounded_sweep")
    'setting'
    """
    if "method" in settings.model_fields_set:
        return "setting"
    return "store" if kept else "default"


def with_kept(settings: TrendSettings, kept: str | None) -> TrendSettings:
    """The settings with the method that is in force. Applying it again changes nothing."""
    if chosen_by(settings, kept) == "store":
        return settings.model_copy(update={"method": kept})
    return settings


def given_tags(settings: TrendSettings) -> dict[str, Any]:
    """The settings of the tags that are given, and so overrule those kept in the store."""
    return {name: getattr(settings.tags, name) for name in settings.tags.model_fields_set}


def in_force(db: Db, settings: TrendSettings) -> TrendSettings:
    """The settings with the choices that this snapshot of the store holds."""
    if kept := facts.get(db, KEPT_TAGS):
        tags = TagSettings.model_validate(kept).model_copy(update=given_tags(settings))
        settings = settings.model_copy(update={"tags": tags})
    return with_kept(settings, kept_method(db))
