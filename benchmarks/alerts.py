"""False alerts, sensitivity and real events, by the alert protocol.

docs/measurements/alerts.md has the results.

The rules' constants were chosen on draws 0 to 19 of firefox and msha. This reports on draws 20 to
29, and on two streams that had no part in the constants of `rise` and `shift`.
"""

import warnings
from collections import Counter
from tempfile import TemporaryDirectory

import numpy as np

from alert_protocol import alert_quapy
from alert_protocol import alert_trials as trials
from alert_protocol.alert_trials import HOUR
from harness.data import stream_path
from harness.scorecard import Scorecard
from harness.stored import ingest
from monitor.alerts.evaluator import Evaluator
from monitor.cases.days import DAY, SECOND
from monitor.config import AlertSettings, Settings
from monitor.model.frozen import IssueModel
from monitor.pipeline.models.training.retrain import add_examples, retrain
from monitor.quantify.histograms import Floats, Histograms, Ints
from monitor.store.alerts.alerts import open_alerts
from monitor.store.engine.database import open_store
from stream_protocol import protocol
from stream_protocol.protocol import day_of
from stream_protocol.stream_trials import Trial, run_trial

DRAWS = range(20, 30)
HOURLY_DRAWS = 3
TRIPLINGS_PER_ISSUE = 10
QUAPY_TRIPLINGS = 30
OTHER_STREAMS = ("reuters21578", "sip_tasks")
OUTAGE = "2022-01-13"
EVENTS = {
    "customize": ("2021-06-01", "2021-06-03"),
    "tabs": ("2021-06-01", "2021-06-03"),
    "fix-problems": (OUTAGE, OUTAGE),
    "websites": ("2021-03-10", "2021-03-11"),
}
MADE_UP_WEEKS = 156


