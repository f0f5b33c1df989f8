"""A record as it would be stored, for a dry run of a file or of a source."""

from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from monitor.cases.case import COST_SCALE, CaseUpdate, Reject
from monitor.cases.days import to_datetime


@dataclass(frozen=True)
class PreviewedCase:
    id: str | None
    timestamp: datetime | None = None
    cost: float | None = None
    segments: dict[str, str] = field(default_factory=dict)
    tags: list[str] | None = None
    text: str | None = None
    problem: str | None = None
    """Why it would not become a case."""


def previewed(item: CaseUpdate | Reject, time_zone: str) -> PreviewedCase:
    if isinstance(item, Reject):
        return PreviewedCase(item.case_id, problem=item.reason.encode(errors="replace").decode())
    partial = "it lacks a timestamp or text, so it can only update a known case"
    return PreviewedCase(
        item.id,
        to_datetime(item.stamp.instant).astimezone(ZoneInfo(time_zone)) if item.stamp else None,
        item.cost / COST_SCALE if isinstance(item.cost, int) else None,
        item.segments,
        list(item.tags) if isinstance(item.tags, tuple) else None,
        item.text if isinstance(item.text, str) else None,
        partial if item.raw else None,
    )
