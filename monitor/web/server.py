"""The HTTP server that carries the app."""

import uvicorn
from starlette.types import ASGIApp

_KEEP_ALIVE_SECONDS = 620
"""Longer than clients keep an idle connection: Prometheus 5 minutes, load balancers up to 10.

If the server hangs up first, a request can cross with that, and clients do not send a POST again.
"""


def create_server(app: ASGIApp) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=2,
        )
    )
