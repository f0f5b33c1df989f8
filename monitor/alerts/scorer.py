"""The rule `scorer`: cases are arriving that the active model has no score for."""

from monitor.store.alerts.conditions import Condition
from monitor.trends.history import History
from monitor.trends.scores.versions import new_version, new_version_in_words, scores_have_stopped

_WAYS_ON = (
    "To keep the history, send the old cases again with the new scores first. Otherwise the new "
    "series start where those scores do."
)
_STOPPED = (
    "Many recent cases have no score that the model can use. They are kept, but the figures leave "
    "them out, and no rise among them can be seen. Check that your classifier is running, and that "
    "it still scores every issue."
)


def scorer_conditions(history: History, now: int) -> list[Condition]:
    """They are judged afresh from each snapshot, and never stored."""
    if (version := new_version(history, only_current=True)) is not None:
        summary = f"{new_version_in_words(history, version)} {_WAYS_ON}"
        return [Condition("scorer", f"version {version}", summary, now, "/models")]
    if scores_have_stopped(history):
        return [Condition("scorer", "missing scores", _STOPPED, now, "/models")]
    return []
