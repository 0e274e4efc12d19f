"""Start the Streamlit server, as `streamlit run` would."""

import os
import socket
import threading
import time
import webbrowser

from ensy_core.base import settings
from ensy_core.sidecar.guard import is_loopback

_FIRST_PORT = 8501


def launch(host: str, port: int | None, query: str = "") -> None:
    """With a `query`, the browser opens on that view, which Streamlit's own opening cannot do."""
    from streamlit.web.cli import main

    if is_loopback(host):  # else a web page could reach the app by pointing its own name at this machine
        os.environ.setdefault("STREAMLIT_SERVER_ALLOWED_HOSTS", f"localhost 127.0.0.1 {host}")
    options = ["--server.address", host]
    if query:
        port = port or next(port for port in range(_FIRST_PORT, 2**16) if not _answers(host, port))
        threading.Thread(target=_show, args=(host, port, query), daemon=True).start()
        options += ["--server.headless", "true", "--logger.hideWelcomeMessage", "true"]
    main(["run", str(settings.APP), *options, *["--server.port", str(port)] * bool(port)], prog_name="ensy")


def _answers(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), 1).close()
    except OSError:
        return False
    return True


def _show(host: str, port: int, query: str) -> None:
    while not _answers(host, port):
        time.sleep(0.1)
    name = {"0.0.0.0": "localhost", "::": "localhost"}.get(host, f"[{host}]" if ":" in host else host)
    print(f"The map is at {(url := f'http://{name}:{port}/?{query}')}", flush=True)
    webbrowser.open(url)
