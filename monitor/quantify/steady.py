"""`steady`: quiet when nothing happens, and the full size of a change when something does."""

from typing import NamedTuple

import numpy as np

from monitor.quantify.anchor import Anchor
from monitor.quantify.calibration import Calibration
from monitor.quantify.histograms import Floats
from monitor.quantify.intervals import Z
from monitor.quantify.platt import sigmoid


class Shares(NamedTuple):
    """An entry per window: the estimate and its 95% interval."""

    share: Floats
    low: Floats
    high: Floats


_SHIFTS = np.linspace(-4, 4, 81)


def steady(cases: Floats, calibration: Calibration, anchor: Anchor) -> Shares:
    size = np.maximum(cases.sum(axis=1, keepdims=True), 1)
    odds = (calibration.log_ratio + anchor.level)[:, None] + _SHIFTS
    q, usual = sigmoid(odds), anchor.share(calibration)
    fit = cases @ np.logaddexp(0, odds) / size - np.log1p(usual * np.expm1(_SHIFTS))
    fit /= 1 / size + 1 / 300
    quiet = np.exp(-(_SHIFTS**2) / 0.02)
    change = _SHIFTS**2 * np.exp(-(_SHIFTS**2) / 2 / np.where(_SHIFTS > 0, 0.36, 1.44))
    change /= np.where(_SHIFTS > 0, 0.6, 1.2) ** 3
    prior = 0.8 * quiet / quiet.sum() + 0.2 * change / change.sum()
    weight = np.exp(fit - fit.max(axis=1, keepdims=True)) * prior
    weight /= weight.sum(axis=1, keepdims=True)
    x = cases @ q / size
    share = (weight * x).sum(axis=1)
    noise = (x - share[:, None]) ** 2 + cases @ (q * (1 - q)) / size * (1 / size + 1e-3)
    reach = Z * np.sqrt((weight * noise).sum(axis=1) + 0.007**2)
    return Shares(share, np.clip(share - reach, 0, 1), np.clip(share + reach, 0, 1))


def settle(calibration: Calibration, guess: Anchor, stream: Floats) -> Anchor:
    from monitor.quantify.platt import logit
    from monitor.quantify.probabilities import likelihood

    share = np.clip(likelihood(stream[None], calibration)[0], 1e-3, 1 - 1e-3)
    return Anchor(float(logit(share)), guess.level_variance, stream)
