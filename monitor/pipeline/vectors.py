"""Encodes each text once: the encoder is a thousand times slower than the rest of scoring."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from monitor.model.scorer import text_hash
from monitor.store import vectors
from monitor.store.database import Store

_TEXTS_PER_COMMIT = 500


def kept_vectors(store: Store, encoder: str, texts: Sequence[str]) -> NDArray[np.float16]:
    """A row per text, always as the store has it. Call it outside any transaction."""
    from monitor.model.encoder import load_encoder

    hashes = [text_hash(text) for text in texts]
    with store.reading() as db:
        known = vectors.get(db, encoder, set(hashes))
    missing = list(
        {h: text for h, text in zip(hashes, texts, strict=True) if h not in known}.items()
    )
    for first in range(0, len(missing), _TEXTS_PER_COMMIT):
        some = dict(missing[first : first + _TEXTS_PER_COMMIT])
        encoded = load_encoder(encoder).encode(list(some.values())).astype("<f2")
        with store.writing() as db:
            vectors.put(db, encoder, dict(zip(some, map(bytes, encoded), strict=True)))
            known |= vectors.get(db, encoder, some)
    return np.frombuffer(b"".join(known[h] for h in hashes), "<f2").reshape(len(texts), -1)
