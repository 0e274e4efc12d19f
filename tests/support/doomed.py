"""A task that ends its own process when its number is 1."""

import os

from ensy_core.tasks.task import Task


class Doomed(Task[int]):
    cached = False

    number: int

    def steps(self, progress):
        yield os._exit(1) if self.number == 1 else self.number

    def table(self, result):
        return [{"number": result}]
