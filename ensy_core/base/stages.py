"""For work that yields ever fuller results."""

from collections import deque
from collections.abc import Iterable


def last[T](stages: Iterable[T]) -> T:
    """Run them all, holding none of the earlier ones."""
    return deque(stages, maxlen=1)[0]
