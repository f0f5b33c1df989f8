"""`monitor alerts`: list them, silence them, and see that they reach their receivers."""

import math
import re
import time
from dataclasses import asdict, fields
from datetime import date
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from monitor.cli.options import (
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    connect,
    parse_days,
    pass_to_subcommand,
    read_settings,
)
from monitor.cli.output import Row, note, note_if_made_up, print_listing, say
from monitor.errors import MonitorError, UsageError
from monitor.prose import plural

if TYPE_CHECKING:
    from monitor.store.engine.database import Db

app = typer.Typer()

IssueOption = Annotated[str | None, typer.Option("--issue", help="Only this issue.")]
RuleOption = Annotated[str | None, typer.Option("--rule", help="Only this rule, such as rise.")]

ReceiverArgument = Annotated[
    str | None, typer.Argument(metavar="[RECEIVER]", help="Default: every receiver.")
]
_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}


@app.callback(invoke_without_command=True)
def alerts(
    context: typer.Context,
    issue: IssueOption = None,
    rule: RuleOption = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="DAY", help="Only those open on or after it.")
    ] = None,
    end: Annotated[
        str | None, typer.Option("--to", metavar="DAY", help="Only those started by then.")
    ] = None,
    only_open: Annotated[bool, typer.Option("--open", help="Only those still open.")] = False,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """List the alerts that the rules give over the active model's whole history."""
    if context.invoked_subcommand:
        if any((issue, rule, start, end, only_open, form is not Format.table)):
            raise UsageError(f"Put the options after `{context.invoked_subcommand}`.")
        pass_to_subcommand(context, store, config)
        return

    from monitor.alerts.finder import unknown_bases, unknown_issues
    from monitor.alerts.listing import AlertRow, list_alerts, narrowed
    from monitor.cases.days import SECOND
    from monitor.trends.history import require_history

    _check_rule(rule)
    first, last = parse_days(start, end)
    settings = read_settings(config, store)
    with connect(settings) as opened, opened.reading() as db:
        history = require_history(db)
        note_if_made_up(db)
        for name in unknown_issues(history, settings):
            note(f"The settings name the issue {name!r}, which the model does not have.")
        for warning in unknown_bases(db, settings.alerts):
            note(warning)
        chosen = None if issue is None else [history.issue_named(issue)]
        found = list_alerts(db, settings, int(time.time() * SECOND), issue_ids=chosen)
    rows = [
        {
            key: str(value) if isinstance(value, date) else value
            for key, value in asdict(row).items()
        }
        for row in narrowed(found, rule, first, last, only_open=only_open)
    ]
    print_listing(rows, [field.name for field in fields(AlertRow)], form, _as_table)
    if not rows:
        note("No alerts.")


