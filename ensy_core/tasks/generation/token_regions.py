"""For a page: name the regions of a vocabulary's map or sphere."""

from collections.abc import Iterator
from typing import Any, Literal, Self

from ensy_core.base.progress import Progress
from ensy_core.generation import atlas
from ensy_core.generation.examples import MODEL
from ensy_core.generation.regions import TokenRegions, token_regions
from ensy_core.models.loading import handle_of
from ensy_core.tasks.task import ModelName, Task


class TokenRegionsRequest(Task[TokenRegions]):
    result = TokenRegions
    lane = "quick"

    model: ModelName = MODEL
    of: Literal["pca", "umap", "sphere"] = "pca"

    def depends_on(self) -> Any:
        return handle_of(self.model).revision, atlas.VERSION

    def steps(self, progress: Progress) -> Iterator[TokenRegions]:
        model = handle_of(self.model)
        if self.of == "sphere":
            places = atlas.sphere_layout(model, progress).directions
        else:
            places = atlas.token_map(model, self.of, progress).coords
        yield token_regions(places, model.vocabulary(progress))

    @classmethod
    def shipped(cls) -> list[Self]:
        return [cls(of=of) for of in ("pca", "umap", "sphere")]
