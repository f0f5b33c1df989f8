"""How far off an issue's estimates have been, by fresh random labels, and where they need some."""

from dataclasses import asdict
from datetime import date

import numpy as np
from fastapi import APIRouter

from monitor.cases.days import to_date
from monitor.errors import UsageError
from monitor.pipeline.models.audit import apply_held, audit, discard
from monitor.store.examples import issues
from monitor.trends.history import require_history
from monitor.trends.known.audits import AuditResult
from monitor.trends.known.doubt import LABELS_ASKED, doubts
from monitor.trends.windows import Windows
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.models import Training, training_progress
from monitor.web.shapes import First, Id, Last, Number, Shape, days_between

router = APIRouter(tags=["Audits"])

_MOST_SPANS = 100


class AuditedSpan(Shape):
    first_day: date
    last_day: date
    cases: int
    examples: int
    estimate: float | None
    """The share before any correction by these examples. Null for a weak model."""
    low: float | None
    high: float | None
    audit: float
    """The share by the examples' labels."""
    audit_low: float
    audit_high: float
    clearly_off: bool
    """The estimate lies outside the audit's 95% interval."""
    corrected: float | None
    held: bool
    """The labels are held back, so `corrected` is not yet what the trends show."""

    @classmethod
    def of(cls, finding: AuditResult) -> "AuditedSpan":
        days = {"first_day": to_date(finding.first_day), "last_day": to_date(finding.last_day)}
        return cls(**asdict(finding) | days, clearly_off=finding.clearly_off)


class Audits(Shape):
    model: int
    spans: list[AuditedSpan]
    """The newest 100, newest first."""
    correctable: bool
    """Whether some of the issue's fresh labels are held back from correcting its estimates."""


class Discarded(Shape):
    labels: int


class Doubt(Shape):
    model: int
    least: float | None
    most: float | None
    """The lowest and highest share that the methods give. Null with too few cases."""
    labels_asked: int
    """How many random labels would settle it. 0 unless the methods disagree widely."""


@router.get("/issues/{issue_id}/audits")
def audits_of_issue(issue_id: Id, store: StoreDep, settings: SettingsDep) -> Audits:
    """The active model's estimates beside random examples that it was not trained on."""
    with store.reading() as db:
        issues.get(db, issue_id)
    found = audit(store, settings, [issue_id])
    results = [result for own in found.findings.values() for result in own]
    spans = [AuditedSpan.of(result) for result in results[::-1][:_MOST_SPANS]]
    return Audits(model=found.model, spans=spans, correctable=found.held)


@router.delete("/issues/{issue_id}/audits")
def discard_audit(
    issue_id: Id, first: First, last: Last, store: StoreDep, settings: SettingsDep
) -> Discarded:
    """Delete the issue's fresh random labels of these days, and with them their correction."""
    with store.reading() as db:
        issues.get(db, issue_id)
    return Discarded(labels=discard(store, settings, days_between(first, last), [issue_id]))


@router.get("/issues/{issue_id}/doubt")
def doubt_of_issue(
    issue_id: Id, first: First, last: Last, store: StoreDep, settings: SettingsDep, clock: ClockDep
) -> Doubt:
    """How far the methods disagree about these days, and whether labels are needed."""
    days = days_between(first, last)
    window = Windows(np.array([days[0]]), np.array([days[-1]]))
    with store.reading() as db:
        issues.get(db, issue_id)
        history = require_history(db, now=clock())
        (found,) = doubts(history, settings.trends, window, [issue_id]).get(issue_id, [None])
    if found is None:
        return Doubt(model=history.number, least=None, most=None, labels_asked=0)
    asked = LABELS_ASKED if found.wide else 0
    return Doubt(model=history.number, least=found.least, most=found.most, labels_asked=asked)


@router.post("/corrections", status_code=202)
def correct_by_audits(
    store: StoreDep,
    settings: SettingsDep,
    issue: Number | None = None,
) -> Training:
    """Let the labels that were held back correct the estimates: all, or those of one issue."""
    found = audit(store, settings, None if issue is None else [issue])
    if not found.findings:
        raise UsageError(f"Model {found.model} already allows for every random example.")
    apply_held(store, settings, issue)
    return training_progress(store)
