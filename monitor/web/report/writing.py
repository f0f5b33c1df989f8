"""The report as HTML."""

import re
from contextlib import suppress
from datetime import date

from monitor.config import Settings
from monitor.store.engine.database import Store
from monitor.trends.before_after.wording import verdict_in_words
from monitor.trends.method import in_force
from monitor.web.pages import is_made_up
from monitor.web.report.content import Content, Scope, read_content
from monitor.web.report.offline import render_offline

_SHEETS = "base parts chart report"
_MODULES = "dom format messages estimates chart/geometry chart/drawing chart/chart chart/report"


def write_report(store: Store, settings: Settings, scope: Scope, now: float) -> str:
    """It holds case text only if `scope.cases` asks for some."""
    with store.reading() as db:
        content, made_up = read_content(db, settings, scope, now), is_made_up(db)
        method = in_force(db, settings.trends).method
    return render_offline(
        "report.html",
        _SHEETS,
        _MODULES,
        report=content,
        scope=scope,
        product=settings.product,
        method=method,
        made_up=made_up,
        series=lambda issue_id: _series(content, issue_id, scope),
        verdict_in_words=verdict_in_words,
        long_day=_long_day,
        with_long_days=_with_long_days,
    )


def _series(content: Content, issue_id: int, scope: Scope) -> dict[str, object]:
    """What js/chart/report.js draws one issue's charts from."""
    section = content.sections[issue_id]
    own = (each for each in content.changes.events if each.issue_id in (None, issue_id))
    events = [(str(each.day), each.name) for each in own]
    alerts = [(str(each.started), each.ended and str(each.ended)) for each in section.alerts]
    return {"rows": section.rows, "alerts": alerts, "events": events, "sliding": bool(scope.window)}


def _with_long_days(sentence: str) -> str:
    """
    >>> _with_long_days("Build 2026-02-31 came on 2026-03-01.")
    'Build 2026-02-31 came on 1 Mar 2026.'
    """

    def spelled(found: re.Match[str]) -> str:
        with suppress(ValueError):
            return _long_day(found[0])
        return found[0]

    return re.sub(r"\b\d{4}-\d\d-\d\d\b", spelled, sentence)


def _long_day(day: date | str) -> str:
    day = date.fromisoformat(day) if isinstance(day, str) else day
    return f"{day.day} {day:%b %Y}"