def measure_stream(card: Scorecard, runs: list[Trial]) -> None:
    stream, rng = runs[0].stream, np.random.default_rng(1)
    card.heading(f"{stream.name}: {len(stream.issues)} issues, {len(runs)} draws")
    real = [trials.all_alerts(trial, stream.days) for trial in runs]
    shuffled = [trials.all_alerts(trial, rng.permutation(stream.days)) for trial in runs]
    years = trials.issue_years(stream) * len(runs)
    for dates, found, target in (("shuffled", shuffled, 0.5), ("real", real, 2)):
        by_rule = Counter(episode.rule for alerts in found for _, episode in alerts)
        name = f"alerts per issue-year, {dates} dates"
        if stream.name in protocol.ALERT_CUTS:
            card.at_most(name, by_rule.total() / years, target)
        else:
            card.note(name, by_rule.total() / years)
        for rule, count in by_rule.most_common():
            card.note(f"  {rule}", count / years)

    caught = [
        trials.caught(trial, tripling)
        for trial in runs
        for tripling in trials.triplings(stream, TRIPLINGS_PER_ISSUE, rng)
    ]
    name = "tripled issues caught within 7 days"
    if stream.name in protocol.ALERT_CUTS:
        card.at_least(name, 100 * np.mean(caught), 60, "%")
    else:
        card.note(name, 100 * np.mean(caught), "%")

    for name in EVENTS if stream.name == "firefox_support" else ():
        first, last = (day_of(day) - stream.first_day for day in EVENTS[name])
        hits = sum(
            any(n == name and first <= e.started <= last for n, e in found) for found in real
        )
        card.at_least(f"{name} alerts by {EVENTS[name][1]}", hits, len(runs) // 2 + 1, "draws")


def measure_quapy(card: Scorecard, trial: Trial) -> None:
    stream, per_year = trial.stream, trials.DEFAULTS.false_alerts_per_year
    card.heading(f"{stream.name}, one draw, beside QuaPy at {per_year} false alerts per issue-year")
    triplings = list(trials.triplings(stream, QUAPY_TRIPLINGS, np.random.default_rng(4)))
    rises = sum(episode.rule == "rise" for _, episode in trials.all_alerts(trial, stream.days))
    ours = np.mean([trials.caught(trial, each) for each in triplings])
    results = {"rise": (ours, rises / trials.issue_years(stream))}
    with warnings.catch_warnings(action="ignore"):
        for method in alert_quapy.METHODS:
            results[f"QuaPy's {method}"] = alert_quapy.measure(method, trial, triplings, per_year)
    for name, (caught, real) in results.items():
        card.note(f"{name}: tripled issues caught within 7 days", 100 * caught, "%")
        card.note(f"{name}: alerts per issue-year, real dates", real)


def measure_hourly(card: Scorecard, runs: list[Trial]) -> None:
    stream, rng = runs[0].stream, np.random.default_rng(2)
    card.heading(f"{stream.name}, hour by hour")
    hours = [trials.hour_of_alert(trial, "fix-problems", day_of(OUTAGE)) or 99 for trial in runs]
    card.at_most("the outage raises an alert, in the latest draw", max(hours), 11, ":00 UTC")
    card.at_most("the same through the store and the evaluator", live_hour(runs[0]), 11, ":00 UTC")

    some, times = runs[:HOURLY_DRAWS], trials.instants(stream)
    years = trials.issue_years(stream) * len(some)
    real = sum(trials.hourly_rises(trial, times) for trial in some)
    card.note("rise alerts per issue-year, real dates", real / years)
    for wanted in (trials.DEFAULTS.false_alerts_per_year, 3):
        settings = AlertSettings(false_alerts_per_year=wanted)
        count = sum(trials.hourly_rises(trial, rng.permutation(times), settings) for trial in some)
        card.at_most(f"the same on shuffled dates, set to {wanted}", count / years, wanted)


def live_hour(trial: Trial) -> int:
    """When the service's own stages open the outage's alert, as its cases come in."""
    stream, times = trial.stream, trials.instants(trial.stream)
    now = day_of(OUTAGE) * DAY
    with TemporaryDirectory() as folder:
        settings = Settings(store=f"{folder}/monitor.db")
        with open_store(settings) as store:
            ingest(store, stream.cases[: stream.before_cut])
            add_examples(store, protocol.as_examples(stream, trial.labelled))
            retrain(store, settings)
            evaluator, done = Evaluator(store, settings, lambda: now / SECOND), stream.before_cut
            for hour in range(24):
                due = int(np.searchsorted(times, now))
                ingest(store, stream.cases[done:due])
                evaluator.step()
                with store.reading() as db:
                    opened = {(alert.issue, alert.started) for alert in open_alerts(db)}
                if ("fix-problems", day_of(OUTAGE)) in opened:
                    return hour
                now, done = now + HOUR, due
    return 99


def measure_made_up(card: Scorecard, issues: list[IssueModel]) -> None:
    """Made-up days, whose cases score as the real models' examples did."""
    card.heading(f"made-up streams: {len(issues)} issues, {MADE_UP_WEEKS} weeks each")
    rng, days = np.random.default_rng(3), 7 * MADE_UP_WEEKS
    weekend = np.arange(days) % 7 >= 5
    years = len(issues) * days / 365.25

    def flat() -> Floats:
        return np.full(days, 0.1)

    calm = {
        "3 cases a day": (3, flat),
        "200 a day, the share tripled at weekends": (200, lambda: flat() * (1 + 2 * weekend)),
        "a million a day, the same weekends": (1e6, lambda: flat() * (1 + 2 * weekend)),
        "a million a day, the share off by 15% each day": (1e6, lambda: flat() * noise(0.15)),
        "a million a day, 5.0% becoming 5.1%": (1e6, lambda: np.repeat([0.05, 0.051], days // 2)),
    }

    def noise(spread: float) -> Floats:
        return rng.lognormal(0, spread, days)

    def daily(issue: IssueModel, per_day: float, shares: Floats) -> Histograms:
        cases = rng.poisson(per_day * np.where(weekend, 0.4, 1.24))
        return made_up_days(issue, cases, shares, rng)

    for name, (per_day, shares) in calm.items():
        count = sum(len(trials.changes(issue, daily(issue, per_day, shares()))) for issue in issues)
        card.at_most(f"alerts per issue-year: {name}", count / years, 0.5)

    count = sum(
        len(trials.changes(issue, daily(issue, 1e6, flat() * noise(0.3)))) for issue in issues
    )
    card.note("the same: a million a day, the share off by 30% each day", count / years)

    creep = np.interp(np.arange(days), [365, 730], [0.1, 0.2])
    for per_day in (200, 1e6):
        found = (trials.changes(issue, daily(issue, per_day, creep)) for issue in issues)
        hits = [any(365 <= episode.started <= 730 for episode in each) for each in found]
        name = f"10% creeping to 20% in a year is caught, {per_day:,.0f} a day"
        card.note(name, 100 * np.mean(hits), "%")


def made_up_days(
    issue: IssueModel, cases: Ints, shares: Floats, rng: np.random.Generator
) -> Histograms:
    positives, negatives = (
        side / side.sum() for side in (issue.calibration.positives, issue.calibration.negatives)
    )
    mix = shares[:, None] * positives + (1 - shares[:, None]) * negatives
    return Histograms.without_costs(rng.multinomial(cases, mix))


def main() -> None:
    card, issues = Scorecard(), []
    for name, cut in protocol.ALERT_CUTS.items():
        stream = protocol.load_stream(stream_path(name), cut)
        runs = [run_trial(stream, draw) for draw in DRAWS]
        measure_stream(card, runs)
        if name == "firefox_support":
            measure_hourly(card, runs)
        measure_quapy(card, runs[0])
        issues += runs[0].model.issues
    for name in OTHER_STREAMS:
        stream = protocol.load_stream(stream_path(name))
        measure_stream(card, [run_trial(stream, draw) for draw in DRAWS])
    measure_made_up(card, issues)
    card.exit()


if __name__ == "__main__":
    main()
