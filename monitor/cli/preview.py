"""What --dry-run prints: the first cases or examples, as they would be stored."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from monitor.cli.options import Format
from monitor.cli.output import Row, note, print_listing, print_table, say

if TYPE_CHECKING:
    from monitor.cases.example import Example
    from monitor.reading.preview import PreviewedCase

ROWS_PREVIEWED = 10
_TEXT_WIDTH = 60


def case_row(case: "PreviewedCase") -> dict[str, Any]:
    return vars(case) | {"timestamp": case.timestamp and case.timestamp.isoformat()}


def preview_cases(rows: Sequence[Row], columns: Sequence[str], form: Format) -> None:
    """The table leaves out the columns that are empty in every row."""
    filled = [name for name in columns if any(row[name] not in (None, {}) for row in rows)]
    print_listing(rows, columns, form, lambda row: {n: _short(n, row[n]) for n in filled})


def preview_examples(examples: Sequence["Example"]) -> None:
    """What `train --dry-run` prints: the first examples, and how many each issue has."""
    print_table(
        [
            {"id": each.id, "labels": "; ".join(sorted(each.labels)), "text": _excerpt(each.text)}
            for each in examples[:ROWS_PREVIEWED]
        ]
    )
    say()
    positives = Counter(name for each in examples for name in each.labels)
    judged = Counter(name for each in examples for name in each.judged)
    print_table(
        [
            {"issue": name, "positives": positives[name], "negatives": count - positives[name]}
            for name, count in sorted(judged.items())
        ]
    )
    note("Nothing was stored.")


def _short(column: str, value: Any) -> Any:
    if column == "tags" and value is not None:
        return "; ".join(value) or "(no issue)"
    if column == "segments" and value is not None:
        return ", ".join(f"{name}={each}" for name, each in value.items()) or None
    if column == "text" and value is not None:
        return _excerpt(value)
    return value


def _excerpt(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= _TEXT_WIDTH else words[: _TEXT_WIDTH - 1] + "…"
