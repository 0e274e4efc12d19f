"""A scene as one HTML file that stays interactive with no server and no network."""

import base64
import gzip
import secrets
from functools import cache
from html import escape
from importlib.metadata import version
from pathlib import Path
from string import Template

from ensy_core.ui.palette import PALETTES
from ensy_core.ui.scenes import Mounted
from ensy_core.ui.shell import STATIC

_HEIGHT = "max(400px, 100dvh - 62px)"  # the window or slide, less the heading


def offline_html(view: Mounted, title: str, sentence: str) -> bytes:
    """Labels travel inside the packed payload, so no text of the user's is ever parsed as HTML or script."""
    page = Template(Path(__file__).with_suffix(".html").read_text("utf-8"))
    texts = {"title": escape(title), "sentence": escape(sentence), "nonce": secrets.token_hex()}
    payload = _data_url(gzip.compress(view.payload(_HEIGHT), 4))
    return page.substitute(_fixed_parts(), **texts, payload=payload).encode()


@cache
def _fixed_parts() -> dict[str, str]:
    fonts = {file.stem.replace("-", "_"): _data_url(file.read_bytes()) for file in STATIC.glob("*.woff2")}
    colours = {
        f"{mode}_{use}": PALETTES[mode][use] for mode in ("light", "dark") for use in ("background", "ink")
    }
    return {
        **fonts,
        **colours,
        "script": _data_url(gzip.compress((STATIC / "main.js").read_bytes(), 6)),
        "licences": escape(
            "\n".join(file.read_text("utf-8") for file in sorted(STATIC.glob("*-licence.txt")))
        ),
        "version": version("ensy"),
    }


def _data_url(data: bytes) -> str:
    return f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
