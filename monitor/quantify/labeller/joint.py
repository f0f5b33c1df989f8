"""An issue's rank curve and its labeller's error rates, fitted together.

A case of rank r is about the issue (y = 1) with the curve's chance π(r), and the labeller then
answers z with the chance e(z | y, r) of error_rates.py. The likelihood of a case is

    π(r)·e(z | 1, r) + (1 − π(r))·e(z | 0, r)      if only the labeller answered
    the one term for its y                          if a person checked it

Cases are chosen for checking by r and z alone, never by y, so the choice drops out of the
posterior and no weights are needed. That leaves it free to go where a check tells the most. The
unchecked answers count too: without them, error rates measured on such checks would be biased.

The posterior is sampled by Gibbs steps with the unknown y as latent data. Its spread holds the
doubt about the error rates, which so reaches the curve's `share_error`, and then every interval.
"""

from dataclasses import dataclass

import numpy as np

from monitor.quantify.histograms import Bools, Floats, Ints
from monitor.quantify.labeller.error_rates import (
    DRAWS,
    NO,
    UNANSWERED,
    UNSURE,
    YES,
    ErrorRates,
    RateFamily,
)
from monitor.quantify.rank_curve import CurveFamily, RankCurve

_WARM_UP, _SWEEPS = 60, 320
_NEGLIGIBLE = 1e-12
"""A curve that never gets this much posterior during the warm-up is left out, for speed."""
_UNSURE_PRIOR = (0.5, 2.0)
"""Of the beta distribution for each class's chance of "unsure"."""


@dataclass(frozen=True, eq=False)
class Answers:
    """Arrays have an entry per case. No case was chosen for what a person would say of it."""

    scores: Floats
    """Held out."""
    said: Ints
    """The labeller's NO, YES or UNSURE, or UNANSWERED."""
    truth: Ints
    """A person's NO or YES, or UNANSWERED."""
    labeller: Ints
    """Which labeller answered, from 0. Each has error rates of its own."""


@dataclass(frozen=True, eq=False)
class JointFit:
    curve: RankCurve
    rates: list[ErrorRates]
    """For each labeller."""
    shares: Floats
    """(sweeps,): draws of the issue's share of the stream."""
    chances: Floats
    """(sweeps, cases): that each case is about the issue, given its answers and that draw."""

    @property
    def worth_checking(self) -> Floats:
        """(cases,): how much checking a case would take off the variance of the share.

        An answer y with the chance p(θ) is expected to remove cov(share, p)² / var(y).
        """
        chance = self.chances.mean(axis=0)
        covariance = (self.shares - self.shares.mean()) @ self.chances / len(self.shares)
        worth: Floats = covariance**2 / np.maximum(chance * (1 - chance), 1e-6)
        return worth


def fit_jointly(stream: Floats, answers: Answers, seed: int) -> JointFit:
    """`stream` has the held-out scores of a uniform sample of the cases."""
    rng, family = np.random.default_rng(seed), CurveFamily.over(stream)
    knots, ranks = family.knots, family.log_ranks(answers.scores)
    # (knots, cases): each case is shared between the two knots around it.
    place = np.array([np.interp(ranks, knots, only) for only in np.eye(len(knots))])
    log_odds = np.log(family.curves / (1 - family.curves))
    if_all_no = family.log_prior + np.log1p(-family.curves) @ place.sum(axis=1)
    rate_families = [RateFamily.of(truth, knots) for truth in (NO, YES)]
    by_labeller = [
        np.flatnonzero((answers.labeller == each) & (answers.said != UNANSWERED))
        for each in range(answers.labeller.max(initial=0) + 1)
    ]
    places = [place[:, rows] for rows in by_labeller]

    checked = answers.truth != UNANSWERED
    about = np.where(checked, answers.truth, answers.said) == YES
    kept, best = np.arange(len(log_odds)), np.zeros(len(log_odds))
    posterior, shares, chances = np.zeros(len(log_odds)), np.zeros(_SWEEPS), []
    rates = np.zeros((len(by_labeller), _SWEEPS, 2, 3))
    for sweep in range(-_WARM_UP, _SWEEPS):
        if sweep == 0:
            kept = np.flatnonzero(best > _NEGLIGIBLE)
            log_odds, if_all_no = log_odds[kept], if_all_no[kept]
        # 1. The curve, given every case's y.
        given = _normalised(if_all_no + log_odds @ (place @ about))
        curve = kept[_draw(given, rng)]
        chance = family.curves[curve] @ place
        # 2. Each labeller's error rates, given the same.
        for own, rows, own_place in zip(rates, by_labeller, places, strict=True):
            said = answers.said[rows]
            own[sweep] = _draw_rates(rate_families, own_place, said, about[rows], rng)
            of_said = ErrorRates(own[sweep][None]).chances(ranks[rows])[0]
            if_no, if_yes = of_said[:, said, np.arange(len(rows))]
            chance[rows] /= chance[rows] + (1 - chance[rows]) * if_no / if_yes
        # 3. The y of each unchecked case, given both.
        chance = np.where(checked, answers.truth, chance)
        about = rng.random(len(chance)) < chance
        if sweep < 0:
            best = np.maximum(best, given)
        else:
            posterior[kept] += given / _SWEEPS
            shares[sweep] = family.shares[curve]
            chances.append(chance)

    # A case that is half likely is worth a quarter of one that is known to be positive.
    accepted = round(float((np.mean(chances, axis=0) ** 2).sum()))
    return JointFit(
        family.curve(posterior, accepted, len(ranks)),
        [ErrorRates(own[:: _SWEEPS // DRAWS]) for own in rates],
        shares,
        np.array(chances),
    )


def choose_checks(fit: JointFit, unchecked: Ints, count: int, seed: int) -> Ints:
    """Which of the `unchecked` cases a person should answer next.

    Half of each case's chance is its worth to the share. The other half is the doubt about the case
    itself, since a wrong label also misleads the scorer. Drawing by chance, and not from the top,
    spreads a batch over cases that tell different things.
    """
    chance = fit.chances.mean(axis=0)[unchecked]
    parts = fit.worth_checking[unchecked] + 1e-18, chance * (1 - chance) + 1e-9
    weight = sum(part / part.sum() for part in parts)
    waits = np.random.default_rng(seed).exponential(size=len(unchecked)) / weight
    return unchecked[np.argsort(waits)[:count]]


def _draw_rates(
    families: list[RateFamily],
    place: Floats,
    said: Ints,
    about: Bools,
    rng: np.random.Generator,
) -> Floats:
    """(2, 3): one of `ErrorRates.draws`."""
    drawn = np.zeros((2, 3))
    for truth, family in enumerate(families):
        own = about == truth
        wrong, right = own & (said == 1 - truth), own & (said == truth)
        counts = place @ wrong, place @ right
        drawn[truth, :2] = family.parameters[_draw(_normalised(family.log_posterior(*counts)), rng)]
        unsure = np.array([(own & (said == UNSURE)).sum(), (wrong | right).sum()])
        drawn[truth, 2] = np.clip(rng.beta(*(unsure + _UNSURE_PRIOR)), 1e-6, 1 - 1e-6)
    return drawn


def _normalised(log_weights: Floats) -> Floats:
    weights = np.exp(np.maximum(log_weights - log_weights.max(), -50))
    return weights / weights.sum()


def _draw(chances: Floats, rng: np.random.Generator) -> int:
    return int(np.searchsorted(chances.cumsum()[:-1], rng.random()))
