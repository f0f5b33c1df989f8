"""What the rules and the other stages say is wrong now, in one snapshot of the store."""

from collections.abc import Sequence

from msgspec.structs import replace

from monitor.alerts.finder import FoundEpisodes, issue_settings
from monitor.alerts.freshness import Freshness
from monitor.alerts.reconcile import AlertKey, Firing
from monitor.alerts.rules.episodes import Episode, is_rise
from monitor.alerts.rules.limits import LIMITED, PER_BASE, limits
from monitor.alerts.rules.together import Rising, leaders, led_by
from monitor.alerts.scorer import scorer_conditions
from monitor.alerts.wording.issue import is_ongoing, stories
from monitor.alerts.wording.segments import standout_segment
from monitor.alerts.wording.stream import made_up_prefix, no_data_details, stream_details
from monitor.cases.days import SECOND, day_at, to_date
from monitor.config import Settings
from monitor.explore.behind import likeliest_cases
from monitor.explore.unnamed.scanning import is_up_to_date
from monitor.prose import percent
from monitor.store import bases
from monitor.store.alerts.alerts import Alert, Details, last_resolved, open_alerts
from monitor.store.alerts.conditions import Condition, standing_conditions
from monitor.store.alerts.silences import active_silences
from monitor.store.engine.database import Db
from monitor.store.examples import issues
from monitor.trends.history import History
from monitor.trends.parents import tree_of

QUOTES = 3
QUOTE_LENGTH = 280
_EPISODIC = {"rise", "shift", "drift", "volume", *LIMITED}
"""The rules that end after some quiet days. The others end the moment that they stop."""
_ABOUT_THE_PIPELINE = {"rejects", "offsets", "source"}
"""These do not wait for a replay, which is just when they happen."""


