"""ENSy's entry point: `streamlit run streamlit_app.py`, or just `ensy`."""

import streamlit as st

from ensy_core.ui import shell

PAGES = {
    "manifold": "Manifold",
    "metrics_grid": "Metrics Grid",
    "vector_field": "Vector Field",
    "sankey": "Sankey",
    "thought_sphere": "Thought Sphere",
    "layers": "Layers",
    "semantic_axes": "Semantic Axes",
    "features": "Features",
    "word2vec": "Word2Vec",
    "guide": "Guide",
}


def main() -> None:
    shell.navigate(PAGES)


app = st.App(main, routes=shell.routes(PAGES), lifespan=shell.lifespan)
