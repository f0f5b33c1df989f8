"""Bases: series to divide by, such as active users or units sold."""

from datetime import date
from typing import Annotated, Self

from fastapi import APIRouter, Query
from pydantic import Field

from monitor.cases import base
from monitor.cases.base import Every, Kind
from monitor.cases.days import to_date, to_day
from monitor.config import DateOrder, DecimalMark
from monitor.reading.base_files import MAX_ROWS, read_base_file
from monitor.store import bases
from monitor.trends.bases.keeping import Kept, gaps, keep_values, kept_in_words
from monitor.trends.before_after.spans import today
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.intake.reading import FILE_BODY, Upload, with_reading
from monitor.web.shapes import Day, Id, Shape, Words

router = APIRouter(tags=["Bases"])


class Value(Shape):
    first_day: date
    last_day: date
    value: float

    @classmethod
    def of(cls, stored: base.BaseValue) -> Self:
        first, last, value = stored
        return cls(first_day=to_date(first), last_day=to_date(last), value=value)


class Base(Shape):
    id: int
    name: str
    kind: Kind
    """A level is averaged over a window, and a total adds up."""
    every: Every
    first_day: date | None
    newest: Value | None
    gaps: int
    """The stretches without a value, between its first and its newest."""

    @classmethod
    def of(cls, stored: base.Base) -> Self:
        values = stored.values
        return cls(
            id=stored.id,
            name=stored.name,
            kind=stored.kind,
            every=stored.every,
            first_day=to_date(values[0].first_day) if values else None,
            newest=Value.of(values[-1]) if values else None,
            gaps=len(gaps(stored)),
        )


class Bases(Shape):
    bases: list[Base]


class BaseValues(Shape):
    base: Base
    values: list[Value]


class NewValue(Shape):
    day: Day
    """Any day of its week or month."""
    value: float | None = Field(strict=True)
    """Null makes a gap."""


class NewValues(Shape):
    name: Words
    kind: Kind | None = None
    """A new base needs it: a level is averaged over a window, and a total adds up."""
    every: Every | None = None
    """What each value is of. By default as stored, or as the days show."""
    values: list[NewValue] = Field(max_length=MAX_ROWS)


class BaseReading(Shape):
    """Each of these stands for the flag of `monitor bases load` that has its name."""

    name: Words | None = None
    """The base's. By default, that of the numbers' column."""
    file_name: Words = "upload"
    dry_run: bool = False
    """Say how the file is read, and store nothing."""
    kind: Kind | None = None
    every: Every | None = None
    day_column: Words | None = None
    value_column: Words | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: Words | None = None
    separator: Words | None = None
    sheet: Words | None = None


class StoredValues(Shape):
    base: Base
    values: int
    summary: str
    notes: list[str]
    mapping: dict[str, str]
    """How a file was read."""

    @classmethod
    def of(cls, kept: Kept, notes: list[str], mapping: dict[str, str]) -> Self:
        return cls(
            base=Base.of(kept.base),
            values=kept.values,
            summary=kept_in_words(kept),
            notes=notes + kept.notes,
            mapping=mapping,
        )


@router.get("/bases")
def list_bases(store: StoreDep) -> Bases:
    """Every base. Its name is what `per` takes."""
    with store.reading() as db:
        return Bases(bases=[Base.of(each) for each in bases.listed(db)])


@router.get("/bases/{base_id}")
def base_values(base_id: Id, store: StoreDep) -> BaseValues:
    """A base's values, oldest first."""
    with store.reading() as db:
        found = bases.get(db, base_id)
    return BaseValues(base=Base.of(found), values=[Value.of(each) for each in found.values])


@router.post("/bases")
def put_base_values(
    new: NewValues, store: StoreDep, settings: SettingsDep, clock: ClockDep
) -> StoredValues:
    """Add a base, or add to one. A period's value replaces its old one, so a script may retry."""
    dated = [(to_day(each.day), each.value) for each in new.values]
    with store.writing() as db:
        day = today(db, settings, clock())
        kept = keep_values(db, new.name, dated, day, kind=new.kind, every=new.every)
    return StoredValues.of(kept, [], {})


@router.post("/files/base", openapi_extra=FILE_BODY)
def upload_base(
    reading: Annotated[BaseReading, Query()],
    path: Upload,
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
) -> StoredValues:
    """The same from a file of days and numbers, in any format that is read. It is the body."""
    read = read_base_file(
        path,
        with_reading(settings, reading),
        day_column=reading.day_column,
        value_column=reading.value_column,
        name=reading.file_name,
    )
    name, every = read.named(reading.name), reading.every or read.every
    with store.writing() as db, db.begin_nested() as trial:
        day = today(db, settings, clock())
        kept = keep_values(db, name, read.values, day, kind=reading.kind, every=every)
        if reading.dry_run:
            trial.rollback()
    return StoredValues.of(kept, read.notes, read.mapping)


@router.delete("/bases/{base_id}", status_code=204)
def remove_base(base_id: Id, store: StoreDep) -> None:
    """Delete a base and its values."""
    with store.writing() as db:
        bases.remove(db, base_id)
