"""A task that ends its own process when its number is 1."""

import os
from dataclasses import dataclass

from ensy_core.base.result import Result
from ensy_core.tasks.task import Task


@dataclass
class Number(Result):
    number: int

    def table(self):
        return [{"number": self.number}]


class Doomed(Task[Number]):
    cached = False

    number: int

    def steps(self, progress):
        yield os._exit(1) if self.number == 1 else Number(self.number)
