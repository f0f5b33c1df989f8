"""Issues. Models and examples refer to them by id, so a name can change at any time."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from sqlalchemy import Row, func, insert, select, update

from monitor.cases.example import issue_key, printable, tidy_name
from monitor.cases.limits import MAX_ISSUES, MAX_NAME_LENGTH
from monitor.cases.tree import parents_in
from monitor.errors import NotFoundError, UsageError
from monitor.store.engine.bulk import upsert
from monitor.store.engine.database import Db
from monitor.store.engine.locks import Lock, hold
from monitor.store.schema.examples import issue_keys, issues

MAX_DESCRIPTION_LENGTH = 1_000


@dataclass(frozen=True)
class Issue:
    id: int
    name: str
    retired: bool
    """Left out of the next model. Models that have it keep it."""
    merged_into: int | None = None
    """The issue that its examples now count for. A merged issue is also retired."""
    merged_for_good: bool = False
    """Merged in a store of format 1, which rewrote the examples, so that it cannot be undone."""
    description: str | None = None
    """A sentence that says what the issue is about."""
    parent: int | None = None
    """The broader issue that it is a part of."""
    is_group: bool = False
    """It became a parent with no meaning of its own, so it stands for its children together."""


def listed(db: Db) -> list[Issue]:
    return [_issue(db, row) for row in db.execute(select(issues).order_by(issues.c.id)).all()]


def names(db: Db) -> dict[int, str]:
    return dict(db.execute(select(issues.c.id, issues.c.name).order_by(issues.c.id)).all())


def get(db: Db, issue_id: int) -> Issue:
    row = db.execute(select(issues).where(issues.c.id == issue_id % 2**31)).first()
    if row is None or row.id != issue_id:
        raise NotFoundError(f"There is no issue with the id {issue_id}.")
    return _issue(db, row)


def named(db: Db, name: str) -> Issue:
    """By any spelling of its name or of a former one. A merged issue's name gives the whole."""
    if (issue_id := ids_by_key(db).get(issue_key(name))) is None:
        known = sorted(issue.name for issue in listed(db) if not issue.retired)
        some = ", ".join(known[:20]) + (", …" if len(known) > 20 else "")
        raise NotFoundError(f"There is no issue named {name!r}. The issues are: {some or 'none'}.")
    return get(db, merge_chains(db)[issue_id][-1])


def known_ids(db: Db, wanted: Iterable[str]) -> dict[str, int]:
    """The id of each name that an issue has or had."""
    by_key = ids_by_key(db)
    return {name: by_key[key] for name in wanted if (key := issue_key(name)) in by_key}


def names_in_use(db: Db) -> list[str]:
    """The `issue_key` of every name that an issue has or had. A new issue needs another."""
    return list(ids_by_key(db))


def merge_chains(db: Db) -> dict[int, list[int]]:
    """For each issue: its id, the id of the one it was merged into, and so on to the whole."""
    into = dict(db.execute(select(issues.c.id, issues.c.merged_into)).all())
    chains = {issue_id: [issue_id] for issue_id in into}
    for chain in chains.values():
        while (target := into[chain[-1]]) is not None:
            chain.append(target)
    return chains


def ensure(
    db: Db, wanted: Iterable[str], retired: Collection[str] = (), *, by_path: bool = True
) -> dict[str, int]:
    """Each name's id. An unknown name becomes an issue, and a retired issue comes back.

    The names in `retired` bring nothing back, and are retired from the start if they are new.
    With `by_path`, a new `a > b` goes under `a`, which is made if need be. But see `is_flat`.
    """
    lock(db)
    by_key = ids_by_key(db)
    last = before = db.scalar(select(func.max(issues.c.id))) or 0
    ids = {}
    wanted = sorted(set(wanted))
    _check_count(len({issue_key(name) for name in wanted if name not in retired}))
    new = [name for name in wanted if by_path and issue_key(name) not in by_key]
    new = [] if new and is_flat(db) else new
    implied = {above for name in new for above in _missing_parents(_checked(name), by_key)}
    given = set(map(issue_key, wanted))
    wanted = sorted({*wanted, *(name for name in implied if issue_key(name) not in given)})
    for name in wanted:
        key = issue_key(name)
        if key not in by_key:
            by_key[key] = last = last + 1
            row = {"id": last, "name": _checked(name), "is_group": key not in given}
            db.execute(insert(issues).values(**row, retired=True))
            db.execute(insert(issue_keys).values(key=key, issue=last))
        ids[name] = by_key[key]
    if new:
        _place_by_path(db, by_key, newer_than=before)
    chains = merge_chains(db)
    tracked = {chains[ids[name]][-1] for name in wanted if name not in retired}
    db.execute(update(issues).where(issues.c.id.in_(tracked)).values(retired=False))
    _check_count(sum(not issue.retired for issue in listed(db)))
    return ids


def is_flat(db: Db) -> bool:
    """Whether some names spell a parent although no issue has one, as an earlier release left them.

    New names are then taken as they stand too, so that no parent appears unasked.
    """
    found = listed(db)
    is_spelled = any(parents_in(issue.name) for issue in found if not issue.retired)
    return is_spelled and all(issue.parent is None for issue in found)


def leads_to(db: Db, start: int, goal: int) -> bool:
    """Whether `start` is `goal`, or reaches it by way of parents and merges.

    Those two kinds of link never form a cycle together, so undoing a merge cannot make one.
    """
    reached = {start}
    step = {start}
    while step:
        links = select(issues.c.parent, issues.c.merged_into).where(issues.c.id.in_(step))
        step = {each for row in db.execute(links) for each in row if each is not None} - reached
        reached |= step
    return goal in reached


