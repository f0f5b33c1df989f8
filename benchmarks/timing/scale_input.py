"""Files of any size for the speed and scale benchmarks, from the Firefox support texts."""

import json
import random
import re
import time
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec

from harness.data import read_stream

STREAM = "firefox_support"
YEARS = 3


@cache
def records() -> list[dict]:
    return read_stream(STREAM)


def many_labels(some: Sequence[dict], issues: int, *, narrow: bool = False) -> list[set[str]]:
    """The stream has too few labels, so its commonest are followed by "mentions this word".

    `narrow` passes over the very commonest of both, which leaves cases in no issue.
    """
    labels = [{f"topic {label}" for label in record["labels"]} for record in some]
    words = [set(re.findall(r"[a-z]{5,}", record["text"].lower())) for record in some]
    topics, mentioned = (
        Counter(e for own in sets for e in sorted(own)) for sets in (labels, words)
    )
    names = [name for name, count in topics.most_common() if count > 0.025 * len(some)]
    words_by_use = [word for word, _ in mentioned.most_common()]
    kept = set((names[3:] + words_by_use[200:] if narrow else names + words_by_use)[:issues])
    return [(own | said) & kept for own, said in zip(labels, words, strict=True)]


def write_examples(path: Path, examples: int, issues: int, *, narrow: bool = False) -> None:
    drawn = random.Random(0).sample(records(), examples)
    with path.open("w") as file:
        for record, labels in zip(drawn, many_labels(drawn, issues, narrow=narrow), strict=True):
            print(json.dumps({"text": record["text"], "labels": sorted(labels)}), file=file)


def write_cases(path: Path, cases: int, *, plain: bool = False) -> int:
    """Texts drawn at random, evenly spread over the years until now. Gives the bytes of text.

    Each ends in a word of its own, so that the vocabulary grows as a real one does. `plain`
    cases have no segments or tags.
    """
    rng, encode, text_bytes = random.Random(0), msgspec.json.Encoder().encode, 0
    span, now = YEARS * 365 * 86_400, int(time.time())
    with path.open("wb") as file:
        for number in range(cases):
            record = rng.choice(records())
            text = f"{record['text']} ref{number:x}"
            second = now - span + span * number // cases
            case = {
                "id": f"T-{number}",
                "timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second)),
                "text": text,
                "cost": round(rng.lognormvariate(2.5, 0.8), 2),
            }
            if not plain:
                case["segments"] = record.get("segments", {})
                case["tags"] = [f"topic {label}" for label in record["labels"]]
            file.write(encode(case) + b"\n")
            text_bytes += len(text.encode())
    return text_bytes
