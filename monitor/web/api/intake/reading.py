"""What the routes that take a file share: its body on disk, and the choices for reading it."""

import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import Depends, Request
from pydantic import Field, ValidationError
from starlette.concurrency import run_in_threadpool

from monitor.cases.stated_draw import StatedDraw
from monitor.config import DateOrder, DecimalMark, Settings
from monitor.errors import InputError, UsageError
from monitor.pipeline.ingest.uploading import (
    OnRepeats,
)
from monitor.reading.labels.example_files import base_name
from monitor.reading.labels.judgements import Blank
from monitor.web.shapes import Shape, Words

_MOST_FILES = 1_000
_FILE = {"type": "string", "format": "binary"}
_RAW = {"application/octet-stream": {"schema": _FILE}}
_FORM = {"type": "object", "properties": {"file": {"type": "array", "items": _FILE}}}
FILE_BODY = {"requestBody": {"required": True, "content": _RAW}}
FILES_BODY = {
    "requestBody": {"required": True, "content": {**_RAW, "multipart/form-data": {"schema": _FORM}}}
}

Names = Annotated[list[Words] | None, Field(max_length=50)]


class Reading(Shape):
    """Each of these stands for the flag of the same name. Left out, the file decides."""

    name: Words = "upload"
    """The file's name, for messages and the origins of rejects."""
    dry_run: bool = False
    """Say how the file is read, and store nothing."""
    id: Words | None = None
    timestamp: Words | None = None
    text: Names = None
    segment: Names = None
    date_order: DateOrder | None = None
    encoding: Words | None = None
    separator: Words | None = None
    sheet: Words | None = None
    scores: Names = None
    predicted: Names = None
    scorer: Words | None = None
    scorer_version: Words | None = None
    blank_predicted: Literal["missing", "none"] | None = None


class CaseReading(Reading):
    cost: Words | None = None
    updated: Words | None = None
    decimal: DecimalMark | None = None
    repeats: OnRepeats | None = None
    """Whether rows like stored cases, but with other ids, update those cases or count as well."""
    replace: bool = False
    """A stored case loses the text, cost and segments that its row lacks."""
    tags: Names = None
    blank_tags: Literal["untagged", "none"] | None = None
    """What an empty cell of tags means: not tagged, or tagged as no issue."""
    label_separator: Words | None = None


class ExampleReading(Reading):
    labels: Names = None
    label_separator: Words | None = None
    issues: Names = None
    blank: Blank | None = None
    """What an empty label cell means: no issue, or not labelled."""
    none: Names = None
    """Categories that mean no issue."""
    random: bool = False
    """The examples are a random sample of the stream. It is short for drawn=random."""
    drawn: StatedDraw | None = None
    """How the examples were chosen. Without it, training works that out."""


async def _saved_body(request: Request) -> AsyncIterator[Path]:
    """On disk, since readers seek and the file can be larger than memory should hold."""
    with tempfile.TemporaryDirectory(prefix="monitor-upload-") as folder:
        path = Path(folder, "upload")
        with path.open("wb") as file:
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
        yield path


Upload = Annotated[Path, Depends(_saved_body)]


async def _saved_files(request: Request) -> AsyncIterator[dict[Path, str | None]]:
    """The files of a form, each with its name; or else the body, which has none."""
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        async with asynccontextmanager(_saved_body)(request) as path:
            yield {path: None}
        return
    with tempfile.TemporaryDirectory(prefix="monitor-upload-") as folder:
        saved: dict[Path, str | None] = {}
        async with request.form(max_files=_MOST_FILES) as form:
            for field, part in form.multi_items():
                if isinstance(part, str):
                    raise UsageError(f"The form's {field!r} is not a file. Put it in the query.")
                path = Path(folder, str(len(saved)))
                with path.open("wb") as file:
                    await run_in_threadpool(shutil.copyfileobj, part.file, file)
                saved[path] = base_name(part.filename or "")[-200:]
        if not saved:
            raise InputError("The form has no file.")
        yield saved


Uploads = Annotated[dict[Path, str | None], Depends(_saved_files)]


def with_reading(settings: Settings, reading: Shape) -> Settings:
    """The settings, with the request's choices for the columns and their spelling."""
    given = reading.model_dump(exclude_none=True)
    if given.get("segment"):
        given["segments"] = given["segment"]
    sections: dict[str, Any] = {"fields": settings.fields, "input": settings.input}
    if version := given.get("scorer_version"):
        scorer = settings.scorer.model_copy(update={"version": version})
        settings = settings.model_copy(update={"scorer": scorer})
    try:
        for name, section in sections.items():
            own = {key: given.get(key, value) for key, value in section}
            sections[name] = section.model_validate(own)
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(
            f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}"
        ) from None
    return settings.model_copy(update=sections)
