from dataclasses import asdict

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

from monitor.errors import InputError
from monitor.model.frozen import _joined, _split
from monitor.quantify.calibration import Calibration, calibrate
from monitor.quantify.histograms import BINS
from tests.quantify.literal import Sample

SAMPLE = Sample.drawn(0)
SCORES, POSITIVE = SAMPLE.examples


def test_edges_are_even_but_for_one_on_the_classifiers_threshold():
    calibration = calibrate(SCORES, POSITIVE, threshold=0.123)
    assert calibration.bins([np.nextafter(0.123, 0), 0.123]).tolist() == [
        calibration.threshold - 1,
        calibration.threshold,
    ]
    steps = np.diff(np.delete(calibration.edges, calibration.threshold - 1))
    assert steps == pytest.approx(np.full(BINS - 3, steps[0]))


def test_the_end_bins_are_open():
    bins = calibrate(SCORES, POSITIVE).bins([-np.inf, -40, 40, np.inf])
    assert bins.tolist() == [0, 0, BINS - 1, BINS - 1]


def test_one_stray_score_does_not_squeeze_the_rest_into_a_few_bins():
    calibration = calibrate([*SCORES, 1e9], [*POSITIVE, True])
    assert len(set(calibration.bins(SCORES))) > 75


def test_the_auc_is_scikit_learns():
    assert calibrate(SCORES, POSITIVE).auc == pytest.approx(
        roc_auc_score(POSITIVE, SCORES), abs=1e-3
    )


def test_platts_fit_is_scikit_learns():
    identity = LinearSVC().fit(SCORES[:, None], POSITIVE)
    identity.coef_, identity.intercept_ = np.ones((1, 1)), np.zeros(1)
    theirs = CalibratedClassifierCV(FrozenEstimator(identity)).fit(SCORES[:, None], POSITIVE)
    calibration = calibrate(SCORES, POSITIVE)
    expected = theirs.predict_proba(calibration.centres[:, None])[:, 1]
    assert calibration.probability == pytest.approx(expected, abs=1e-4)


def test_uneven_weights_change_the_rates_and_count_as_fewer_examples():
    calibration = calibrate([1, -1, -1, -1, 9], [1, 1, 0, 0, 0], [3, 1, 2, 2, 0])
    assert calibration.tpr[calibration.threshold] == 0.75
    assert calibration.fpr[calibration.threshold] == 0
    assert (calibration.effective_positives, calibration.effective_negatives) == (16 / 10, 2)


def test_a_good_auc_from_very_few_examples_could_be_chance():
    scores, positive = [3, 1, 2, 0, -1], [1, 1, 0, 0, 0]
    assert calibrate(scores, positive).weak
    assert not calibrate(scores * 10, positive * 10).weak


def test_the_mirror_image_is_the_calibration_of_the_other_class():
    calibration = calibrate(SCORES, POSITIVE)
    mirrored = calibration.mirrored()
    scores = np.concatenate([SAMPLE.scores, calibration.edges])
    assert (mirrored.bins(-scores) == BINS - 1 - calibration.bins(scores)).all()
    assert mirrored.tpr[mirrored.threshold] == pytest.approx(np.mean(SAMPLE.negatives < 0))
    assert mirrored.ratio[::-1] == pytest.approx(1 / calibration.ratio)


def test_it_survives_being_stored_as_arrays():
    calibration = calibrate(SCORES, POSITIVE)
    (restored,) = _split("calibration", Calibration, _joined("calibration", [calibration]))
    np.testing.assert_equal(asdict(restored), asdict(calibration))
    assert type(restored.threshold) is int


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, np.nan, 0, 0], [1, 1, 0, 0]), "1 of 4 are NaN"),
        (([1, 0, 0], [1, 0, 0]), "at least 2 positive and 2 negative examples, but has 1 and 2"),
        (([1, 1], [1, 1]), "but has 2 and 0"),
        (([1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 1, 1]), "but has 1 and 2"),
        (([1, 1, 0, 0], [1, 1, 0, 0], [1, -1, 1, 1]), "finite and not negative"),
        (([1, 1, 0, 0], [1, 1, 0]), "one entry per example"),
    ],
)
def test_unusable_examples_are_refused_with_the_reason(arguments, message):
    with pytest.raises(InputError, match=message):
        calibrate(*arguments)
