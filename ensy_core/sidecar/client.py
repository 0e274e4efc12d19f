"""The app's side of the sidecar: start one or reach one, and poll it for results."""

import json
import os
import secrets
import subprocess
import sys
from typing import Any

import httpx

from ensy_core.base import settings
from ensy_core.base.errors import EnsyError
from ensy_core.base.packing import pack, unpack
from ensy_core.sidecar.status import HEADER, Status
from ensy_core.sidecar.task import R, Task
from ensy_core.spaces.space import Space


class Unreachable(EnsyError):
    """The sidecar did not answer; it may be back in a moment."""


class Client:
    def __init__(self, url: str, token: str | None, child: "subprocess.Popen[bytes] | None" = None) -> None:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # A proxy named in the environment must not be asked for our own child.
        self._http = httpx.Client(base_url=url, headers=headers, timeout=60, trust_env=child is None)
        self.child = child

    @property
    def alive(self) -> bool:
        return self.child is None or self.child.poll() is None

    def poll(self, task: Task[R], ticket: str, wait: float = 0, seen: int = 0) -> tuple[Status, R | None]:
        """Ask for a result, and keep its job alive. A partial result comes once, when it is past `seen`."""
        query = {"ticket": ticket, "wait": wait, "seen": seen}
        reply = self._send(
            "POST", f"/api/jobs/{task.name()}", params=query, json=task.model_dump(mode="json")
        )
        status = Status(**json.loads(reply.headers[HEADER]))
        if status.error:
            raise EnsyError(status.error)
        return status, unpack(reply.content, task.result) if reply.content else None

    def keep(self, space: Space) -> str:
        """Hand a space to the sidecar. Requests can use the returned name in place of a model's."""
        return self._send("PUT", "/api/spaces", content=pack(space)).json()["name"]

    def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        try:
            reply = self._http.request(method, path, **options)
        except httpx.TransportError as error:
            where = "stopped, and is starting again" if self.child else "at ENSY_SIDECAR_URL does not answer"
            raise Unreachable(f"The compute process {where}.") from error
        if reply.status_code in (403, 422):
            raise EnsyError(reply.json()["error"])
        if not reply.is_success:
            raise EnsyError(f"The compute process answered {reply.status_code}. Its log has the details.")
        return reply


def connect() -> Client:
    """The sidecar at `ENSY_SIDECAR_URL`, or a new child process that only this one can talk to."""
    if url := settings.sidecar_url():
        return Client(url, settings.sidecar_token())
    token = secrets.token_urlsafe()
    child = subprocess.Popen(
        [sys.executable, "-m", "ensy_core.sidecar.server"],
        cwd=settings.PACKAGE.parent,  # so that it imports this very copy of the package
        env={"HF_HUB_DISABLE_TELEMETRY": "1", **os.environ, "ENSY_SIDECAR_TOKEN": token},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    if child.stdout is None or not (port := child.stdout.readline().strip()).isdigit():
        raise EnsyError("The compute process could not start. The terminal shows why.")
    return Client(f"http://127.0.0.1:{int(port)}", token, child)
