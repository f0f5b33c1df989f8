"""The frozen model: all that turns a case into bins, and histograms into estimates."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from monitor.config import TrendSettings
from monitor.errors import StoreError
from monitor.model.binning import HeldOutBins, bin_scores
from monitor.model.model_labels import ModelLabels
from monitor.model.scorers.linear_scorer import LinearScorer
from monitor.model.scorers.own.onnx_scorer import OnnxScorer
from monitor.model.scorers.own.record_scorer import RecordScorer
from monitor.model.scorers.scorer import AnyBatch, Arrays, Reals, Scorer
from monitor.quantify.calibration import Calibration
from monitor.quantify.estimates import Estimates
from monitor.quantify.histograms import Bins, Bools, Floats, Histograms, Ints
from monitor.quantify.methods.shares import count_method
from monitor.quantify.stream.anchor import Anchor
from monitor.quantify.stream.audits import Audits
from monitor.quantify.stream.series import NO_LABELS, Labels, estimate_series

FORMAT = 1
SCORER_KINDS: dict[str, type[Scorer]] = {
    LinearScorer.kind: LinearScorer,
    RecordScorer.kind: RecordScorer,
    OnnxScorer.kind: OnnxScorer,
}
"""Every kind of scorer that a model file may hold."""


@dataclass(frozen=True, eq=False)
class IssueModel:
    id: int
    """The issue's id in the store. A model holds no names, since those can change."""
    calibration: Calibration
    anchor: Anchor
    audits: Audits
    model_labels: ModelLabels | None = None
    """None unless a labeller had answered for the issue."""

    @cached_property
    def probability(self) -> Floats:
        """(BINS,): that a case in each bin is about the issue, at the issue's usual share."""
        return self.anchor.probability(self.calibration)

    def looks_back(self, is_segment: bool) -> bool:
        """Whether a window's figures can depend on earlier days even with no fresh labels."""
        return is_segment or not self.anchor.settled

    def estimate(
        self,
        daily: Histograms,
        first_day: int,
        starts: Ints,
        stops: Ints,
        settings: TrendSettings,
        is_segment: bool = False,
        labels: Labels = NO_LABELS,
    ) -> tuple[Estimates, Bools]:
        """Estimates and drift warnings for windows of daily histograms: see `estimate_series`."""
        return estimate_series(
            daily,
            first_day,
            starts,
            stops,
            self.calibration,
            self.anchor,
            self.audits,
            method=count_method(settings.method),
            cost_method=settings.cost_method,
            few_cases=settings.few_cases,
            is_segment=is_segment,
            labels=labels,
        )


