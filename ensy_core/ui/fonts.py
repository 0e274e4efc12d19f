"""The fonts for other scripts that an exported page needs. The build cuts them into slices by character."""

import base64
import re
from functools import cache

from ensy_core.ui.bundle import STATIC

_FACE = re.compile(r"@font-face \{[^}]*url\(([^)]+)\)[^}]*unicode-range: ([^;]+);[^}]*\}")


def faces_for(text: str) -> str:
    """CSS for the slices that hold any of its characters, with their files inside."""
    characters = "".join({char for char in text if not char.isascii()})
    needed = []
    for rule, file, holds in reversed(_faces()):  # of two rules for a character, a browser takes the later
        if holds.search(characters):
            data = base64.b64encode((STATIC / file).read_bytes()).decode()
            needed.append(rule.replace(file, f"data:font/woff2;base64,{data}"))
            characters = holds.sub("", characters)
    return "\n".join(reversed(needed))


@cache
def _faces() -> list[tuple[str, str, re.Pattern[str]]]:
    def pattern(ranges: str) -> re.Pattern[str]:
        return re.compile(
            "[" + re.sub(r"(?:U\+)?(\w+)", lambda code: rf"\U{code[1]:0>8}", ranges).replace(",", "") + "]"
        )

    faces = _FACE.finditer((STATIC / "scripts.css").read_text("utf-8"))
    return [(face[0], face[1], pattern(face[2])) for face in faces]
