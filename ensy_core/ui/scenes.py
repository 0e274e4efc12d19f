"""A scene of the script bundle. On a page, it reads and writes its part of the view in the address."""

from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from streamlit import runtime

from ensy_core.base.packing import pack
from ensy_core.ui.address.current import path_of, tab
from ensy_core.ui.address.view import Carried
from ensy_core.ui.bundle import component

# The window, less the navigation, the heading and any words left out.
FILL = "max(440px, 100dvh - var(--around, 6.6rem) - var(--left-out, 0px))"
_INLINE = 2_000_000  # bytes. Streamlit copies and hashes what is inline several times in each run


@dataclass(frozen=True)
class Scene:
    """frontend/src/scenes/`name` with its `data`: dicts, lists, dataclasses and arrays of up to 32 bits."""

    name: str
    data: Any
    view: dict[str, str] = field(default_factory=dict)  # what stands in for the address in an exported page

    def payload(self, height: str, page: str | None = None, carried: Carried | None = None) -> bytes:
        """On a page it lacks the view: while it is unchanged, it is neither sent nor read again."""
        view = self.view if page is None else {}
        return pack(
            {
                "scene": self.name,
                "height": height,
                "page": page,
                "carried": carried or {},
                "view": view,
                "data": self.data,
            }
        )

    def show(self, height: str = FILL, key: str = "") -> dict[str, Any]:
        """Returns the event that the scene sent, in this run only. `height` is CSS."""
        payload = self.payload(height, path_of(tab().view.page), tab().view.carried())
        key = f"scene-{key or self.name}"
        data = payload if len(payload) <= _INLINE else {"url": _served(payload, key)}
        state = component("main")(key=key, data=data, on_event_change=lambda: None)
        return state.get("event") or {}


def _served(payload: bytes, key: str) -> str:
    """Its URL, which holds for as long as some page shows it."""
    name = sha256(payload).hexdigest()  # Streamlit tells large files apart by samples and their name only
    return "." + runtime.get_instance().media_file_mgr.add(payload, "application/octet-stream", key, name)
