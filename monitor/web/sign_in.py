"""Trading a token for a browser session, and ending one."""

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import Field

from monitor.web.access import ClockDep, SettingsDep, session_cookie
from monitor.web.shapes import Shape
from monitor.web.tokens import SESSION_SECONDS, Role, new_session, role_of_token

router = APIRouter(tags=["Sessions"])


class Credentials(Shape):
    token: str = Field(max_length=1000)


@router.post("/session", status_code=204)
async def sign_in(
    credentials: Credentials,
    request: Request,
    response: Response,
    settings: SettingsDep,
    clock: ClockDep,
) -> None:
    """Sets a cookie that stands for the token for 14 days."""
    token = credentials.token.strip()
    role = role_of_token(settings.web, token)
    if role is None:
        raise HTTPException(401, "That is not one of this service's tokens.")
    if role is Role.METRICS:
        raise HTTPException(403, "That token is for Prometheus, and cannot open the pages.")
    response.set_cookie(
        session_cookie(settings),
        new_session(token, clock()),
        max_age=SESSION_SECONDS,
        # With no path the browser uses this address's folder, which is right behind any proxy.
        path=None,
        secure=request.headers.get("origin", request.url.scheme).startswith("https"),
        httponly=True,
        samesite="lax",
    )


@router.delete("/session", status_code=204)
async def sign_out(response: Response, settings: SettingsDep) -> None:
    """Removes the cookie."""
    response.set_cookie(session_cookie(settings), max_age=0, path=None, httponly=True)
