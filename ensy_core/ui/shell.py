"""The frame around every page: its style, navigation and heading, and the route to the bundle."""

import threading
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from html import escape
from importlib import import_module
from pathlib import Path
from typing import Any

import httpx
import streamlit as st
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from ensy_core.base import memory, settings
from ensy_core.base.errors import EnsyError
from ensy_core.base.trust import for_visitor
from ensy_core.sidecar.warming import warm_up
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import forget_results, sidecar

_HERE = Path(__file__).parent
STATIC = _HERE / "static"
_STYLE = f"<style>{(_HERE / 'shell.css').read_text()}</style>"
_LOGO = (_HERE / "logo.svg").read_text()
# Streamlit carries a control's value to any page that has its key. These mean something else on each.
_PER_PAGE = ("words", "rows", "map", "seed")
# Told where the server is, Streamlit does not first try under a page's own path, and log two failures.
_BASE = '<head><script>window.__streamlit ??= { BACKEND_BASE_URL: new URL(".", location).href }</script>'


def routes(pages: Iterable[str]) -> list[BaseRoute]:
    if not (STATIC / "main.js").is_file():
        raise EnsyError("The script bundle is not built. Install ENSy with `make run` or `pip install -e .`")

    async def page(request: Request) -> HTMLResponse:
        async with httpx.AsyncClient(transport=httpx.ASGITransport(request.app)) as app:
            home = await app.get(str(request.base_url))
        return HTMLResponse(home.text.replace("<head>", _BASE, 1), headers={"Cache-Control": "no-cache"})

    return [Mount("/ensy", StaticFiles(directory=STATIC)), *(Route(f"/{name}", page) for name in pages)]


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    """Start the sidecar with the app, so that the first visitor does not wait for it."""
    memory.dedicate(computing=False)
    if st.secrets.load_if_toml_exists():
        settings.adopt(st.secrets)
    if str(st.get_option("client.showErrorDetails")).lower() == "false":  # Cloud's; it still shows the trace
        st.set_option("client.showErrorDetails", "none")
    with suppress(EnsyError):  # the page will say so
        client = sidecar()
        if settings.warm_at_start():
            threading.Thread(target=warm_up, args=(client.run, print), daemon=True).start()
    import_module("ensy_core.ui.manifold.grid")  # while the sidecar starts, so that the first page need not
    yield


def navigate(titles: dict[str, str]) -> None:
    """Run the page that the URL names. `titles` maps each file in pages/ to its title; the first is home."""
    for_visitor.set(True)
    st.set_page_config(page_icon=_LOGO, layout="wide", initial_sidebar_state=250)
    st.logo(_LOGO, size="large")
    st.html(_STYLE)
    home = next(iter(titles))
    pages = [st.Page(f"pages/{name}.py", title=title, default=name == home) for name, title in titles.items()]
    page = st.navigation(pages, position="top")
    left = st.session_state.get("page")
    st.session_state.update(page=page.url_path, pages={each.url_path: each for each in pages})
    if left != page.url_path:
        forget_results()
        _swap_controls(left, page.url_path)
    try:
        page.run()
    except EnsyError as error:
        st.error(literal(str(error)))


def _swap_controls(left: str | None, entered: str) -> None:
    """Put away the values of the page that was left, and take out this one's, unless its link has others."""
    state = st.session_state
    held = state.setdefault("controls by page", {})
    if left is not None:
        held[left] = {key: state.pop(key) for key in _PER_PAGE if key in state}
    if "model" not in st.query_params:  # each page has its own default
        state.pop("model", None)
    for key, value in held.get(entered, {}).items():
        if key not in st.query_params:
            state[key], st.query_params[key] = value, str(value)


def heading(title: str, sentence: str = "") -> Any:
    """The title and the one sentence that says what is on screen, both plain text.

    Call the returned function to replace the sentence once the result is known.
    """
    place, said = st.empty(), st.session_state.setdefault("heading", {})

    def say(text: str) -> None:
        said[title] = text
        place.html(f'<div class="ensy-heading"><h1>{escape(title)}</h1><p>{escape(text)}</p></div>')

    say(sentence or said.get(title, ""))
    return say


def how_it_works(markdown: str) -> None:
    with st.sidebar.popover("How it works", width="stretch"):
        st.markdown(markdown)


def notes(sentences: list[str]) -> None:
    """Plain-text remarks on the result, at the foot of the sidebar."""
    for sentence in sentences:
        st.sidebar.caption(literal(sentence))
