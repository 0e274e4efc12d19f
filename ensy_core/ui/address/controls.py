"""Streamlit widgets that show a field of the view, and change it."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import RerunException

from ensy_core.ui.address.current import note_controls, tab

Widget = Callable[..., Any]


def text(name: str, widget: Widget = st.text_input, shown: str | None = None, **options: Any) -> None:
    field, value = _field(name)
    value, here = value if shown is None else shown, tab()
    if name in here.controls and here.controls[name][1] != value and not here.travelled:
        key = here.controls[name][0]  # another control changed it, and the visitor may have just entered it
        st.session_state[key], here.controls[name] = value, (key, value)
    _draw(widget, name, value, value=value, max_chars=getattr(field, "most", None), **options)


def switch(name: str, **options: Any) -> None:
    value = _field(name)[1]
    _draw(st.toggle, name, value, value=value, **options)


def slider(name: str, **options: Any) -> None:
    field, value = _field(name)
    _draw(st.slider, name, value, **_bounds(field, value), **options)


def number(name: str, **options: Any) -> None:
    field, value = _field(name)
    _draw(st.number_input, name, value, **_bounds(field, value), **options)


def choice(
    name: str,
    widget: Widget = st.selectbox,
    titles: Mapping[str, str] | None = None,
    chosen: str | None = None,
    **options: Any,
) -> None:
    """`titles` and `chosen` are for a menu that depends on more than the field."""
    field, value = _field(name)
    value = chosen or value
    titles = {**(titles or field.titles)}
    titles.setdefault(value, value)  # one that was typed
    _draw(widget, name, value, **_menu(titles), index=list(titles).index(value), **options)


def choices(name: str, titles: Mapping[str, str], **options: Any) -> None:
    value: Sequence[str] = _field(name)[1]
    _draw(st.multiselect, name, list(value), **_menu(titles), default=list(value), **options)


def button(label: str, act: Callable[[], object], **options: Any) -> None:
    """`st.button` is true for one run only, so its click is lost if a newer run cuts that one short."""
    here = tab()
    st.button(label, on_click=lambda: here.pressed.add(label), width="stretch", **options)
    if label in here.pressed:
        try:
            act()
        except Exception, RerunException:  # all but a stop, after which the next run acts
            here.pressed.discard(label)
            raise
        here.pressed.discard(label)


def _field(name: str) -> tuple[Any, Any]:
    view = tab().view
    return view.fields[name], view[name]


def _bounds(field: Any, value: float | None) -> dict[str, Any]:
    numbers = {"min_value": field.low, "max_value": field.high, "step": field.step, "value": value}
    return {name: number if number is None else type(field.low)(number) for name, number in numbers.items()}


def _menu(titles: Mapping[str, str]) -> dict[str, Any]:
    return {"options": list(titles), "format_func": lambda key: titles.get(key, key)}


def _draw(widget: Widget, name: str, shown: Any, /, **options: Any) -> None:
    """A widget that holds another value is replaced by a new one.

    Setting its value would take one message, which is lost if a newer run cuts this one short.
    """
    here = tab()
    if name not in here.controls or here.controls[name][1] != shown:
        here.controls[name] = f"{name}:{secrets.token_hex(4)}", shown
    widget(
        **{"label": here.view.fields[name].title} | options,
        key=here.controls[name][0],
        on_change=note_controls,
    )
