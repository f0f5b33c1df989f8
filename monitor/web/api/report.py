"""The report, as a download."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from monitor.cases.days import to_day
from monitor.trends.ranking import RankBy
from monitor.trends.windows import Period
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.report.content import Scope
from monitor.web.report.writing import write_report
from monitor.web.shapes import Day, Download

router = APIRouter(tags=["Trends"])


class HtmlDownload(Download):
    media_type = "text/html"


@router.get("/report", response_class=HtmlDownload)
def report(
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
    period: Period = "week",
    start: Annotated[Day | None, Query(alias="from")] = None,
    to: Day | None = None,
    by: RankBy = "count",
) -> Response:
    """What `monitor report` writes: one HTML file that opens offline, without case text."""
    scope = Scope(period, to_day(start) if start else None, to_day(to) if to else None, by)
    return HtmlDownload.named("report.html", write_report(store, settings, scope, clock()))
