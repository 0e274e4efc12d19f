"""A refusal on a page, with what may mend it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from ensy_core.ui.address.current import change, tab
from ensy_core.ui.text import literal

REFUSED = '<i class="ensy-refused"></i>'  # hides the heading's sentence, which was about another picture
_MOST = 4  # buttons


def refuse(
    message: str,
    retry: Callable[[], Any] | None = None,
    slot: str = "page",
    mend: Callable[[], None] | None = None,
) -> None:
    """Offer to try again if that can help.

    Else offer what `mend` draws, and to undo each change since the last whole picture.
    """
    st.error(literal(message))
    if retry:
        st.button("Try again", key=f"retry:{slot}", on_click=retry)
        return
    if mend:
        mend()
    view = tab().view
    if not view.fields:
        return
    good = tab().drawn.get(view.page, type(view)())
    fields = {name: view.fields[name] for name in view.differences(good)}
    with st.container(horizontal=True, gap="xsmall"):
        for name in [name for name, field in fields.items() if field.title and not field.in_scene][:_MOST]:
            label = f"{fields[name].title}: back to {fields[name].say(good[name])}"
            st.button(
                literal(label),
                key=f"undo:{slot}:{name}",
                on_click=change,
                kwargs={name: good[name]},
                icon=":material/undo:",
            )
