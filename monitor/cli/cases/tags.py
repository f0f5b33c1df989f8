"""monitor tags"""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from monitor.cli.models.examples import split_names
from monitor.cli.options import (
    ConfigOption,
    Format,
    FormatOption,
    StoreOption,
    connect,
    parse_days,
    read_settings,
)
from monitor.cli.output import note, print_listing, say
from monitor.prose import plural

if TYPE_CHECKING:
    from monitor.pipeline.tags.listing import TagListing

_TAGS_IN_TABLE = 50


def tags(
    counted: Annotated[
        bool | None,
        typer.Option(
            "--counted/--not-counted",
            help="Count a tagged case as its tags say, and estimate only the rest.",
        ),
    ] = None,
    first: Annotated[
        str | None, typer.Option("--from", metavar="DAY", help="Earlier cases count as untagged.")
    ] = None,
    last: Annotated[
        str | None, typer.Option("--to", metavar="DAY", help="Later cases count as untagged.")
    ] = None,
    all_days: Annotated[bool, typer.Option("--all-days", help="Lift --from and --to.")] = False,
    excepted: Annotated[
        list[str] | None,
        typer.Option(
            "--except", metavar="A,B", help='Always estimate these issues; "" names none.'
        ),
    ] = None,
    form: FormatOption = Format.table,
    store: StoreOption = None,
    config: ConfigOption = None,
) -> None:
    """List the tags that cases carry from their help desk, or choose how they count.

    The choice is kept in the store, for every command, page and worker. It needs no retraining.
    """
    from monitor.cases.days import to_date
    from monitor.pipeline.tags.choosing import keep_tag_settings
    from monitor.pipeline.tags.listing import list_tags

    settings = read_settings(config, store)
    days = parse_days(first, last, all_days=all_days)
    changes: dict[str, Any] = {} if counted is None else {"counted": counted}
    for name, day in zip(("first_day", "last_day"), days, strict=True):
        if all_days or day is not None:
            changes[name] = None if day is None else to_date(day)
    if excepted:
        changes["except_issues"] = split_names(excepted) or None
    with connect(settings) as opened:
        if changes:
            keep_tag_settings(opened, settings.trends, changes)
        with opened.reading() as db:
            found = list_tags(db, settings)
    rows = [
        {"tag": tag.name, "cases": tag.cases, "issue": tag.issue and tag.issue.name}
        for tag in found.tags
    ]
    if form is not Format.table:
        print_listing(rows, ("tag", "cases", "issue"), form)
        return
    _print_summary(found)
    if rows:
        print_listing(rows[:_TAGS_IN_TABLE], ("tag", "cases", "issue"), form)
    if len(rows) > _TAGS_IN_TABLE:
        say(f"… and {len(rows) - _TAGS_IN_TABLE:,} more, which --format csv lists.")
    _print_advice(found)


def _print_summary(found: "TagListing") -> None:
    chosen = found.settings
    ends = (("from", chosen.first_day), ("to", chosen.last_day))
    days = "".join(f" {word} {day}" for word, day in ends if day)
    say(f"Tagged: {found.cases_with_tags:,} of {plural(found.cases, 'case')}{days}.")
    if chosen.counted:
        say("A tagged case counts as its tags say, and only the rest are estimated.")
    else:
        say("Tags are shown beside the estimates, and do not change them.")
    if found.excepted:
        say(f"Always estimated: {', '.join(issue.name for issue in found.excepted)}.")


def _print_advice(found: "TagListing") -> None:
    if not found.cases_with_tags:
        note("`monitor ingest FILE --tags COLUMN` keeps the categories that cases already have.")
    elif not any(tag.issue for tag in found.tags):
        note("No tag names an issue. `monitor train --from-tags` makes issues of them.")
    elif found.settings.counted and found.never_tagged:
        note(
            f"No tag names {', '.join(issue.name for issue in found.never_tagged)}, so every "
            "tagged case counts as a no. If the help desk has no such category, add --except NAME."
        )
