"""The report, as a download."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from monitor.errors import UsageError
from monitor.trends.history import parse_segment
from monitor.trends.ranking import RankBy
from monitor.trends.windows import Period
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.downloads import Download
from monitor.web.report.content import Scope
from monitor.web.report.writing import write_report
from monitor.web.shapes import MAX_ID, Day, OptionalFirst, day_or_none

router = APIRouter(tags=["Trends"])


class HtmlDownload(Download):
    media_type = "text/html"


@router.get("/report", response_class=HtmlDownload)
def report(
    request: Request,
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
    period: Period = "week",
    start: OptionalFirst = None,
    to: Day | None = None,
    by: RankBy = "count",
    window: Annotated[
        int | None,
        Query(ge=1, le=366, description="Sliding windows of so many days, as on the overview."),
    ] = None,
    q: Annotated[str, Query(max_length=200, description="Part of an issue's name.")] = "",
    model: Annotated[
        int | None, Query(ge=1, le=MAX_ID, description="In place of the active one.")
    ] = None,
    segment: Annotated[
        str | None, Query(max_length=401, description="Only its cases, as `name=value`.")
    ] = None,
) -> Response:
    """What `monitor report` writes: one HTML file that opens offline, without case text."""
    if window and "period" in request.query_params:
        raise UsageError("Choose a window or a period, not both.")
    first, last = day_or_none(start), day_or_none(to)
    pair = parse_segment(segment) if segment else None
    scope = Scope(period, first, last, by, window=window, name_part=q, model=model, segment=pair)
    return HtmlDownload.named("report.html", write_report(store, settings, scope, clock()))
