"""How the versions of a case make the case, whatever order they come in."""

from collections.abc import Sequence
from typing import Any

from msgspec import UNSET

from monitor.cases.case import Case, Version


def first_case(versions: Sequence[Version]) -> Case | None:
    """A case to apply a new id's versions to. None if they lack a stamp or text between them."""
    stamp = next((each.stamp for each in versions if each.stamp is not UNSET), None)
    text = next((each.text for each in versions if each.text is not UNSET), None)
    return None if stamp is None or text is None else Case(versions[0].id, stamp, text)


def plain_case(version: Version) -> Case | None:
    """The usual record, whole and with no `updated` time, needs no merging."""
    if version.updated is not None or version.stamp is UNSET or version.text is UNSET:
        return None
    cost = None if version.cost is UNSET else version.cost
    return Case(version.id, version.stamp, version.text, cost, version.segments)


def apply_version(case: Case, version: Version) -> Case:
    """Each field that the version carries replaces the case's, unless that one is newer."""
    updated = dict(case.updated)

    def newer(field: str, old: Any, new: Any) -> Any:
        if new is UNSET:
            return old
        if version.updated is None:
            return new
        if field in updated and (version.updated, _rank(new)) < (updated[field], _rank(old)):
            return old
        updated[field] = version.updated
        return new

    segments = case.segments | {
        name: newer(f"segments.{name}", case.segments.get(name), value)
        for name, value in version.segments.items()
    }
    return Case(
        case.id,
        newer("stamp", case.stamp, version.stamp),
        newer("text", case.text, version.text),
        newer("cost", case.cost, version.cost),
        segments,
        updated,
    )


def same_content(first: Case, second: Case) -> bool:
    return all(
        getattr(first, field) == getattr(second, field)
        for field in ("stamp", "text", "cost", "segments")
    )


def _rank(value: Any) -> tuple[int, str]:
    """Breaks a tie in `updated` by content, since arrival must not: the fuller value wins."""
    return (-1, "") if value is None else (len(str(value)), str(value))
