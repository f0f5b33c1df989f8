"""Turns tagged cases into examples, with no export in between."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from monitor.cases.case import Case
from monitor.cases.example import Drawn, Example, issue_key, rejoin_names
from monitor.cases.limits import MAX_EXAMPLES
from monitor.cases.tree import nearest_in, parents_in
from monitor.config import Settings
from monitor.errors import InputError
from monitor.pipeline.tags.listing import Tag, issues_by_key, places_of, tags_among
from monitor.prose import percent, plural
from monitor.store.cases import cases, tagged
from monitor.store.engine.database import Db, Store
from monitor.store.examples import examples, from_tags, issues, parents, span
from monitor.trends.method import in_force
from monitor.trends.tags.book import tag_span

USUAL_SAMPLE = 10_000
LEAST_CASES = 10
"""A rarer tag becomes an issue only if it is asked for."""
MOST_NEW_ISSUES = 50
NEARLY_ALL = 0.95
"""If so many of a period's cases are tagged, a sample of those is a sample of the stream."""


@dataclass(frozen=True)
class Taken:
    examples: list[Example]
    notes: list[str]
    """They name no flag, since both the commands and the pages show them."""


def take_examples(
    store: Store,
    settings: Settings,
    *,
    wanted: Collection[str] = (),
    none: Collection[str] = (),
    drawn: Drawn = "unknown",
    days: span.Span | None = None,
    dry_run: bool = False,
) -> Taken:
    """Keep a random sample of the tagged cases as examples, in place of those taken before.

    Its size is the setting input.sample, and its days are those of both the tags and the examples
    (or `days`). For `wanted` and `none`, see `choose_issues`. What a person or a file has said
    about a case stands. Raises InputError if there is nothing to take.
    """
    with store.reading() as db:
        chosen = in_force(db, settings.trends).tags
        room = MAX_EXAMPLES - examples.count(db) + from_tags.count(db)
        size = max(min(settings.input.sample or USUAL_SAMPLE, room), 1)
        days, zone = days or span.kept(db), settings.time_zone
        starts, stops = zip(places_of(tag_span(chosen), zone), places_of(days, zone), strict=True)
        places = max(starts), min(stops)
        sample = [each.case for each in tagged.sample(db, size, *places)]
        if not sample:
            raise InputError(
                "No case with text has tags on the days that are chosen."
                if tagged.exist(db)
                else "No stored case has tags. Bring them in with `monitor ingest --tags COLUMN`."
            )
        names, notes = choose_issues(db, sample, wanted, [*none, *(chosen.except_issues or ())])
        if not names:
            raise InputError(f"No tag that could be an issue is on {LEAST_CASES} cases or more.")
        if drawn == "unknown" and (share := share_tagged(db, sample)) >= NEARLY_ALL:
            drawn = "random"
        elif drawn == "unknown":
            notes.append(
                f"Only {percent(share)} of those days' cases are tagged, so these examples are "
                "not taken for a random sample."
            )
        new = as_examples(db, sample, with_parents(db, names), drawn)
    if dry_run:
        return Taken(new, notes)
    with store.writing() as db:
        issues.lock(db)
        if replaced := from_tags.remove(db):
            notes.append(f"They replace the {plural(replaced, 'example')} taken from tags before.")
        new = beneath(examples.read(db, with_retired=True), new)
        from_tags.add(db, new)
    return Taken(new, notes)


def choose_issues(
    db: Db, sample: Sequence[Case], wanted: Collection[str], none: Collection[str]
) -> tuple[set[str], list[str]]:
    """The names of the issues to judge tagged cases for, and notes on the tags that are left out.

    They are those `wanted`. Or else they are the issues that some tag means, and the commonest of
    the other tags; but no retired issue, and nothing that is named in `none`.
    """
    tags, by_key = tags_among(db, Counter(case.tags or () for case in sample)), issues_by_key(db)

    def meant(name: str) -> str:
        return issue_key(issue.name if (issue := by_key.get(issue_key(name))) else name)

    spellings = [*(tag.name for tag in tags), *issues.names(db).values()]
    wanted, none = (rejoin_names(list(names), spellings) for names in (wanted, none))
    if wanted:
        found = {meant(name): name for tag in tags for name in parents_in(tag.name)}
        found = {key: by_key[key].name if key in by_key else name for key, name in found.items()}
        found |= {meant(tag.name): _issue_name(tag) for tag in tags}
        if missing := [name for name in wanted if meant(name) not in found]:
            some = ", ".join(tag.name for tag in tags[:20]) or "none"
            raise InputError(f"No sampled case has the tag {missing[0]!r}. The commonest: {some}.")
        return {found[meant(name)] for name in wanted}, []
    barred = set(map(meant, none))
    tags = [tag for tag in tags if meant(tag.name) not in barred]
    known = {tag.issue.name for tag in tags if tag.issue and not tag.issue.retired}
    others = [tag for tag in tags if tag.issue is None]
    new = [tag.name for tag in others[:MOST_NEW_ISSUES] if tag.cases >= LEAST_CASES]
    rare = len(others) - len(new)
    return known | set(new), [f"Made no issue of the {plural(rare, 'rarest tag')}."] * bool(rare)


def with_parents(db: Db, names: Collection[str]) -> set[str]:
    """And the parents that they spell, which tags settle as well. No retired one comes back."""
    by_key, found = issues_by_key(db), {issue_key(name): name for name in names}
    for name in sorted(parents.spelled(db, names)):
        if (issue := by_key.get(issue_key(name))) is None:
            found.setdefault(issue_key(name), name)
        elif not issue.retired:
            found[issue_key(issue.name)] = issue.name
    return set(found.values())


def as_examples(
    db: Db, sample: Sequence[Case], names: Collection[str], drawn: Drawn
) -> list[Example]:
    """Each tagged case is a "yes" to the issues that its tags mean, and a "no" to the rest."""
    judged, by_key = frozenset(names), {issue_key(name): name for name in names}
    by_key |= {key: each.name for key, each in issues_by_key(db).items() if each.name in judged}
    labels = {
        tags: frozenset(by_key[key] for tag in tags if (key := nearest_in(tag, by_key)))
        for tags in {case.tags or () for case in sample}
    }
    # Held, so that they change no figure until a model is trained on them.
    return [
        Example(
            c.id,
            c.text or "",
            labels[c.tags],
            judged,
            drawn,
            stamp=c.stamp,
            segments=c.segments,
            held=True,
            scores=c.scores if c.text is None else {},
        )
        for c in sample
        if (c.text is not None or c.scores) and c.tags is not None
    ]


def beneath(standing: Sequence[Example], new: Sequence[Example]) -> list[Example]:
    """`new` without the judgements that `standing` has already made of the same cases."""
    judged: dict[str, set[str]] = defaultdict(set)
    for example in standing:
        judged[example.id] |= example.judged
    rest = (
        replace(each, labels=each.labels - own, judged=each.judged - own)
        if (own := judged.get(each.id))
        else each
        for each in new
    )
    return [each for each in rest if each.judged]


def _issue_name(tag: Tag) -> str:
    return tag.issue.name if tag.issue else tag.name


def share_tagged(db: Db, sample: Sequence[Case]) -> float:
    """Of the cases from the first of a sample in time order to its last."""
    start, stop = (sample[0].stamp.instant, 0), (sample[-1].stamp.instant + 1, 0)
    return tagged.tally(db, start, stop).total() / cases.count(db, start, stop)
