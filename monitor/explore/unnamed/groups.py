"""Emerging issues: the surges of successive days joined into groups, and described for a person."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from monitor.cases.case import Case
from monitor.explore.unnamed.naming import words_of
from monitor.explore.unnamed.waves import WAVE_DAYS
from monitor.store.cases import cases
from monitor.store.engine.database import Db
from monitor.store.models import bins, models
from monitor.store.search import emerging
from monitor.store.search.emerging import StoredSurge, Surge

_LONGEST_PAUSE_DAYS = 7
_LEADING_TERMS = 10
_SHARED_CASES = 0.5
_CASES_READ = 50
_INSIDE_PROBABILITY = 0.3


@dataclass(frozen=True)
class Group:
    surges: tuple[StoredSurge, ...]
    """In order of day."""

    @property
    def id(self) -> int:
        """That of the surge found first, so it stays as the group grows in either direction."""
        return min(stored.number for stored in self.surges)

    @property
    def subject(self) -> str:
        """What its alert is known by."""
        return f"group {self.id}"

    @property
    def tracked_as(self) -> int | None:
        """The id of the newest issue that was made of it."""
        return max((each.tracked_as for each in self.surges if each.tracked_as), default=None)

    @property
    def first_day(self) -> int:
        return self.surges[0].day

    @property
    def last_day(self) -> int:
        return self.surges[-1].day

    @property
    def peak(self) -> StoredSurge:
        """The strongest surge. A sudden one comes before a wave, which it would be diluted in."""
        return max(self.surges, key=lambda one: (one.surge.days < WAVE_DAYS, one.surge.strength))


@dataclass(frozen=True)
class Description:
    words: list[str]
    cases: list[Case]
    """The most typical first. Empty once their text has been dropped."""
    issue: int | None
    """The known issue that the group sits in."""


def stored_groups(db: Db) -> list[Group]:
    """The group that surged last comes first."""
    groups = join_surges(emerging.surges(db))
    return sorted(groups, key=lambda group: (-group.last_day, -group.peak.surge.strength))


def join_surges(surges: Sequence[StoredSurge]) -> list[Group]:
    """Each surge, in order of day, continues the recent one that it is most like, if any."""
    groups: list[list[StoredSurge]] = []
    recent: list[tuple[StoredSurge, list[StoredSurge]]] = []
    for stored in surges:
        recent = [pair for pair in recent if stored.day - pair[0].day <= WAVE_DAYS]
        scores = [
            likeness(stored.surge, earlier.surge) if _follows(stored, earlier) else 0
            for earlier, _ in recent
        ]
        if any(scores):
            group = recent[scores.index(max(scores))][1]
        else:
            groups.append(group := [])
        group.append(stored)
        recent.append((stored, group))
    return [Group(tuple(group)) for group in groups]


def _follows(later: StoredSurge, earlier: StoredSurge) -> bool:
    """Whether the pause between two is at most a week, or the length of either's window."""
    longest_pause = max(_LONGEST_PAUSE_DAYS, later.surge.days, earlier.surge.days)
    return later.day - earlier.day <= longest_pause


def likeness(one: Surge, other: Surge) -> float:
    """0 for surges about different things. Alike ones share their cases or their leading terms."""
    in_both = len(set(one.seqs).intersection(other.seqs)) / min(len(one.seqs), len(other.seqs))
    terms = set(one.keys[:_LEADING_TERMS]).intersection(other.keys[:_LEADING_TERMS])
    same_words = len(terms) >= 2 or not terms.isdisjoint((one.keys[0], other.keys[0]))
    return in_both + len(terms) / _LEADING_TERMS if same_words or in_both >= _SHARED_CASES else 0.0


def describe(db: Db, surge: Surge) -> Description:
    """Words are read back from the cases, so those of forgotten cases are gone with them."""
    seqs = surge.seqs[:_CASES_READ]
    found = {stored.seq: stored.case for stored in cases.by_seq(db, seqs) if stored.case.text}
    typical = [found[seq] for seq in seqs if seq in found]
    words = words_of(surge.keys, [case.text or "" for case in typical])
    return Description(words, typical, _enclosing_issue(db, surge.seqs))


def _enclosing_issue(db: Db, seqs: Sequence[int]) -> int | None:
    info = models.in_state(db, "active")
    if info is None or not (rows := bins.read(db, info.number, seqs)):
        return None
    table = np.array([np.frombuffer(row, np.uint8) for row in rows.values()])
    candidates = []
    for column, issue in enumerate(models.load(db, info).issues):
        calibration = issue.calibration
        probability = issue.probability[table[:, column]].mean()
        # A large issue claims a good part of any group, so it must claim more than is usual.
        usual = issue.anchor.share(calibration)
        if not calibration.weak and probability >= usual + _INSIDE_PROBABILITY * (1 - usual):
            candidates.append((probability, issue.id))
    return max(candidates)[1] if candidates else None
