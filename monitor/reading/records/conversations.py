"""Turning a row for each message into a row for each conversation."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import groupby
from operator import itemgetter

from monitor.errors import InputError
from monitor.reading.columns.messages import CUSTOMER, STAFF, Messages
from monitor.reading.formats.contents import Row, record_in
from monitor.reading.records.decoding import BadRecordError, encode_json
from monitor.reading.records.fields import Record, as_text, find, is_blank, lines_of, single
from monitor.reading.records.identity import PLACEHOLDERS
from monitor.reading.records.reader import RecordReader
from monitor.reading.values.text import shown

_UNDATED = 2**62
"""Sorts a message with no time after all others."""
_TABLES = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE messages (position INTEGER PRIMARY KEY, id TEXT, instant INTEGER, said BLOB);
    CREATE TABLE conversations (id TEXT PRIMARY KEY, position INTEGER, cells BLOB);
"""


def thread_starts(rows: Iterator[Row], messages: Messages, notes: dict[str, str]) -> Iterator[Row]:
    """Where each reply names the message that it answers: the customers' rows that answer none."""
    skipped = 0
    for position, item in rows:
        record = record_in(item) or {}
        parent = single(find(record, messages.reply_to or ""))
        is_reply = not is_blank(parent) and as_text(parent).lower() not in (*PLACEHOLDERS, "0")
        if is_reply or messages.speaker_of(record) == STAFF:
            skipped += 1
        else:
            yield position, item
    notes["messages"] = (
        f"The rows are messages, and each that starts a thread is a case. Skipped {skipped:,} that "
        f"are replies by {shown(messages.reply_to)} or from staff. To count them, add --id none."
    )


def conversations(
    rows: Callable[[], Iterator[Row]],
    messages: Messages,
    reader: RecordReader,
    notes: dict[str, str],
    *,
    every_row: bool,
) -> Iterator[Row]:
    """Each conversation's first row, with all of the customer's words as its text.

    With `every_row`, the later rows come too, with the same time and text, so that their labels
    count. Messages may be in any order: they are gathered in a temporary SQLite table, so that
    memory stays flat. Rows with no id or an unreadable time pass through as they are.
    """
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as scratch:
            scratch.executescript(_TABLES)
            scratch.executemany(
                "INSERT INTO messages VALUES (?, ?, ?, ?)", _messages(rows(), messages, reader)
            )
            notes["messages"] = _gather(scratch, messages, reader.fields.text[-1])
            for position, item in rows():
                found = scratch.execute(
                    "SELECT c.position, c.cells FROM messages m LEFT JOIN conversations c"
                    " USING (id) WHERE m.position = ?",
                    [position],
                ).fetchone()
                if found is None:
                    yield position, item
                elif found[1] and (every_row or found[0] == position):
                    yield position, (record_in(item) or {}) | json.loads(found[1])
    except sqlite3.OperationalError as error:
        raise InputError(f"Cannot gather conversations in a temporary file: {error}") from None


def _messages(
    rows: Iterator[Row], messages: Messages, reader: RecordReader
) -> Iterator[tuple[int, str, int, bytes]]:
    *titles, body = reader.fields.text
    from_first_row = [*titles, reader.fields.timestamp or ""]
    # Damage is reported by the second pass, after the conversations before it.
    with suppress(InputError):
        for position, item in rows:
            record = record_in(item) or {}
            try:
                id, stamp = reader.id_of(record), reader.stamp_of(record)
            except BadRecordError:
                continue
            if id is not None:
                heading = {name: find(record, name) or "" for name in from_first_row}
                words = "\n".join(lines_of(find(record, body) or ""))
                said = {"by": messages.speaker_of(record), "words": words, "heading": heading}
                yield position, id, stamp.instant if stamp else _UNDATED, encode_json(said)


def _gather(scratch: sqlite3.Connection, messages: Messages, body: str) -> str:
    """Fills the table of conversations, and says what it did."""
    count = cases = staff_only = 0
    ordered = scratch.execute("SELECT id, position, said FROM messages ORDER BY id, instant, 2")
    for id, group in groupby(ordered, itemgetter(0)):
        thread = [(position, json.loads(said)) for _, position, said in group]
        count += len(thread)
        if words := _customers_words([said for _, said in thread]):
            position, first = thread[0]
            cells = encode_json(first["heading"] | {body: words})
            scratch.execute("INSERT INTO conversations VALUES (?, ?, ?)", [id, position, cells])
            cases += 1
        else:
            staff_only += 1
    words_used = (
        f"the customer's words, by {shown(messages.speaker)}" if messages.speaker else "text"
    )
    skipped = f" Skipped {staff_only:,} in which only staff wrote." if staff_only else ""
    return (
        f"The rows are messages: {count:,}, in conversations: {cases:,}. Each conversation is one "
        f"case, with its first message's time and {words_used}.{skipped} To count every row, add "
        "--id none."
    )


def _customers_words(thread: list[Record]) -> list[str]:
    """Where no role says who the customer is, it is the first to write who is not staff."""
    others = [said for said in thread if said["by"] != STAFF]
    speakers = [said["by"] for said in others]
    customer = CUSTOMER if CUSTOMER in speakers else next(iter(speakers), None)
    own = others[:1] if customer is None else [said for said in others if said["by"] == customer]
    return list(dict.fromkeys(said["words"] for said in own))
