"""The JSON shapes and parameters that several routes share."""

from datetime import date, datetime
from typing import Annotated, Self

from fastapi import Path, Query
from pydantic import BaseModel, ConfigDict, Field

from monitor.cases.case import COST_SCALE, Case
from monitor.cases.days import to_date, to_datetime, to_day
from monitor.config import CostMethod, Method, TrendSettings
from monitor.errors import UsageError

MAX_ID = 2**31 - 1
FIRST_DAY, LAST_DAY = date(1900, 1, 1), date(2200, 1, 1)
_SHOWN_CHARACTERS = 4000

Day = Annotated[date, Field(ge=FIRST_DAY, le=LAST_DAY)]
Id = Annotated[int, Path(ge=0, le=MAX_ID)]
"""An issue's id or a model's number in a path, within what both databases can compare."""
Number = Annotated[int, Field(ge=0, le=MAX_ID)]
"""The same in a body or a query."""
Offset = Annotated[int, Query(ge=0, le=MAX_ID)]
First = Annotated[Day, Query(alias="from")]
Last = Annotated[Day, Query(alias="to")]
OptionalFirst = Annotated[Day | None, Query(alias="from")]
OptionalLast = Annotated[Day | None, Query(alias="to")]
Words = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
"""A name or a note. PostgreSQL cannot store NUL."""


def day_or_none(day: date | None) -> int | None:
    return to_day(day) if day else None


def days_between(first: date, last: date) -> range:
    """From the parameters `from` and `to`, both included."""
    if last < first:
        raise UsageError(f"The range starts on {first}, after its end on {last}.")
    return range(to_day(first), to_day(last) + 1)


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class DayRange(Shape):
    start: Day | None = Field(None, alias="from")
    """By default, the first case's day."""
    to: Day | None = None
    """By default, the newest case's day."""

    def ends(self) -> tuple[int | None, int | None]:
        """The first and last day. Refuses a reversed range."""
        days_between(self.start or date.min, self.to or date.max)
        return day_or_none(self.start), day_or_none(self.to)


class MethodChoice(Shape):
    method: Method | None = None
    cost_method: CostMethod | None = None
    model: int | None = Field(None, ge=1, le=MAX_ID)
    """The previous model or a candidate, in place of the active one."""

    def in_place_of(self, settings: TrendSettings, window: int | None = None) -> TrendSettings:
        """The settings, with the methods and the window's days that were given."""
        given = {"window_days": window, "method": self.method, "cost_method": self.cost_method}
        return settings.model_copy(update={k: v for k, v in given.items() if v is not None})


class Problem(Shape):
    """The body of every answer with a status of 400 or more."""

    error: str


class NamedIssue(Shape):
    id: int
    name: str


class Excerpt(Shape):
    id: str
    timestamp: datetime
    day: date
    text: str | None
    """Null once retention has dropped it."""
    cost: float | None
    segments: dict[str, str]
    tags: list[str] | None = None
    """From its help desk. Null if it is untagged."""
    probability: float | None = None
    """How likely the case is to be about the issue in question, by the active model."""
    cut: bool = False
    """Whether the text goes on beyond what is given."""
    about: bool | None = None
    """The case's label for the issue in question, if it has one."""

    @classmethod
    def of(cls, case: Case, time_zone: str, probability: float | None = None) -> Self:
        return cls(
            id=case.id,
            timestamp=to_datetime(case.stamp.instant),
            day=to_date(case.stamp.day(time_zone)),
            text=case.text and case.text[:_SHOWN_CHARACTERS],
            cost=None if case.cost is None else case.cost / COST_SCALE,
            segments=case.segments,
            tags=None if case.tags is None else list(case.tags),
            probability=probability,
            cut=len(case.text or "") > _SHOWN_CHARACTERS,
        )
