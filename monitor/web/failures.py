"""Every failure is answered as {"error": "what went wrong"}."""

import json
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from monitor.errors import MonitorError, NotFoundError, StoreError, UnavailableError

_STATUS = {NotFoundError: 404, UnavailableError: 503, StoreError: 500}
_MAX_COMPLAINTS = 5


def problem(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    # Escaped to ASCII, since a message may quote input that is not valid Unicode.
    return Response(json.dumps({"error": message}), status, headers, "application/json")


def answer_failures(app: FastAPI) -> None:
    @app.exception_handler(MonitorError)
    async def known(_: Request, error: MonitorError) -> Response:
        status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 400)
        return problem(status, str(error), {"Retry-After": "5"} if status == 503 else None)

    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        complaints = (
            f"{'.'.join(map(str, each['loc'][1:])) or each['loc'][0]}: {each['msg']}"
            for each in error.errors()[:_MAX_COMPLAINTS]
        )
        return problem(400, "; ".join(complaints))

    @app.exception_handler(ClientDisconnect)
    async def cut_off(_: Request, __: ClientDisconnect) -> Response:
        return problem(400, "The request ended before its body did.")

    @app.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> Response:
        return problem(500, "Something went wrong in the service. Its log has the details.")
