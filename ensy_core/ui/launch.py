"""Start the Streamlit server, as `streamlit run` would."""

import os

from ensy_core.base import settings
from ensy_core.sidecar.guard import is_loopback


def launch(host: str, port: int | None) -> None:
    from streamlit.web.cli import main

    if is_loopback(host):  # else a web page could reach the app by pointing its own name at this machine
        os.environ.setdefault("STREAMLIT_SERVER_ALLOWED_HOSTS", f"localhost 127.0.0.1 {host}")
    chosen_port = ["--server.port", str(port)] if port else []
    main(["run", str(settings.APP), "--server.address", host, *chosen_port], prog_name="ensy")
