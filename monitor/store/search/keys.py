"""`searchable_keys` for many texts at once, by compiled loops. numba is slow to import.

A token is a run of ASCII letters and digits and of any other script's bytes. No word reaches
across two tokens, so a token's keys can be remembered. A table holds recent short tokens, each as
two numbers made of its bytes, and only those that it misses are handled in Python.
"""

import threading
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from monitor.model.text.compiling import compiled
from monitor.store.search.words import key_of, searchable_keys

Ints = NDArray[np.int64]

_SPACE = 32
_TOKEN_BYTES = bytes(c if c >= 128 or chr(c).isalnum() else _SPACE for c in range(256))
_MULTIPLIER = 0x1E3779B97F4A7C15
_SLOT_BITS = 18
_LONGEST_IN_TABLE = 16
_MISSED = -1
_CHARACTERS_AT_ONCE = 2**19
_REMEMBERED_TOKENS = 200_000
_LONGEST_REMEMBERED = 64


def keys_of_texts(texts: Sequence[str]) -> list[Ints]:
    """Each text's keys, once each.

    >>> [len(keys) for keys in keys_of_texts(["Crashes, and crashed again", "", "电池"])]
    [3, 0, 3]
    """
    return [keys for some in _in_parts(texts) for keys in _keys_of_part(some)]


def _in_parts(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    first = size = 0
    for stop, text in enumerate(texts, start=1):
        size += len(text)
        if size >= _CHARACTERS_AT_ONCE or stop == len(texts):
            yield texts[first:stop]
            first, size = stop, 0


def _keys_of_part(texts: Sequence[str]) -> list[Ints]:
    encoded = [(text.lower() if text.isascii() else text).encode() for text in texts]
    data = b" ".join([*encoded, b""]).translate(_TOKEN_BYTES)
    text_ends = np.cumsum([len(each) + 1 for each in encoded])
    with _using_table:
        keys, ends, missed, entries = _look_up(np.frombuffer(data, np.uint8), text_ends, _table)
        found = list(map(_known.__getitem__, missed.tobytes().split()))
        sizes = np.fromiter(map(len, found), np.int64)
        more = np.fromiter(chain.from_iterable(found), np.int64)
        _remember(entries, sizes, more, _table)
    own, bounds = _distinct_keys(keys, ends, sizes, more)
    return [own[start:stop] for start, stop in pairwise(bounds.tolist())]


@compiled
def _look_up(
    data: NDArray[np.uint8], text_ends: Ints, table: Ints
) -> tuple[Ints, Ints, NDArray[np.uint8], Ints]:
    """Each token's key or _MISSED, and where each text's tokens end.

    Also the missed tokens between spaces, and for each its halves and its slot (-1 if too long).
    """
    keys, entries = np.empty(len(data) // 2, np.int64), np.empty((len(data) // 2, 3), np.int64)
    ends, missed = np.empty_like(text_ends), np.empty_like(data)
    at = count = misses = used = 0
    for row in range(len(text_ends)):
        while at < text_ends[row]:
            start, high, low = at, 0, 0
            while data[at] != _SPACE:
                high, low = (high << 8) | ((low >> 56) & 255), (low << 8) | data[at]
                at += 1
            size = at - start
            at += 1
            if size == 0:
                continue
            mixed = (high * _MULTIPLIER + low) * _MULTIPLIER
            slot = (mixed >> (64 - _SLOT_BITS)) & (len(table) - 1)
            if size <= _LONGEST_IN_TABLE and table[slot, 0] == high and table[slot, 1] == low:
                keys[count] = table[slot, 2]
            else:
                keys[count] = _MISSED
                entries[misses, 0], entries[misses, 1] = high, low
                entries[misses, 2] = slot if size <= _LONGEST_IN_TABLE else -1
                for offset in range(size + 1):  # Assigning a slice takes seconds to compile.
                    missed[used + offset] = data[start + offset]
                misses, used = misses + 1, used + size + 1
            count += 1
        ends[row] = count
    return keys[:count], ends, missed[:used], entries[:misses]


@compiled
def _remember(entries: Ints, sizes: Ints, keys: Ints, table: Ints) -> None:
    """Put the missed tokens that have just one key in the table, in place of what was there."""
    at = 0
    for miss in range(len(entries)):
        slot = entries[miss, 2]
        if slot >= 0 and sizes[miss] == 1:
            table[slot, 0], table[slot, 1] = entries[miss, 0], entries[miss, 1]
            table[slot, 2] = keys[at]
        at += sizes[miss]


@compiled
def _distinct_keys(keys: Ints, ends: Ints, sizes: Ints, more: Ints) -> tuple[Ints, Ints]:
    """All texts' keys end to end, and their bounds. Each missed token has `sizes` of `more`."""
    own, bounds = np.empty(len(keys) + len(more), np.int64), np.zeros(len(ends) + 1, np.int64)
    places = np.full(2 * len(own) + 1, -1, np.int32)  # A hash table of places in `own`.
    count = miss = at = 0
    for row in range(len(ends)):
        stop = count
        for key in keys[ends[row - 1] if row else 0 : ends[row]]:
            if key != _MISSED:
                own[stop], stop = key, stop + 1
                continue
            for _ in range(sizes[miss]):
                own[stop], stop, at = more[at], stop + 1, at + 1
            miss += 1
        slots = 2 * (stop - count)
        for key in own[count:stop]:
            slot = (key & 0xFFFFFFFF) * slots >> 32
            while places[slot] >= bounds[row] and own[places[slot]] != key:
                slot = slot + 1 if slot + 1 < slots else 0
            if places[slot] < bounds[row]:
                places[slot], own[count] = count, key
                count += 1
        bounds[row + 1] = count
    return own, bounds


class _TokenKeys(dict[bytes, tuple[int, ...]]):
    def __missing__(self, token: bytes) -> tuple[int, ...]:
        text = token.decode()
        keys = (key_of(text.lower()),) if text.isascii() else tuple(searchable_keys(text))
        if len(self) >= _REMEMBERED_TOKENS:
            self.clear()
        if len(token) <= _LONGEST_REMEMBERED:
            self[token] = keys
        return keys


_known = _TokenKeys()
_table = np.zeros((1 << _SLOT_BITS, 3), np.int64)
"""A token's two halves and its key, in the slot that the halves hash to."""
_using_table = threading.Lock()
