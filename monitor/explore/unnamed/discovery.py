"""What the cases in no issue are about, as named groups. It needs no model and no examples."""

import threading
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from monitor.cases.case import Case
from monitor.config import Settings
from monitor.explore.unnamed.naming import free_name, name_from, words_of
from monitor.explore.unnamed.topics import Topic, find_topics
from monitor.explore.unnamed.unassigned import Earlier, Unassigned, read_unassigned
from monitor.model.scorers.scorer import CaseBatch, Embed
from monitor.store.cases import cases
from monitor.store.engine.database import Db, Store
from monitor.store.examples import examples, fresh, issues
from monitor.store.examples.issues import Issue
from monitor.trends.method import in_force

TYPICAL_CASES = 10
"""So many are shown with a group, and become the first examples of an issue made from it."""
_CASES_SPELLED = 50
_LEAST_ACCEPTED = 3
# A grouping is made again once its days' cases have changed by this part, or after this long.
_STALE_PART = 0.01
_STALE_SECONDS = 3600

# A second request then finds the first one's vectors in the store, and does not encode them again.
_grouping = threading.Lock()


@dataclass(frozen=True)
class Discovered:
    name: str
    """No issue and no larger group has it."""
    description: str
    words: list[str]
    cases: int
    """Estimated from the sample."""
    share: float
    """Of all the days' cases, in an issue or not."""
    members: list[Case]
    """Its cases in the sample, the most typical first."""
    tracked: Issue | None
    """An issue that the model does not have yet, most of whose accepted cases lie here."""

    @property
    def typical(self) -> list[Case]:
        return self.members[:TYPICAL_CASES]


@dataclass(frozen=True)
class Discovery:
    among: Unassigned
    groups: list[Discovered]
    """The largest first. No case is in two."""

    @property
    def ungrouped(self) -> int:
        """How many cases are in no issue and in no group."""
        return max(round(self.among.in_no_issue) - sum(group.cases for group in self.groups), 0)


@dataclass(frozen=True)
class _Kept:
    """The last grouping. It takes seconds, and each new case would draw another sample."""

    asked: object
    model: int | None
    cases: int
    share: float
    made: float
    ids: list[str]
    texts_hash: int
    """Nothing is shown from it once one of its cases has been forgotten."""
    topics: list[tuple[Topic, list[str]]]
    """Each with its words."""

    def sample(self, db: Db, asked: object, now: float) -> list[Case] | None:
        """If the question is the same, and none of its cases has changed."""
        if asked != self.asked or now > self.made + _STALE_SECONDS:
            return None
        stored = cases.by_id(db, self.ids)
        sample = [stored[id_].case for id_ in self.ids if id_ in stored]
        return sample if hash(tuple(case.text for case in sample)) == self.texts_hash else None

    def stands_for(self, model: int | None, count: int) -> bool:
        return model == self.model and abs(count - self.cases) <= _STALE_PART * self.cases


_kept: WeakKeyDictionary[Store, _Kept] = WeakKeyDictionary()


def discover(
    store: Store,
    settings: Settings,
    first_day: int | None = None,
    last_day: int | None = None,
    *,
    now: float,
    embed: Embed | None = None,
) -> Discovery | None:
    """None if these days have no case with text. Blocks for seconds, and longer with `embed`."""
    with store.reading() as db:
        chosen = in_force(db, settings.trends), bool(embed), settings.seed
        asked = first_day, last_day, fresh.revision(db), chosen
        kept = _kept.get(store)
        earlier = kept.sample(db, asked, now) if kept else None

        def drawn_before(model: int | None, count: int) -> Earlier | None:
            if kept and earlier is not None and kept.stands_for(model, count):
                return Earlier(earlier, kept.share)
            return None

        if (among := read_unassigned(db, settings, first_day, last_day, now, drawn_before)) is None:
            return None
        by_name = {issue.name: issue for issue in issues.listed(db)}
        sampled = {case.id for case in among.sample}
        accepted: dict[Issue, set[str]] = {}
        for example in examples.read(db, of_cases=sampled):
            for name in example.labels:
                accepted.setdefault(by_name[name], set()).add(example.id)
        taken = issues.names_in_use(db)
    if not kept or among.sample is not earlier:
        kept = _kept[store] = _group(among, asked, embed, settings.seed, now)

    groups = []
    for topic, words in kept.topics:
        members = [among.sample[at] for at in topic.members]
        taken.append(name := free_name(name_from(words), taken))
        count = among.in_no_issue * len(members) / len(among.sample)
        share, tracked = count / max(among.cases, 1), _tracked(members, accepted)
        groups.append(
            Discovered(name, ", ".join(words), words, round(count), share, members, tracked)
        )
    return Discovery(among, groups)


def _group(among: Unassigned, asked: object, embed: Embed | None, seed: int, now: float) -> _Kept:
    texts, others = (CaseBatch(each).texts for each in (among.sample, among.assigned))
    with _grouping:
        topics = find_topics(texts, others, embed, seed)
    worded = [
        (topic, words)
        for topic in topics
        if (words := words_of(topic.keys, [texts[at] for at in topic.members[:_CASES_SPELLED]]))
    ]
    ids, share = [case.id for case in among.sample], among.in_no_issue / max(among.cases, 1)
    return _Kept(asked, among.model, among.cases, share, now, ids, hash(tuple(texts)), worded)


def _tracked(members: Collection[Case], accepted: Mapping[Issue, set[str]]) -> Issue | None:
    ids = {case.id for case in members}
    inside = Counter({issue: len(own & ids) for issue, own in accepted.items()})
    for issue, count in inside.most_common():
        if count >= _LEAST_ACCEPTED and 2 * count > len(accepted[issue]):
            return issue
    return None
