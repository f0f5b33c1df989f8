"""Audits: a model's estimates beside random labels that its scorer was not trained on."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from monitor.config import TrendSettings
from monitor.model.frozen import IssueModel
from monitor.quantify.calibration import mean_over
from monitor.quantify.histograms import Bools, Floats, Histograms, Ints
from monitor.quantify.methods.intervals import Z
from monitor.quantify.stream.audits import AuditedDays, Audits
from monitor.store.engine.database import Db
from monitor.store.models import models
from monitor.trends.estimates import Query, estimate_windows
from monitor.trends.history import History
from monitor.trends.known.labels import LabelBook
from monitor.trends.method import in_force
from monitor.trends.windows import Windows

LONGEST_AUDIT_DAYS = 92
_TELLING_LABELS = 20
"""Windows with fewer are reported together with their like."""


@dataclass(frozen=True)
class AuditResult:
    """One issue over one span of days. Shares are None where the method gives none."""

    first_day: int
    last_day: int
    cases: int
    examples: int
    estimate: float | None
    """Without any fresh label."""
    low: float | None
    high: float | None
    audit: float
    """The share by the examples' labels, with the scores used only to lessen its noise."""
    audit_low: float
    audit_high: float
    corrected: float | None
    held: bool
    """Some of the labels are held back, so `corrected` is what the share would be with them."""

    @property
    def clearly_off(self) -> bool:
        return self.estimate is not None and not self.audit_low <= self.estimate <= self.audit_high


def audit_results(
    history: History, settings: TrendSettings, issue_ids: Collection[int] | None = None
) -> dict[int, list[AuditResult]]:
    """By issue id, oldest first. An issue with no fresh label on a day with cases is left out."""
    settings = in_force(history.db, settings)
    book = LabelBook(history, settings, held=True)
    audited = [
        issue.id
        for issue in history.model.issues
        if (issue_ids is None or issue.id in issue_ids) and book.fresh_rows(issue).any()
    ]
    found = {
        issue.id: list(_results(history, settings, book, issue, daily))
        for issue, daily in (history.daily(audited) if history.days else ())
    }
    return {issue_id: own for issue_id, own in found.items() if own}


def holds_audits(db: Db, model: int) -> bool:
    """Whether the first release made this model from another, to correct it by an audit."""
    notes = models.report(db, model).get("notes", ())
    return any(note.endswith(", corrected by audits.") for note in notes)


def _results(
    history: History, settings: TrendSettings, book: LabelBook, issue: IssueModel, daily: Histograms
) -> Iterator[AuditResult]:
    first, days = history.days.start, book.labelled.days
    fresh = book.fresh_rows(issue) & np.isin(days, first + np.flatnonzero(daily.cases.any(axis=1)))
    if not fresh.any():
        return
    starts, stops = _spans(days[fresh] - first, settings.window_days)
    before, _ = _without(issue, book, fresh).estimate(daily, first, starts, stops, settings)
    measured = _by_labels(issue, daily, first, book.summary(issue, fresh), starts, stops)

    windows, query = Windows(first + starts, first + stops - 1), Query([issue.id])
    held = fresh & book.labelled.held
    if holds_audits(history.db, history.number):
        held &= ~np.isin(days, issue.audits.days)
    (now,) = estimate_windows(history, settings, query, windows)
    (would_be,) = (
        estimate_windows(history, settings, query, windows, book=book) if held.any() else [now]
    )

    for span, (first_day, last_day) in enumerate(zip(windows.first, windows.last, strict=True)):
        inside = (days >= first_day) & (days <= last_day)
        is_held, row = bool(held[inside].any()), before.row(span)
        yield AuditResult(
            int(first_day),
            int(last_day),
            row["cases"],
            int(fresh[inside].sum()),
            estimate=row["share"],
            low=row["low"],
            high=row["high"],
            audit=float(measured[0, span]),
            audit_low=float(measured[1, span]),
            audit_high=float(measured[2, span]),
            corrected=(would_be if is_held else now).estimates.row(span)["share"],
            held=is_held,
        )


def _without(issue: IssueModel, book: LabelBook, fresh: Bools) -> IssueModel:
    """The issue's model as it was trained, also if it `holds_audits`."""
    days = book.labelled.days
    trained = book.fair_rows(issue) & book.labelled.trained_on & np.isin(days, days[fresh])
    others = issue.audits[~np.isin(issue.audits.days, days[fresh])]
    return replace(issue, audits=others.overruled_by(book.summary(issue, trained)))


def _by_labels(
    issue: IssueModel, daily: Histograms, first_day: int, fresh: Audits, starts: Ints, stops: Ints
) -> Floats:
    """(3, spans): the mean probability plus the labels' mean residual, and its 95% interval."""
    probability = issue.probability
    days = AuditedDays.of(daily.cases, first_day, fresh, probability)
    audited, count, variance = days.measured(starts, stops)
    size = audited.sum(axis=1)
    residual = count / size - mean_over(audited, probability)
    share = mean_over(daily.pooled(starts, stops).cases, probability) + residual
    return np.clip([share + side * Z * np.sqrt(variance) / size for side in (0, -1, 1)], 0, 1)


def _spans(rows: Ints, window_days: int) -> tuple[Ints, Ints]:
    """Starts and stops of spans that cover the labels' days: a window, or more where they are few.

    >>> _spans(np.repeat([3, 9, 10, 30], [15, 15, 4, 4]), 7)
    (array([ 3, 10]), array([10, 31]))
    """
    rows = np.sort(rows)
    spans: list[list[int]] = []
    done, was_thin = 0, False
    while done < len(rows):
        end = int(np.searchsorted(rows, rows[done] + window_days))
        start, stop, is_thin = rows[done], rows[end - 1] + 1, end - done < _TELLING_LABELS
        if is_thin and was_thin and stop - spans[-1][0] <= LONGEST_AUDIT_DAYS:
            spans[-1][1] = stop
        else:
            spans.append([start, stop])
        done, was_thin = end, is_thin
    starts, stops = np.array(spans).T
    return starts, stops
