"""Keeping in the store how tags count, for every command, page and worker."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from monitor.config import TagSettings, TrendSettings
from monitor.errors import ConflictError, UsageError
from monitor.pipeline.models.refresh import outdated_estimates
from monitor.pipeline.retry import retrying_conflicts
from monitor.store.engine.database import Store
from monitor.store.examples import issues
from monitor.store.models import estimates, models
from monitor.store.workers import facts
from monitor.trends.history import open_history
from monitor.trends.method import KEPT_TAGS, given_tags


def keep_tag_settings(
    store: Store, settings: TrendSettings, changes: Mapping[str, Any], now: float | None = None
) -> None:
    """Change some of the kept `TagSettings`. Raises UsageError if one is wrong or would not hold.

    They commit together with the estimates that follow from them, so the gauges change at the same
    moment as everything that is computed on request.
    """
    given = given_tags(settings)

    def attempt() -> None:
        with store.reading() as db:
            before = facts.get(db, KEPT_TAGS)
            kept = _checked({**(before or {}), **changes})
            for name in changes.keys() & given.keys():
                if getattr(kept, name) != given[name]:
                    raise UsageError(
                        f"The setting tags.{name} is given, and would overrule this. Take it out "
                        "of the settings first."
                    )
            for name in changes.get("except_issues") or ():
                issues.named(db, name)
            after = settings.model_copy(update={"tags": _checked(kept.model_dump() | given)})
            history = open_history(db, now=now)
            new = history and outdated_estimates(history, after)
        with store.writing() as db:
            models.lock_exclusive(db)
            if facts.get(db, KEPT_TAGS) != before:
                raise ConflictError("The settings of the tags changed meanwhile.")
            if new:
                estimates.rewrite(db, new)
            facts.put(db, KEPT_TAGS, kept.model_dump(mode="json"))

    retrying_conflicts(attempt)


def _checked(values: Mapping[str, Any]) -> TagSettings:
    try:
        return TagSettings.model_validate(values)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UsageError(f"The tags cannot be limited so: {reason}.") from None
