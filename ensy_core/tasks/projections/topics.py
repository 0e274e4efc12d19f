"""Name the groups that a layout shows, and say which of them the original space has too."""

from collections.abc import Iterator

from ensy_core.base.progress import Progress
from ensy_core.spaces.topics import Topics
from ensy_core.tasks.projections.probe import OnLayout


class TopicsRequest(OnLayout[Topics]):
    result = Topics
    lane = "heavy"
    positional = ("of",)

    def steps(self, progress: Progress) -> Iterator[Topics]:
        yield self.topics(progress)
