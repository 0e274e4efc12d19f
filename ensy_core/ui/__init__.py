"""Widgets, figures and scene mounts that the pages share: the only Streamlit code in the package."""
