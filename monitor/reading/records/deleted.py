"""Leaving out the tickets that a help desk has deleted, but still lists in its exports."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from monitor.errors import InputError
from monitor.reading.columns import names
from monitor.reading.columns.sample import Sample
from monitor.reading.formats.contents import Row, record_in
from monitor.reading.records.fields import Record, as_text, find, single

_MARKS = {
    "status": ("deleted",),
    "state": ("deleted",),
    "deleted": ("true", "1", "yes"),
    "isdeleted": ("true", "1", "yes"),
    "webhookevent": ("jira:issue_deleted",),
}
"""By a column's name, the values that mark a ticket as deleted."""


class DeletedTickets:
    """Finds the marks in a file. It is false if no column could hold one."""

    def __init__(self, sample: Sample, id_column: str | None) -> None:
        self._id_column = id_column
        self._marks = {
            column: values
            for name, values in _MARKS.items()
            for column in names.called(sample.columns, [name])[:1]
        }
        # An API's feed lists a ticket again when it is deleted. A table seldom does, and is
        # spared the extra pass unless its first rows show a need.
        self._looks_ahead = not sample.is_table or any(map(self._is_marked, sample.records))

    def __bool__(self) -> bool:
        return bool(self._marks)

    def left_out(self, rows: Callable[[], Iterator[Row]], notes: dict[str, str]) -> Iterator[Row]:
        """The rows without the marked ones, and without earlier versions of those tickets."""
        deleted = self._ids(rows()) if self._looks_ahead and self._id_column else set()
        count = len(deleted)
        for position, item in rows():
            record = record_in(item) or {}
            if deleted and self._id(record) in deleted:
                continue
            if self._is_marked(record):
                count += 1
            else:
                yield position, item
        if count:
            notes["deleted"] = (
                f"Deleted tickets left out: {count:,}. Any that were stored earlier stay, until "
                "`monitor forget --id` removes them."
            )

    def _ids(self, rows: Iterator[Row]) -> set[str]:
        """Of the tickets whose last row is marked. One that was restored comes again unmarked."""
        ids = set()
        with suppress(InputError):  # Damage is reported by the pass that reads the cases.
            for _, item in rows:
                record = record_in(item) or {}
                if self._is_marked(record):
                    ids.add(self._id(record))
                elif ids:
                    ids.discard(self._id(record))
        return ids - {""}

    def _id(self, record: Record) -> str:
        return as_text(single(find(record, self._id_column or "")) or "")

    def _is_marked(self, record: Record) -> bool:
        return any(
            as_text(single(find(record, column))).strip().lower() in values
            for column, values in self._marks.items()
        )
