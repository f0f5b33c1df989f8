"""Finds the kept rejects that a file's rows take the place of, mended or still unreadable."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from monitor.cases.case import Case, CaseUpdate, Reject, Stamp
from monitor.errors import InputError
from monitor.reading.formats.contents import record_in
from monitor.reading.records.decoding import BadRecordError, encode_json
from monitor.reading.records.reader import HOW_READ, RecordReader
from monitor.store.cases import rejects
from monitor.store.engine.database import Db

_MOST_COMPARED = 20_000
_MOST_UNFAMILIAR = 0.5
"""The share of its rows that may be neither stored nor rejected, if a file is to mend another."""
_TELLING_LENGTH = 20
"""A text this long identifies a row wherever it is in the file. "Help" does not."""


class EarlierRejects:
    """The rejects kept before a file was opened. Each gives way to one row at most.

    A mended row with an id needs none of this: `plan_batch` settles its rejects by that id.
    """

    def __init__(self, db: Db, reader: RecordReader) -> None:
        self._reader = reader
        self._by_mark: dict[Hashable, list[int]] = defaultdict(list)
        self._unsplit: dict[tuple[str, int], tuple[int, str]] = {}
        self._digests: dict[bytes, int] = {}
        self._taken: set[int] = set()
        self._pending: set[int] = set()
        for kept in islice(rejects.each(db), _MOST_COMPARED):
            reject = kept.reject
            self._digests[rejects.digest(reject)] = kept.number
            for mark in self._marks_of_reject(reject):
                self._by_mark[mark].append(kept.number)
            if record_in(reject.raw) is None:
                place = reject.origin.source, reject.origin.position
                self._unsplit[place] = kept.number, _letters(reject.raw.decode(errors="ignore"))

    def __bool__(self) -> bool:
        return bool(self._digests)

    def replaced_by(self, new: Sequence[Case], rows: Sequence[CaseUpdate | Reject]) -> list[int]:
        """The numbers of the rejects that a batch mends with its new cases, or rejects anew."""
        again = {rejects.digest(row): row for row in rows if isinstance(row, Reject)}
        same = {self._digests[digest] for digest in again if digest in self._digests}
        marks = [self._marks_of_reject(again[key]) for key in again if key not in self._digests]
        new_ids = {case.id for case in new}
        added = [row for row in rows if isinstance(row, CaseUpdate) and row.id in new_ids]
        taken = self._taken | same
        found = _one_each([*map(self._marked, marks), *map(self._mended_by, added)], taken)
        # In a file of mostly new rows, the same words are another customer's, or a template.
        if len(marks) + len(added) - len(found) > _MOST_UNFAMILIAR * len(rows):
            found = _one_each((self._marked(own[:1]) for own in marks), taken)
        self._pending = taken | set(found)
        return found

    def commit(self) -> None:
        """Say that the last batch was stored. One that is tried again must find the same."""
        self._taken = self._pending

    def _mended_by(self, row: CaseUpdate) -> Iterator[int]:
        position, text = row.origin.position, row.text or ""
        yield from self._marked([*_text_marks(text, position), ("stamp", row.stamp, position)])
        number, letters = self._unsplit.get((row.origin.source, position), (0, ""))
        if letters and (first := _letters(text.partition("\n")[0])) and first in letters:
            yield number

    def _marked(self, marks: Sequence[Hashable]) -> Iterator[int]:
        return (number for mark in marks for number in self._by_mark.get(mark, ()))

    def _marks_of_reject(self, reject: Reject) -> list[Hashable]:
        """What another copy of the row would have in common with it, surest first."""
        record = record_in(reject.raw)
        if record is None:
            return [("bytes", reject.raw)]
        record.pop(HOW_READ, None)
        marks: list[Hashable] = [("record", encode_json(record))]
        with suppress(BadRecordError, InputError):
            text = self._reader.text_of(record)
            if text and reject.case_id:
                marks.append(("id", reject.case_id, text))
            elif text:
                marks += _text_marks(text, reject.origin.position)
            elif not reject.case_id and isinstance(stamp := self._reader.stamp_of(record), Stamp):
                marks.append(("stamp", stamp, reject.origin.position))
        return marks


def _one_each(candidates: Iterable[Iterator[int]], taken: set[int]) -> list[int]:
    """For each row, the first of its candidates that no other row has taken."""
    found: dict[int, None] = {}
    for own in candidates:
        if number := next((n for n in own if n not in taken and n not in found), None):
            found[number] = None
    return list(found)


def _text_marks(text: str, position: int) -> list[Hashable]:
    return [("text", text, position), *([("text", text)] if len(text) >= _TELLING_LENGTH else [])]


def _letters(text: str) -> str:
    """Without the quotes, separators and wrongly encoded characters that mending changes."""
    return "".join(filter(str.isalnum, text.encode("ascii", "ignore").decode()))