@app.command("test")
def send_test(
    name: ReceiverArgument = None,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Send a test alert to the receivers now, and say how each answered."""
    from monitor.alerts.receivers.configured import open_receivers, send_test_alert

    settings = read_settings(config, store)
    receivers = open_receivers(settings)
    if not receivers:
        raise UsageError("No receiver is configured. Add a [[receivers]] table to the settings.")
    if name is not None and name not in receivers:
        raise UsageError(f"There is no receiver {name!r}. There are: {', '.join(receivers)}.")
    failed = []
    for each in [name] if name else receivers:
        reply = send_test_alert(each, receivers[each], settings.time_zone, time.time)
        say(f"{each}: {'delivered' if reply.accepted else 'failed'}, {reply.description}")
        if not reply.accepted:
            failed.append(each)
    if failed:
        raise MonitorError(f"The test alert did not reach {', '.join(failed)}.")


@app.command()
def silence(
    duration: Annotated[str, typer.Argument(help="Such as 90m, 12h, 3d or 2w.")],
    issue: IssueOption = None,
    rule: RuleOption = None,
    subject: Annotated[
        str | None, typer.Option(help='Only this open alert\'s topic or group, such as "group 12".')
    ] = None,
    reason: Annotated[str, typer.Option(help="A note for colleagues.")] = "",
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Tell no receiver of new or worse alerts for a time. Those still open are sent after it."""
    from monitor.cases.days import SECOND
    from monitor.store.alerts import silences
    from monitor.store.examples import issues

    _check_rule(rule)
    until = int((time.time() + _seconds(duration)) * SECOND)
    with connect(read_settings(config, store)) as opened, opened.writing() as db:
        issue_id = None if issue is None else issues.named(db, issue).id
        added = silences.add_silence(
            db, issue_id=issue_id, rule=rule, until=until, reason=reason, subject=subject
        )
    say(f"Silenced until {_moment(until)}. `monitor alerts unsilence {added.id}` ends it sooner.")


@app.command("silences")
def list_silences(
    form: FormatOption = Format.table, store: StoreOption = None, config: ConfigOption = None
) -> None:
    """List the silences in force."""
    from monitor.cases.days import SECOND
    from monitor.store.alerts import silences
    from monitor.store.examples import issues

    with connect(read_settings(config, store)) as opened, opened.reading() as db:
        names = issues.names(db)
        rows = [
            asdict(each) | {"issue": names.get(each.issue_id or 0), "until": _moment(each.until)}
            for each in silences.active_silences(db, int(time.time() * SECOND))
        ]
    print_listing(rows, ("id", "issue", "rule", "until", "reason", "subject"), form)
    if not rows:
        note("Nothing is silenced.")


@app.command()
def unsilence(
    number: Annotated[int, typer.Argument(metavar="ID", help="From `monitor alerts silences`.")],
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """End a silence."""
    from monitor.store.alerts import silences

    with connect(read_settings(config, store)) as opened, opened.writing() as db:
        silences.remove_silence(db, number)
    say(f"Silence {number} is over.")


@app.command()
def outbox(
    form: FormatOption = Format.table, store: StoreOption = None, config: ConfigOption = None
) -> None:
    """List the messages that have not reached their receiver, and why."""
    from monitor.store.alerts.outbox import waiting_messages

    with connect(read_settings(config, store)) as opened, opened.reading() as db:
        rows = [
            vars(each) | {"queued": _moment(each.created_at), "alerts": len(each.alerts)}
            for each in waiting_messages(db)
        ]
    columns = ("receiver", "queued", "event", "alerts", "attempts", "refused", "error")
    print_listing(rows, columns, form)
    if not rows:
        note("The outbox is empty.")


@app.command()
def retry(
    name: ReceiverArgument = None,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Have the service send the failed and refused messages again now."""
    from monitor.store.alerts.outbox import send_again

    with connect(read_settings(config, store)) as opened, opened.writing() as db:
        count = sum(send_again(db, receiver) for receiver in _queues(db, name))
    say(f"{plural(count, 'message')} will be sent again.")


@app.command()
def dismiss(
    name: Annotated[str, typer.Argument(metavar="RECEIVER", help="From `monitor alerts outbox`.")],
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Delete the messages that a receiver has refused."""
    from monitor.store.alerts.outbox import dismiss_refused

    with connect(read_settings(config, store)) as opened, opened.writing() as db:
        count = sum(dismiss_refused(db, receiver) for receiver in _queues(db, name))
    say(f"Dismissed {plural(count, 'message')}.")


def _queues(db: "Db", name: str | None) -> list[str]:
    """The receivers that have messages in the outbox: all of them, or the one named."""
    from monitor.store.alerts.outbox import waiting_messages

    known = sorted({message.receiver for message in waiting_messages(db)})
    if name is not None and name not in known:
        raise UsageError(
            f"No message waits for {name!r}. The outbox has some for {', '.join(known) or 'none'}."
        )
    return known if name is None else [name]


def _as_table(row: Row) -> Row:
    shown = {column: row[column] for column in ("started", "ended", "rule", "summary")}
    return shown | {"ended": row["ended"] or "open"}


def _check_rule(rule: str | None) -> None:
    from monitor.config import Rule

    if rule is not None and rule not in get_args(Rule):
        raise UsageError(f"--rule is {rule!r}, which is not one of {', '.join(get_args(Rule))}.")


def _seconds(duration: str) -> float:
    """The length of a silence.

    >>> _seconds("1.5h")
    5400.0
    """
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([mhdw])", duration.strip().lower())
    seconds = float(match[1]) * _SECONDS[match[2]] if match else math.nan
    if not 0 < seconds <= 366 * _SECONDS["d"]:
        raise UsageError(f"{duration!r} should be a time of up to a year, such as 90m, 12h or 3d.")
    return seconds


def _moment(instant: int) -> str:
    from monitor.cases.days import to_datetime

    return f"{to_datetime(instant):%Y-%m-%dT%H:%M:%SZ}"
