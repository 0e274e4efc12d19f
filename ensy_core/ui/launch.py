"""Start the Streamlit server, as `streamlit run` would."""

from ensy_core.base import settings


def launch(host: str, port: int | None) -> None:
    from streamlit.web.cli import main

    chosen_port = ["--server.port", str(port)] if port else []
    main(["run", str(settings.APP), "--server.address", host, *chosen_port], prog_name="ensy")
