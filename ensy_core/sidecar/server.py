"""Run the sidecar. As a module (`python -m`) it is the app's child, and ends with the app."""

import os
import socket
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module

import psutil

from ensy_core.base import devices, memory, settings, store
from ensy_core.base.errors import EnsyError
from ensy_core.sidecar.guard import is_loopback


def listen(host: str, port: int) -> socket.socket:
    if not settings.sidecar_token() and not is_loopback(host):
        raise EnsyError("A sidecar that other machines can reach needs a secret: set ENSY_SIDECAR_TOKEN.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise EnsyError(f"Cannot listen on {host}:{port} ({error}). Choose another --port.") from error


def serve(listener: socket.socket) -> None:
    import uvicorn

    from ensy_core.sidecar.api import create_app

    # Before there are threads. Python locks a submodule before its package, so two threads that enter one of
    # these by different doors can deadlock.
    for package in ("scipy.sparse", "scipy.spatial", "scipy.cluster"):
        import_module(package)
    if not devices.has_driver():  # PyTorch would load this GPU compiler all the same, at 70 MB
        sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    memory.dedicate(computing=True)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else small replies wait 40 ms for an ACK
    app = create_app(settings.sidecar_token())
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_keep_alive=30)
    threading.Thread(target=_keep_house, daemon=True).start()
    uvicorn.Server(config).run([listener])


def _keep_house() -> None:
    time.sleep(4)
    _preload()
    while True:
        store.expire()
        time.sleep(3600)


def _preload() -> None:
    """Once the first page is served, load what any new projection needs, so that no visitor waits for it."""
    import numpy as np

    from ensy_core.geometry.coranking import coranking

    for name in (
        "ensy_core.geometry.engines.pca",
        "ensy_core.geometry.silhouette",
        "ensy_core.spaces.from_model",
    ):
        import_module(name)
    import_module("huggingface_hub.file_download")
    import_module("huggingface_hub.hf_api").get_session()  # reads the certificates; it sends nothing
    coranking(np.eye(20), np.eye(20)[:, :3], [5])


def _end_with(app: psutil.Process) -> None:
    """By looking, not by reading a pipe: on Windows a thread blocked on stdin hangs NumPy's import."""
    with suppress(psutil.Error):
        while app.is_running() and app.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(0)


if __name__ == "__main__":
    # The port is announced before the slow imports; early requests wait in the socket's backlog.
    child_listener = listen("127.0.0.1", 0)
    print(child_listener.getsockname()[1], flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nobody reads the pipe after this
    memory.companions.append(parent := psutil.Process(int(sys.argv[1])))
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    serve(child_listener)
