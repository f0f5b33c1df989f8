"""The compiled loops that tokenise, hash, weigh and add.

They hold no state and release the GIL, so any number of threads may call them. A text's sums are
made in the order of its own features, so its scores do not depend on its batch. Stored models
depend on every constant here: raise `scorer.FEATURES_VERSION` when one changes.
"""

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from monitor.model.characters import (
    IGNORED,
    MAX_CHARACTERS,
    SEPARATOR,
    SPACED,
    SYLLABLE,
    UNSPACED,
)

Function = TypeVar("Function", bound=Callable[..., object])
Bytes = NDArray[np.uint8]
Codes = NDArray[np.uint32]
Floats = NDArray[np.float32]

BUCKET_BITS = 20
BUCKETS = 1 << BUCKET_BITS
GRAM_WEIGHT = 0.5
OPENING_BOOST = 1.0
OPENING_CHARACTERS = 100.0

_FEATURES_PER_CHARACTER = 3
_SPACE = 32
_WORD_SEED, _GRAM_SEED = 1, 2
_MULTIPLIER = 0x9E3779B97F4A7C15


def _compiled(function: Function) -> Function:
    try:
        return cast(Function, numba.njit(nogil=True, cache=True)(function))
    except RuntimeError:  # Nowhere to write the cache, so compile in each process.
        return cast(Function, numba.njit(nogil=True)(function))


@_compiled
def _bucket(token: Codes, start: int, stop: int, seed: int) -> np.uint32:
    state = np.uint64(seed)
    for at in range(start, stop):
        state = (state + token[np.uint64(at)]) * np.uint64(_MULTIPLIER)
    state = (state ^ (state >> np.uint64(32))) * np.uint64(_MULTIPLIER)
    return np.uint32(state >> np.uint64(64 - BUCKET_BITS))


@_compiled
def _token_buckets(token: Codes, length: int, kind: int, buckets: Codes, count: int) -> int:
    """Append the buckets of token[1:length + 1], which has a space on either side."""
    if kind == SPACED:
        for start in range(length - 1):
            buckets[count + start] = _bucket(token, start, start + 4, _GRAM_SEED)
        buckets[count + length - 1] = _bucket(token, 1, length + 1, _WORD_SEED)
        return count + length
    shortest, longest = (1, 2) if kind == SYLLABLE else (2, 4) if kind == UNSPACED else (1, 1)
    for size in range(shortest, longest + 1):
        for start in range(1, length - size + 2):
            buckets[count] = _bucket(token, start, start + size, _GRAM_SEED)
            count += 1
    return count


@_compiled
def _read(
    text: Codes, kinds: Bytes, token: Codes, seen: Bytes, buckets: Codes, strengths: Floats
) -> int:
    """Write a text's distinct features to `buckets` and `strengths`, and return how many."""
    count = length = 0
    token_kind = SEPARATOR
    token[0] = _SPACE
    for at in range(len(text) + 1):
        kind = kinds[text[at]] if at < len(text) else SEPARATOR
        if kind == IGNORED:
            continue
        if kind != token_kind and length:
            token[length + 1] = _SPACE
            first, stop = count, _token_buckets(token, length, token_kind, buckets, count)
            strength = 1 + OPENING_BOOST * OPENING_CHARACTERS / (OPENING_CHARACTERS + at)
            for index in range(first, stop):
                bucket = buckets[index]
                is_word = token_kind == SPACED and index == stop - 1
                buckets[count] = bucket
                strengths[count] = strength if is_word else strength * GRAM_WEIGHT
                count += 1 - seen[bucket]
                seen[bucket] = 1
            length = 0
        token_kind = kind
        if kind != SEPARATOR:
            length += 1
            token[length] = text[at]
    for index in range(count):
        seen[buckets[index]] = 0
    return count


@_compiled
def list_features(
    codes: Codes, bounds: NDArray[np.int64], kinds: Bytes
) -> tuple[Floats, Codes, NDArray[np.int64]]:
    """The strength of each bucket in each text, as the three arrays of a CSR matrix."""
    token = np.empty(MAX_CHARACTERS + 2, np.uint32)
    seen = np.zeros(BUCKETS, np.uint8)
    buckets = np.empty(_FEATURES_PER_CHARACTER * len(codes), np.uint32)
    strengths = np.empty(len(buckets), np.float32)
    starts = np.zeros(len(bounds), np.int64)
    for row in range(len(bounds) - 1):
        text, start = codes[bounds[row] : bounds[row + 1]], starts[row]
        count = _read(text, kinds, token, seen, buckets[start:], strengths[start:])
        starts[row + 1] = start + count
    return strengths[: starts[-1]].copy(), buckets[: starts[-1]].copy(), starts


@_compiled
def add_text_scores(
    codes: Codes,
    bounds: NDArray[np.int64],
    kinds: Bytes,
    columns: NDArray[np.int32],
    idf: Floats,
    weights: Floats,
    scores: Floats,
) -> None:
    """Add each text's unit tf-idf vector times `weights` to its row of `scores`.

    `columns` maps a bucket to its row of `idf` and `weights`. Unknown buckets map to one past
    the weights: they lengthen the vector and add nothing.
    """
    token = np.empty(MAX_CHARACTERS + 2, np.uint32)
    seen = np.zeros(BUCKETS, np.uint8)
    buckets = np.empty(_FEATURES_PER_CHARACTER * MAX_CHARACTERS, np.uint32)
    strengths = np.empty(len(buckets), np.float32)
    known, issues = weights.shape
    sums = np.empty(issues, np.float32)
    for row in range(len(bounds) - 1):
        count = _read(codes[bounds[row] : bounds[row + 1]], kinds, token, seen, buckets, strengths)
        sums[:] = 0
        squares = np.float32(0)
        for index in range(count):
            column = np.uint32(columns[buckets[index]])
            value = strengths[index] * idf[column]
            squares += value * value
            if column < known:
                for issue in range(issues):
                    sums[issue] += value * weights[column, issue]
        if count:
            for issue in range(issues):
                scores[row, issue] += sums[issue] / np.sqrt(squares)


@_compiled
def add_vector_scores(vectors: Floats, weights: Floats, scores: Floats) -> None:
    """scores += vectors @ weights. BLAS would round a row differently in different batches."""
    for row in range(len(vectors)):
        for column in range(len(weights)):
            for issue in range(weights.shape[1]):
                scores[row, issue] += vectors[row, column] * weights[column, issue]
