"""What a new sidecar has done before its first request."""

import subprocess
import sys

PROGRAM = """
import sys, threading, uvicorn
from ensy_core.sidecar import server

threading.Thread.start = lambda thread: print(*sys.modules)
uvicorn.Server.run = lambda *_: None
server.serve(server.listen("127.0.0.1", 0))
"""


def test_packages_that_two_threads_can_deadlock_on_are_imported_before_any_thread():
    first = subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).splitlines()[0]
    assert {"scipy.sparse", "scipy.spatial.distance", "scipy.cluster.vq"} <= set(first.split())
