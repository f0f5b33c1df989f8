"""Issues by segment value, and the segments that are derived from the text."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from monitor.config import Settings
from monitor.errors import UsageError
from monitor.pipeline.segments import defining
from monitor.pipeline.segments.deriving import derive_all
from monitor.pipeline.segments.listing import SegmentField, list_fields
from monitor.store.engine.database import Store
from monitor.trends import by_segment
from monitor.trends.history import require_history
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.downloads import CsvResponse
from monitor.web.api.figures.rows import Rows
from monitor.web.shapes import Day, MethodChoice, Shape, Words

router = APIRouter(prefix="/segments", tags=["Segments"])

_DERIVING_SECONDS = 2.0
"""A small store is done before the answer. The service's `derive` stage finishes a large one."""


class Fields(Shape):
    fields: list[SegmentField]


class TableChoice(Rows, MethodChoice):
    field: Words
    """Such as `os`."""
    start: Day | None = Field(None, alias="from")
    """By default, the table is of one window."""
    to: Day | None = None
    """By default, the newest complete day; or with `from`, the newest case's day."""
    window: int | None = Field(None, ge=1, le=366)
    """Days, in place of the setting."""


class NewValue(Shape):
    value: Words
    words: list[Words] = Field(max_length=defining.MAX_WORDS)
    """Whole words or phrases, in any letter case. One that ends in `*` is a word's beginning."""


class NewField(Shape):
    field: Words
    values: list[NewValue] = Field(max_length=defining.MAX_VALUES)
    """A case gets the first that its text has a word of, or else `(none)`."""
    dry_run: bool = False
    """Only try the words on a sample."""
    force: bool = False
    """Change the field although cases whose text has been dropped lose their values."""


def _table(
    store: Store, settings: Settings, choice: TableChoice, now: float
) -> by_segment.SegmentTable:
    first, last = choice.ends()
    if first is not None and choice.window:
        raise UsageError("Give a window or the first day, not both.")
    chosen = choice.in_place_of(settings.trends, choice.window)
    with store.reading() as db:
        history = require_history(db, choice.model, now=now)
        ids = choice.issue_ids(history)
        return by_segment.tabulate_segments(history, chosen, choice.field, now, first, last, ids)


@router.get("")
def list_segments(store: StoreDep) -> Fields:
    """The active model's segment fields and the derived ones, with their values."""
    with store.reading() as db:
        return Fields(fields=list_fields(db))


@router.get("/table")
def segment_table(
    choice: Annotated[TableChoice, Query()], store: StoreDep, settings: SettingsDep, clock: ClockDep
) -> by_segment.SegmentTable:
    """Every issue in every value of a field, for one window or any span of days."""
    return _table(store, settings, choice, clock())


@router.get("/table.csv", response_class=CsvResponse)
def segment_table_as_csv(
    choice: Annotated[TableChoice, Query()], store: StoreDep, settings: SettingsDep, clock: ClockDep
) -> Response:
    """The same rows, in the columns of `monitor segments table --format csv`."""
    found = _table(store, settings, choice, clock())
    name = f"segments-{found.first_day}-{found.last_day}.csv"
    return CsvResponse.of_rows(name, found.rows, by_segment.COLUMNS)


@router.post("/derived")
def derive_segment(new: NewField, store: StoreDep) -> defining.Trial:
    """Derive a field from the text of stored and new cases, or change its words.

    The answer is what the words give on a sample. `GET /api/segments` shows the progress.
    """
    wanted = defining.definition(new.field, ((each.value, each.words) for each in new.values))
    with store.reading() as db:
        trial = defining.try_out(db, wanted)
    if not new.dry_run:
        defining.define(store, wanted, force=new.force)
        derive_all(store, seconds=_DERIVING_SECONDS)
    return trial


@router.delete("/derived", status_code=204)
def remove_derived_segment(
    field: Annotated[Words, Query()],
    store: StoreDep,
    force: Annotated[
        bool, Query(description="Although cases whose text has been dropped lose their values.")
    ] = False,
) -> None:
    """Take a derived field away."""
    defining.remove(store, field, force=force)
    derive_all(store, seconds=_DERIVING_SECONDS)
