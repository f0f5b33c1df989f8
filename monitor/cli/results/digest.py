"""`monitor digest`."""

import json
import time
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli.options import ConfigOption, Period, StoreOption, connect, parse_day, read_settings
from monitor.cli.output import say
from monitor.errors import MonitorError, UsageError

if TYPE_CHECKING:
    from monitor.config import Settings


def digest(
    period: Annotated[Period, typer.Option(help="The newest complete one is told.")] = "week",
    end: Annotated[
        str | None, typer.Option("--to", metavar="DAY", help="The one that had ended by this day.")
    ] = None,
    send: Annotated[
        str | None,
        typer.Option(metavar="RECEIVER", help="Send it there now, besides any that is scheduled."),
    ] = None,
    form: Annotated[
        Literal["table", "json"], typer.Option("--format", help="How to print it.")
    ] = "table",
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Say in a few sentences what changed, what it cost, what is new and which fixes worked."""
    from monitor.alerts.digest.content import newest_period, read_digest
    from monitor.alerts.digest.plain import RANKING_HEADING, as_json, ranked, sentence
    from monitor.trends.history import require_history

    settings, last_day = read_settings(config, store), parse_day("--to", end)
    if send is not None:
        if form != "table":
            raise UsageError("--send prints no digest, so leave out --format.")
        _send(settings, send, period, last_day)
        return
    with connect(settings) as opened, opened.reading() as db:
        history = require_history(db)
        days = newest_period(history, period, last_day)
        found, words = read_digest(history, settings, period, days)
    if form == "json":
        print(json.dumps(as_json(found, words, settings.web.base_url), indent=2))
        return
    told = [f"- {sentence(line, words)}" for line in found.lines]
    ranking = ["", RANKING_HEADING, *ranked(found)] if found.ranking else []
    for line in [f"{found.title}, against the {len(days)} days before.", "", *told, *ranking]:
        say(line)


def _send(settings: "Settings", name: str, period: Period, last_day: int | None) -> None:
    from monitor.alerts.digest.sending import digest_message
    from monitor.alerts.receivers.configured import open_receivers
    from monitor.trends.history import require_history

    able = {each.label: each for each in settings.receivers if each.takes_digests}
    if name not in able:
        raise UsageError(
            f"There is no Slack, webhook or e-mail receiver {name!r}. "
            f"The settings have: {', '.join(able) or 'none'}."
        )
    with connect(settings) as opened, opened.reading() as db:
        history = require_history(db)
        message = digest_message(history, settings, able[name], period, time.time(), last_day)
    alone = settings.model_copy(update={"receivers": [able[name]]})
    reply = open_receivers(alone)[name].send(message, time.time())
    if not reply.accepted:
        raise MonitorError(f"The digest did not reach {name}: {reply.description}.")
    say(f"{name}: delivered, {reply.description}")
