"""Uploading a file of cases or examples. It is read as `monitor ingest` or `train` reads it."""

from collections import Counter
from typing import Annotated, Self

from fastapi import APIRouter, Query

from monitor.cases.case import Case, CaseUpdate, Reject
from monitor.cases.stated_draw import stated_draw
from monitor.errors import InputError
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.ingest.merging import apply_update, first_case
from monitor.pipeline.ingest.uploading import (
    Repeats,
    notes_on,
    preview_file,
    refuse_repeats,
    store_file,
)
from monitor.pipeline.models.refresh import refresh_estimates
from monitor.pipeline.models.training.keeping import keep_files
from monitor.reading.files import open_cases
from monitor.reading.labels.example_files import ExampleFile, read_example_files
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.intake.cases import Ingested
from monitor.web.api.intake.reading import (
    FILE_BODY,
    FILES_BODY,
    CaseReading,
    ExampleReading,
    Upload,
    Uploads,
    with_reading,
)
from monitor.web.shapes import Excerpt, Shape

router = APIRouter(prefix="/files", tags=["Cases"])

_ROWS_PREVIEWED = 5
_PROBLEMS_SHOWN = 20


class RepeatedRows(Shape):
    """Rows with the time and words of a stored case, but another id."""

    rows: int
    first_row: int
    first_case: Excerpt
    """The stored case that the first of them repeats."""

    @classmethod
    def of(cls, repeats: Repeats, time_zone: str) -> Self:
        case = Excerpt.of(repeats.first_case, time_zone)
        return cls(rows=repeats.rows, first_row=repeats.first_row, first_case=case)


class UploadedCases(Ingested):
    upload: int | None
    """Its number, by which it can be taken back. Null in a dry run."""
    rows: int
    repeats: RepeatedRows | None
    mapping: dict[str, str]
    notes: list[str]
    preview: list[Excerpt]
    """The first rows, in a dry run."""


class UploadedExamples(Shape):
    mapping: dict[str, str]
    """Of the first file. A note tells of any that is read otherwise."""
    notes: list[str]
    examples: int
    issues: dict[str, int]
    """How many of them are about each issue."""
    left_out: int
    problems: list[str]
    """Why the first 20 of those rows were left out."""


@router.post("/cases", openapi_extra=FILE_BODY)
def upload_cases(
    reading: Annotated[CaseReading, Query()],
    path: Upload,
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
) -> UploadedCases:
    """Store and count a file's cases. The body is the file itself, in any format that is read."""
    with open_cases(path, with_reading(settings, reading), clock, name=reading.name) as file:
        if reading.dry_run:
            outcome = preview_file(store, settings.time_zone, file, _ROWS_PREVIEWED)
        else:
            outcome = store_file(
                Ingester(store, settings, clock),
                file,
                on_repeats=lambda repeats: reading.repeats or refuse_repeats(repeats),
                replaces=reading.replace,
            )
            refresh_estimates(store, settings.trends)
        if outcome.failure:
            raise outcome.failure
        if not outcome.rows and not file.sample.records:
            raise InputError(f"{reading.name} has no cases.")
        zone, repeats = settings.time_zone, outcome.repeats
        return UploadedCases.of(
            outcome.tally,
            upload=outcome.upload,
            rows=outcome.rows,
            repeats=repeats and RepeatedRows.of(repeats, zone),
            mapping=file.mapping(),
            notes=file.notes() + notes_on(outcome.tally),
            preview=[Excerpt.of(case, zone) for case in _whole_cases(outcome.first_rows)],
        )


@router.post("/examples", openapi_extra=FILES_BODY)
def upload_examples(
    reading: Annotated[ExampleReading, Query()],
    saved: Uploads,
    store: StoreDep,
    settings: SettingsDep,
    clock: ClockDep,
) -> UploadedExamples:
    """Keep examples for the next training. The body is one file, or a form of several.

    Several files are read as one, so a row is a "no" to every issue that any of them names.
    """
    none = reading.none or ()
    files = read_example_files(
        list(saved),
        with_reading(settings, reading),
        names=[name or reading.name for name in saved.values()],
        issues=reading.issues,
        blank=reading.blank,
        none=none,
        drawn=stated_draw(reading.drawn, random=reading.random),
        clock=clock,
    )
    kept = keep_files(store, files, blank=reading.blank, none=none, dry_run=reading.dry_run)
    positives = Counter(name for file in files for each in file.examples for name in each.labels)
    problems = [
        f"{file.name}, {problem}" if len(files) > 1 else problem
        for file in files
        for problem in file.problems
    ]
    return UploadedExamples(
        mapping=files[0].mapping,
        notes=_notes_of(files) + kept.notes,
        examples=kept.examples,
        issues=dict(positives.most_common()),
        left_out=len(problems),
        problems=problems[:_PROBLEMS_SHOWN],
    )


def _notes_of(files: list[ExampleFile]) -> list[str]:
    """Each note once, and each way of reading that is not the first file's."""
    notes = {line: line for line in files[0].notes}
    for file in files[1:]:
        other = [f"{k} {v}" for k, v in file.mapping.items() if files[0].mapping.get(k) != v]
        for line in [*file.notes, *([f"Read with {'; '.join(other)}."] if other else [])]:
            notes.setdefault(line, f"{file.name}: {line}")
    return list(notes.values())


def _whole_cases(items: list[CaseUpdate | Reject]) -> list[Case]:
    versions = (item for item in items if isinstance(item, CaseUpdate))
    return [apply_update(case, each) for each in versions if (case := first_case([each]))]
