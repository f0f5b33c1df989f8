"""Serves each page's frame and the static files. A page's script fills it from the JSON API."""

import mimetypes
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from monitor.config import Settings
from monitor.web.access import context_of, role_of
from monitor.web.tokens import Role, needs_token

STATIC = Path(__file__).parent / "static"
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(STATIC.with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)

# Windows' registry can call scripts plain text, which browsers then refuse to run.
mimetypes.add_type("text/javascript", ".js")


@dataclass(frozen=True)
class Page:
    path: str
    """One segment at most, so that the same relative links work on every page."""
    script: str
    title: str


MENU = (
    Page("", "overview", "Overview"),
    Page("alerts", "alerts", "Alerts"),
    Page("emerging", "emerging", "Emerging"),
    Page("label", "label", "Label"),
    Page("models", "models", "Models"),
    Page("data", "data", "Data"),
)
PAGES = (*MENU, Page("issue", "issue", "Issue"), Page("reference", "reference", "JSON API"))
_SIGN_IN = Page("", "sign-in", "Sign in")


class RevalidatedFiles(StaticFiles):
    """Browsers ask before they reuse a file, so an upgrade never mixes old scripts with new."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


def is_made_up(settings: Settings) -> bool:
    return settings.product == "demo"


def _frame(page: Page) -> Callable[[Request], HTMLResponse]:
    def serve(request: Request) -> HTMLResponse:
        settings = context_of(request).settings
        role = role_of(request)
        reader = role if role and role >= Role.READ else None
        html = TEMPLATES.get_template("page.html").render(
            page=page if reader else _SIGN_IN,
            menu=MENU,
            role=reader and reader.name.lower(),
            signed_in=needs_token(settings.web),
            product=reader and settings.product != "default" and settings.product,
            made_up=is_made_up(settings),
            time_zone=settings.time_zone,
        )
        if reader:
            return HTMLResponse(html)
        return HTMLResponse(html, 403 if role else 401, {"WWW-Authenticate": "Bearer"})

    return serve


router = APIRouter(tags=["Pages"], default_response_class=HTMLResponse)
for _page in PAGES:
    router.add_api_route(f"/{_page.path}", _frame(_page), name=f"{_page.script}_page")
