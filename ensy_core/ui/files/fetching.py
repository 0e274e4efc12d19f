"""Wait for a result where the page cannot rerun: in a dialog, or while a download is made."""

import uuid

from ensy_core.sidecar.client import Client
from ensy_core.sidecar.task import R, Task


def fetch(client: Client, request: Task[R]) -> R:
    ticket = uuid.uuid4().hex
    while True:
        status, result = client.poll(request, ticket, wait=2)
        if status.done and result is not None:
            return result
