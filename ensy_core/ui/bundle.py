"""The built scripts, as Streamlit components."""

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

STATIC = Path(__file__).with_name("static")

# Streamlit resends this script with every payload, so it only imports the bundle, by a relative URL.
_STUB = """export default (component) => {
  const mounted = import(new URL("ensy/%s.js?v=%d", document.baseURI)).then((m) => m.render(component));
  return () => mounted.then((unmount) => unmount());
};"""


@cache
def component(script: str) -> Any:
    built = (STATIC / f"{script}.js").stat().st_mtime
    return st.components.v2.component(f"ensy_{script}", js=_STUB % (script, built))
