"""A user's own classifier on two real streams: our estimates beside counting its answers.

docs/measurements/streams.md has the results. The classifier is the manual's. It learns from
half of the cases before the cut, and each draw of examples comes from the other half.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from msgspec import structs
from skl2onnx import to_onnx
from skl2onnx.common.data_types import StringTensorType
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from harness.scorecard import Scorecard
from monitor.cases.scores import Prediction
from monitor.config import ScorerSettings, Settings
from monitor.model.training.suitability import recommend
from monitor.quantify.histograms import Floats, Ints
from stream_protocol import protocol
from stream_protocol import stream_trials as trials
from stream_protocol.protocol import Stream
from stream_protocol.stream_trials import Trial

STREAMS = ("firefox_support", "boston_311")
METHODS = ("median_sweep", "bounded_sweep")
NO_ISSUE = "(none)"
SAME_POINTS = 0.05
"""Estimates that differ by less than this on average are taken to be the same."""


def fit_classifier(stream: Stream, rows: Ints) -> Pipeline:
    truth = stream.truth[rows]
    labels = np.where(truth.any(axis=1), np.array(stream.issues)[truth.argmax(axis=1)], NO_ISSUE)
    words = TfidfVectorizer(token_pattern="[a-z0-9]{2,}")
    pipeline = make_pipeline(words, LogisticRegression(max_iter=1000))
    return pipeline.fit([stream.cases[row].text for row in rows], labels)


def as_onnx(pipeline: Pipeline) -> bytes:
    text = [("text", StringTensorType([None, 1]))]
    options = {TfidfVectorizer: {"locale": "C.UTF-8"}}
    return to_onnx(pipeline, initial_types=text, options=options).SerializeToString()


def carrying(stream: Stream, predictions: Sequence[Prediction]) -> Stream:
    """The stream as records that have the classifier's answers and no text."""
    cases = [
        structs.replace(case, text=None, scores={"v1": prediction})
        for case, prediction in zip(stream.cases, predictions, strict=True)
    ]
    return replace(stream, cases=cases)


def run_trial(stream: Stream, labelled: Ints, scorer: ScorerSettings) -> Trial:
    examples = [
        replace(example, scores=stream.cases[row].scores)
        for example, row in zip(protocol.as_examples(stream, labelled), labelled, strict=True)
    ]
    return trials.trained_on(stream, labelled, examples, stream.before_cut, Settings(scorer=scorer))


def counted(stream: Stream, answers: np.ndarray) -> Floats:
    """(issues, windows): the error of counting the classifier's answers, in points."""
    said = answers[:, None] == np.array(stream.issues)
    shares = protocol.true_shares(replace(stream, truth=said))
    return 100 * np.abs(shares - protocol.true_shares(stream))


def judge_form(card: Scorecard, form: str, runs: list[Trial], counting: Floats) -> None:
    """Counting is judged on the estimates that a method gives, so withholding one gains nothing.

    The target is for the method that each model recommends, which is the one that it starts with.
    """
    stream = runs[0].stream
    changed, name = protocol.changed_windows(stream), f"{stream.name}, {form}"
    sizes = [len(stream.between(*span)) for span in protocol.natural_windows(stream)]
    suited = [recommend(run.model.issues, round(np.median(sizes))).method for run in runs]
    card.note(f"{name}: draws that recommend bounded_sweep", suited.count("bounded_sweep"))
    for method in ("recommended", *METHODS):
        chosen = suited if method == "recommended" else [method] * len(runs)
        found = trials.joined(list(map(trials.judge_natural, runs, chosen)))
        theirs = np.where(np.isnan(found.share), np.nan, counting)
        if method == "recommended":
            card.below(f"{name}: error", np.nanmean(found.errors), np.nanmean(theirs), "points")
        card.note(f"{method}: error, ours / counting", trials.means([found.errors, theirs]))
        card.note(
            "  in changed windows", trials.means([found.errors[:, changed], theirs[:, changed]])
        )
        card.note("  coverage / width", trials.means([found.covered, found.widths], 1))
        card.note("  estimates withheld", 100 * np.isnan(found.share).mean(), "%")


def judge_onnx(card: Scorecard, stream: Stream, pipeline: Pipeline, on_records: Trial) -> None:
    with TemporaryDirectory() as folder:
        (file := Path(folder) / "classifier.onnx").write_bytes(as_onnx(pipeline))
        run = run_trial(stream, on_records.labelled, ScorerSettings(kind="onnx", file=file))
    card.note("ONNX: bins that are the records'", 100 * (run.bins == on_records.bins).mean(), "%")
    for method in METHODS:
        ours, theirs = (trials.judge_natural(each, method) for each in (run, on_records))
        moved = 100 * np.abs(ours.share - theirs.share)
        both = trials.means([ours.errors, theirs.errors], 3)
        card.note(f"ONNX, {method}: error / on records, in the first draw", both, "points")
        card.note("  the largest difference of an estimate", np.nanmax(moved), "points")
        card.at_most(f"{stream.name}, ONNX, {method}: differs by", np.nanmean(moved), SAME_POINTS)


def measure(card: Scorecard, stream: Stream) -> None:
    taught, unseen = np.array_split(np.random.default_rng(0).permutation(stream.before_cut), 2)
    pipeline = fit_classifier(stream, taught)
    probabilities = pipeline.predict_proba([case.text for case in stream.cases])
    answers = pipeline.classes_[probabilities.argmax(axis=1)]
    draws = [
        np.sort(np.random.default_rng(draw).choice(unseen, protocol.EXAMPLES, replace=False))
        for draw in range(protocol.DRAWS)
    ]
    counting = counted(stream, answers)
    card.heading(
        f"{stream.name}: {len(stream.issues)} issues, {counting.shape[1]} windows, "
        f"a classifier trained on {len(taught):,} cases"
    )
    card.note("counting its answers: error", counting.mean(), "points")
    flat = [stream.truth[rows].mean(axis=0)[:, None] for rows in draws]
    card.note("a flat line: error", 100 * np.abs(flat - protocol.true_shares(stream)).mean())

    classes = pipeline.classes_.tolist()
    forms: dict[str, list[Prediction]] = {
        "labels": [(answer,) for answer in answers.tolist()],
        "scores": [dict(zip(classes, row, strict=True)) for row in probabilities.tolist()],
    }
    for form, predictions in forms.items():
        records = carrying(stream, predictions)
        runs = [run_trial(records, rows, ScorerSettings(kind="record")) for rows in draws]
        judge_form(card, form, runs, counting)
    judge_onnx(card, stream, pipeline, runs[0])


def main() -> None:
    card = Scorecard()
    for name in STREAMS:
        measure(card, trials.as_ingested(name))
    card.exit()


if __name__ == "__main__":
    main()
