"""Examples. For each case and issue, the newest judgement counts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

import msgspec
from sqlalchemy import (
    Dialect,
    Row,
    Text,
    TypeDecorator,
    cast,
    delete,
    func,
    insert,
    select,
    type_coerce,
)

from monitor.cases.case import Stamp
from monitor.cases.example import Example
from monitor.cases.limits import MAX_EXAMPLES
from monitor.cases.model_answer import answers_in
from monitor.cases.text_hash import text_hash
from monitor.errors import UsageError
from monitor.store.cases import forgotten
from monitor.store.cases.cases import decode_scores
from monitor.store.engine.bulk import among
from monitor.store.engine.database import Db
from monitor.store.examples import issues
from monitor.store.examples.judgements import Merges, overruled
from monitor.store.labeller import answers
from monitor.store.schema.examples import examples


def add(
    db: Db, new: Sequence[Example], *, undoable: bool = False, retired: Collection[str] = ()
) -> list[int]:
    """Keep examples, making issues of unknown names, and give the numbers of those kept.

    With `undoable`, the judgements that they overrule stay underneath, for `remove` to uncover.
    An example of a forgotten case is passed over. For `retired`, see `issues.ensure`.
    A model-labelled one goes to the labeller's answers, and has no number.
    """
    gone = forgotten.ids_among(db, {example.id for example in new})
    barred = forgotten.known(db, (forgotten.example_digest(example.id) for example in new))
    new = [e for e in new if e.id not in gone and forgotten.example_digest(e.id) not in barred]
    _check_count(len({example.id for example in new}))
    ids = issues.ensure(db, set().union(*{each.judged | each.labels for each in new}), retired)
    if modelled := [one for each in new if each.labeller for one in answers_in(each, ids)]:
        answers.add(db, modelled)
    if not (new := [each for each in new if not each.labeller]):
        return []
    rows = [_row(example, ids) for example in new]
    same_cases = among(db, examples.c.id, {example.id for example in new})
    if (merges := Merges(issues.merge_chains(db))).parts:
        # An answer on a card is always new, while a file may be an old one sent again.
        earlier = {} if undoable else dict(_by_case(db, same_cases))
        rows = [merges.widened(row, earlier.get(row["id"], [])) for row in rows]
    added = insert(examples).returning(examples.c.number, sort_by_parameter_order=True)
    numbers = list(db.scalars(added, rows))
    if not undoable:
        remove(db, [number for _, own in _by_case(db, same_cases) for number in overruled(own)])
    _check_count(count(db))
    return numbers


def read(
    db: Db,
    *,
    with_retired: bool = False,
    chains: Mapping[int, Sequence[int]] | None = None,
    of_cases: Collection[str] | None = None,
) -> list[Example]:
    """The judgements that stand, in order of id. A merged issue's count for the whole.

    `chains` are the merges to go by, if not those of `issues.merge_chains`.
    """
    names = {each.id: each.name for each in issues.listed(db) if with_retired or not each.retired}
    merges = Merges(chains or issues.merge_chains(db))
    # Most examples are judged for the same issues, so they share one set.
    named = cache(lambda ids: frozenset(names[issue] for issue in ids if issue in names))
    first_name = cache(min)
    found = []
    chosen = [] if of_cases is None else [among(db, examples.c.id, of_cases)]
    for _, own in _by_case(db, *chosen):
        for row, yes, standing, drawn, weight in merges.standing(own):
            if not (judged := named(frozenset(standing))):
                continue
            labels = named(frozenset(yes))
            stamp = None if row.instant is None else Stamp(row.instant, row.written_day)
            found.append(
                Example(
                    row.id,
                    row.text,
                    labels,
                    judged,
                    drawn,
                    weight,
                    stamp,
                    row.segments,
                    held=row.held,
                    scores=decode_scores(row.scores) if row.scores else {},
                )
            )
    return sorted(found, key=lambda example: (example.id, first_name(example.judged)))


def count(db: Db) -> int:
    """How many cases have been judged."""
    return db.scalar(select(func.count(examples.c.id.distinct()))) or 0


def remove(db: Db, numbers: Collection[int]) -> int:
    return db.execute(delete(examples).where(among(db, examples.c.number, numbers))).rowcount


def remove_blanks(db: Db, file_names: Collection[str]) -> int:
    """Delete the examples that were only empty cells in files of these names."""
    return db.execute(delete(examples).where(among(db, examples.c.blank_in, file_names))).rowcount


def identities(db: Db) -> list[Row[Any]]:
    """Each row's number, id, instant, written_day, text_hash and text, for `forget`."""
    wanted = ("number", "id", "instant", "written_day", "text_hash", "text")
    return list(db.execute(select(*(examples.c[name] for name in wanted))))


def remove_of_cases(db: Db, ids: Collection[str], text_hashes: Collection[int]) -> list[str]:
    """Delete the examples that have one of these ids or texts, and give their ids."""
    same = among(db, examples.c.id, ids) | among(db, examples.c.text_hash, text_hashes)
    return list(db.scalars(delete(examples).where(same).returning(examples.c.id)))


class _IssueIds(TypeDecorator[frozenset[int]]):
    """A JSON list as a set. Thousands of rows may have the same long one, which is read once."""

    impl, cache_ok = Text, True

    def process_result_value(self, value: str | None, dialect: Dialect) -> frozenset[int]:
        return _decode_ids(value or "[]")


_decode_ids = lru_cache(64)(msgspec.json.Decoder(frozenset[int]).decode)


def _by_case(db: Db, *conditions: Any) -> Iterator[tuple[str, list[Row[Any]]]]:
    """Each case's id and rows, newest first."""
    judged = type_coerce(cast(examples.c.judged, Text), _IssueIds()).label("judged")
    rows = select(*(judged if each is examples.c.judged else each for each in examples.c))
    rows = rows.where(*conditions).order_by(examples.c.id, examples.c.number.desc())
    for case_id, own in groupby(db.execute(rows), key=lambda row: row.id):
        yield case_id, list(own)


def _row(example: Example, ids: dict[str, int]) -> dict[str, Any]:
    instant, written_day = example.stamp or (None, None)
    return {
        "id": example.id,
        "text_hash": text_hash(example.text),
        "instant": instant,
        "written_day": written_day,
        "drawn": example.drawn,
        "weight": example.weight,
        "blank_in": example.blank_in,
        "labels": sorted({ids[name] for name in example.labels}),
        "judged": sorted({ids[name] for name in example.judged | example.labels}),
        "segments": example.segments,
        "text": example.text,
        "either_of": None,
        "held": example.held,
        "scores": msgspec.json.encode(example.scores).decode() if example.scores else None,
    }


def _check_count(count: int) -> None:
    if count > MAX_EXAMPLES:
        raise UsageError(
            f"That would make {count:,} examples; the limit is {MAX_EXAMPLES:,}. "
            "A random sample of a few thousand serves nearly as well."
        )
