"""Listing, renaming, moving, merging and retiring issues, and exporting their examples."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field, StrictInt

from monitor.cases.example import Example
from monitor.cases.limits import MAX_ISSUES
from monitor.cases.tree import Place, Tree
from monitor.pipeline.tags.following import follow_issues
from monitor.reading.labels import exported
from monitor.store.engine.database import Db, Store
from monitor.store.examples import examples, issues, parents
from monitor.store.labeller import answers
from monitor.store.models import models
from monitor.trends.parents import needing_training
from monitor.web.access import StoreDep
from monitor.web.api.downloads import CsvResponse, Download
from monitor.web.shapes import MAX_ID, Id, Number, Offset, Shape, Words

router = APIRouter(tags=["Issues"])

Parent = Annotated[StrictInt, Field(ge=0, le=MAX_ID)] | Words


class Issue(Shape):
    id: int
    name: str
    retired: bool
    """Left out of the next model."""
    merged_into: int | None
    """The issue that its examples count for. Bringing it back undoes the merge."""
    merged_for_good: bool
    """An earlier release merged it, which cannot be undone."""
    description: str | None
    """A sentence that says what it is about."""
    parent: int | None
    """The broader issue that it is a part of."""
    children: list[int]
    """The issues directly under it that are not retired."""
    is_group: bool
    """It became a parent with no meaning of its own, so it stands for its children together."""
    estimated: bool
    """The active model has it."""
    needs_training: bool
    """It has other issues below it than the active model learnt."""


class ListedIssue(Issue):
    short_name: str
    """Without the part that names its parent."""
    accepted: int
    """Examples that are about it, or about an issue below it."""
    rejected: int
    """Examples that were judged not to be."""


class Issues(Shape):
    total: int
    issues: list[ListedIssue]
    unnested: int
    """How many are at the top although their names spell a parent."""


class IssueChange(Shape):
    name: Words | None = None
    description: str | None = None
    """Null or a blank takes it away."""
    parent: Parent | None = None
    """The id or the name of a broader issue. A new name makes one, and null moves it to the top."""
    retired: bool | None = None


class Nested(Shape):
    moved: int


class Merge(Shape):
    into: Number


class JsonLinesResponse(Download):
    media_type = "application/x-ndjson"


@router.get("/issues")
def list_issues(
    store: StoreDep,
    retired: Annotated[bool, Query(description="Include the retired ones.")] = False,
    limit: Annotated[int, Query(ge=1, le=MAX_ISSUES)] = MAX_ISSUES,
    offset: Offset = 0,
) -> Issues:
    """The issues by name, with how many examples each has."""
    with store.reading() as db:
        found = [issue for issue in issues.listed(db) if retired or not issue.retired]
        (estimated, outdated), labelled = _in_model(db), parents.inherited_examples(db)
        tree, tracked = parents.tree(db), _tracked(db)
        short_names = parents.short_names(db, tracked)
        unnested = len(parents.unnested(db))
    accepted = Counter(name for example in labelled for name in example.labels)
    judged: Counter[str] = Counter()
    for names, count in Counter(example.judged for example in labelled).items():
        judged.update(dict.fromkeys(names, count))
    found.sort(key=lambda issue: issue.name.casefold())
    listed = [
        ListedIssue(
            **vars(issue) | {"parent": tree.parents.get(issue.id)},
            children=tracked.children.get(issue.id, []),
            estimated=issue.id in estimated,
            needs_training=issue.id in outdated,
            short_name=short_names[issue.id],
            accepted=accepted[issue.name],
            rejected=judged[issue.name] - accepted[issue.name],
        )
        for issue in found[offset : offset + limit]
    ]
    return Issues(total=len(found), issues=listed, unnested=unnested)


@router.post("/issues/nest")
def nest_issues(store: StoreDep) -> Nested:
    """Put each issue at the top that is named `parent > child` under that parent."""
    with store.writing() as db:
        moved = parents.nest(db)
    follow_issues(store)
    return Nested(moved=moved)


@router.get("/issues/{issue_id}")
def read_issue(issue_id: Id, store: StoreDep) -> Issue:
    """One issue, retired or not."""
    with store.reading() as db:
        return _issue(db, issue_id)


@router.patch("/issues/{issue_id}")
def change_issue(issue_id: Id, change: IssueChange, store: StoreDep) -> Issue:
    """Rename, describe, move or retire it, or bring it back, which undoes a merge."""
    with store.writing() as db:
        if change.name is not None:
            issues.rename(db, issue_id, change.name)
        if "description" in change.model_fields_set:
            issues.describe(db, issue_id, change.description)
        if change.retired is not None:
            issues.set_retired(db, issue_id, change.retired)
        if "parent" in change.model_fields_set:
            parents.move(db, issue_id, change.parent)
    follow_issues(store)
    return read_issue(issue_id, store)


@router.post("/issues/{issue_id}/merge")
def merge_issue(issue_id: Id, merge: Merge, store: StoreDep) -> Issue:
    """Count its examples for another issue, and retire it. Answers with the other issue."""
    with store.writing() as db:
        issues.merge(db, issue_id, merge.into)
    follow_issues(store)
    return read_issue(merge.into, store)


@router.get("/examples.jsonl", response_class=JsonLinesResponse)
def examples_as_json_lines(store: StoreDep) -> Response:
    """Every example, with the issues that it was judged for and how it was drawn."""
    return JsonLinesResponse.named("examples.jsonl", exported.to_json_lines(*_to_export(store)))


@router.get("/examples.csv", response_class=CsvResponse)
def examples_as_csv(store: StoreDep) -> Response:
    """The same for a spreadsheet. Text that would start a formula gets a leading apostrophe."""
    return CsvResponse.named("examples.csv", exported.to_csv(*_to_export(store)))


def _to_export(store: Store) -> tuple[list[Example], set[str], list[Place]]:
    """All examples, the names of the retired issues, and the tree."""
    with store.reading() as db:
        retired = {issue.name for issue in issues.listed(db) if issue.retired}
        found = examples.read(db, with_retired=True) + answers.as_examples(db)
        return found, retired, parents.places(db)


def _issue(db: Db, issue_id: int) -> Issue:
    estimated, outdated = _in_model(db)
    return Issue(
        **vars(issues.get(db, issue_id)) | {"parent": parents.tree(db).parents.get(issue_id)},
        children=_tracked(db).children.get(issue_id, []),
        estimated=issue_id in estimated,
        needs_training=issue_id in outdated,
    )


def _tracked(db: Db) -> Tree[int]:
    return parents.tree(db).among({issue.id for issue in issues.listed(db) if not issue.retired})


def _in_model(db: Db) -> tuple[set[int], set[int]]:
    """The active model's issues, and the parents that need a new one."""
    if (active := models.in_state(db, "active")) is None:
        return set(), set()
    model = models.load(db, active)
    return {issue.id for issue in model.issues}, set(needing_training(db, model))
