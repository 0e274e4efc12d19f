"""Memory for keys and values, shared by the jobs that are under way or paused."""

import threading
import time
from weakref import WeakKeyDictionary

from ensy_core.base.background import step_aside
from ensy_core.base.progress import Progress

_BYTES = 400e6  # for all trees together; one that is alone may take more

_held: WeakKeyDictionary[object, tuple[threading.Thread, int]] = WeakKeyDictionary()
_lock = threading.Lock()


def make_room(tree: object, size: int, progress: Progress) -> None:
    """Wait until `size` bytes fit beside the other jobs' trees. They are taken while `tree` lives."""
    if _take(tree, size):
        return
    with step_aside.get()():
        while not _take(tree, size):
            progress("Waiting for other large jobs to finish", 0)
            time.sleep(0.1)


def _take(tree: object, size: int) -> bool:
    me = threading.current_thread()
    with _lock:
        held = [(owner, used) for owner, used in list(_held.values()) if owner.is_alive()]
        # A job that already has a tree never waits, so no two can wait for each other.
        if (
            held
            and all(owner is not me for owner, _ in held)
            and size + sum(used for _, used in held) > _BYTES
        ):
            return False
        _held[tree] = (me, size)
        return True
