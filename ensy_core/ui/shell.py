"""The frame around every page: its style, navigation and heading, and the route to the bundle."""

import threading
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from html import escape
from importlib import import_module
from pathlib import Path
from typing import Any

import httpx
import streamlit as st
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from ensy_core.base import memory, settings
from ensy_core.base.errors import PROMINENT, EnsyError, TemporaryError
from ensy_core.base.trust import for_visitor
from ensy_core.sidecar.warming import warm_up
from ensy_core.ui.address.current import Halt, tab
from ensy_core.ui.address.talk import line_for
from ensy_core.ui.bundle import STATIC
from ensy_core.ui.own.listing import own_things
from ensy_core.ui.picture import Picture
from ensy_core.ui.presenting import present_menu
from ensy_core.ui.refusals import REFUSED, refuse
from ensy_core.ui.text import literal
from ensy_core.ui.waiting import forget_results, hold_exports, hold_news, sidecar

_HERE = Path(__file__).parent
_STYLE = f"<style>{(_HERE / 'shell.css').read_text()}</style>"
_LOGO = (_HERE / "logo.svg").read_text()
# Told where the server is, Streamlit does not first try under a page's own path, and log two failures.
_BASE = '<head><script>window.__streamlit ??= { BACKEND_BASE_URL: new URL(".", location).href }</script>'


def routes(pages: Iterable[str]) -> list[BaseRoute]:
    if not (STATIC / "main.js").is_file():
        raise EnsyError("The script bundle is not built. Install ENSy with `make run` or `pip install -e .`")

    async def page(request: Request) -> HTMLResponse:
        async with httpx.AsyncClient(transport=httpx.ASGITransport(request.app)) as app:
            home = await app.get(str(request.base_url))
        return HTMLResponse(home.text.replace("<head>", _BASE, 1), headers={"Cache-Control": "no-cache"})

    async def to_home(request: Request) -> RedirectResponse:
        return RedirectResponse(f"./?{request.url.query}".removesuffix("?"))

    first, *others = pages
    by_name = [Route(f"/{first}", to_home), *(Route(f"/{name}", page) for name in others)]
    return [Mount("/ensy", StaticFiles(directory=STATIC)), *by_name]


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
    pages = {
        name: st.Page(f"pages/{name}.py", title=title, default=name == home) for name, title in titles.items()
    }
    page = st.navigation(list(pages.values()), position="top")
    name = next(name for name in pages if pages[name].url_path == page.url_path)
    if st.session_state.get("page") != name:
        forget_results()
    st.session_state.update(page=name, pages=pages)
    hold_exports(False)
    hold_news(False)
    try:
        with suppress(Halt):
            page.run()
    except EnsyError as error:
        with st.container(key="ensy-over-refusal"):
            refuse(str(error), (lambda: None) if isinstance(error, TemporaryError) else None)
            st.html(REFUSED)
    own_things()
    present_menu()


class Heading:
    """The title, the one sentence that says what is on screen, and the words left out: all plain text."""

    def __init__(self, title: str, sentence: str = "") -> None:
        self._title, self._place, self._below = title, st.empty(), st.container(key="ensy-left-out")
        self._said = st.session_state.setdefault("heading", {})
        self.say(sentence or self._said.get(title, ""))

    def say(self, text: str) -> None:
        self._said[self._title] = text
        view = tab().view
        staging = {"true": " ensy-presenting", "framed": " ensy-framed"}.get(view["present"], "")
        line = line_for(view) or text
        words = f'<h1>{escape(self._title)}</h1><p style="--letters: {len(line)}">{escape(line)}</p>'
        self._place.html(f'<div class="ensy-heading{staging}">{words}</div>')

    def tell(self, picture: Picture[Any]) -> None:
        self.say(f"{picture.sentence} {picture.hint * (tab().view['present'] != 'true')}".strip())
        self.notes(picture.notes)

    def notes(self, sentences: Sequence[str]) -> None:
        """Remarks on the result, at the foot of the sidebar. The prominent ones go above the picture."""
        if prominent := [sentence for sentence in sentences if sentence.startswith(PROMINENT)]:
            self._below.html(f'<p class="ensy-left-out" tabindex="0">{escape(" ".join(prominent))}</p>')
        with st.sidebar.container(key="ensy-notes"):
            for sentence in sentences:
                if sentence not in prominent:
                    st.caption(literal(sentence))


def how_it_works(markdown: str) -> None:
    with st.sidebar.popover("How it works", width="stretch"):
        st.markdown(markdown)
