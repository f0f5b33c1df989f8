"""`monitor report`."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.options import (
    ConfigOption,
    Order,
    Period,
    SegmentOption,
    StoreOption,
    connect,
    one_segment,
    parse_days,
    read_settings,
)
from monitor.cli.output import note
from monitor.errors import MonitorError, UsageError


def report(
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Where to write; - is standard output."
        ),
    ] = Path("report.html"),
    period: Annotated[Period, typer.Option(help="The calendar periods to chart.")] = "week",
    start: Annotated[
        str | None, typer.Option("--from", metavar="DAY", help="The first day.")
    ] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="DAY", help="The last day.")] = None,
    issue: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this issue. Can be repeated.")
    ] = None,
    segment: SegmentOption = None,
    by: Annotated[Order, typer.Option(help="What to rank the issues by.")] = "count",
    method: Annotated[str | None, typer.Option(help="In place of trends.method.")] = None,
    charts: Annotated[
        int, typer.Option(min=1, max=1000, help="How many of the top issues get a chart.")
    ] = 30,
    cases: Annotated[
        int, typer.Option(min=0, max=50, help="Quote this many cases of each charted issue.")
    ] = 0,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Write the ranking and the issues' charts as one HTML file that opens offline."""
    from monitor.web.report.content import Scope
    from monitor.web.report.writing import write_report

    first_day, last_day = parse_days(start, end)
    settings = read_settings(config, store, trends={"method": method})
    pair = one_segment(segment)
    scope = Scope(period, first_day, last_day, by, tuple(issue or ()), charts, cases, segment=pair)
    with connect(settings) as opened:
        html = write_report(opened, settings, scope, time.time()).encode()
    if str(output) == "-":
        sys.stdout.buffer.write(html)
    else:
        _write(output, html)
        note(f"Wrote {output}, {'with' if cases else 'without'} case text.")


def _write(path: Path, html: bytes) -> None:
    try:
        # A slip of the hand must not replace the store or an export.
        if path.suffix.lower() not in (".html", ".htm") and path.is_file() and path.stat().st_size:
            raise UsageError(f"{path} exists and is not an .html file, so it was left as it is.")
        path.write_bytes(html)
    except OSError as error:
        raise MonitorError(f"Cannot write {path}: {error.strerror}.") from None
