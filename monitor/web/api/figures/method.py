"""Which method is in use and which suits the model, and keeping a choice."""

from typing import get_args

from fastapi import APIRouter

from monitor.config import Method
from monitor.pipeline.models.choosing import keep_method, method_choice
from monitor.trends.history import open_history
from monitor.trends.method import ChosenBy
from monitor.web.access import ClockDep, SettingsDep, StoreDep
from monitor.web.shapes import Shape

router = APIRouter(tags=["Models"])


class MethodInUse(Shape):
    method: Method
    chosen_by: ChosenBy
    """A setting that is given comes first, then the choice kept in the store, then the default."""
    kept: Method | None
    overruled: bool
    """The setting `trends.method` names another method than the kept one."""
    recommended: Method | None
    """For the active model. Null if there is none."""
    reason: str | None
    noisy: bool
    """Median Sweep is in use, and its noise is large with this model."""
    methods: list[Method]


class MethodRequest(Shape):
    method: Method | None
    """Null drops the choice."""


@router.get("/method")
def read_method(store: StoreDep, settings: SettingsDep, clock: ClockDep) -> MethodInUse:
    """The method that every figure is estimated by, and the one that suits the active model."""
    with store.reading() as db:
        choice = method_choice(db, settings.trends, open_history(db, now=clock()))
    advice = choice.recommendation
    return MethodInUse(
        method=choice.method,
        chosen_by=choice.chosen_by,
        kept=choice.kept,
        overruled=choice.overruled,
        recommended=advice.method if advice else None,
        reason=advice.reason if advice else None,
        noisy=choice.noisy,
        methods=list(get_args(Method)),
    )


@router.post("/method")
def choose_method(
    request: MethodRequest, store: StoreDep, settings: SettingsDep, clock: ClockDep
) -> MethodInUse:
    """Keep a choice of method in the store. It holds at once, on every worker."""
    keep_method(store, settings.trends, request.method, clock())
    return read_method(store, settings, clock)
