"""A talk: views in order, with a line of text for each. It lives in the address, or in a file."""

import base64
import zlib
from typing import Literal
from urllib.parse import urlencode

from pydantic import BaseModel, Field, ValidationError

from ensy_core.base.errors import EnsyError, complaint
from ensy_core.ui.address.view import STAGING, View

MOST_SLIDES, LONGEST_LINE = 60, 200
_MOST_BYTES, _LONGEST_TEXT = 1_000_000, 30_000  # unpacked, and in the address


class Slide(BaseModel, frozen=True):
    page: str = Field(pattern=r"^[a-z0-9_]+$")
    query: str
    line: str = Field(default="", max_length=LONGEST_LINE)

    @classmethod
    def of(cls, view: View, line: str = "") -> Slide:
        own = sorted((name, texts) for name, texts in view.query().items() if name not in STAGING)
        return cls(page=view.page, query=urlencode(own, True), line=line)

    @property
    def shows(self) -> tuple[str, str]:
        return self.page, self.query


class Talk(BaseModel, frozen=True):
    version: Literal[1] = 1
    slides: tuple[Slide, ...] = Field(default=(), max_length=MOST_SLIDES, fail_fast=True)

    def text(self) -> str | None:
        """For the address."""
        text = (
            base64.urlsafe_b64encode(zlib.compress(self.model_dump_json().encode(), 9)).decode().rstrip("=")
        )
        if len(text) > _LONGEST_TEXT:
            raise EnsyError(
                "This talk would be too long for a link. Shorten its prompts, or split it in two."
            )
        return text if self.slides else None


def talk_in(view: View) -> Talk:
    """An empty one, if the address has none or was cut short."""
    try:
        packed = base64.urlsafe_b64decode(view["talk"] + "==")
        return Talk.model_validate_json(zlib.decompressobj().decompress(packed, _MOST_BYTES))
    except ValueError, zlib.error:
        return Talk()


def parse_talk(content: str) -> Talk:
    try:
        talk = Talk.model_validate_json(content)
    except ValidationError as error:
        raise EnsyError(f"This is not a talk that ENSy saved. {complaint(error.errors())}") from error
    if not talk.slides:
        raise EnsyError("This file holds no slides. Choose one that Present has saved.")
    return talk


def line_for(view: View) -> str:
    """What the speaker wrote for the slide on screen."""
    slides = talk_in(view).slides if view["present"] else ()
    return slides[view["slide"] - 1].line if 0 < view["slide"] <= len(slides) else ""
