"""The flags on how to read a file, which `ingest`, `train` and `rejects replay` share."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, NamedTuple

import typer

Reading = dict[str, dict[str, Any]]
"""The flags' values by section and setting, for `read_settings(config, store, **reading)`."""
Command = Callable[..., None]


class _Flag(NamedTuple):
    section: str
    setting: str
    name: str
    metavar: str
    help: str
    repeats: bool = False


_FLAGS = (
    _Flag("fields", "id", "--id", "COLUMN", "The case's id, or none to go by time and text."),
    _Flag("fields", "timestamp", "--timestamp", "COLUMN", "When the case was opened."),
    _Flag("fields", "text", "--text", "COLUMN", "The text. Repeat it to join columns.", True),
    _Flag("fields", "cost", "--cost", "COLUMN", "The cost, or none."),
    _Flag("fields", "updated", "--updated", "COLUMN", "When the row last changed, or none."),
    _Flag("fields", "segments", "--segment", "[NAME=]COLUMN", "A segment, or none. Repeats.", True),
    _Flag("fields", "labels", "--labels", "COLUMN", "The labels. Repeats.", True),
    _Flag("fields", "tags", "--tags", "COLUMN", "The case's own categories. Repeats.", True),
    _Flag("fields", "scores", "--scores", "[ISSUE=]COLUMN", "Your classifier's. Repeats.", True),
    _Flag("fields", "predicted", "--predicted", "COLUMN", "Its labels. Repeats.", True),
    _Flag("fields", "scorer", "--scorer", "COLUMN", "Its version, or none."),
    _Flag(
        "scorer",
        "version",
        "--scorer-version",
        "NAME",
        "Its version, where rows name none, and the one to train on.",
    ),
    _Flag("input", "blank_predicted", "--blank-predicted", "missing|none", "An empty prediction."),
    _Flag("input", "blank_tags", "--blank-tags", "untagged|none", "What an empty tag cell means."),
    _Flag("input", "label_separator", "--label-separator", "TEXT", "Between labels or tags."),
    _Flag("input", "sample", "--sample", "N", "Take only N labelled rows of a file, at random."),
    _Flag("input", "date_order", "--date-order", "dmy|mdy|ymd", "How to read 01/02/2026."),
    _Flag("input", "decimal", "--decimal", "point|comma", "The decimal mark of costs."),
    _Flag("input", "encoding", "--encoding", "NAME", "The file's encoding, such as cp1252."),
    _Flag("input", "separator", "--separator", "CHARACTER", "Between the cells of CSV, or tab."),
    _Flag("input", "sheet", "--sheet", "NAME", "The sheet of a workbook."),
)


def _adding_flags(left_out: Collection[str]) -> Callable[[Command], Command]:
    """A decorator that shows typer the flags in place of the command's `reading` parameter."""
    flags = {f"reading_{flag.setting}": flag for flag in _FLAGS if flag.setting not in left_out}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_flags(**given: Any) -> None:
            reading: Reading = {flag.section: {} for flag in _FLAGS}
            for name, flag in flags.items():
                value = given.pop(name, None)
                reading[flag.section][flag.setting] = None if value == [] else value
            command(**given, reading=reading)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
        parameters = own + [_parameter(name, flag) for name, flag in flags.items()]
        with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {p.name: p.annotation for p in parameters}
        return with_flags

    return decorate


def _parameter(name: str, flag: _Flag) -> inspect.Parameter:
    kind = list[str] | None if flag.repeats else str | None
    option = typer.Option(flag.name, metavar=flag.metavar, help=flag.help)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
    )


_OF_EXAMPLES = ("labels", "sample")
with_case_flags = _adding_flags(left_out=_OF_EXAMPLES)
with_example_flags = _adding_flags(left_out=("cost", "updated", "decimal", "tags", "blank_tags"))
with_replay_flags = _adding_flags(left_out=(*_OF_EXAMPLES, "encoding", "separator", "sheet"))
