"""A view as one HTML file that stays interactive with no server and no network."""

import base64
import gzip
import json
import secrets
from functools import cache
from html import escape
from importlib.metadata import version
from pathlib import Path
from string import Template

from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from ensy_core.base.packing import tree_of
from ensy_core.ui.bundle import STATIC
from ensy_core.ui.charts import ChartSheet
from ensy_core.ui.fonts import faces_for
from ensy_core.ui.palette import PALETTES
from ensy_core.ui.scenes import Scene

STILL_SIZE = (1200, 720)  # pixels
_HEIGHT = "max(400px, 100dvh - 62px)"  # the window or slide, less the heading


def standalone_page(view: Scene | ChartSheet, title: str, sentence: str, *, still: bool = False) -> str:
    """Labels travel inside the packed payload, so no text of the user's is ever parsed as HTML or script.

    A `still` page has no controls, and its `window.drawn` is a promise of itself as SVG.
    """
    if isinstance(view, Scene):
        script, payload = _scenes_script(), view.payload(_HEIGHT)
        text = tree_of(payload)
    else:
        charts = [vars(chart) | {"config": chart.config} for chart in view.charts]
        script, payload = _charts_script(), to_json_plotly(charts).encode()
        text = json.dumps(json.loads(payload), ensure_ascii=False)
    page = Template(Path(__file__).with_suffix(".html").read_text("utf-8"))
    texts = {"title": escape(title), "sentence": escape(sentence), "nonce": secrets.token_hex()}
    texts["scripts"] = faces_for(sentence + text)
    return page.substitute(
        _fixed_parts(), **texts, still="data-still" * still, script=script, payload=_deflated(payload)
    )


def talk_page(pages: list[str]) -> str:
    """Standalone pages as one, which the arrow keys step through."""
    slides = (
        f'<template><iframe title="Slide" srcdoc="{escape(page)}"></iframe></template>' for page in pages
    )
    return Template(Path(__file__).with_name("talk.html").read_text("utf-8")).substitute(
        slides="\n".join(slides)
    )


@cache
def _scenes_script() -> str:
    return _deflated((STATIC / "main.js").read_bytes())


@cache
def _charts_script() -> str:
    return _deflated(f"{get_plotlyjs()};\n{(STATIC / 'charts.js').read_text('utf-8')}".encode())


@cache
def _fixed_parts() -> dict[str, str]:
    fonts = {file.stem.replace("-", "_"): _data_url(file.read_bytes()) for file in STATIC.glob("*.woff2")}
    colours = {
        f"{mode}_{use}": PALETTES[mode][use] for mode in ("light", "dark") for use in ("background", "ink")
    }
    licences = "\n".join(file.read_text("utf-8") for file in sorted(STATIC.glob("*-licence.txt")))
    return {**fonts, **colours, "licences": escape(licences), "version": version("ensy")}


def _deflated(data: bytes) -> str:
    return _data_url(gzip.compress(data, 4))


def _data_url(data: bytes) -> str:
    return f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
