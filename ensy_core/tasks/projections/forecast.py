"""For a page: say how long a projection will take and how it will be scored, before any download."""

from collections.abc import Iterator
from dataclasses import dataclass

from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.base.spreadsheet import Table
from ensy_core.files.sources import TextSource, extent_of, open_texts
from ensy_core.geometry.engines import ENGINES
from ensy_core.geometry.forecast import scored_points, seconds_for
from ensy_core.tasks import results
from ensy_core.tasks.projections.project import ProjectRequest
from ensy_core.tasks.task import Task

_EMBEDDING = 3e-5  # seconds for a byte of text, with a small encoder on two cores


@dataclass(frozen=True)
class TimeEstimate(Result):
    seconds: float  # 0 if the result is ready
    sentence: str

    def table(self) -> Table:
        return [{"seconds": self.seconds}]


class ForecastRequest(Task[TimeEstimate]):
    result = TimeEstimate
    lane = "quick"
    cached = False
    positional = ("of",)

    of: ProjectRequest

    def steps(self, progress: Progress) -> Iterator[TimeEstimate]:
        if results.lookup(self.of, self.of.key()):
            yield TimeEstimate(0, "It is ready.")
            return
        points, dimensions = extent_of(self.of.model, self.of.words, self.of.without, progress)
        seconds = seconds_for(self.of.engine, points, dimensions)
        if isinstance(self.of.words, TextSource):
            seconds += _EMBEDDING * len(open_texts(self.of.words).row_table.stream)
        time = f"{seconds / 60:.0f} minutes" if seconds > 90 else f"{max(5, round(seconds, -1)):.0f} seconds"
        scored = scored_points(points)
        how = "exactly" if scored == points else f"on a random {scored:,} of them, with 95% intervals"
        title = ENGINES[self.of.engine].title
        yield TimeEstimate(
            seconds, f"{title} of {points:,} points takes about {time} on two cores, scored {how}."
        )

    def remarks(self, result: TimeEstimate) -> list[str]:
        return [result.sentence]