def adopt(db: Db, child: int, parent: int) -> None:
    """Put an issue under the parent that a label names, unless that was since moved below it."""
    if not leads_to(db, parent, child):
        db.execute(update(issues).where(issues.c.id == child).values(parent=parent))


def rename(db: Db, issue_id: int, name: str) -> None:
    lock(db)
    if (issue := get(db, issue_id)).merged_for_good:
        raise _already_merged(db, issue)
    key = issue_key(name := _checked(name))
    if any(issue_key(other.name) == key and other.id != issue_id for other in listed(db)):
        raise UsageError(f"Another issue is named {name!r}. Merge the two, or choose another name.")
    db.execute(update(issues).where(issues.c.id == issue_id).values(name=name))
    row = upsert(db, issue_keys).values(key=key, issue=issue_id)
    db.execute(row.on_conflict_do_update(index_elements=["key"], set_={"issue": issue_id}))


def describe(db: Db, issue_id: int, description: str | None) -> None:
    """None or a blank takes the description away."""
    lock(db)
    get(db, issue_id)
    words = tidy_name(description or "")
    if len(words) > MAX_DESCRIPTION_LENGTH:
        raise UsageError(
            f"A description takes at most {MAX_DESCRIPTION_LENGTH:,} characters, "
            f"and this one has {len(words):,}."
        )
    if words and not any(letter.isalnum() for letter in words):
        raise UsageError(f"A description should say in words what the issue is about: {words!r}")
    if any("\ud800" <= letter <= "\udfff" for letter in words):
        raise UsageError(f"A description should be text: {words!r}")
    db.execute(update(issues).where(issues.c.id == issue_id).values(description=words or None))


def set_retired(db: Db, issue_id: int, retired: bool) -> None:
    """Bringing a merged issue back undoes the merge."""
    lock(db)
    issue = get(db, issue_id)
    if not retired and issue.merged_for_good:
        raise _already_merged(db, issue)
    changes = {"retired": True} if retired else {"retired": False, "merged_into": None}
    db.execute(update(issues).where(issues.c.id == issue_id).values(changes))
    if not retired:
        _check_count(sum(not each.retired for each in listed(db)))


def merge(db: Db, source: int, target: int) -> None:
    """From now on a case about either issue is about `target`. `source` is retired.

    No example changes: see `judgements` for how the merged issue's are derived.
    """
    if source == target:
        raise UsageError("An issue cannot be merged into itself.")
    lock(db)
    part, whole = get(db, source), get(db, target)
    if part.merged_into == target:
        return
    for issue in (part, whole):
        if issue.merged_into is not None:
            raise _already_merged(db, issue)
    if leads_to(db, target, source):
        raise UsageError(
            f"{whole.name!r} is below {part.name!r}. Merge them the other way, or move it first."
        )
    if part.is_group != whole.is_group:
        # A group has no answers of its own, so no case would be a "no" to both.
        group, other = (part, whole) if part.is_group else (whole, part)
        raise UsageError(
            f"{group.name!r} only groups other issues. Move {other.name!r} under it instead."
        )
    db.execute(update(issues).where(issues.c.id == source).values(retired=True, merged_into=target))
    set_retired(db, target, False)


def lock(db: Db) -> None:
    """One writer of issues and examples at a time."""
    hold(db, Lock.ISSUES)


def _missing_parents(name: str, known: Collection[str]) -> Iterable[str]:
    return takewhile(lambda above: issue_key(above) not in known, parents_in(name))


def _place_by_path(db: Db, by_key: Mapping[str, int], newer_than: int) -> None:
    """A new parent also takes the older issues that name it, or it would lack their cases."""
    at_top = select(issues.c.id, issues.c.name).where(issues.c.parent.is_(None))
    for child, name in db.execute(at_top.order_by(issues.c.id)).all():
        parent = by_key.get(issue_key(above[0])) if (above := parents_in(name)) else None
        if parent is not None and max(child, parent) > newer_than:
            adopt(db, child, parent)


def _issue(db: Db, row: Row[Any]) -> Issue:
    issue = Issue(**row._asdict())
    if issue.retired and issue.merged_into is None:
        # All that format 1 kept of a merge is that the name means another issue.
        key = issue_key(issue.name)
        meant = db.scalar(select(issue_keys.c.issue).where(issue_keys.c.key == key))
        if meant not in (None, issue.id):
            return replace(issue, merged_into=meant, merged_for_good=True)
    return issue


def _already_merged(db: Db, issue: Issue) -> UsageError:
    merged = f"{issue.name!r} was merged into {names(db)[issue.merged_into or 0]!r}"
    if issue.merged_for_good:
        return UsageError(
            f"{merged} by an earlier release, which did not keep their examples apart. "
            "That cannot be undone."
        )
    return UsageError(f"{merged}. Undo that merge first.")


def ids_by_key(db: Db) -> dict[str, int]:
    return dict(db.execute(select(issue_keys.c.key, issue_keys.c.issue)).all())


def _check_count(count: int) -> None:
    if count > MAX_ISSUES:
        raise UsageError(
            f"That would make {count:,} issues; the limit is {MAX_ISSUES:,}. "
            "Check that the labels column is the right one, or choose some with --issues."
        )


def _checked(name: str) -> str:
    if not 0 < len(printable(name)) <= MAX_NAME_LENGTH:
        raise UsageError(f"An issue's name takes 1 to {MAX_NAME_LENGTH} characters: {name[:60]!r}")
    if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in name):
        raise UsageError(f"An issue's name should be text: {name!r}")
    return printable(name)
