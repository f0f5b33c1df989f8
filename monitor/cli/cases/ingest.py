"""monitor ingest"""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from monitor.cli.cases.rejects import REJECTS_ADVICE
from monitor.cli.cases.telling import Telling
from monitor.cli.options import (
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    connect,
    read_settings,
    store_if_any,
)
from monitor.cli.output import note, print_listing, progress_bar, say
from monitor.cli.preview import ROWS_PREVIEWED, case_row, preview_cases
from monitor.cli.reading import Reading, with_case_flags
from monitor.errors import UsageError
from monitor.prose import plural

if TYPE_CHECKING:
    from monitor.cases.case import CaseUpdate, Reject
    from monitor.config import Settings
    from monitor.pipeline.ingest.uploading import Repeats
    from monitor.reading.files import CaseFile

_PREVIEW_COLUMNS = ("row", "id", "timestamp", "cost", "segments", "text", "problem", "tags")


class OnRepeats(StrEnum):
    update = "update"
    add = "add"


@with_case_flags
def ingest(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="CSV, JSON, JSON Lines, XLSX or Parquet, compressed or not; - is standard input.",
        ),
    ],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the rows are read; store nothing.")
    ] = False,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
    *,
    repeats: Annotated[
        OnRepeats | None,
        typer.Option(
            help="Whether rows like stored cases with other ids update them or count too."
        ),
    ] = None,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Drop the text, cost and segments that a case's row lacks."),
    ] = False,
    reading: Reading,
) -> None:
    """Store and score the cases in files. Ingesting a file again counts nothing twice."""
    settings = read_settings(config, store, **reading)
    if files.count(Path("-")) > 1:
        raise UsageError("Standard input (-) can be read only once.")
    if dry_run:
        _preview(files, settings, form)
    else:
        _store(files, settings, form, repeats, replace)


def _store(
    paths: list[Path], settings: "Settings", form: Format, repeats: OnRepeats | None, replaces: bool
) -> None:
    """A file that fails does not stop the others, and the counts are printed either way."""
    from monitor.pipeline.ingest.batch import OUTCOMES
    from monitor.pipeline.ingest.ingester import Ingester, Tally
    from monitor.pipeline.ingest.uploading import notes_on, store_file
    from monitor.pipeline.models.refresh import refresh_estimates
    from monitor.reading.files import open_cases
    from monitor.store.examples import issues

    total, telling, has_issues = Tally(), Telling(), True
    can_ask = sys.stdin is not None and sys.stdin.isatty() and Path("-") not in paths
    question = _RepeatsQuestion(repeats, can_ask)
    with ExitStack() as stack:
        ingester = None
        for path in paths:
            with telling.of_failure(), open_cases(path, settings, time.time) as file:
                # Connecting only now leaves no empty store behind a mistyped name.
                ingester = ingester or Ingester(
                    stack.enter_context(connect(settings, create=True)), settings
                )
                telling.before(file)
                with question.showing_progress(file) as advance:
                    outcome = store_file(
                        ingester, file, on_repeats=question, replaces=replaces, on_batch=advance
                    )
                telling.after(file, outcome)
                total += outcome.tally
        telling.finish()
        if ingester:
            refresh_estimates(ingester.store, settings.trends)
            with ingester.store.reading() as db:
                has_issues = bool(issues.listed(db))
            if form is Format.table:
                say(str(total))
            else:
                print_listing([vars(total)], OUTCOMES, form)
    for line in notes_on(total):
        note(line)
    if total.rejected:
        note(REJECTS_ADVICE)
    if total.new and not has_issues:
        note("There are no issues yet. `monitor discover` shows what the cases are about.")
    telling.raise_failures()


class _RepeatsQuestion:
    """What to do with rows that repeat stored cases. One answer holds for all the files."""

    def __init__(self, answer: OnRepeats | None, can_ask: bool) -> None:
        self._answer, self._can_ask = answer, can_ask
        self._bar = ExitStack()

    @contextmanager
    def showing_progress(self, file: "CaseFile") -> Iterator[Callable[[], None]]:
        """The bar is taken down before a question, which it would write over."""
        with self._bar:
            advance = self._bar.enter_context(progress_bar(file.name))
            yield lambda: advance(round(1000 * file.progress), 1000)

    def __call__(self, repeats: "Repeats") -> Literal["update", "add"]:
        from monitor.pipeline.ingest.uploading import refuse_repeats

        if self._answer is None and self._can_ask:
            self._bar.close()
            self._can_ask = False
            note(str(repeats))
            note("Type update if they are the same cases, add to count them as well, or stop.")
            answers = (line.strip().lower() for line in sys.stdin)
            for answer in takewhile(lambda typed: typed != "stop", answers):
                if answer in OnRepeats.__members__:
                    self._answer = OnRepeats[answer]
                    break
                note("Type update, add or stop.")
        return self._answer.value if self._answer else refuse_repeats(repeats)


def _preview(paths: list[Path], settings: "Settings", form: Format) -> None:
    from monitor.pipeline.ingest.uploading import REPEATS_ADVICE, preview_file
    from monitor.reading.files import open_cases

    rows: list[dict[str, Any]] = []
    telling, read, rejected, has_repeats = Telling(), 0, 0, False
    with store_if_any(settings) as store:
        for path in paths:
            with telling.of_failure(), open_cases(path, settings, time.time) as file:
                is_read_anew = telling.before(file)
                with progress_bar(file.name):
                    outcome = preview_file(store, settings.time_zone, file, ROWS_PREVIEWED)
                telling.after(file, outcome)
                if is_read_anew or form is not Format.table:
                    rows += [_row(item, settings.time_zone) for item in outcome.first_rows]
                read, rejected = read + outcome.rows, rejected + outcome.tally.rejected
                has_repeats |= outcome.repeats is not None
    telling.finish()
    preview_cases(rows, _PREVIEW_COLUMNS, form)
    if read:
        note(f"Of {plural(read, 'row')}, {rejected:,} would be rejected.")
        if has_repeats:
            note(REPEATS_ADVICE)
        elif not store:
            note("No store was opened, so they were not compared with stored cases.")
    note("Nothing was stored.")
    telling.raise_failures()


def _row(item: "CaseUpdate | Reject", time_zone: str) -> dict[str, Any]:
    from monitor.cases.case import Reject
    from monitor.reading.preview import previewed

    row = case_row(previewed(item, time_zone)) | {"row": item.origin.position}
    return row | {"segments": None} if isinstance(item, Reject) else row
