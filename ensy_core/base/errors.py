"""The one exception that users see."""


class EnsyError(Exception):
    """A refusal. The message names the cause and the remedy."""


def listed(names: list[str], most: int = 8) -> str:
    """Quote the first few names for a message, and count the rest."""
    shown = ", ".join(f"“{name}”" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
