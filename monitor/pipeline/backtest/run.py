"""A backtest from start to end, with the training and estimating that the service uses."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from monitor.cases.case import Case
from monitor.cases.days import to_date
from monitor.cases.example import Example, issue_key
from monitor.cases.tree import Tree
from monitor.config import Settings, TrendSettings
from monitor.errors import InputError
from monitor.model.frozen import Model
from monitor.model.scorers.scorer import C_co, CaseBatch
from monitor.model.text.encoder import load_encoder
from monitor.model.training.suitability import recommend
from monitor.model.training.train import train
from monitor.pipeline.backtest.judging import Truth, score
from monitor.pipeline.backtest.labelled import LabelledHistory
from monitor.pipeline.backtest.planning import LEAST_WINDOW_LABELS, USUAL_EXAMPLES, Plan, plan
from monitor.pipeline.backtest.results import (
    FLAT_LINE,
    Backtest,
    Estimated,
    IssueBacktest,
    JudgedWindow,
    Line,
    MethodScore,
)
from monitor.pipeline.backtest.timeline import Timeline, flat_line, timeline_of
from monitor.pipeline.models.training.retrain import UNLABELLED_CASES
from monitor.prose import first_few, percent, plural, points
from monitor.quantify.histograms import BINS, Floats, Histograms
from monitor.quantify.methods.shares import COUNT_METHODS, count_method
from monitor.trends.parents import exclusive_by_level, reconciled

_MOST_ISSUES = 20
_LEAST_POSITIVES = 10
_FEW_WINDOWS = 8
_NEARLY_ALL = 0.95
"""Labels on this part of the cases are taken to stand for them all, however they were chosen."""
_SCORED_AT_ONCE = 5_000


def backtest(
    history: LabelledHistory,
    settings: Settings,
    *,
    cut: int | None = None,
    window_days: int | None = None,
    examples: int | None = None,
    methods: Sequence[str] = (),
) -> Backtest:
    """Whatever is left out is chosen to suit the history. Raises InputError if it is too short."""
    for method in methods:
        count_method(method)
    # 1. Choose the cut and the windows.
    timeline = timeline_of(history, settings.time_zone)
    chosen = plan(timeline.labelled_days, settings.trends.window_days, cut, window_days)
    sizes, labelled = timeline.window_sizes(chosen)
    typical = round(float(np.median(sizes)))

    # 2. Train on what came before the cut, and on nothing else.
    taught, unlabelled = _draw(timeline, chosen.cut, examples or USUAL_EXAMPLES, settings.seed)
    positives = _positives(taught)
    ids = {name: number for number, name in enumerate(positives)}
    encoder = settings.scorer.encoder if settings.scorer.kind == "linear" else None
    batches = _batch(taught, encoder), _batch(unlabelled, encoder)
    model, _ = train(
        batches[0],
        ids,
        batches[1],
        settings,
        segments={},
        typical_window=typical,
        kept_onnx=history.onnx,
    )
    trained = [list(ids)[issue.id] for issue in model.issues]
    links = Tree(history.parents).among(trained).parents
    model = replace(model, parents={ids[child]: ids[parent] for child, parent in links.items()})
    rows = [
        row
        for row, name in enumerate(trained)
        if positives[name] >= _LEAST_POSITIVES and not model.issues[row].calibration.weak
    ][:_MOST_ISSUES]
    names = [trained[row] for row in rows]

    # 3. Only now are the later labels read.
    truth = timeline.truth(chosen, names)
    if np.isnan(truth.share).all():
        raise InputError(
            f"No issue can be judged. One needs {_LEAST_POSITIVES} of the {len(taught):,} examples "
            f"from before {to_date(chosen.cut)}, scores that tell it from other cases, and later "
            f"windows in which {LEAST_WINDOW_LABELS} cases were judged for it."
        )
    daily = _daily_histograms(model, timeline)
    unscored = len(timeline.cases) - round(daily[0].sum())
    found = {}
    for method in methods or COUNT_METHODS:
        trends = settings.trends.model_copy(update={"method": method})
        found[method] = _estimate(model, daily, int(timeline.days[0]), chosen, trends)[:, rows]
    found[FLAT_LINE] = np.full((3, *truth.share.shape), np.nan)
    found[FLAT_LINE][0] = flat_line(taught, names)[:, None]

    noise = float(np.sqrt(2 / np.pi) * np.nanmean(truth.noise))
    left_out = [name for name in _positives(timeline.fair) if name not in names]
    notes = [*history.notes, *timeline.notes]
    if unscored:
        notes.append(f"The estimates leave out {plural(unscored, 'case')} with no score.")
    notes += _caveats(chosen, labelled.sum() / sizes.sum(), noise, left_out)
    first, last = to_date(chosen.starts[0]), to_date(chosen.starts[-1] + chosen.window_days - 1)
    return Backtest(
        summary=f"Trained on {plural(len(taught), 'example')} from before {to_date(chosen.cut)}. "
        f"Judged on {plural(len(names), 'issue')} in {len(sizes):,} windows of "
        f"{plural(chosen.window_days, 'day')} and about {typical:,} cases, from {first} to {last}.",
        cut=to_date(chosen.cut),
        window_days=chosen.window_days,
        examples=len(taught),
        recommended=recommend(model.issues, typical).method,
        label_noise=noise,
        scores=_scores(truth, found),
        windows=[
            JudgedWindow(to_date(start), to_date(start + chosen.window_days - 1), size, labels)
            for start, size, labels in zip(
                chosen.starts, sizes.tolist(), labelled.tolist(), strict=True
            )
        ],
        issues=[_of_issue(name, row, truth, found) for row, name in enumerate(names)],
        notes=notes,
    )


def _draw(timeline: Timeline, cut: int, size: int, seed: int) -> tuple[list[Example], list[Case]]:
    """Examples of so many cases from before the cut, and a sample of all the cases of that time."""
    random = np.random.default_rng(seed)
    cases = timeline.cases[: np.searchsorted(timeline.days, cut)]
    early = {case.id for case in cases}
    ids = sorted({example.id for example in timeline.examples} & early)
    drawn = {ids[row] for row in random.permutation(len(ids))[:size]}
    taught = [example for example in timeline.examples if example.id in drawn]
    if len(ids) >= _NEARLY_ALL * len(cases):
        taught = [replace(e, drawn="random") if e.drawn == "unknown" else e for e in taught]
    return taught, [cases[row] for row in random.permutation(len(cases))[:UNLABELLED_CASES]]


def _positives(examples: Sequence[Example]) -> dict[str, int]:
    """How many of the examples are about each issue, the commonest first."""
    counts = Counter(name for example in examples for name in example.labels)
    spelled = {issue_key(name): name for name in sorted(counts)}
    merged: Counter[str] = Counter()
    for name in sorted(counts):
        merged[spelled[issue_key(name)]] += counts[name]
    return dict(merged.most_common())


def _batch(cases: Sequence[C_co], encoder: str | None) -> CaseBatch[C_co]:
    """The service keeps the encoder's vectors in the store, which a backtest must not change."""
    if not encoder or not cases:
        return CaseBatch(cases)
    vectors = load_encoder(encoder).encode(CaseBatch(cases).texts)
    return CaseBatch(cases, vectors.astype(np.float16))


