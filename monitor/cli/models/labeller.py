"""`monitor labeller`: a language model's answers to cards, and checking or withdrawing them."""

import time
from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.options import (
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    connect,
    parse_day,
    pass_to_subcommand,
    read_settings,
)
from monitor.cli.output import Row, note, print_listing, progress_bar, say
from monitor.errors import UsageError
from monitor.prose import plural

if TYPE_CHECKING:
    from collections.abc import Collection

    from monitor.trends.history import History

app = typer.Typer(help="Let a language model answer cards, and check or withdraw its answers.")
IssueArgument = Annotated[str, typer.Argument(metavar="ISSUE", help="The issue's name.")]

_CHECKS_AT_ONCE = 10


@app.callback(invoke_without_command=True)
def status(
    context: typer.Context,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    if context.invoked_subcommand:
        pass_to_subcommand(context, store, config, form)
        return
    from monitor.explore.labeller.client import NOT_CONFIGURED
    from monitor.explore.labeller.status import IssueStatus, status_of

    settings = read_settings(config, store)
    with connect(settings) as opened, opened.reading() as db:
        found = status_of(db, settings, time.time())
    spent = f"{found.requests_today:,} of today's {found.daily_budget:,} requests"
    note(f"{found.labeller} has used {spent}." if found.labeller else NOT_CONFIGURED)
    if found.trouble:
        note(f"Its last request failed: {found.trouble}.")
    rows = [asdict(each) | {"labellers": " ".join(each.labellers)} for each in found.issues]
    print_listing(rows, [field.name for field in fields(IssueStatus)], form, _table_row)
    for each in found.issues if form is Format.table else ():
        say(f"{each.issue}: {each.advice}")


@app.command()
def answer(
    issue: IssueArgument,
    description: Annotated[
        str | None, typer.Option(help="What the issue is about. A new name needs it.")
    ] = None,
    cards: Annotated[
        int | None, typer.Option(min=1, max=2000, help="How many answers it should have in all.")
    ] = None,
    train: Annotated[bool, typer.Option(help="Train a model afterwards.")] = True,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Have the labeller answer an issue's cards, and train for a first trend."""
    from monitor.cli.models.train import train_and_switch
    from monitor.pipeline.labeller.first_trend import answer_cards, described_issue

    settings = read_settings(config, store)
    with connect(settings) as opened:
        with opened.writing() as db:
            issue_id = described_issue(db, settings, issue, description)
        with progress_bar("Asking the labeller") as progress:
            answered = answer_cards(opened, settings, issue_id, cards, progress=progress, tell=note)
        say(f"{settings.labeller.model} has answered {plural(answered, 'card')} for {issue}.")
        if train:
            train_and_switch(opened, settings, activate=True)


@app.command()
def sample(
    day: Annotated[
        str | None, typer.Argument(metavar="[DAY]", help="By default, yesterday.")
    ] = None,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Have the labeller answer a day's sample, as the service does each day."""
    from monitor.cases.days import day_at, to_date
    from monitor.pipeline.labeller.daily import answer_sample
    from monitor.pipeline.models.refresh import refresh_live

    settings = read_settings(config, store)
    wanted = parse_day("DAY", day)
    wanted = day_at(time.time(), settings.time_zone) - 1 if wanted is None else wanted
    with connect(settings) as opened:
        answered = answer_sample(opened, settings, wanted, tell=note)
        refresh_live(opened, settings)
    say(f"The labeller answered {plural(answered, 'more case')} of {to_date(wanted)}.")


@app.command()
def check(
    issue: IssueArgument,
    count: Annotated[int, typer.Option(min=1, help="How many answers to check.")] = 100,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Answer some of the labeller's cases yourself, so that figures can allow for its errors."""
    from monitor.explore.labeller.cards import check_cards
    from monitor.explore.labeller.status import status_of
    from monitor.explore.labelling import Answer, judge
    from monitor.pipeline.meaning import embedder
    from monitor.store.examples import issues

    settings = read_settings(config, store)
    with connect(settings) as opened:
        with opened.reading() as db:
            found = issues.named(db, issue)
        embed = embedder(opened, settings) if found.description else None
        skipped: list[str] = []
        done, reply = 0, ""
        while done < count and reply != "q":
            limit, seed = min(count - done, _CHECKS_AT_ONCE), settings.seed
            cards = check_cards(
                opened, found.id, skip=skipped, limit=limit, seed=seed, now=time.time(), embed=embed
            )
            if not cards:
                note("No answer is left to check.")
                break
            for card in cards:
                if (reply := _ask(found.name, card.case.text or "")) == "q":
                    break
                if reply == "s":
                    skipped.append(card.case.id)
                    continue
                with opened.writing() as db:
                    judge(db, found.id, [Answer(card.case.id, reply == "y", card.drawn)])
                done += 1
        with opened.reading() as db:
            after = status_of(db, settings, time.time(), found.id).issues
    say(" ".join([f"You checked {plural(done, 'answer')}.", *(each.advice for each in after)]))


@app.command()
def withdraw(
    issue: Annotated[str | None, typer.Argument(metavar="[ISSUE]", help="Only its.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Only this model's.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every model label.")] = False,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """Withdraw model labels together. People's answers stay."""
    from monitor.pipeline.labeller import first_trend
    from monitor.store.examples import issues

    if everything == bool(issue or model):
        raise UsageError("Say what to withdraw: an issue, --model or both, or else --all.")
    with connect(read_settings(config, store)) as opened, opened.writing() as db:
        count = first_trend.withdraw(db, issues.named(db, issue).id if issue else None, model)
    say(f"Withdrew {plural(count, 'model label')}.")
    if count:
        say("A model that was trained on them rests on them until you run `monitor train`.")


def note_unchecked(history: "History", issue_ids: "Collection[int] | None" = None) -> None:
    from monitor.trends.known.model_labels import unchecked_issues

    if names := unchecked_issues(history, issue_ids):
        note(
            f"Figures for {', '.join(names)} rest on unchecked model labels. "
            "`monitor labeller check ISSUE` measures the labeller's errors."
        )


def _ask(issue: str, text: str) -> str:
    """The first letter of the reply. The end of the input quits."""
    for line in ["", *text.splitlines()]:
        say(line)
    while True:
        say(f"Is this case about {issue}? y(es), n(o), s(kip) or q(uit)")
        try:
            reply = input().strip().casefold()
        except (EOFError, RuntimeError):  # The second is for a standard input that is closed.
            return "q"
        if reply in ("y", "yes", "n", "no", "s", "skip", "q", "quit"):
            return reply[0]


def _table_row(row: Row) -> Row:
    shown = ("issue", "labellers", "yes", "no", "unsure", "unanswered", "checked", "overruled")
    return {name: row[name] for name in shown} | {"model labels": row["model_labels"]}
