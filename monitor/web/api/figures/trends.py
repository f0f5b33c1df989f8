"""Estimates over time, as JSON or CSV."""

import re
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Field, create_model

from monitor.cases.base import Base
from monitor.config import Method, Settings, TrendSettings
from monitor.errors import NotFoundError, UsageError
from monitor.quantify.figures import FIGURES, Status
from monitor.store import bases
from monitor.store.engine.database import Db, Store
from monitor.store.examples import issues
from monitor.trends import estimates
from monitor.trends.bases.rates import RATE_COLUMNS, RATES, with_rates
from monitor.trends.history import Segment, parse_segment, require_history
from monitor.trends.known.model_labels import RestsOn
from monitor.trends.method import in_force
from monitor.trends.windows import MAX_DAYS, Period
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.downloads import CsvResponse
from monitor.web.shapes import DayRange, MethodChoice, Number, Shape, Words

router = APIRouter(tags=["Trends"])


class _Window(Shape):
    first_day: date
    day: date
    """The window's last day."""
    status: Status
    complete: bool
    """False while its last day is still running."""
    drift: bool
    """The cases no longer score like the examples, so the interval may be too narrow."""
    cases: int
    """All cases in the window, about the issue or not, apart from the `unscored`."""
    unscored: int
    """Those with no score that the model can use. They are in no figure."""
    tagged: int | None
    """Those that their help desk tagged with the issue. Null where no tags apply."""
    cases_with_tags: int | None
    """Those that have any tags, or an empty list of them."""
    model_labels: RestsOn | None = None
    """If the figures rest on a labeller's answers: "checked" once they allow for its errors."""


if TYPE_CHECKING:
    Estimate = _Window
    EstimatePerBase = _Window
else:
    Estimate = create_model(
        "Estimate",
        __base__=_Window,
        __doc__="One issue in one window. Shares are fractions, and each low and high bounds a 95% "
        "interval. What cannot be estimated is null, and the status says why.",
        **dict.fromkeys(FIGURES, (float | None, ...)),
    )
    EstimatePerBase = create_model(
        "EstimatePerBase",
        __base__=Estimate,
        __doc__="With `per`: the base's value over the window, and the count and the cost per "
        "1,000 of it. They are null where the base has a gap.",
        per=(str, ...),
        **dict.fromkeys(("base", *RATES), (float | None, ...)),
    )


class Trend(Shape):
    issue: str
    model: int
    method: Method
    segment: str | None
    """As `name=value`. Null for all cases."""
    rows: list[Estimate | EstimatePerBase]


class EstimateChoice(MethodChoice):
    """How to estimate. What is left out is as the settings say."""

    window: int | None = Field(None, ge=1, le=366)
    """In days."""
    period: Period | None = None
    """Calendar periods, which do not overlap, in place of sliding windows."""
    segment: str | None = Field(None, max_length=401)
    """As `name=value`."""
    per: Words | None = None
    """A base's name. Each estimate then has its count and cost per 1,000 of that."""

    def applied_to(self, settings: TrendSettings) -> TrendSettings:
        if self.window and self.period:
            raise UsageError("Choose a window or a period, not both.")
        return self.in_place_of(settings, self.window)

    def base(self, db: Db) -> Base | None:
        return bases.named(db, self.per) if self.per else None

    def parsed_segment(self) -> Segment | None:
        return parse_segment(self.segment) if self.segment else None


class TrendChoice(DayRange, EstimateChoice):
    issue: Number
    """The issue's id."""


Choice = Annotated[TrendChoice, Query()]


@router.get("/trends")
def trend(choice: Choice, store: StoreDep, settings: SettingsDep, clock: ClockDep) -> Trend:
    """An issue's estimate for every day of a range, all from one model."""
    name, model, method, rows = _estimate(choice, store, settings, clock())
    return Trend(
        issue=name,
        model=model,
        method=method,
        segment=choice.segment or None,
        rows=[estimate_from(row) for row in rows],
    )


@router.get("/trends.csv", response_class=CsvResponse)
def trend_as_csv(
    choice: Choice, store: StoreDep, settings: SettingsDep, clock: ClockDep
) -> Response:
    """The same figures, in the columns of `monitor trends --format csv`."""
    _, model, _, rows = _estimate(choice, store, settings, clock())
    name, columns = f"issue-{choice.issue}-model-{model}", list(estimates.COLUMNS)
    if choice.segment:
        name += "-" + re.sub(r"[^A-Za-z0-9]+", "-", choice.segment)[:60].strip("-")
        columns.append("segment")
    columns += RATE_COLUMNS if choice.per else ()
    rows = [row | {"segment": choice.segment} for row in rows]
    return CsvResponse.of_rows(f"{name}.csv", rows, columns)


def estimate_from(row: dict[str, Any]) -> Estimate:
    shape = EstimatePerBase if "per" in row else Estimate
    return shape(**{name: row[name] for name in shape.model_fields})


def _estimate(
    choice: TrendChoice, store: Store, settings: Settings, now: float
) -> tuple[str, int, str, list[dict[str, Any]]]:
    first, last = choice.ends()
    chosen, segment = choice.applied_to(settings.trends), choice.parsed_segment()
    with store.reading() as db:
        name = issues.get(db, choice.issue).name
        history = require_history(db, choice.model, now=now)
        if choice.issue not in history.names:
            raise NotFoundError(f"Model {history.number} does not have the issue {name!r}.")
        if len(history.days_between(first, last)) > MAX_DAYS:
            raise UsageError(f"The range is over the limit of {MAX_DAYS:,} days.")
        query = estimates.Query([choice.issue], first, last, segment, choice.period)
        found = estimates.trend_rows(history, chosen, query, now)
        rows = list(with_rates(found, choice.base(db), history.days))
        return name, history.number, in_force(db, chosen).method, rows