class AlertContext:
    """Valid while `db` is open."""

    def __init__(
        self,
        db: Db,
        settings: Settings,
        now: float,
        history: History | None,
        found: FoundEpisodes,
        freshness: Freshness,
    ) -> None:
        self._db, self._settings, self._history, self._found = db, settings, history, found
        self._freshness = freshness
        own = issue_settings(history, settings.alerts) if history else {}
        retired = {issue.id for issue in issues.listed(db) if issue.retired}
        self._own = {issue_id: own[issue_id] for issue_id in own.keys() - retired}
        self._prefix = made_up_prefix(db)
        self.now = int(now * SECOND)
        self.today = history.today if history else day_at(now, settings.time_zone)
        self.model = history.number if history else None
        self._episodes: dict[AlertKey, tuple[int | None, Episode]] = {
            (episode.rule, "" if issue_id is None else str(issue_id)): (issue_id, episode)
            for issue_id, episodes in found.episodes.items()
            for episode in episodes
            if episode.ended is None and issue_id not in retired
        }
        standing = standing_conditions(db, self.now)
        standing += scorer_conditions(history, self.now) if history else []
        self._conditions: dict[AlertKey, Condition] = {
            (condition.rule, condition.subject): condition
            for condition in standing
            if condition.rule not in settings.alerts.off
        }
        keys = (*self._episodes, *self._conditions)
        self._led: dict[Rising, Rising] = {}  # `_firing` reads it while the leaders are found.
        due = [key for key in keys if not self._held_back(key)]
        self._led = self._leaders(due)
        self.firings = {k: self._firing(k) for k in due if self._episodes.get(k) not in self._led}

    def recently_resolved(self) -> dict[AlertKey, int]:
        resolved = last_resolved(self._db, self.today - 366, self._settings.alerts.quiet_days)
        return {key: day for key, day in resolved.items() if key[0] in _EPISODIC}

    def waits(self, alert: Alert) -> bool:
        if not self._judged(alert):
            return False
        fresh = self._freshness
        if alert.rule in _ABOUT_THE_PIPELINE:
            # Its condition lapses while the service is down, and the source must first look again.
            return fresh.starting
        if fresh.replaying or fresh.starting or (alert.rule, alert.subject) in self._episodes:
            return True
        if alert.rule == "no_data":
            return False
        if fresh.unheard or fresh.advancing:
            return True
        now = self.now / SECOND
        return alert.rule == "emerging" and not is_up_to_date(self._db, self._settings, now)

    def quiet_days(self, alert: Alert) -> int | None:
        lingers = alert.rule in _EPISODIC and self._judged(alert)
        return self._settings.alerts.quiet_days if lingers else None

    def details(self, key: AlertKey) -> Details:
        if condition := self._conditions.get(key):
            details = Details(condition.summary, condition.page)
        else:
            details = self._episode_details(*self._episodes[key])
        summary = self._prefix + details.summary
        return replace(details, summary=summary, labels_seen=self._firing(key).labels)

    def closing(self, alert: Alert) -> Details:
        about = "" if alert.issue is None else f" about {alert.issue}"
        summary = (
            f"{self._prefix}The {alert.rule} alert{about} of {to_date(alert.started)} is over."
        )
        if not self._judged(alert):
            summary += " Its issue is retired or gone from the model, or its rule is off."
        elif alert.rule in _EPISODIC and (last := self._last_day_before_a_pause()):
            summary += f" No case has come since {to_date(last)}, so it can no longer be judged."
        elif alert.issue_id is not None and self._lacks_scores():
            summary += " Recent cases have no scores, so it can no longer be judged."
        elif per := self._missing_base(alert):
            summary += f" There is no recent value of {per}, so it can no longer be judged."
        elif alert.issue_id is None:
            summary += f" It said: {alert.details.summary.removeprefix(self._prefix)}"
        elif (share := self._share_now(alert.issue_id)) is not None:
            summary += f" The issue is now {percent(share)} of cases"
            before = alert.details.share_before if alert.model == self.model else None
            summary += "." if before is None else f", against {percent(before)} before the alert."
        return replace(alert.details, summary=summary, label_page=None)

    def quotes(self, alert: Alert) -> Sequence[str]:
        key = (alert.rule, alert.subject)
        if key in self._conditions:
            return self._conditions[key].quotes
        if self._history is None or alert.issue_id is None or key not in self._episodes:
            return ()
        days, peak = self._history.days, self._episodes[key][1].peak
        first, last = days.start + peak.start, days.start + peak[-1]
        likeliest = likeliest_cases(self._db, alert.issue_id, first, last, QUOTES)
        return [" ".join((each.case.text or "").split())[:QUOTE_LENGTH] for each in likeliest]

    def _leaders(self, due: Sequence[AlertKey]) -> dict[Rising, Rising]:
        """For each firing that a parent's or a child's alert stands for, that one's episode."""
        if self._history is None or not (tree := tree_of(self._history)):
            return {}
        opened = {(alert.rule, alert.subject) for alert in open_alerts(self._db)}
        resolved, silences = self.recently_resolved(), active_silences(self._db, self.now)
        keys = {
            (issue_id, episode): key
            for key, (issue_id, episode) in self._episodes.items()
            if issue_id is not None and key in due
        }

        def may_lead(leader: Rising, other: Rising) -> bool:
            key, firing = keys[leader], self._firing(keys[leader])
            opens = firing.ongoing and (key not in resolved or firing.last_fired > resolved[key])
            # Whoever silences a child knows why its parent is up. The reverse does not hold.
            is_silenced = any(each.covers(leader[0], *key) for each in silences)
            hides = is_silenced and leader[0] in tree.above(other[0])
            return (key in opened or opens) and not hides

        return leaders(keys, tree, {each for each in keys if keys[each] in opened}, may_lead)

    def _held_back(self, key: AlertKey) -> bool:
        """Whether a firing must wait, because old cases are or may be still coming in."""
        fresh = self._freshness
        if key[0] in _ABOUT_THE_PIPELINE:
            return False
        if fresh.replaying or fresh.starting:
            return True
        if key[0] == "no_data":
            return fresh.arriving
        # While a source is down, other ways in may still show what is happening now.
        is_old = self._firing(key).last_active < self.today - 1 or self._last_day_before_a_pause()
        return bool(is_old) and (fresh.unheard or fresh.advancing)

    def _last_day_before_a_pause(self) -> int | None:
        """The newest day with cases, if that is before yesterday."""
        days = self._history.days if self._history else range(0)
        return days[-1] if days and days[-1] < self.today - 1 else None

    def _lacks_scores(self) -> bool:
        """Whether most of yesterday's cases are in no figure."""
        history, day = self._history, self.today - 1
        if history is None or day not in history.days:
            return False
        return 2 * history.unscored.get(day, 0) > history.volume()[day - history.days.start]

    def _missing_base(self, alert: Alert) -> str | None:
        """The name of a limit's base, if a gap in it is what ended the alert."""
        per = self._own[alert.issue_id].per if alert.issue_id and alert.rule in PER_BASE else None
        if not per:
            return None
        base, day = bases.find(self._db, per), alert.last_active + 1
        window = range(day - self._settings.trends.window_days + 1, day + 1)
        return per if base is None or base.first_gap(window) is not None else None

    def _judged(self, alert: Alert) -> bool:
        """Whether the alert's rule is still on, and its issue in the model and not retired."""
        if alert.issue_id is None:
            return alert.rule not in self._settings.alerts.off
        own = self._own.get(alert.issue_id)
        if own is None or alert.rule in own.off:
            return False
        return alert.rule not in LIMITED or alert.rule in limits(own)

    def _firing(self, key: AlertKey) -> Firing:
        if key in self._conditions:
            return Firing(None, None, self.today, self.today, self.today, 1.0)
        history, (issue_id, episode) = self._history, self._episodes[key]
        name = history.names[issue_id] if history and issue_id is not None else None
        rows = (episode.started, episode.last_fired, episode.last_active)
        started, last_fired, last_active = (self._found.first_day + row for row in rows)
        ongoing = history is None or is_ongoing(history, episode)
        labels = str(tuple(history.examples_revision)) if history and name else None
        if issue_id is not None and (others := led_by((issue_id, episode), self._led)):
            labels = f"{labels} {others}"  # So that the summary comes to name them.
        return Firing(
            issue_id, name, started, last_fired, last_active, episode.severity, ongoing, labels
        )

    def _episode_details(self, issue_id: int | None, episode: Episode) -> Details:
        history = self._history
        if history is None:
            return no_data_details(self._found.first_day, episode)
        if issue_id is None:
            return stream_details(history, self._settings, self._found, episode)
        (story,) = stories(history, self._settings, [issue_id])
        details = story.details(episode, led_by((issue_id, episode), self._led))
        rose = is_rise(episode.rule, episode.severity)
        if rose and (segment := standout_segment(history, story.issue, episode.peak)):
            named = "=".join(segment)
            summary = f"{details.summary} It stands out for {named}."
            return replace(details, summary=summary, segment=named)
        return details

    def _share_now(self, issue_id: int) -> float | None:
        history = self._history
        if history is None or not history.days:
            return None
        (story,) = stories(history, self._settings, [issue_id])
        stop = self.today + 1 - history.days.start
        return story.figures(range(stop - self._settings.trends.window_days, stop))[0]["share"]
