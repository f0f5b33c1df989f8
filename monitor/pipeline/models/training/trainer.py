"""Training that a page asks for, done by whichever worker is free."""

import logging
import time
from dataclasses import dataclass
from typing import Any, Literal

from monitor.cases.days import Clock
from monitor.config import Settings
from monitor.errors import ConflictError, MonitorError, UnavailableError
from monitor.pipeline.models.training.own_scorer import for_version
from monitor.pipeline.models.training.retrain import publish, train_model
from monitor.pipeline.models.training.training_lease import TrainingLease
from monitor.store.engine.database import Db, Store
from monitor.store.models import chunks, models
from monitor.store.workers import facts

_REQUEST = "training_request"
_FAILURE = "training_failure"
_MAX_STARTS = 3
"""A training that kills its worker, as by running out of memory, is not tried for ever."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingStatus:
    state: Literal["idle", "training", "rebuilding", "ready", "failed"]
    """ "ready" is a complete candidate that waits to be activated."""
    model: int | None = None
    cases_scored: int = 0
    cases_to_score: int = 0
    error: str | None = None


def request_training(db: Db, now: float, *, activate: bool, version: str | None = None) -> None:
    """With `version`, on the scores that this version of the user's classifier has given."""
    facts.remove(db, _FAILURE)
    facts.put(db, _REQUEST, {"at": now, "activate": activate, "version": version})


def training_status(db: Db) -> TrainingStatus:
    if facts.get(db, _REQUEST):
        return TrainingStatus("training")
    failure = facts.get(db, _FAILURE)
    if failure and failure["newest_model"] == models.newest_number(db):
        return TrainingStatus("failed", error=failure["error"])
    if (info := models.in_state(db, "candidate")) is None:
        return TrainingStatus("idle")
    busy = chunks.remain(db, info.number) or info.activate_when_ready or not info.estimated_with
    scored = min(info.cases_scored, info.cases_to_score)
    return TrainingStatus(
        "rebuilding" if busy else "ready", info.number, scored, info.cases_to_score
    )


class Trainer:
    """The stage that trains on request. It leaves a candidate for the rebuild stage to complete."""

    name = "train"

    def __init__(self, store: Store, settings: Settings, clock: Clock = time.time) -> None:
        self.store = store
        self.settings = settings
        self.clock = clock
        self.lease = TrainingLease(store, clock)

    def step(self) -> float:
        with self.store.reading() as db:
            if facts.get(db, _REQUEST) is None:
                return 0.5
        with self.store.writing() as db:
            if not self.lease.take(db):
                return 1
        try:
            with self.lease.kept():
                self._serve()
        except ConflictError as error:
            log.warning("%s", error)
        return 0

    def close(self) -> None:
        """The lease is held only within a step."""

    def _serve(self) -> None:
        with self.store.writing() as db:
            # Another worker may have served it before this one had the lease.
            if (request := facts.get(db, _REQUEST)) is None:
                return
            request |= {"starts": request.get("starts", 0) + 1}
            facts.put(db, _REQUEST, request)
        if (error := self._train(request)) is not None:
            with self.store.writing() as db:
                self._end(db, request)
                facts.put(db, _FAILURE, {"error": error, "newest_model": models.newest_number(db)})

    def _train(self, request: dict[str, Any]) -> str | None:
        """Gives the reason if it fails. Otherwise the request ends as the model is published."""
        if request["starts"] > _MAX_STARTS:
            return (
                f"It was cut off {_MAX_STARTS} times. The service may have run out of memory, or "
                "lost its database."
            )
        version = request.get("version")
        settings = self.settings if version is None else for_version(self.settings, version)
        try:
            publish(
                self.store,
                train_model(self.store, settings, self.clock),
                self.clock,
                activate=request["activate"],
                check=lambda db: self._end(db, request),
            )
        except UnavailableError:
            raise
        except MonitorError as error:
            return str(error)
        except Exception:
            log.exception("Training failed.")
            return "Training failed unexpectedly. The service's log has the cause."
        return None

    def _end(self, db: Db, request: dict[str, Any]) -> None:
        self.lease.require(db)
        # A request made meanwhile stays: it may be about examples that this training missed.
        if facts.get(db, _REQUEST) == request:
            facts.remove(db, _REQUEST)
