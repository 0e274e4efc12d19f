"""A view away from the app: a figure for a notebook, a web page or a paper."""

import os
from importlib import import_module

from plotly.io import templates

# Importing Streamlit would turn the caller's own Plotly charts black, and switch Matplotlib's display off.
_template, _backend = templates.default, os.environ.get("MPLBACKEND")
import_module("streamlit")
templates.default = _template
os.environ.pop("MPLBACKEND", None)
os.environ.update({} if _backend is None else {"MPLBACKEND": _backend})
