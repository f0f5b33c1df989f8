"""Pages come before the service's stages, with which they share Python's one interpreter lock.

A stage that goes through many issues calls `give_way` between them.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_WAIT_PER_SECOND = 9
"""For each second of work, so that a stage gets a tenth of the time however busy the pages are."""
_LONGEST_WAIT_SECONDS = 2

_requests = 0
_changed = threading.Condition()
_stage = threading.local()


@contextmanager
def answering() -> Iterator[None]:
    """Somebody waits for this block."""
    global _requests
    with _changed:
        _requests += 1
    try:
        yield
    finally:
        with _changed:
            _requests -= 1
            _changed.notify_all()


def begin_step() -> None:
    """From now on this thread gives way."""
    _stage.working_since = time.monotonic()


def give_way() -> None:
    """On a stage's thread, wait a while for the requests to be answered. On others, do nothing."""
    if (since := getattr(_stage, "working_since", None)) is None:
        return
    patience = min(_WAIT_PER_SECOND * (time.monotonic() - since), _LONGEST_WAIT_SECONDS)
    with _changed:
        _changed.wait_for(lambda: not _requests, patience)
    begin_step()