def _daily_histograms(model: Model, timeline: Timeline) -> list[Floats]:
    """For each issue, (days, BINS), from the first case's day."""
    parts = (
        timeline.cases[first : first + _SCORED_AT_ONCE]
        for first in range(0, len(timeline.cases), _SCORED_AT_ONCE)
    )
    found = (model.scored_bins(_batch(part, model.scorer.encoder)) for part in parts)
    scored, bins = map(np.concatenate, zip(*found, strict=True))
    day = timeline.days - timeline.days[0]
    cells = (day[-1] + 1) * BINS
    counts = (np.bincount(day[scored] * BINS + own, minlength=cells) for own in bins.T)
    return [each.reshape(-1, BINS).astype(float) for each in counts]


def _estimate(
    model: Model, daily: list[Floats], first_day: int, chosen: Plan, settings: TrendSettings
) -> Floats:
    """(3, issues, windows): the shares, and the low and high ends of their intervals."""
    starts = chosen.starts - first_day
    stops = starts + chosen.window_days
    days, tree = list(map(Histograms.without_costs, daily)), Tree(model.parents)
    found = {
        issue.id: issue.estimate(own, first_day, starts, stops, settings)[0]
        for issue, own in zip(model.issues, days, strict=True)
    }
    if settings.exclusive:
        known, exact = (dict.fromkeys(found, np.zeros(len(starts), kind)) for kind in (float, bool))
        found = exclusive_by_level(found, tree, days[0].pooled(starts, stops), known, exact)
    figures = reconciled(found, tree, tree).values()
    return np.array([(each.share, each.low, each.high) for each in figures]).swapaxes(0, 1)


def _scores(truth: Truth, found: dict[str, Floats]) -> list[MethodScore]:
    scores = [MethodScore(**asdict(score(truth, *own)), method=name) for name, own in found.items()]
    return sorted(scores, key=lambda each: np.inf if each.error is None else each.error)


def _of_issue(name: str, row: int, truth: Truth, found: dict[str, Floats]) -> IssueBacktest:
    return IssueBacktest(
        name,
        _line(truth.share[row]),
        {method: Estimated(*map(_line, own[:, row])) for method, own in found.items()},
        _scores(truth.of_issue(row), {method: own[:, [row]] for method, own in found.items()}),
    )


def _line(values: Floats) -> Line:
    return [None if np.isnan(value) else round(value, 5) for value in values.tolist()]


def _caveats(chosen: Plan, labelled: float, noise: float, left_out: list[str]) -> list[str]:
    notes = []
    if labelled < _NEARLY_ALL:
        notes.append(
            f"Only {percent(labelled)} of the judged cases are labelled, so the labels are noisy "
            f"themselves: a perfect method would seem to be off by about {points(noise)}. Coverage "
            "and jumps allow for that, so some false jumps go uncounted. All this assumes that the "
            "labelled cases are a random sample."
        )
    if len(chosen.starts) < _FEW_WINDOWS:
        notes.append(
            f"There are only {len(chosen.starts)} windows, which is too little history to tell "
            "close methods apart."
        )
    if chosen.thin_windows:
        notes.append(
            f"Left out {plural(chosen.thin_windows, 'window')} with fewer than "
            f"{LEAST_WINDOW_LABELS} labelled cases."
        )
    if left_out:
        notes.append(
            f"Left out {first_few(map(repr, left_out))}. Only the "
            f"{_MOST_ISSUES} commonest issues are judged, if they have {_LEAST_POSITIVES} training "
            "examples and scores that tell them from other cases."
        )
    return notes
