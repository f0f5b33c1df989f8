"""What `ingest` prints about its files, which stays short however many there are."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from monitor.cli.output import note, print_mapping, print_notes
from monitor.errors import InputError
from monitor.prose import plural

if TYPE_CHECKING:
    from monitor.pipeline.ingest.uploading import Outcome
    from monitor.reading.files import CaseFile

_REJECTS_OF_A_FILE = 5
_MOST_REJECTS = 20
_MOST_NOTES = 20


class Telling:
    """Prints each mapping once, and each note once for the files that share that mapping."""

    def __init__(self) -> None:
        self._files: dict[tuple[tuple[str, str], ...], list[str]] = {}
        self._alike: list[str] = []
        """The names of the files with the present file's mapping, from the first."""
        self._notes: set[tuple[str, str]] = set()
        self._notes_unsaid = self._rejects = self._rejects_shown = 0
        self._failures: list[str] = []

    def before(self, file: "CaseFile") -> bool:
        """Prints the file's mapping if it is new, and gives whether it was."""
        mapping = file.mapping()
        self._alike = self._files.setdefault(tuple(mapping.items()), [])
        self._alike.append(file.name)
        if is_new := len(self._alike) == 1:
            print_mapping(file.name, mapping)
        return is_new

    def after(self, file: "CaseFile", outcome: "Outcome") -> None:
        first, tally = self._alike[0], outcome.tally
        where = f"{file.name}: " if len(self._alike) > 1 else ""
        notes = {line: where + line for line in file.notes()}
        if outcome.repeats and not outcome.failure:
            notes[str(outcome.repeats)] = str(outcome.repeats)
        for line, shown in notes.items():
            if (first, line) not in self._notes:
                self._notes.add((first, line))
                if not where or len(self._notes) <= _MOST_NOTES:
                    print_notes([shown])
                else:
                    self._notes_unsaid += 1

        rejects = tally.first_rejects[:_REJECTS_OF_A_FILE][: _MOST_REJECTS - self._rejects_shown]
        print_notes(f"{file.name} row {each.origin.position}: {each.reason}" for each in rejects)
        self._rejects += tally.rejected
        self._rejects_shown += len(rejects)

        if outcome.failure:
            self._failures.append(str(outcome.failure))
        elif not outcome.rows:
            self._failures.append(f"{file.name} has no cases.")
        elif tally.rejected == outcome.rows:
            self._failures.append(f"No case could be read from {file.name}.")

    @contextmanager
    def of_failure(self) -> Iterator[None]:
        """Keeps a file's failure for the end, so that the other files are still read."""
        try:
            yield
        except InputError as error:
            self._failures.append(str(error))

    def finish(self) -> None:
        """Counts what was left unsaid."""
        if more := self._rejects - self._rejects_shown:
            print_notes([f"… and {plural(more, 'more reject')}."])
        if more := self._notes_unsaid:
            print_notes([f"… and {plural(more, 'more note')}."])
        for first, *others in self._files.values():
            if others:
                note(f"Read {plural(len(others), 'more file')} in the same way as {first}.")

    def raise_failures(self) -> None:
        if self._failures:
            raise InputError("\n".join(self._failures))
