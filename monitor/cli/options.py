"""The options that commands share, and turning them into settings and a store."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from monitor.errors import MonitorError, UsageError

if TYPE_CHECKING:
    from monitor.config import Settings
    from monitor.store.engine.database import Store
    from monitor.trends.history import Segment


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


Period = Literal["week", "month", "quarter"]
Order = Literal["count", "cost", "change"]

StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="PATH_OR_URL",
        help="A SQLite file or a postgresql:// URL. Default: MONITOR_STORE, or monitor.db.",
    ),
]
ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="Settings. Default: monitor.toml, if present."),
]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print the listing.")]
MethodOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Such as median_sweep or bounded_sweep.")
]
CostMethodOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Such as median_precision_corrected.")
]
SegmentOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Only the cases of this segment.")
]
ModelOption = Annotated[int | None, typer.Option(help="Another model than the active one.")]


def read_settings(config: Path | None, store: str | None, **flags: Any) -> "Settings":
    """Flags override the file: `trends={"method": method}`. A flag that is None was not given."""
    from monitor.config import load_settings

    return load_settings(config, _given({"store": store, **flags}))


def pass_to_subcommand(
    context: typer.Context,
    store: str | None,
    config: Path | None,
    refused: Format = Format.table,
    **others: object,
) -> None:
    """Lets --store, --config and `others` stand before a subcommand's name, as well as after it.

    `refused` is the --format that was given, where it is only for the group's own listing.
    """
    if refused is not Format.table:
        raise UsageError(f"--format does not go before `{context.invoked_subcommand}`.")
    given = _given({"store": store, "config": config, **others})
    context.default_map = {context.invoked_subcommand or "": given}


def connect(settings: "Settings", *, create: bool = False) -> "Store":
    """Use it in a `with`. Only commands that add data should create a store."""
    from monitor.store.engine.database import open_store
    from monitor.store.ownership import claim

    with ExitStack() as on_failure:
        store = on_failure.enter_context(open_store(settings, create=create))
        if create:
            claim(store, settings.product)
        on_failure.pop_all()
    return store


@contextmanager
def store_if_any(settings: "Settings") -> Iterator["Store | None"]:
    """For a dry run, which compares with the stored cases if it can, and creates no store."""
    with ExitStack() as stack:
        store = None
        with suppress(MonitorError):
            store = stack.enter_context(connect(settings))
        yield store


def parse_day(flag: str, value: str | None) -> int | None:
    from monitor.cases.days import to_day

    try:
        return None if value is None else to_day(date.fromisoformat(value))
    except ValueError:
        raise UsageError(f"{flag} is {value!r}, which is not a day such as 2026-03-01.") from None


def parse_days(
    first: str | None, last: str | None, *, all_days: bool = False
) -> tuple[int | None, int | None]:
    """The days of --from and --to, which must be in order, and absent with --all-days."""
    if all_days and (first or last):
        raise UsageError("--all-days lifts --from and --to, so give one or the other.")
    first_day, last_day = parse_day("--from", first), parse_day("--to", last)
    if first_day is not None and last_day is not None and first_day > last_day:
        raise UsageError(f"--from {first} is after --to {last}.")
    return first_day, last_day


def one_segment(given: list[str] | None) -> "Segment | None":
    """--segment is taken as a list only so that a second one is refused, and not ignored."""
    from monitor.trends.history import parse_segment

    if given and len(given) > 1:
        raise UsageError("Give one --segment: segments are not crossed or added.")
    return parse_segment(given[0]) if given else None


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {
        name: _given(value) if isinstance(value, dict) else value
        for name, value in flags.items()
        if value is not None
    }
