"""Run the sidecar. As a module (`python -m`) it is the app's child, and ends when its stdin closes."""

import ctypes
import os
import platform
import socket
import sys
import threading

from ensy_core.base import settings
from ensy_core.base.errors import EnsyError


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise EnsyError(f"Cannot listen on {host}:{port} ({error}). Choose another --port.") from error


def serve(listener: socket.socket) -> None:
    import uvicorn

    from ensy_core.sidecar.api import create_app
    from ensy_core.sidecar.guard import is_loopback

    if not (token := settings.sidecar_token()) and not is_loopback(listener.getsockname()[0]):
        raise EnsyError("A sidecar that other machines can reach needs a secret: set ENSY_SIDECAR_TOKEN.")
    _share_one_heap()
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else small replies wait 40 ms for an ACK
    config = uvicorn.Config(create_app(token), log_level="warning", ws="none", timeout_keep_alive=30)
    uvicorn.Server(config).run([listener])


def _share_one_heap() -> None:
    """Else glibc keeps 90 MB for each job's thread, and hands pages back only to fault them in again."""
    arena_max, mmap_threshold, trim_threshold = -8, -3, -1
    if platform.libc_ver()[0] == "glibc":
        for option, value in ((arena_max, 1), (mmap_threshold, 32 << 20), (trim_threshold, 200 << 20)):
            ctypes.CDLL(None).mallopt(option, value)


def _end_with_parent() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


if __name__ == "__main__":
    # The port is announced before the slow imports; early requests wait in the socket's backlog.
    child_listener = listen("127.0.0.1", 0)
    print(child_listener.getsockname()[1], flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nobody reads the pipe after this
    threading.Thread(target=_end_with_parent, daemon=True).start()
    serve(child_listener)
