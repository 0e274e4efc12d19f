"""Mount a scene of the script bundle."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import streamlit as st

from ensy_core.base.packing import pack
from ensy_core.ui.shell import STATIC

FILL = "max(440px, 100dvh - 6.6rem)"  # the window, less the navigation and the heading

# Streamlit resends this script with every payload, so it only imports the bundle, by a relative URL.
_STUB = """export default (component) => {
  const mounted = import(new URL("ensy/main.js?v=%d", document.baseURI)).then((m) => m.render(component));
  return () => mounted.then((unmount) => unmount());
};"""


@dataclass(frozen=True)
class Mounted:
    name: str
    data: Any
    view: dict[str, str] = field(default_factory=dict)  # the remembered values, as they are now
    event: dict[str, Any] = field(default_factory=dict)  # what the scene sent, in this run only

    def payload(self, height: str) -> bytes:
        """What the bundle's `render` needs to open this very view."""
        return pack({"scene": self.name, "height": height, "view": self.view, "data": self.data})


def scene(
    name: str,
    data: Any,
    *,
    remember: Sequence[str] = (),
    height: str = FILL,
    key: str = "",
    on_event: Callable[[dict[str, Any]], None] = lambda event: None,
) -> Mounted:
    """Draw frontend/src/scenes/`name` with `data`: dicts, lists, dataclasses and arrays of up to 32 bits.

    `remember` names the URL parameters that the scene opens with and keeps up to date. `height` is CSS.
    `on_event` gets an event before the page runs, which spares a second run where it changes a control.
    """
    key = f"scene-{key or name}"

    def view() -> dict[str, str]:
        return {part: st.query_params[part] for part in remember if part in st.query_params}

    def write_url() -> None:
        reported = st.session_state[key].get("view") or {}
        for gone in set(view()) - set(reported):
            del st.query_params[gone]
        st.query_params.update({part: str(value) for part, value in reported.items() if part in remember})

    # The payload keeps the view that it opened with: unchanged, it is neither sent nor read again.
    if key not in st.session_state:
        st.session_state[f"{key}:opening"] = view()
    payload = Mounted(name, data, st.session_state[f"{key}:opening"]).payload(height)
    state = _component()(
        key=key,
        data=payload,
        on_view_change=write_url,
        on_event_change=lambda: on_event(st.session_state[key].get("event") or {}),
    )
    event = state.get("event") or {}
    if event.get("open") in (pages := st.session_state["pages"]):
        st.switch_page(pages[event["open"]], query_params=event["query"])
    return Mounted(name, data, view(), event)


@cache
def _component() -> Any:
    return st.components.v2.component("ensy", js=_STUB % (STATIC / "main.js").stat().st_mtime)
