"""The text of a made-up ticket."""

import itertools
import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib import resources
from random import Random
from typing import Any

_VAGUE_SHARE = 0.25
_WORDS_PER_TYPO = 25


def write_ticket(topics: Sequence[str], random: Random) -> str:
    """A subject line and a few sentences about `topics`, the first of which matters most."""
    phrases = _phrases()
    general = phrases["any"]

    def pick(templates: Sequence[str]) -> str:
        return random.choice(_expand(random.choice(templates)))

    subjects, sentences = general["subjects"], []
    for name in topics:
        topic = phrases["topics"][name]
        vague = topic["vague"] and phrases["vague"][random.choice(topic["vague"])]
        if vague and random.random() < _VAGUE_SHARE:
            sentences.append(pick(vague))
            continue
        sentences += [
            pick([each]) for each in random.sample(topic["clear"], random.choice([1, 1, 2]))
        ]
        if vague and random.random() < 0.3:
            sentences.append(pick(vague))
        if name == topics[0] and random.random() < 0.5:
            subjects = topic["subjects"]
    others = (topic for name, topic in phrases["topics"].items() if name not in topics)
    asides = general["asides"] + [topic["fine"] for topic in others if "fine" in topic]
    for aside in random.sample(asides, random.randrange(4)):
        sentences.insert(random.randint(0, len(sentences)), pick([aside]))
    if random.random() < 0.4:
        sentences.insert(0, pick(general["greetings"]))
    if random.random() < 0.6:
        sentences.append(pick(general["closings"]))
    return f"{pick(subjects)}\n{_typed(' '.join(sentences), random)}"


def _typed(text: str, random: Random) -> str:
    """As it comes from somebody in a hurry."""
    for _ in range(int(2 * random.random() * text.count(" ") / _WORDS_PER_TYPO + 0.3)):
        at = random.randrange(len(text) - 1)
        first, second = text[at], text[at + 1]
        if (first + second).isalpha():
            slip = random.choice([second + first, first, first + second + second])
            text = text[:at] + slip + text[at + 2 :]
    if random.random() < 0.5:
        text = (
            text.replace("cannot", "can't").replace("will not", "won't").replace("I have", "I've")
        )
    return text.lower() if random.random() < 0.12 else text


@cache
def _phrases() -> dict[str, Any]:
    return tomllib.loads(
        resources.files("monitor.demo").joinpath("phrases.toml").read_text("utf-8")
    )


@cache
def _expand(template: str) -> list[str]:
    """Every sentence that a template stands for.

    >>> _expand("{Hi|Hello}{ there|}.")
    ['Hi there.', 'Hi.', 'Hello there.', 'Hello.']
    """
    choices = [part.split("|") for part in re.split("[{}]", template)]
    return ["".join(parts) for parts in itertools.product(*choices)]
