"""Which of a case's judgements stand, and what they say about issues that have been merged.

Judgements are stored as they were given, so a merge can be undone. A merged issue is "yes" where
any of its parts is, and "no" only where all of them are. Each function takes the rows of one case,
newest first.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

from sqlalchemy import Row

from monitor.cases.example import Drawn

Rows = Sequence[Row[Any]]


class Standing(NamedTuple):
    """What one row still says."""

    row: Row[Any]
    labels: Set[int]
    judged: Set[int]
    drawn: Drawn
    weight: float


class Merges:
    """The merges in force, from `issues.merge_chains`."""

    def __init__(self, chains: Mapping[int, Sequence[int]]) -> None:
        self._whole = {issue: chain[-1] for issue, chain in chains.items()}
        self.parts: dict[int, set[int]] = {}
        """For each issue that others were merged into, directly or not: those, and itself."""
        for issue, chain in chains.items():
            for target in chain[1:]:
                self.parts.setdefault(target, {target}).add(issue)
        self._wholes = [issue for issue in self.parts if self._whole[issue] == issue]
        self._merged = set().union(*self.parts.values())

    def widened(self, new: dict[str, Any], earlier: Rows) -> dict[str, Any]:
        """A row to insert, in which a merged issue's name stands for all of its parts.

        Its "no" is a "no" to each part. Its "yes" is to one of them, without saying which. That
        does not hold for a row that tells the parts apart, or that repeats a stored judgement.
        """
        judged, either_of = set(new["judged"]), {}
        for issue in self.parts.keys() & new["judged"]:
            others = self.parts[issue] - {issue}
            if not others.isdisjoint(new["judged"]) or _repeats(new, earlier, issue):
                continue
            if issue in new["labels"]:
                either_of[str(issue)] = sorted(others)
            else:
                judged |= others
        return new | {"judged": sorted(judged), "either_of": either_of or None}

    def standing(self, rows: Rows) -> list[Standing]:
        """For each issue the newest judgement, with a merged issue's in place of its parts'."""
        if len(rows) == 1 and not self._merged and not (row := rows[0]).either_of:
            # The usual case, without copying what may be a thousand issues.
            yes_and_judged = row.judged.intersection(row.labels), row.judged
            return [Standing(row, *yes_and_judged, row.drawn, row.weight)]
        found: dict[tuple[int, Drawn, float], Standing] = {}

        def keep(row: Row[Any], yes: set[int], judged: set[int], how: tuple[Drawn, float]) -> None:
            kept = found.get((row.number, *how)) or Standing(row, set(), set(), *how)
            found[row.number, *how] = Standing(row, kept.labels | yes, kept.judged | judged, *how)

        seen: set[int] = set()
        of_parts: dict[int, tuple[Row[Any], bool]] = {}
        for row in rows:
            judged, yes = set(row.judged) - seen, set(row.labels)
            for issue, others in _either_of(row).items():
                if any(self._whole[other] != self._whole[issue] for other in others):
                    judged.discard(issue)  # The merge was undone, so either issue may be meant.
                elif issue in judged:
                    judged |= set(others) - seen
                    yes.update(others)
            seen |= judged
            of_parts |= {issue: (row, issue in yes) for issue in judged & self._merged}
            if plain := judged - self._merged:
                keep(row, yes & plain, plain, (row.drawn, row.weight))
        for whole in self._wholes if of_parts else ():
            said = [of_parts[part] for part in self.parts[whole] if part in of_parts]
            is_complete = len(said) == len(self.parts[whole])
            accepting = [row for row, is_yes in said if is_yes]
            if accepting or is_complete:
                judging = [row for row, _ in said]
                newest = max(accepting or judging, key=lambda row: row.number)
                keep(newest, {whole} if accepting else set(), {whole}, _drawn(judging, is_complete))
        return list(found.values())


def overruled(rows: Rows) -> Iterator[int]:
    """The numbers of the rows that can never stand again, whatever is merged or parted."""
    seen: set[object] = set()
    for row in rows:
        either_of = _either_of(row)
        about = {(each, *either_of[each]) if each in either_of else each for each in row.judged}
        if about <= seen:
            yield row.number
        seen |= about


def _drawn(rows: Rows, is_complete: bool) -> tuple[Drawn, float]:
    """How a merged issue's example was drawn.

    It is a fair draw only if one draw judged every part. Of a sample that was judged for one part,
    only the "yes" answers stand, and as a fair sample they would put the share far too high.
    """
    ways = {(row.drawn, row.weight) for row in rows}
    if is_complete and len(ways) == 1:
        return ways.pop()
    kinds = {drawn for drawn, _ in ways}
    if "search" in kinds:
        return "search", 1.0
    return ("suggested" if kinds & {"suggested", "stratified", "ranked"} else "unknown"), 1.0


def _repeats(new: dict[str, Any], earlier: Rows, issue: int) -> bool:
    last = next((row for row in earlier if issue in row.judged), None)
    return (
        last is not None
        and issue not in _either_of(last)
        and (issue in last.labels) == (issue in new["labels"])
        and (last.drawn, last.weight) == (new["drawn"], new["weight"])
    )


def _either_of(row: Row[Any]) -> dict[int, list[int]]:
    return {int(issue): others for issue, others in (row.either_of or {}).items()}
