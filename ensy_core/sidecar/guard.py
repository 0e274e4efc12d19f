"""Who may talk to the sidecar, and at what length."""

import ipaddress
import secrets

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ensy_core.base.settings import upload_megabytes
from ensy_core.base.trust import for_visitor

_OPEN_PATHS = ("/docs", "/openapi.json")
_UPLOAD_PATHS = ("/spaces", "/texts", "/word2vec_text")
_MOST_MB = 16  # of any other body: the longest word list, with its columns, takes 12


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
        answer = JSONResponse({"error": refusal}, 403) if refusal else self._app
        await answer(scope, _bounded(receive, scope.get("path", "")), send)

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


def _bounded(receive: Receive, path: str) -> Receive:
    most, size = 6 * upload_megabytes() if path.endswith(_UPLOAD_PATHS) else _MOST_MB, 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        if (size := size + len(message.get("body", b""))) > most * 1e6:
            raise HTTPException(422, f"The request is over the limit of {most:,} MB. Send less at once")
        return message

    return counted
