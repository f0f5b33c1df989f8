"""What each page asks of the service as it loads, and how long that takes."""

import time
from collections.abc import Sequence
from datetime import date, timedelta

import httpx


def requests_by_page() -> dict[str, list[str]]:
    """Each page's paths, for a store made from `scale_input`."""
    day = date.today() - timedelta(days=10)
    week = f"from={day - timedelta(days=6)}&to={day}"
    issue = ["bases", "issues/1", "events", "overview?issue=1", "trends?issue=1"]
    issue += ["issues/1/alerts", "issues/1/audits"]
    models = ["method", "training", "models", "examples/days", "models/2", "scorer"]
    pages = {
        "the overview": ["overview", "alerts/open", "method", "segments"],
        "the overview of a segment": ["overview?segment=os%3D(other)"],
        "an issue's page": issue,
        "compare": ["events", "compare"],
        "the digest": ["digest"],
        "discover": ["discover"],
        "models": models,
        "data": ["uploads", "rejects", "sources", "bases", "segments"],
        "tags": ["tags", "issues"],
    }
    panels = {
        "the segment table": ["segments/table?field=os"],
        "the cases behind a week": [f"behind?issue=1&{week}"],
        "the list of issues, for a menu or a parent's line": ["issues"],
        "alerts": ["alerts/open", "alerts", "silences"],
        "emerging": ["emerging"],
        "labelling cards": ["issues/1", "labelling/next?issue=1"],
        "labelling advice, after an answer": ["labelling/progress?issue=1"],
        "an audit's cards": [f"labelling/audit?issue=1&{week}"],
        "a search for a common word": ["search?q=firefox", "search/counts?q=firefox"],
        "a search for a word in under 1% of cases": ["search?q=printer", "search/counts?q=printer"],
        "a search for three words": [
            f"{path}?q=bookmarks+printer+android" for path in ("search", "search/counts")
        ],
    }
    asked = {name: ["status", *paths] for name, paths in pages.items()} | panels
    return {"a scrape": ["/metrics"]} | {
        name: [f"/api/{path}" for path in paths] for name, paths in asked.items()
    }


def seconds_to_load(client: httpx.Client, paths: Sequence[str]) -> float:
    """One request after another, though a browser sends some at once."""
    began = time.perf_counter()
    for path in paths:
        client.get(path).raise_for_status()
    return time.perf_counter() - began
