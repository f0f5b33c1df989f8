"""A labelled case."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal
from unicodedata import normalize

from monitor.cases.case import Stamp
from monitor.cases.scores import Scores

Drawn = Literal["random", "stratified", "search", "suggested", "ranked", "unknown"]
"""How an example was chosen. Only the first two are a fair sample of the stream.

A "ranked" one was drawn by chance too, but mostly from the top of a ranking of the cases.
"""

UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
"""Control characters other than tab and newline, and those that override the text's direction."""


@dataclass(frozen=True)
class Example:
    id: str
    """Its case's id, or else a hash of its text. Examples of one id judge different issues."""
    text: str
    labels: frozenset[str]
    """The names of the issues that it is about."""
    judged: frozenset[str]
    """The names of the issues that it was judged for, labels included."""
    drawn: Drawn = "unknown"
    weight: float = 1.0
    """Importance weight: its chance in a uniform draw, divided by its chance in the real one."""
    stamp: Stamp | None = None
    segments: dict[str, str] = field(default_factory=dict)
    blank_in: str | None = field(default=None, compare=False)
    """If its only label was an empty cell that was read as "no issue", that file's name."""
    held: bool = field(default=False, compare=False)
    """Kept for the next training, but not to change the estimates before then."""
    labeller: str | None = None
    """If it is model-labelled, the model's name."""
    scores: Scores = field(default_factory=dict)
    """With these, its text may be empty."""


def unjudged(text: str) -> Example:
    """An example of which only the text is known."""
    return Example("", text, frozenset(), frozenset())


def issue_key(name: str) -> str:
    """Names that differ only in case, spacing or the way that they were typed are one issue.

    >>> issue_key(" Can’t  Log In.") == issue_key("can't login")
    True
    """
    folded = normalize("NFKC", printable(name[:1_000])).casefold()
    key = "".join(folded.replace("’", "'").split())
    return key.rstrip(".") or key


def printable(name: str) -> str:
    r"""A name without what a terminal would act on, or what would reverse the figures beside it.

    >>> printable("log\u202ein\x9b\x85fails")
    'login fails'
    """
    return UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "", name).strip()


def tidy_name(name: str) -> str:
    """Printable, on one line and with single spaces."""
    return " ".join(printable(name).split())


def rejoin_names(pieces: Sequence[str], known: Iterable[str]) -> list[str]:
    """Mends a list that was split at commas, where some of the `known` names hold a comma.

    Pieces that are all names by themselves stay apart.

    >>> rejoin_names(["Other", "misc", "Spam"], known=["Other, misc", "Spam"])
    ['Other, misc', 'Spam']
    """
    by_key = {issue_key(name): name for name in known}
    names, start = [], 0
    while start < len(pieces):
        name, end = pieces[start], start + 1
        for stop in range(start + 2, len(pieces) + 1):
            run = pieces[start:stop]
            whole = by_key.get(issue_key(",".join(run)))
            if whole and not all(issue_key(piece) in by_key for piece in run):
                name, end = whole, stop
        names.append(name)
        start = end
    return names
