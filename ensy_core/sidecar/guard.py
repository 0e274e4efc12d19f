"""Who may talk to the sidecar."""

import ipaddress
import secrets

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ensy_core.base.trust import for_visitor

_OPEN_PATHS = ("/docs", "/openapi.json")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    """With a token, demand it. Without one, serve this machine's programs but no web page from elsewhere."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for_visitor.set(True)
        refusal = self._refusal(HTTPConnection(scope)) if scope["type"] == "http" else None
        await (JSONResponse({"error": refusal}, 403) if refusal else self._app)(scope, receive, send)

    def _refusal(self, http: HTTPConnection) -> str | None:
        if self._token:
            sent = http.headers.get("authorization", "").encode()
            if http.scope["path"] in _OPEN_PATHS or secrets.compare_digest(
                sent, f"Bearer {self._token}".encode()
            ):
                return None
            return (
                "This sidecar needs its token: set ENSY_SIDECAR_TOKEN, or send Authorization: Bearer TOKEN."
            )
        own = f"http://{http.url.netloc}"
        foreign = (
            not is_loopback(http.url.hostname or "")  # a name rebound to this machine
            or http.headers.get("origin", own) != own
            or http.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        )
        return "Web pages from other origins may not use this sidecar." if foreign else None
