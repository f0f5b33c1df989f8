"""How near each method comes to the labels of the store's own history, or of a file."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from monitor.cases.stated_draw import stated_draw
from monitor.config import Settings
from monitor.errors import UsageError
from monitor.pipeline.backtest import labelled, run
from monitor.pipeline.backtest.planning import LEAST_EXAMPLES
from monitor.pipeline.backtest.results import Backtest
from monitor.reading.labels.example_files import read_examples
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.api.intake.reading import FILE_BODY, ExampleReading, Upload, with_reading
from monitor.web.shapes import Day, Shape, day_or_none

router = APIRouter(tags=["Models"])


class BacktestPlan(Shape):
    """What is left out is chosen to suit the history."""

    cut: Day | None = None
    """Train before this day, and judge from it on."""
    window: int | None = Field(None, ge=1, le=366)
    """In days."""
    examples: int | None = Field(None, ge=LEAST_EXAMPLES)
    """How many to train on."""


class FileBacktest(ExampleReading, BacktestPlan):
    pass


@router.post("/backtest")
def backtest_store(
    plan: Annotated[BacktestPlan, Query()], store: StoreDep, settings: SettingsDep
) -> Backtest:
    """Train on the store's early examples, and judge each method by the rest. Nothing is stored."""
    with store.reading() as db:
        history = labelled.from_store(db, settings)
    return _run(history, settings, plan)


@router.post("/files/backtest", openapi_extra=FILE_BODY)
def backtest_file(
    asked: Annotated[FileBacktest, Query()], path: Upload, settings: SettingsDep, clock: ClockDep
) -> Backtest:
    """The same for a file of dated, labelled cases. The body is the file itself."""
    if asked.dry_run:
        raise UsageError("A backtest stores nothing, so leave out dry_run.")
    settings = with_reading(settings, asked)
    file = read_examples(
        path,
        settings,
        issues=asked.issues,
        blank=asked.blank,
        none=asked.none or (),
        drawn=stated_draw(asked.drawn, random=asked.random),
        name=asked.name,
        clock=clock,
        limit=labelled.MOST_LABELLED_ROWS,
    )
    history = labelled.from_files(file.examples, [path], settings)
    history.notes.extend([f"The labels are from {file.mapping.get('labels')}.", *file.notes])
    if file.problems:
        history.notes.append(
            f"Rows that cannot be read: {len(file.problems):,}. The first is {file.problems[0]}."
        )
    return _run(history, settings, asked)


def _run(history: labelled.LabelledHistory, settings: Settings, plan: BacktestPlan) -> Backtest:
    cut = day_or_none(plan.cut)
    return run.backtest(history, settings, cut=cut, window_days=plan.window, examples=plan.examples)
