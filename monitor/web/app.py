"""Puts the routes together, each behind the role that it needs."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import nullcontext
from functools import cache
from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI, Request

from monitor import priority
from monitor.cases.days import Clock
from monitor.config import Settings
from monitor.pipeline.sources.webhooks import open_webhooks
from monitor.store.engine.database import Store
from monitor.web import health, pages, sign_in, webhooks
from monitor.web.access import Context, guard_api, guard_metrics
from monitor.web.api import alerts, issues, models, status
from monitor.web.api.exploring import discover, emerging, labeller, labelling, search
from monitor.web.api.figures import (
    audits,
    backtest,
    compare,
    digest,
    events,
    method,
    overview,
    report,
    rows,
    segments,
    trends,
)
from monitor.web.api.intake import bases, cases, files, rejects, sources, tags, uploads
from monitor.web.failures import answer_failures
from monitor.web.parameters import refuse_repeats
from monitor.web.prometheus import gauges, remote_read
from monitor.web.safety import Safety
from monitor.web.shapes import Problem

_API = (
    status.router,
    overview.router,
    trends.router,
    rows.router,
    compare.router,
    segments.router,
    events.router,
    bases.router,
    digest.router,
    report.router,
    alerts.router,
    cases.router,
    files.router,
    uploads.router,
    rejects.router,
    sources.router,
    search.router,
    discover.router,
    emerging.router,
    labelling.router,
    labeller.router,
    issues.router,
    tags.router,
    method.router,
    backtest.router,
    models.router,
    audits.router,
)


def create_app(
    store: Store,
    settings: Settings,
    *,
    clock: Clock = time.time,
    problems: Callable[[], dict[str, str]] = dict,
) -> FastAPI:
    """`problems` tells, for each stage that is not ready, why."""
    app = FastAPI(
        title="trend-monitor",
        version=version("trend-monitor"),
        summary="How many cases are about each issue, what they cost, and when that changes.",
        # The stock viewers load from a CDN.
        docs_url=None,
        redoc_url=None,
        # A redirect would name this host, and lose a proxy's sub-path.
        redirect_slashes=False,
    )
    app.state.context = Context(store, settings, clock, problems)
    app.state.webhooks = open_webhooks(store, settings, clock)
    app.add_middleware(Safety, web=settings.web)
    answer_failures(app)
    app.router.routes += _routes().routes
    app.mount("/static", pages.RevalidatedFiles(directory=pages.STATIC))
    return app


async def _put_reading_first(request: Request) -> AsyncIterator[None]:
    """Not writing, or a steady stream of posted cases would hold up their own estimates."""
    with priority.answering() if request.method == "GET" else nullcontext():
        yield


@cache
def _routes() -> APIRouter:
    """They are slow to prepare and hold no state, so all of a process's apps share them."""
    routes = APIRouter(
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
    )
    first = Depends(_put_reading_first)
    checks = [Depends(guard_api), Depends(refuse_repeats), first]
    for router in _API:
        routes.include_router(router, prefix="/api", dependencies=checks)
    for router in (gauges.router, remote_read.router):
        routes.include_router(router, dependencies=[Depends(guard_metrics), first])
    routes.include_router(health.router)
    routes.include_router(webhooks.router)
    routes.include_router(sign_in.router)
    routes.include_router(pages.router)
    return routes