@dataclass(frozen=True, eq=False)
class Model:
    scorer: Scorer
    issues: tuple[IssueModel, ...]
    """In the order of the scorer's columns."""
    time_zone: str
    segments: dict[str, tuple[str, ...]]
    """For each field, the values that have trends of their own."""
    held_out: HeldOutBins
    parents: dict[int, int] = field(default_factory=dict)
    """Each child's parent when it was trained, by id. That includes issues that it lacks."""

    def bins(self, batch: AnyBatch) -> Bins:
        """(cases, issues), for cases that all have scores. Raises InputError if one has none."""
        return self._binned(self.scorer.scores(batch), batch)

    def scored_bins(self, batch: AnyBatch) -> tuple[Bools, Bins]:
        """Which cases have a score for every issue, and the bins of those."""
        scores = self.scorer.scores(batch)
        scored = np.asarray(~np.isnan(scores).any(axis=1))
        if scored.all():
            return scored, self._binned(scores, batch)
        return scored, self._binned(scores[scored], batch.take(np.flatnonzero(scored).tolist()))

    def _binned(self, scores: Reals, batch: AnyBatch) -> Bins:
        """A case whose text was trained on gets its held-out bins."""
        bins = bin_scores(scores, [issue.calibration for issue in self.issues])
        return self.held_out.put_into(bins, batch.texts) if self.scorer.reads_text else bins

    @cached_property
    def bins_id(self) -> str:
        """Equal for models that give every case the same bins, for the same issues."""
        digest = hashlib.sha256(repr([issue.id for issue in self.issues]).encode())
        edges = (issue.calibration.edges for issue in self.issues)
        scorer = self.scorer.to_arrays().values()
        for array in (*scorer, *edges, self.held_out.hashes, self.held_out.bins):
            digest.update(array.tobytes())
        return digest.hexdigest()[:32]

    def to_bytes(self) -> bytes:
        """A .npz file of plain arrays."""
        header: dict[str, Any] = {
            "format": FORMAT,
            "scorer": self.scorer.kind,
            "issues": [issue.id for issue in self.issues],
            "time_zone": self.time_zone,
            "segments": self.segments,
        }
        if labelled := {i.id: i.model_labels.to_json() for i in self.issues if i.model_labels}:
            header["model_labels"] = labelled
        if self.parents:
            header["parents"] = sorted(self.parents.items())
        arrays: dict[str, Any] = {
            "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
            "example_hashes": self.held_out.hashes,
            "example_bins": self.held_out.bins,
            **{f"scorer.{name}": array for name, array in self.scorer.to_arrays().items()},
            **_joined("calibration", [issue.calibration for issue in self.issues]),
            **_joined("anchor", [issue.anchor for issue in self.issues]),
            **_joined("audits", [issue.audits for issue in self.issues]),
        }
        out = io.BytesIO()
        np.savez(out, **arrays)
        return out.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises StoreError if the bytes are damaged or from a newer release."""
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as file:
                return cls._from_arrays(dict(file))
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, ValueError) as error:
            raise StoreError(f"The stored model is damaged: {error!r}") from None

    @classmethod
    def _from_arrays(cls, arrays: Arrays) -> Self:
        header = json.loads(arrays["header"].tobytes())
        if header["format"] != FORMAT:
            raise StoreError(
                f"The model has format {header['format']}, and this release reads format {FORMAT}."
            )
        kind = header.get("scorer", LinearScorer.kind)  # The first release wrote no kind.
        if kind not in SCORER_KINDS:
            raise StoreError(
                f"The model's scorer is of the kind {kind!r}, which this release lacks."
            )
        labelled = {
            int(issue): ModelLabels.from_json(own)
            for issue, own in header.get("model_labels", {}).items()
        }
        issues = map(
            IssueModel,
            header["issues"],
            _split("calibration", Calibration, arrays),
            _split("anchor", Anchor, arrays),
            _split("audits", Audits, arrays),
            map(labelled.get, header["issues"]),
        )
        scorer = {name.removeprefix("scorer."): array for name, array in arrays.items()}
        return cls(
            SCORER_KINDS[kind].from_arrays(scorer),
            tuple(issues),
            header["time_zone"],
            {name: tuple(values) for name, values in header["segments"].items()},
            HeldOutBins(arrays["example_hashes"], arrays["example_bins"]),
            dict(header.get("parents", ())),
        )


def _joined(prefix: str, parts: Sequence[Any]) -> Arrays:
    """An array per field for all issues together: a thousand issues' own arrays load slowly."""
    arrays: Arrays = {}
    for each in fields(parts[0]):
        name, values = f"{prefix}.{each.name}", [getattr(part, each.name) for part in parts]
        if isinstance(values[0], np.ndarray):
            arrays[name] = np.concatenate(values)
            arrays[f"{name}.stops"] = np.cumsum([len(value) for value in values])
        else:
            arrays[name] = np.array(values)
    return arrays


def _split(prefix: str, kind: type, arrays: Mapping[str, NDArray[Any]]) -> list[Any]:
    """The inverse of `_joined`: a `kind` for each issue."""
    columns = []
    for each in fields(kind):
        name = f"{prefix}.{each.name}"
        stops = arrays.get(f"{name}.stops")
        joined = arrays[name]
        columns.append(joined.tolist() if stops is None else np.split(joined, stops[:-1]))
    return [kind(*values) for values in zip(*columns, strict=True)]
