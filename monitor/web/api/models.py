"""Training, comparing, activating and rolling back models."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query

from monitor.cases.example import printable
from monitor.pipeline.models.choosing import ask_for_recommended
from monitor.pipeline.models.rebuild import finish, request_rebuild
from monitor.pipeline.models.scorer_state import ScorerState, scorer_state
from monitor.pipeline.models.training import trainer
from monitor.store.examples import issues
from monitor.store.models import chunks, models
from monitor.trends.comparison import compare_histories
from monitor.trends.history import require_history
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.shapes import Id, Offset, Shape, Words

router = APIRouter(tags=["Models"])


class Model(Shape):
    number: int
    state: models.State
    """All but the archived have a history, once they have scored every case."""
    created: datetime


class Models(Shape):
    total: int
    models: list[Model]
    """Newest first."""


class TrainedIssue(Shape, extra="ignore"):
    id: int
    name: str
    positives: int
    negatives: int
    auc: float
    """How well its scores separate: 0.5 is chance, and 1 is perfect."""
    expected_error: float | None
    """Of the share in a typical window, as a fraction."""
    advice: str | None


class TrainedModel(Model):
    issues: list[TrainedIssue]
    left_out: dict[str, str]
    """Why, by the issue's name."""
    notes: list[str]


class Movement(Shape):
    """Of one issue's share, over the windows that both models have."""

    issue: str
    mean_before: float | None
    """Null if the active model lacks the issue."""
    mean_after: float | None
    """Null if this model lacks it."""
    mean_move: float | None
    largest_move: float | None


class Comparison(Shape):
    active: int
    model: int
    issues: list[Movement]


class Training(Shape):
    state: Literal["idle", "training", "rebuilding", "ready", "failed"]
    """`ready` is a complete candidate that waits to be activated."""
    model: int | None
    cases_scored: int
    cases_to_score: int
    error: str | None


class TrainingRequest(Shape):
    activate: bool | None = None
    """Switch to the model once it is complete. By default, only if there is no active one."""
    recommended_method: bool | None = None
    """If this is the first model, keep the method that suits it as the choice. Unless this is
    false, that is also done for a model with an issue that was labelled from ranked cards,
    and for one of your own classifier."""
    scorer_version: Words | Literal[""] | None = None
    """Count the scores that this version of your classifier has put on the records."""


@router.get("/models")
def list_models(
    store: StoreDep, limit: Annotated[int, Query(ge=1, le=200)] = 20, offset: Offset = 0
) -> Models:
    """Every model that has been trained."""
    with store.reading() as db:
        found = models.listed(db)[::-1]
    return Models(total=len(found), models=[_model(info) for info in found[offset:][:limit]])


@router.get("/models/{number}")
def read_model(number: Id, store: StoreDep) -> TrainedModel:
    """What training said about a model."""
    with store.reading() as db:
        info = models.get(db, number)
        report, trained = models.report(db, number), models.load(db, info).issues
        names = issues.names(db)
    reported = zip(trained, report.get("issues", []), strict=False)
    return TrainedModel(
        **dict(_model(info)),
        issues=[
            TrainedIssue(**said | {"id": one.id, "name": names[one.id]}) for one, said in reported
        ],
        # An older report may hold a name as it was before names were cleaned.
        left_out={printable(name): why for name, why in report.get("left_out", {}).items()},
        notes=list(map(printable, report.get("notes", []))),
    )


@router.get("/models/{number}/comparison")
def compare_model(number: Id, store: StoreDep, settings: SettingsDep) -> Comparison:
    """How far each issue's history would move if this model took the active one's place."""
    with store.reading() as db:
        active, other = require_history(db), require_history(db, number)
        movements = compare_histories(active, other, settings.trends)
    moved = [Movement(**asdict(movement)) for movement in movements]
    return Comparison(active=active.number, model=number, issues=moved)


@router.post("/models/{number}/activate")
def activate_model(number: Id, store: StoreDep, settings: SettingsDep) -> Model:
    """Switch to a model, or roll back to one. One that has cases left to score follows later."""
    request_rebuild(store, number, activate=True)
    with store.reading() as db:
        complete = not chunks.remain(db, number)
    if complete:
        finish(store, settings, number)
    with store.reading() as db:
        return _model(models.get(db, number))


@router.get("/scorer")
def read_scorer(store: StoreDep, clock: ClockDep) -> ScorerState:
    """Where the active model's scores come from, which cases have none, and the versions seen."""
    with store.reading() as db:
        return scorer_state(require_history(db, now=clock()))


@router.get("/training")
def training_progress(store: StoreDep) -> Training:
    """How far the newest training has come, on any worker."""
    with store.reading() as db:
        return Training(**asdict(trainer.training_status(db)))


@router.post("/training", status_code=202)
def train(store: StoreDep, clock: ClockDep, request: TrainingRequest | None = None) -> Training:
    """Train on all examples and score every stored case, in the background."""
    activate = request.activate if request else None
    with store.writing() as db:
        if activate is None:
            activate = models.in_state(db, "active") is None
        if request and request.recommended_method is not None:
            ask_for_recommended(db, request.recommended_method)
        version = request.scorer_version if request else None
        trainer.request_training(db, clock(), activate=activate, version=version)
    return training_progress(store)


def _model(info: models.ModelInfo) -> Model:
    created = datetime.fromtimestamp(info.created, UTC)
    return Model(number=info.number, state=info.state, created=created)
