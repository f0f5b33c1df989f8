"""The issues of the newest window, in order."""

from datetime import date
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import ConfigDict, Field

from monitor.cases.days import to_date
from monitor.config import Method, TrendSettings
from monitor.errors import NotFoundError
from monitor.store.models import estimates
from monitor.trends.bases.rates import rates_in
from monitor.trends.history import History, Segment, require_history
from monitor.trends.method import in_force
from monitor.trends.parents import needing_training
from monitor.trends.ranking import RankBy, Ranked, rank_issues
from monitor.trends.remainder import remainder_of
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.figures.trends import Estimate, EstimateChoice, EstimatePerBase, estimate_from
from monitor.web.report.content import RECENT_DAYS, Scope, ranked_days
from monitor.web.shapes import MAX_ID, Shape

router = APIRouter(tags=["Overview"])


class Change(Shape):
    """Against the window that ended just before this one began."""

    direction: Literal["up", "down", "no clear change"] | None
    """Null unless both windows have an estimate."""
    share_before: float | None


class Recent(Shape):
    """The share and its interval for each of the last `recent_days`, oldest first."""

    share: list[float | None]
    low: list[float | None]
    high: list[float | None]


class Standing(Shape):
    id: int
    name: str
    short_name: str
    """As it reads beneath its parent."""
    parent: int | None
    depth: int
    """How many issues are above it."""
    rank: int | None
    """Among its siblings. Those that the data cannot tell apart share one. Null with no figure."""
    tied: bool
    estimate: Estimate | EstimatePerBase
    change: Change
    recent: Recent


class NoIssue(Shape):
    """The cases that are in none of the model's issues, with 95% intervals."""

    share: float
    low: float
    high: float
    count: float
    count_low: float
    count_high: float
    unestimated: list[str]
    """The issues that have no figure for these days, and whose cases are therefore included."""


class Overview(Shape):
    model: int
    method: Method
    first_day: date
    day: date
    complete: bool
    cases: int
    has_costs: bool
    recent_days: int
    total: int
    """The issues that match, on all pages."""
    offset: int
    limit: int
    issues: list[Standing]
    """Each parent is followed by those below it."""
    needing_training: list[str]
    """The parents whose children have changed since the model was trained."""
    no_issue: NoIssue | None
    """Null with `q` or `issue`, if no issue has a figure, and with `trends.exclusive`."""


class OverviewChoice(EstimateChoice):
    model_config = ConfigDict(extra="ignore")

    by: RankBy = "count"
    q: str = Field("", max_length=200)
    """Part of an issue's name."""
    issue: int | None = None
    """Only the issue with this id."""
    families: bool = False
    """Without `q` and `issue`: count and page the topmost issues, each with all those below it."""
    limit: int = Field(50, ge=1, le=200)
    offset: int = Field(0, ge=0, le=MAX_ID)

    @property
    def _by_family(self) -> bool:
        return self.families and not self.q and self.issue is None

    def matching(self, ranked: list[Ranked]) -> list[Ranked]:
        """Those that the pages are counted by."""
        if self._by_family:
            return [each for each in ranked if not each.above]
        part = self.q.casefold()
        named = (each for each in ranked if part in each.issue.casefold())
        return [each for each in named if self.issue in (None, each.issue_id)]

    def shown(self, ranked: list[Ranked]) -> list[Ranked]:
        page = self.matching(ranked)[self.offset : self.offset + self.limit]
        if not self._by_family:
            return page
        tops = {each.issue_id for each in page}
        return [each for each in ranked if tops & {each.issue_id, *each.above}]


@router.get("/overview")
def overview(
    choice: Annotated[OverviewChoice, Query()],
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
) -> Overview:
    """The issues of the newest complete window or calendar period, largest first."""
    chosen, segment = choice.applied_to(settings.trends), choice.parsed_segment()
    scope = Scope(choice.period) if choice.period else Scope(window=chosen.window_days)
    with store.reading() as db:
        history = require_history(db, choice.model, now=clock())
        if not history.days:
            raise NotFoundError("There are no cases yet.")
        first, day, complete = ranked_days(history, scope, clock())
        chosen = in_force(db, chosen).model_copy(update={"window_days": day - first + 1})
        ranked = rank_issues(history, chosen, day, choice.by, segment, choice.shown)
        shown = choice.shown(ranked)
        outdated = sorted(needing_training(db, history.model).values())
        recent = _recent(history, chosen, segment, day, [each.issue_id for each in shown])
        rates = rates_in(choice.base(db), history.days, first, day)
        remainder = None
        if not choice.q and choice.issue is None:
            figures = {each.issue_id: each.figures for each in ranked}
            remainder = remainder_of(history, chosen, figures, range(first, day + 1))
    first_day = to_date(first)
    window = {"first_day": first_day, "day": to_date(day), "complete": complete}
    standings = [
        Standing(
            id=each.issue_id,
            name=each.issue,
            short_name=each.short_name,
            parent=next(iter(each.above), None),
            depth=len(each.above),
            rank=each.rank,
            tied=each.tied,
            estimate=estimate_from(each.figures | window | rates(each.figures)),
            change=Change.model_validate(
                {
                    "direction": (
                        None if None in (each.share_before, each.figures["share"]) else each.change
                    ),
                    "share_before": each.share_before,
                }
            ),
            recent=recent[each.issue_id],
        )
        for each in shown
    ]
    return Overview(
        model=history.number,
        method=chosen.method,
        first_day=first_day,
        day=to_date(day),
        complete=complete,
        cases=ranked[0].figures["cases"],
        has_costs=any(each.figures["cost_total"] is not None for each in ranked),
        recent_days=RECENT_DAYS,
        total=len(choice.matching(ranked)),
        offset=choice.offset,
        limit=choice.limit,
        issues=standings,
        needing_training=outdated,
        no_issue=NoIssue(**vars(remainder)) if remainder else None,
    )


def _recent(
    history: History,
    settings: TrendSettings,
    segment: Segment | None,
    day: int,
    issue_ids: list[int],
) -> dict[int, Recent]:
    """From the stored estimates. There are none for a segment, or for other settings."""
    first = day - RECENT_DAYS + 1
    gaps: list[float | None] = [None] * RECENT_DAYS
    recent = {issue: Recent(share=gaps[:], low=gaps[:], high=gaps[:]) for issue in issue_ids}
    if segment is None and history.was_estimated_with(settings):
        for row in estimates.read(history.db, history.number, first, day, issue_ids):
            own, place = recent[row.issue], row.day - first
            own.share[place], own.low[place], own.high[place] = row.share, row.low, row.high
    return recent
