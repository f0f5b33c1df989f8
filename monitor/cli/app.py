"""The `monitor` command."""

import ctypes
import gc
import io
import os
import sys
from typing import Annotated

import typer

from monitor.cli.cases import bases, forget, ingest, offsets, rejects, sources, tags, uploads
from monitor.cli.models import audit, backtest, issues, labeller, method, models, scorer, train
from monitor.cli.operating import backup, check, demo, run
from monitor.cli.output import note
from monitor.cli.results import alerts, compare, digest, discover, events, report, segments, trends
from monitor.errors import MonitorError, UsageError

_M_ARENA_MAX = -8
"""glibc's number for the limit on its heaps."""

app = typer.Typer(
    name="monitor",
    help="How many cases are about each issue, what they cost, and when that changes.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo.demo)
app.command()(ingest.ingest)
app.command()(discover.discover)
app.command()(train.train)
app.command()(trends.trends)
app.command()(compare.compare)
app.command()(method.method)
app.command()(scorer.scorer)
app.command()(tags.tags)
app.command()(backtest.backtest)
app.command()(audit.audit)
app.command()(run.run)
app.command()(digest.digest)
app.command()(report.report)
app.command()(forget.forget)
app.command()(check.check)
app.command()(backup.backup)
app.command()(offsets.offsets)
app.add_typer(alerts.app, name="alerts")
app.add_typer(bases.app, name="bases")
app.add_typer(events.app, name="events")
app.add_typer(issues.app, name="issues")
app.add_typer(labeller.app, name="labeller")
app.add_typer(models.app, name="models")
app.add_typer(rejects.app, name="rejects")
app.add_typer(segments.app, name="segments")
app.add_typer(sources.app, name="sources")
app.add_typer(uploads.app, name="uploads")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("trend-monitor"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def collect_garbage_less_often() -> None:
    """A batch makes many objects and few cycles. Python's default costs a tenth of an ingest."""
    gc.set_threshold(100_000)


def _share_one_heap() -> None:
    """glibc gives each thread a heap that stays as large as it ever was, and they add up."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)


def main(arguments: list[str] | None = None) -> None:
    """Always ends in SystemExit: 0 for success, 1 for failure and 2 for wrong usage."""
    collect_garbage_less_often()
    _share_one_heap()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            app(arguments, prog_name="monitor")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python must not try to flush again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(1) from None
    except (MonitorError, OSError) as error:
        for line in f"Error: {error}".split("\n"):
            note(line)
        raise SystemExit(2 if isinstance(error, UsageError) else 1) from None
