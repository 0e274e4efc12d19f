"""The view that a browser tab is on, and how it and the tab's address are kept the same.

Scenes, links and the Back button change the address in the browser, and Streamlit reports that as history
navigation. A sidebar control changes the view here, which then becomes one new entry in the history.
"""

import secrets
from dataclasses import dataclass, field
from typing import Any, NoReturn
from urllib.parse import urlencode

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ensy_core.ui.address.following import resumed
from ensy_core.ui.address.talk import Slide, talk_in
from ensy_core.ui.address.view import Query, View
from ensy_core.ui.bundle import component

_LAG = 8  # changes that a browser may be behind by


class Halt(BaseException):
    """Ends the page's own part of a run: there is nothing more to draw for now."""


@dataclass
class Tab:
    view: View = field(default_factory=View)
    changes: dict[str, Any] = field(default_factory=dict)  # not yet in the view
    controls: dict[str, tuple[str, Any]] = field(default_factory=dict)  # by field: its widget's key and value
    pressed: set[str] = field(default_factory=set)  # buttons whose work is not yet done
    travelled: bool = False  # the address has just been changed in the browser
    outdated: list[Query] = field(default_factory=list)  # addresses that a lagging browser may still send
    replaced: list[Query] = field(default_factory=list)  # those that the view stands in for in the history
    visited: dict[str, View] = field(default_factory=dict)  # by page, the latest last
    drawn: dict[str, View] = field(default_factory=dict)  # by page, the last one that gave a whole picture
    slides: dict[tuple[str, str], Any] = field(default_factory=dict)  # the talk's drawings, by page and query
    browser: str = field(default_factory=lambda: secrets.token_hex(16))  # its secret, which owns its uploads
    introduced: bool = False  # the browser has said which secret it holds


def tab() -> Tab:
    return st.session_state.setdefault("tab", Tab())


def open_view[V: View](kind: type[V]) -> V:
    """The view of this run. A page calls it first."""
    here, context = tab(), get_script_run_ctx()
    here.travelled = bool(context and context.is_history_navigation)
    sent = {name: st.query_params.get_all(name) for name in st.query_params}
    note_controls()
    # A newer run may end this one at any call to Streamlit, so none comes before the view is set.
    changes, here.changes = here.changes, {}
    if not isinstance(here.view, kind):
        before, changes = _arrive(here, kind, sent, changes), {}
    elif sent in here.outdated and not here.travelled:
        before = here.view
    else:
        before, here.replaced = kind(sent), [sent]
    here.view = view = before.changed(**changes) if changes else before
    passed = [*([] if here.travelled else here.outdated), sent, before.query()]
    here.outdated = [old for place, old in enumerate(passed) if old not in passed[place + 1 :]][-_LAG:]
    here.replaced = [] if changes else [old for old in here.replaced if old != view.query()]
    here.visited.pop(kind.page, None)
    here.visited[kind.page] = view

    if changes:
        st.query_params.from_dict(view.query())
    replaces = [urlencode(old, True) for old in here.replaced]
    _tell_browser(
        "address",
        query=urlencode(view.query(), True),
        replaces=replaces,
        slides=[*map(slide_link, talk_in(view).slides)],
    )
    return view


def _arrive[V: View](here: Tab, kind: type[V], sent: Query, last_changes: dict[str, Any]) -> V:
    """A link, a reload and Back say what to show. The menu does not, so the page resumes."""
    here.controls, here.pressed, here.outdated, here.replaced = {}, set(), [], [sent]
    if not here.visited:
        return kind(sent)
    here.visited[here.view.page] = left = here.view.changed(**last_changes)
    if here.travelled or sent:
        return kind(sent)
    here.replaced.append(left.query())  # the address written for a last change may reach the browser only now
    return resumed(kind, here.visited)


def note_controls() -> None:
    """Take in what the visitor did to the widgets. As their callback, it comes first in a run."""
    here = tab()
    for name, (key, seen) in list(here.controls.items()):
        if (now := st.session_state.get(key, seen)) != seen:
            here.changes[name], here.controls[name] = now, (key, now)


def change(**values: Any) -> None:
    """For a callback: the next run has these values."""
    tab().changes.update(values)


def change_now(**values: Any) -> NoReturn:
    change(**values)
    st.rerun()


def path_of(page: str) -> str:
    """Its name, but for the home page, whose path is empty."""
    return st.session_state["pages"][page].url_path


def link_to(page: str, query: Query) -> str:
    """Relative, so that it holds under any path prefix."""
    return f"./{path_of(page)}?{urlencode(query, True)}".removesuffix("?")


def slide_link(slide: Slide) -> str:
    """A page that ENSy does not have stands for the home page."""
    return f"./{path_of(slide.page) if slide.page in st.session_state['pages'] else ''}?{slide.query}"


def base_address() -> str:
    """The app's own address, ending in a slash."""
    path = path_of(st.session_state["page"])
    return f"{(st.context.url or '').removesuffix(path).rstrip('/')}/"


def go_to(link: str) -> None:
    """Streamlit's own change of page would put two entries into the history."""
    _tell_browser("link", link=link)


def _tell_browser(place: str, **news: str | list[str]) -> None:
    here, key = tab(), f"browser-{place}"
    if secret := st.session_state.get(key, {}).get("secret"):
        here.browser, here.introduced = str(secret), True
    data: dict[str, Any] = news | {"page": path_of(here.view.page), "run": secrets.token_hex(4)}
    data |= {"secret": here.browser, "introduced": here.introduced}
    with st.container(key=f"ensy-unseen-{place}"):
        component("address")(key=key, data=data, on_secret_change=lambda: None)
