"""The stage that looks for emerging issues, newest day first, and raises those that surge now."""

from monitor.cases.days import Clock, day_at, day_start, to_date
from monitor.config import Settings
from monitor.explore.unnamed import scanning
from monitor.explore.unnamed.groups import Group, describe, stored_groups
from monitor.explore.unnamed.waves import WAVE_DAYS
from monitor.pipeline.stage import LeasedStage
from monitor.store.alerts.conditions import Condition, raise_condition
from monitor.store.engine.database import Db, Store
from monitor.store.examples import issues
from monitor.store.search import search_queue
from monitor.store.search.emerging import Scan
from monitor.store.workers import leases

_LEASE_SECONDS = 300
_ROUND_SECONDS = 60
_GAP_SECONDS = 0.02
_IDLE_SECONDS = 5.0
_QUOTED_CASES = 3
_QUOTED_CHARACTERS = 200


class Scanner(LeasedStage):
    name = "scan"

    def __init__(self, store: Store, settings: Settings, clock: Clock) -> None:
        super().__init__(store, clock)
        self._settings = settings
        self._due: list[Scan] = []
        self._known: scanning.Wordings = {}
        self._newest_seq = 0
        self._next_round = float("-inf")

    def step(self) -> float:
        """Scan one day."""
        now = self._clock()
        if not self._settings.emerging.enabled or not self._keep_leading(_LEASE_SECONDS):
            return _IDLE_SECONDS
        if now >= self._next_round:
            self._plan_round(now)
        if not self._due:
            self._known.clear()
            return _IDLE_SECONDS
        scan = self._due.pop()
        with self._store.reading() as db:
            found = scanning.scan_day(db, scan.day, self._settings, self._known)
        yesterday = day_at(now, self._settings.time_zone) - 1
        with self._store.writing() as db:
            leases.require(db, self.name, self._holder)
            scanning.save_scan(db, scan, found, keep_faded=scan.day >= yesterday)
            if found and scan.day >= yesterday:
                for group in stored_groups(db):
                    if group.last_day >= yesterday:
                        raise_condition(db, _condition(db, group, self._settings))
        return _GAP_SECONDS

    def _plan_round(self, now: float) -> None:
        with self._store.reading() as db:
            newest = search_queue.newest_seq(db)
            self._due = scanning.scans_due(
                db, self._settings, now, has_arrivals=newest != self._newest_seq
            )
        self._known.clear()
        self._newest_seq = newest
        # The first cases of an empty store need not wait a whole round.
        self._next_round = now + (_ROUND_SECONDS if newest else 0)


def _condition(db: Db, group: Group, settings: Settings) -> Condition:
    latest = max(group.surges, key=lambda stored: (stored.day, stored.surge.strength))
    surge, described = latest.surge, describe(db, latest.surge)
    span = "on" if surge.days == 1 else f"in the {surge.days} days to"
    did, before = ("is climbing", "months") if surge.days == WAVE_DAYS else ("has surged", "weeks")
    summary = (
        f"{surge.cases:,} cases {span} {to_date(latest.day)} ({surge.share:.1%} of all) share "
        f"wording that {did}; the {before} before would predict {surge.expected:,.0f}."
    )
    if described.issue is not None:
        summary += f" They fall within {issues.get(db, described.issue).name}."
    summary += f" This is {group.subject}."
    quotes = [(case.text or "")[:_QUOTED_CHARACTERS] for case in described.cases[:_QUOTED_CASES]]
    return Condition(
        rule="emerging",
        subject=group.subject,
        summary=summary,
        until=day_start(group.last_day + 1 + settings.alerts.quiet_days, settings.time_zone),
        page=f"/emerging?day={to_date(latest.day)}&group={group.id}",
        quotes=("Words: " + ", ".join(described.words), *quotes),
    )
