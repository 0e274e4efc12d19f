"""The exceptions that users see."""

from typing import Any


class EnsyError(Exception):
    """A refusal. The message names the cause and the remedy."""


class TemporaryError(EnsyError):
    """The same request may succeed later."""


# A note that begins with one of these is shown above the picture, and goes into its exports.
PROMINENT = LEFT_OUT, RESPELT, ESTIMATED = "Left out", "Read in another spelling", "Estimated"


def left_out(reason: str, words: list[str]) -> str:
    """The note that names every word that a result lacks."""
    return f"{LEFT_OUT}{reason}: {listed(words, len(words))}."


def listed(names: list[str], most: int = 8) -> str:
    """Quote the first few names for a message, and count the rest."""
    shown = ", ".join(f"“{name}”" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def complaint(errors: Any) -> str:
    """The first of Pydantic's faults as one sentence."""
    faults = (
        f"{'.'.join(str(part)[:40] for part in e['loc'] if part != 'body')}: {e['msg']}" for e in errors[:5]
    )
    return "; ".join(faults).lstrip(": ") + "."
