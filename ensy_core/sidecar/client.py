"""The app's side of the sidecar: start one or reach one, and poll it for results."""

import json
import os
import secrets
import subprocess
import sys
import uuid
import weakref
from contextlib import suppress
from typing import Any

import httpx

from ensy_core.base import settings
from ensy_core.base.errors import EnsyError, TemporaryError
from ensy_core.base.packing import pack, unpack
from ensy_core.base.progress import Progress, silent
from ensy_core.base.result import Result
from ensy_core.sidecar.status import HEADER, Status
from ensy_core.spaces.embedding import Texts
from ensy_core.spaces.space import Space
from ensy_core.tasks.task import Task

_TIMEOUT = httpx.Timeout(60, connect=3)
_NAMED = "ENSY_SIDECAR_URL or --sidecar"
_CONNECTIONS = httpx.Limits(max_connections=None, max_keepalive_connections=40)


class Unreachable(TemporaryError):
    """The sidecar did not answer; it may be back in a moment."""


class Client:
    def __init__(self, url: str, token: str | None, child: subprocess.Popen[bytes] | None = None) -> None:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # A proxy named in the environment must not be asked for our own child.
        self._http = httpx.Client(
            base_url=url, headers=headers, timeout=_TIMEOUT, limits=_CONNECTIONS, trust_env=child is None
        )
        self.child = child
        if child:
            weakref.finalize(self, child.kill)

    @property
    def alive(self) -> bool:
        return self.child is None or self.child.poll() is None

    def poll[R: Result](
        self, task: Task[R], ticket: str, wait: float = 0, seen: int | None = 0
    ) -> tuple[Status, R | None]:
        """Ask for a result, and keep its job alive. With `seen`, a partial result after it comes too."""
        query = {"ticket": ticket, "wait": wait} | ({} if seen is None else {"seen": seen})
        reply = self._send(
            "POST", f"/api/jobs/{task.name()}", params=query, json=task.model_dump(mode="json")
        )
        if HEADER not in reply.headers:
            raise EnsyError(f"{_NAMED} does not lead to a sidecar. Start one with `ensy serve`.")
        status = Status(**json.loads(reply.headers[HEADER]))
        status.raise_error()
        return status, unpack(reply.content, task.result) if reply.content else None

    def run[R: Result](self, task: Task[R], progress: Progress = silent) -> R:
        """Wait for the whole result."""
        ticket = uuid.uuid4().hex
        try:
            while True:
                status, result = self.poll(task, ticket, 1, None)
                if result is not None:
                    return result
                progress(status.stage, status.fraction)
        except BaseException:  # Ctrl-C too
            self.leave([ticket])
            raise

    def leave(self, tickets: list[str]) -> None:
        """Stop waiting, so that these jobs are dropped now and not when their leases end."""
        with suppress(EnsyError):
            self._send("DELETE", "/api/jobs", params={"ticket": tickets})

    def keep(self, space: Space) -> str:
        """Hand a space to the sidecar. Requests can use the returned name in place of a model's."""
        return self._send("PUT", "/api/spaces", content=pack(space)).json()["name"]

    def keep_texts(self, texts: Texts) -> str:
        """The same for texts, which go as the Arrow file that they are."""
        about = {"name": "texts.arrow", "text": texts.row_table.heading, "title": texts.name[:200]}
        return self._send("PUT", "/api/texts", params=about, content=texts.row_table.stream.tobytes()).json()[
            "name"
        ]

    def forget(self, name: str) -> None:
        """Delete a space or a text that was handed in."""
        self._send("DELETE", "/api/uploads", params={"name": name})

    def make_room(self, size: int) -> None:
        """Have idle models dropped, so that this process can take `size` bytes of the shared memory."""
        if self.child:
            self._send("POST", "/api/room", params={"size": size})

    def _send(self, method: str, path: str, **options: Any) -> httpx.Response:
        where = "stopped, and is starting again" if self.child else f"at {_NAMED} does not answer"
        try:
            reply = self._http.request(method, path, **options)
        except httpx.TransportError as error:
            raise Unreachable(f"The compute process {where}.") from error
        if reply.status_code in (502, 503, 504):  # from a proxy in front of it
            raise Unreachable(f"The compute process {where}.")
        if reply.status_code in (403, 422) and reply.text.startswith('{"error"'):
            Status(True, **reply.json()).raise_error()
        if not reply.is_success:
            raise TemporaryError(
                f"The compute process answered {reply.status_code}. Its log has the details."
            )
        return reply


def reach(url: str) -> Client:
    try:
        return Client(url if "://" in url else f"http://{url}", settings.sidecar_token())
    except httpx.InvalidURL as error:
        raise EnsyError(f"{_NAMED} must be an address such as http://HOST:8000.") from error


def connect() -> Client:
    """The sidecar at `ENSY_SIDECAR_URL`, or a new child process that only this one can talk to."""
    settings.check()
    if url := settings.sidecar_url():
        return reach(url)
    token = secrets.token_urlsafe()
    child = subprocess.Popen(
        [sys.executable, "-m", "ensy_core.sidecar.server", str(os.getpid())],
        cwd=settings.PACKAGE.parent,  # so that it imports this very copy of the package
        env={**_child_defaults(), **os.environ, "ENSY_SIDECAR_TOKEN": token},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
    )
    if child.stdout is None or not (port := child.stdout.readline().strip()).isdigit():
        raise EnsyError("The compute process could not start. The terminal shows why.")
    return Client(f"http://127.0.0.1:{int(port)}", token, child)


def _child_defaults() -> dict[str, str]:
    from joblib import cpu_count

    # A container sees all its host's cores, and libraries would start a thread for each.
    cores = cpu_count()
    threads = dict.fromkeys(("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"), str(cores))
    return {
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "OMP_WAIT_POLICY": "PASSIVE",  # the cores are shared with the app, so a waiting thread must not spin
        "OPENBLAS_THREAD_TIMEOUT": "4",
        **(threads if cores < (os.cpu_count() or 0) else {}),
    }
