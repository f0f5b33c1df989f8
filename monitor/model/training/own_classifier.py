"""Training's first step for the user's own classifier, which is measured and never fitted.

Its scores for the examples are taken as held out. That holds only if it was not trained on them.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from monitor.cases.case import Case
from monitor.cases.example import Example, issue_key
from monitor.cases.scores import Prediction, highest_version, version_name
from monitor.config import ScorerSettings
from monitor.errors import InputError
from monitor.model.scorers.own.columns import Columns, key_of
from monitor.model.scorers.own.onnx_scorer import OnnxScorer
from monitor.model.scorers.own.record_scorer import RecordScorer
from monitor.model.scorers.scorer import AnyBatch, C_co, CaseBatch, Fit
from monitor.model.training.advice import IssueReport
from monitor.model.training.model_answers import Answered
from monitor.prose import first_few, plural

OwnScorer = RecordScorer | OnnxScorer

_SUSPICIOUS_AUC = 0.999
_ENOUGH_TO_SUSPECT = 20
"""Positive examples. Fewer are often told apart perfectly by chance."""


@dataclass(frozen=True, eq=False)
class OwnClassifier:
    """The classifier, with a column for each issue that it knows."""

    scorer: OwnScorer
    names: Sequence[str]
    examples: CaseBatch[Example]
    """Those that it has scored."""
    left_out: dict[str, str]
    """Why, for each issue that it does not know."""
    notes: list[str]

    def scored(self, batch: CaseBatch[C_co]) -> CaseBatch[C_co]:
        return batch.take(_scored_rows(self.scorer, batch))

    def scored_answers(self, answered: Mapping[str, Answered]) -> dict[str, Answered]:
        return {
            name: Answered([own.answers[row] for row in rows], own.batch.take(rows))
            for name, own in answered.items()
            if (rows := _scored_rows(self.scorer, own.batch))
        }

    def fit(self, examples: AnyBatch, names: Sequence[str]) -> Fit[OwnScorer]:
        """For these of its issues."""
        columns = self.scorer.columns.taking(map(self.names.index, names))
        scorer = replace(self.scorer, columns=columns)
        return Fit(scorer, scorer.scores(examples))


def own_classifier(
    examples: CaseBatch[Example],
    names: Sequence[str],
    stored: CaseBatch[Case],
    settings: ScorerSettings,
    other_names: Mapping[str, Collection[str]],
    kept: OnnxScorer | None,
) -> OwnClassifier:
    """`other_names` are each issue's former names, merged parts and the issues below it.

    Raises InputError if the classifier has scored no example, or knows none of the issues.
    """
    # 1. Ask it about the examples.
    scorer: OwnScorer
    if settings.kind == "onnx":
        scorer, what = OnnxScorer.from_settings(settings, kept), "your ONNX classifier"
    else:
        version = _version(examples.cases, stored.cases, settings.version)
        scorer, what = RecordScorer(version, Columns(())), version_name(version)
    predictions = scorer.predictions(examples)
    if not (given := [each for each in predictions if each is not None]):
        raise InputError(_no_scores(scorer, examples.cases))

    # 2. Match its names to the issues.
    labels_only = 2 * sum(isinstance(each, tuple) for each in given) > len(given)
    given = [each for each in given if isinstance(each, tuple) == labels_only]
    keys = {name: sorted({issue_key(name), *other_names.get(name, ())}) for name in names}
    said = sorted({name for each in given for name in each})
    least = 1 if labels_only or settings.unlisted is not None else len(given) // 2 + 1
    known = _known(given, keys, least)
    if not known:
        raise InputError(_no_issue(what, said, names, keys))
    columns = Columns([keys[name] for name in known], labels_only, settings.unlisted)

    # 3. Find the scale of its scores, and leave out what it has not scored.
    columns = columns.scaled_for(predictions, settings.threshold)
    usable = np.flatnonzero(~np.isnan(columns.scores(predictions)).any(axis=1)).tolist()
    form = "predicted labels" if labels_only else "scores"
    notes = [f"This model counts the {form} of {what}."]
    if lacking := len(predictions) - len(usable):
        notes.append(f"Left out {plural(lacking, 'example')} that it has not scored in full.")
    in_use = {key for own in keys.values() for key in own}
    if unused := [name for name in said if key_of(name) not in in_use]:
        notes.append(f"Its {form} for {_some(unused)} are not used: no issue has such a name.")
    if labels_only and (settings.threshold, settings.unlisted) != (None, None):
        notes.append("scorer.threshold and scorer.unlisted are not used, since they need scores.")
    reason = f"is in no example's {form}" if least == 1 else "has no score in most examples"
    left_out = {name: reason for name in names if name not in known}
    scorer = replace(scorer, columns=columns)
    return OwnClassifier(scorer, known, examples.take(usable), left_out, notes)


def overfit_notes(reports: Sequence[IssueReport]) -> list[str]:
    """A warning, if the scores are as good as those of a classifier's own training cases."""
    perfect = [
        each.name
        for each in reports
        if each.auc >= _SUSPICIOUS_AUC and each.positives >= _ENOUGH_TO_SUSPECT
    ]
    warning = (
        f"The classifier is almost never wrong about the examples of {_some(perfect)}. If it was "
        "trained on them, its errors are underrated and the estimates are not corrected. Give "
        "examples that it has not seen."
    )
    return [warning] if perfect else []


def _version(examples: Sequence[Example], stored: Sequence[Case], stated: str | None) -> str:
    """The stated one, or else that of the newest case with scores, or else the examples'."""
    if stated is not None:
        return stated
    if scored := [case for case in stored if case.scores]:
        return highest_version(max(scored, key=lambda case: case.stamp.instant).scores)
    return highest_version({"", *(version for each in examples for version in each.scores)})


def _known(given: Sequence[Prediction], keys: Mapping[str, list[str]], least: int) -> list[str]:
    """The issues that at least so many predictions name."""
    counts: Counter[str] = Counter()
    for names, times in Counter(frozenset(map(key_of, each)) for each in given).items():
        counts.update({issue: times for issue, own in keys.items() if not names.isdisjoint(own)})
    return [name for name in keys if counts[name] >= least]


def _scored_rows(scorer: OwnScorer, batch: AnyBatch) -> list[int]:
    return list(np.flatnonzero(~np.isnan(scorer.scores(batch)).any(axis=1)).tolist())


def _no_scores(scorer: OwnScorer, examples: Sequence[Example]) -> str:
    if isinstance(scorer, OnnxScorer):
        return "The ONNX classifier fails on the text of every example."
    if not (others := sorted({version for each in examples for version in each.scores})):
        return (
            "No example has scores or predicted labels. Put them in the examples' file, or give "
            "each example the id of a stored case that has them."
        )
    return (
        f"No example has scores of {version_name(scorer.version)}, only of {_some(others)}. Send "
        "the examples or their cases again with the new scores, or label some cases that have them."
    )


def _no_issue(
    what: str, said: Sequence[str], names: Sequence[str], keys: Mapping[str, list[str]]
) -> str:
    if {key_of(name) for name in said} & {key for own in keys.values() for key in own}:
        return (
            f"No issue has a score of {what} in most examples. If the classifier lists only its "
            "highest scores, set scorer.unlisted to the score that the others should get."
        )
    return (
        f"The names that {what} gives, {_some(said) or 'none'}, match none of the issues: "
        f"{_some(names)}."
    )


def _some(names: Sequence[str]) -> str:
    return first_few(map(repr, names))
