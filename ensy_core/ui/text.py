"""Keep tokens and users' text as text in Markdown, Plotly and file names."""

import html
import re


def literal(text: str) -> str:
    """For anything that Streamlit reads as Markdown: labels, captions, alerts."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text)
    # Emoji codes, links and arrows are found after unescaping. An empty span breaks them up, and unlike an
    # invisible character, it is not copied with the text.
    return re.sub(
        r"(?<=\\[:@<])(?=\S)|(?<=\\-)(?=\\>|\\-(?:\s|$))|(?<=www)(?=\\\.)", ":red[]", escaped
    ).replace("\n", " ")


def plotly_text(text: str) -> str:
    """For Plotly's labels and hover text, which read a subset of HTML and `%{...}`."""
    return html.escape(text, quote=False).replace("%{", "%\u2060{")


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def file_name(*parts: str) -> str:
    return re.sub(r"[^\w.-]+", "_", "-".join(parts)).strip("._-")[:100] or "ensy"
