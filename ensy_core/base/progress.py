"""The callback by which a long function reports, and by which its caller stops it."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with the stage and the fraction of it that is done. Raise from it to cancel.

A caller may also block in it, so call it at least twice a second and hold no lock across it.
"""


def silent(stage: str, fraction: float) -> None:
    """Report to nobody."""
