"""Models, and which of them are live.

A live model has bins for every case written from now on. There are at most three: the active one,
the previous one, and a candidate. Whoever writes cases or bins holds that list with `lock_shared`,
and whoever changes it waits for them all with `lock_exclusive`.
"""

import hashlib
import threading
from dataclasses import dataclass, fields
from typing import Any, Literal

from sqlalchemy import delete, func, insert, select, tuple_, update

from monitor.errors import ConflictError, MonitorError, NotFoundError, StoreError
from monitor.model.frozen import Model
from monitor.store.engine.database import Db
from monitor.store.engine.locks import Lock, hold
from monitor.store.models import chunks, tag_meanings
from monitor.store.schema.models import (
    bins,
    days,
    estimates,
    histograms,
    model_files,
    models,
    pending_days,
    pending_histograms,
)
from monitor.store.schema.segments import segment_estimates, segment_series

State = Literal["candidate", "active", "previous", "archived"]

_LOADED_MOST = 4
_loaded: dict[str, Model] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class ModelInfo:
    number: int
    state: State
    created: float
    digest: str
    activate_when_ready: bool
    cases_to_score: int
    cases_scored: int
    method: str | None
    """The method of its stored estimates, or None until there are some."""
    estimated_with: str | None
    estimates_revision: int
    tag_meanings: str | None
    """What the tags meant when its tagged histograms were counted."""


def listed(db: Db) -> list[ModelInfo]:
    return _select(db)


def live(db: Db) -> list[ModelInfo]:
    return _select(db, models.c.state != "archived")


def in_state(db: Db, state: State) -> ModelInfo | None:
    return next(iter(_select(db, models.c.state == state)), None)


def get(db: Db, number: int) -> ModelInfo:
    if not (0 < number < 2**31 and (found := _select(db, models.c.number == number))):
        raise NotFoundError(f"There is no model {number}. `monitor models` lists them.")
    return found[0]


def newest_number(db: Db) -> int:
    """0 while there is no model."""
    return db.scalar(select(func.max(models.c.number))) or 0


def load(db: Db, info: ModelInfo) -> Model:
    """The frozen model. It is cached, since a model never changes."""
    with _loading:
        if info.digest not in _loaded:
            data = db.scalar(select(model_files.c.data).where(model_files.c.model == info.number))
            if digest(data or b"") != info.digest:
                raise StoreError(f"Model {info.number} is damaged. Restore a backup.")
            if len(_loaded) >= _LOADED_MOST:
                del _loaded[next(iter(_loaded))]
            _loaded[info.digest] = Model.from_bytes(data or b"")
        _loaded[info.digest] = _loaded.pop(info.digest)
        return _loaded[info.digest]


def report(db: Db, number: int) -> dict[str, Any]:
    """What training said about the model."""
    return db.scalar(select(model_files.c.report).where(model_files.c.model == number)) or {}


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def lock_shared(db: Db) -> list[ModelInfo]:
    """Give the live models, and keep that list from changing until this transaction ends."""
    hold(db, Lock.LIVE_MODELS, shared=True)
    return live(db)


def lock_exclusive(db: Db) -> list[ModelInfo]:
    """Give the live models, and keep every other writer of cases and bins waiting."""
    hold(db, Lock.LIVE_MODELS)
    return live(db)


def add(db: Db, data: bytes, report: dict[str, Any], now: float) -> int:
    """Keep a model under the next number. It is archived until `make_candidate`."""
    lock_exclusive(db)
    number = newest_number(db) + 1
    db.execute(insert(model_files).values(model=number, report=report, data=data))
    db.execute(
        insert(models).values(
            number=number,
            state="archived",
            created=now,
            digest=digest(data),
            activate_when_ready=False,
            cases_to_score=0,
            cases_scored=0,
            estimates_revision=0,
        )
    )
    return number


def make_candidate(db: Db, number: int, cases_to_score: int) -> None:
    """Make an archived model live in place of any other candidate, with all cases to score.

    `cases_to_score` only scales the progress bar. Count it beforehand, in a snapshot: ingest
    waits for this transaction.
    """
    lock_exclusive(db)
    if get(db, number).state != "archived" or clear_some(db, number):
        raise ConflictError(f"Model {number} changed meanwhile. Try again.")
    archive(db, "candidate")
    _set(
        db,
        number,
        state="candidate",
        cases_to_score=cases_to_score,
        cases_scored=0,
        tag_meanings=tag_meanings.current(db),
    )
    chunks.cover_everything(db, number)


def activate(db: Db, number: int) -> None:
    """Switch every reader to a live model that has scored all cases and has its estimates."""
    lock_exclusive(db)
    info = get(db, number)
    if info.state == "active":
        return
    if info.state == "archived" or chunks.remain(db, number) or info.estimated_with is None:
        raise MonitorError(f"Model {number} does not cover the stored cases yet.")
    if info.state == "candidate":
        archive(db, "previous")
    db.execute(update(models).where(models.c.state == "active").values(state="previous"))
    # A rollback must not be undone by a rebuild that finishes later.
    db.execute(update(models).values(activate_when_ready=False))
    _set(db, number, state="active")


def set_activate_when_ready(db: Db, number: int, wanted: bool) -> None:
    _set(db, number, activate_when_ready=wanted)


def set_tag_meanings(db: Db, number: int, meanings: str) -> None:
    """The caller holds `lock_exclusive`, and counts the tagged cases again."""
    _set(db, number, tag_meanings=meanings)


def count_scored(db: Db, number: int, scored: int) -> None:
    _set(db, number, cases_scored=models.c.cases_scored + scored)


def archive(db: Db, state: State) -> None:
    """Stop scoring for the model in this state. The caller holds `lock_exclusive`."""
    if info := in_state(db, state):
        chunks.drop_all(db, info.number)
        _set(
            db,
            info.number,
            state="archived",
            activate_when_ready=False,
            method=None,
            estimated_with=None,
            estimates_revision=models.c.estimates_revision + 1,
        )


def with_leftovers(db: Db) -> list[int]:
    """The archived models that still have derived rows for `clear_some` to delete."""
    has_days = select(days.c.day).where(days.c.model == models.c.number).exists()
    return list(db.scalars(select(models.c.number).where(models.c.state == "archived", has_days)))


def clear_some(db: Db, number: int) -> bool:
    """Delete a batch of an archived model's derived rows. False once there are none."""
    if number in {info.number for info in lock_shared(db)}:
        return False
    # Days go last: they are how `with_leftovers` knows.
    for table, batch in (
        (segment_series, 50_000),
        (segment_estimates, 50_000),
        (bins, 50_000),
        (estimates, 50_000),
        (pending_histograms, 5_000),
        (pending_days, 50_000),
        (histograms, 5_000),
        (days, 50_000),
    ):
        key = list(table.primary_key)[1:]
        own = table.c.model == number
        last = db.execute(select(*key).where(own).order_by(*key).offset(batch).limit(1)).first()
        some = delete(table).where(own, *([tuple_(*key) <= tuple(last)] if last else []))
        if db.execute(some).rowcount:
            return True
    return False


def _set(db: Db, number: int, **values: Any) -> None:
    db.execute(update(models).where(models.c.number == number).values(**values))


def _select(db: Db, *conditions: Any) -> list[ModelInfo]:
    columns = (models.c[each.name] for each in fields(ModelInfo))
    found = db.execute(select(*columns).where(*conditions).order_by(models.c.number))
    return [ModelInfo(*row) for row in found]
