"""The list of what this browser brought: to reopen, share or delete each."""

from dataclasses import replace
from urllib.parse import urljoin

import streamlit as st

from ensy_core.base import settings, shelf
from ensy_core.base.shelf import Item
from ensy_core.ui.address.current import base_address, go_to, link_to, tab
from ensy_core.ui.address.view import Query
from ensy_core.ui.own import things
from ensy_core.ui.own.openings import opening_of
from ensy_core.ui.text import literal

_HOMES = {  # by kind: the page that opens it, the field that names it there, and the rest of that address
    "words": ("manifold", "list", {}),
    "text": ("word2vec", "corpus", {}),
    "checkpoints": ("word2vec", "checkpoints", {"corpus": ["import"]}),
    "bank": ("semantic_axes", "bank", {"view": ["bank"]}),
    "table": ("metrics_grid", "table", {"show": ["sweep"]}),
}


def own_things() -> None:
    if not (items := shelf.items(tab().browser)):
        return
    with st.sidebar.popover("Yours", width="stretch", key="yours"), st.container(width=560, gap="xsmall"):
        st.caption(
            f"Kept for this browser, for {settings.store_days():g} days after their last use. "
            "Nobody else can open one unless you share it."
        )
        opened = [link for item in items if (link := _row(item))]
    if opened:
        go_to(opened[0])


def _row(item: Item) -> str | None:
    """Returns the link to follow, if its button was pressed."""
    link = link_to(*_home(item))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"thing-{item.id}"):
        st.markdown(f"{literal(item.title)} :gray[{item.kind}]", width="stretch")
        pressed = st.button("Open", key=f"open:{item.id}")
        if item.kind != "run":  # its address is all that there is to it
            label, other = "Withdraw" if item.shared else "Share", replace(item, shared=not item.shared)
            st.button(label, key=f"share:{item.id}", on_click=shelf.save, args=(other,))
        with st.popover("Delete"):
            st.button("Delete for good", key=f"delete:{item.id}", on_click=things.delete, args=(item,))
    if item.shared:
        view = tab().view
        on_screen = any(things.entry_of(item) in texts for texts in view.query().values())
        shared = link_to(view.page, view.query()) if on_screen else link
        st.code(urljoin(base_address(), shared), language=None, wrap_lines=True)
    return link if pressed else None


def _home(item: Item) -> tuple[str, Query]:
    if item.kind == "run":
        return "word2vec", item.query
    if item.kind in ("vectors", "texts"):
        return "manifold", {name: [value] for name, value in opening_of(item).items()}
    page, name, rest = _HOMES[item.kind]
    return page, rest | {name: [things.entry_of(item)]}
