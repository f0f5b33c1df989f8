"""Recommending a method, and keeping the choice of one in the store."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from monitor.config import TrendSettings
from monitor.model import tuning
from monitor.model.training.suitability import Recommendation, recommend
from monitor.pipeline.models import refresh
from monitor.pipeline.retry import retrying_conflicts
from monitor.quantify.methods.shares import count_method
from monitor.quantify.rank_curve import is_from_curve
from monitor.store.engine.database import Db, Store
from monitor.store.models import estimates, models
from monitor.store.workers import facts
from monitor.trends.history import History, open_history, require_history
from monitor.trends.method import KEPT_METHOD, ChosenBy, chosen_by, kept_method, with_kept

_TAKE_RECOMMENDED = "take_recommended_method"
"""A fact: the first model's recommended method is to be kept, once there is such a model."""
_recommend = lru_cache(2)(recommend)
"""Every load of the overview asks, and it is slow for a thousand issues."""


@dataclass(frozen=True)
class MethodChoice:
    method: str
    """The one in force."""
    chosen_by: ChosenBy
    kept: str | None
    recommendation: Recommendation | None
    """None while there is no model."""

    @property
    def overruled(self) -> bool:
        return self.kept not in (None, self.method)

    @property
    def noisy(self) -> bool:
        """Median Sweep is in force, and its noise is large."""
        advice = self.recommendation
        return self.method == "median_sweep" and advice is not None and advice.sweep_is_noisy


def method_choice(db: Db, settings: TrendSettings, history: History | None) -> MethodChoice:
    kept = kept_method(db)
    advice = recommended_for(history, settings) if history else None
    return MethodChoice(with_kept(settings, kept).method, chosen_by(settings, kept), kept, advice)


def recommended_for(history: History, settings: TrendSettings) -> Recommendation:
    """For the median size of this history's windows."""
    volume = history.volume()
    if not volume.any():
        return _recommend(history.model.issues, tuning.USUAL_WINDOW_CASES)
    sizes = np.convolve(volume, np.ones(min(settings.window_days, len(volume))), "valid")
    return _recommend(history.model.issues, round(float(np.median(sizes[sizes > 0]))))


def keep_method(
    store: Store, settings: TrendSettings, method: str | None, now: float | None = None
) -> None:
    """Keep a choice, or with None drop it. Raises UsageError if there is no such method.

    The choice and the active model's estimates by it commit together, so that the gauges and the
    SQL view change at the same moment as everything that is computed on request.
    """
    if method is not None:
        count_method(method)
    # Given as a setting, the new method is not overridden by the choice that is still stored.
    after = settings.model_copy(update={"method": with_kept(settings, method).method})

    def attempt() -> None:
        with store.reading() as db:
            history = open_history(db, now=now)
            new = history and refresh.outdated_estimates(history, after)
        with store.writing() as db:
            models.lock_shared(db)
            if new:
                estimates.rewrite(db, new)
            facts.remove(db, _TAKE_RECOMMENDED)
            if method is None:
                facts.remove(db, KEPT_METHOD)
            else:
                facts.put(db, KEPT_METHOD, method)

    retrying_conflicts(attempt)


def ask_for_recommended(db: Db, wanted: bool) -> None:
    """Say whether the first model is to start with the method that suits it."""
    facts.put(db, _TAKE_RECOMMENDED, wanted)


def keep_recommended_if_asked(store: Store, settings: TrendSettings, number: int) -> None:
    """For a model that has scored every case, before its estimates are computed.

    Labelling from ranked cards counts as asking, if nobody has chosen a method or declined this.
    So does bringing a classifier: with a weak one, Median Sweep is worse than counting its answers.
    """
    with store.reading() as db:
        info = models.get(db, number)
        if (wanted := facts.get(db, _TAKE_RECOMMENDED)) is False:
            return
        asked = wanted and not models.in_state(db, "active")
        unchosen = info.activate_when_ready and chosen_by(settings, kept_method(db)) == "default"
        model = models.load(db, info)
        ranked = any(is_from_curve(issue.calibration) for issue in model.issues)
        if not asked and not (unchosen and (ranked or model.scorer.kind != "linear")):
            return
        method = recommended_for(require_history(db, number), settings).method
    keep_method(store, settings, method)
