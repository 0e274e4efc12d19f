"""The choice of a model, or of a space that the visitor brought or trained."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from ensy_core.base.errors import EnsyError
from ensy_core.files.sources import KEPT
from ensy_core.models.menu import MENU, host_menu, offered, short_name, title_of
from ensy_core.spaces.space import Space
from ensy_core.ui.files.reading import one_at_a_time
from ensy_core.ui.waiting import sidecar

_OWN = "Yours: "
LAYOUT = "layout:"  # before its number, names one of a space's own layouts among the engines


def own_spaces() -> dict[str, str]:
    """This visitor's spaces alone: the name that requests use, and the title shown."""
    return st.session_state.setdefault("own spaces", {})


def own_files() -> dict[str, str]:
    """The file that each of the visitor's spaces and texts can be read from again, where there is one."""
    return st.session_state.setdefault("own files", {})


def adopt(space: Space, file: str | None = None) -> str:
    """Send a space to the sidecar and add it to this visitor's pickers. Returns its title there.

    To select it, put the title in the picker's URL parameter or session key. `file` held all of the space.
    """
    with one_at_a_time:
        name, titles = sidecar().keep(space), own_spaces()
    title, number = _OWN + space.origin.name, 1
    while name not in titles and title in titles.values():
        title = f"{_OWN}{space.origin.name} ({(number := number + 1)})"
    st.session_state.setdefault("own parts", {})[name] = (list(space.columns), list(space.layouts))
    own_files().update({name: file} if file else {})
    return titles.setdefault(name, title)


def own_layouts(source: str) -> dict[str, str]:
    """The names of the layouts that came with one of the visitor's spaces, by their key in a picker."""
    return {f"{LAYOUT}{number}": name for number, name in enumerate(_parts(source)[1])}


def own_columns(source: str) -> list[str]:
    return _parts(source)[0]


def _parts(source: str) -> tuple[list[str], list[str]]:
    return st.session_state.get("own parts", {}).get(source, ([], []))


def select_in(key: str) -> Callable[[str], None]:
    """What puts a title into the picker with this key."""
    return lambda title: st.session_state.update({key: title})


def source_title(source: str) -> str:
    return own_spaces().get(source, "Yours") if source.startswith(KEPT) else title_of(source)


def source_named(title: str) -> str:
    """The name for requests, from a picker's entry. A link never opens another visitor's space."""
    if not title.strip().startswith((_OWN, KEPT)):
        return short_name(title)
    for name, own in own_spaces().items():
        if title in (own, name):
            return name
    raise EnsyError(
        f"“{title.removeprefix(_OWN)}” belonged to another visit. Load it again, or choose a model."
    )


def model_picker(
    default: str,
    models: Sequence[str] = tuple(MENU),
    *,
    own: bool = False,
    label: str = "Model",
    key: str = "model",
) -> str:
    """The menu, any hub id unless the host forbids it, and with `own` the visitor's spaces. In the URL."""
    models, free = offered(models), not host_menu()
    options = [*map(title_of, models), *(own_spaces().values() if own else ())]
    chosen = st.selectbox(
        label,
        options,
        index=models.index(default) if default in models else 0,
        key=key,
        bind="query-params",
        accept_new_options=free,
        help="Or type any Hugging Face id." if free else None,
    )
    return source_named(str(chosen))


def choice(
    widget: Callable[..., Any], label: str, titles: Mapping[str, str], key: str, **options: Any
) -> str:
    """One of `titles`' keys, the first by default, by a radio or a selectbox. Kept in the URL.

    The URL shows the title; a link may give the key instead.
    """
    if (linked := st.query_params.get(key)) in titles.keys() - titles.values():
        st.session_state[key], st.query_params[key] = linked, titles[linked]
        st.rerun()  # the browser drops a parameter that is not a title when it first sees the widget
    return widget(label, list(titles), format_func=titles.get, key=key, bind="query-params", **options)


def whole_number(
    where: Any, label: str, low: int, high: int, default: int, step: int = 1, **options: Any
) -> int:
    """A box that is kept in the URL. Streamlit's own for integers fails on a link that says `inf`."""
    numbers = map(float, (low, high, default, step))
    return round(where.number_input(label, *numbers, format="%.0f", bind="query-params", **options))


def unlink(parameter: str) -> None:
    st.query_params.pop(parameter, None)
