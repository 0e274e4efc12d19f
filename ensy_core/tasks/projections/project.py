"""Project a model's embeddings, or a file of vectors, to 3D and score the layout."""

from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from ensy_core import files
from ensy_core.base import memory
from ensy_core.base.progress import Progress
from ensy_core.base.result import Result
from ensy_core.files.sources import TextSource, extent_of, growing_space, is_own, open_space, revision_of
from ensy_core.geometry.engines import BUILT_IN, ENGINES, engine_named, usual_engine
from ensy_core.geometry.layout import checked_size
from ensy_core.geometry.quality import PROTOCOL_KS, TABLE_K
from ensy_core.models.menu import DEFAULT_MODELS
from ensy_core.spaces.lexicon import frozen_lexicon
from ensy_core.spaces.projection import LARGE, Projection, preview, score
from ensy_core.spaces.space import Space, project
from ensy_core.spaces.word_sets import word_sets
from ensy_core.tasks import results
from ensy_core.tasks.task import Many, ModelName, Task

WordList = Annotated[Many[Annotated[str, Field(max_length=200)]], Field(max_length=100_000)]
ChosenWords = Annotated[
    Annotated[int, Field(ge=1)]
    | Annotated[str, Field(max_length=1000)]
    | WordList
    | files.WordList
    | TextSource,
    Field(
        description="lexicon, all, animals, foods, countries, how many of the commonest, "
        'a word list\'s file, a JSON list, or texts to embed as {"texts": FILE}.'
    ),
    BeforeValidator(lambda words: int(words) if isinstance(words, str) and words.isdecimal() else words),
]


class SpaceTask[R: Result](Task[R]):
    """A task on the chosen words of a model, or on a file of vectors."""

    model: ModelName = "bert"
    words: ChosenWords = "lexicon"
    without: WordList = Field(default=(), description="A word to leave out.")

    def depends_on(self) -> Any:
        return revision_of(self.model, self.words), frozen_lexicon().sha256

    def space(self, progress: Progress) -> Space:
        return open_space(self.model, self.words, self.without, progress)

    def check(self, progress: Progress) -> None:
        self.checked_rows(progress)

    def checked_rows(self, progress: Progress) -> int:
        rows, dimensions = extent_of(self.model, self.words, self.without, progress)
        if not is_own(self.model):  # which is in memory by now
            memory.check(4 * rows * dimensions, f"Reading {rows:,} tokens", "Choose fewer words")
        return rows

    def check_layout(self, engine: str, progress: Progress) -> None:
        checked_size(engine_named(engine), self.checked_rows(progress))


class ProjectionTask(Task[Projection]):
    """How a scored layout is printed and sent."""

    version = 4

    def remarks(self, result: Projection) -> list[str]:
        return [f"{result.origin.name}, {result.engine_title}, N = {result.size:,}.", *result.notes]

    def as_json(self, result: Projection, k: int = TABLE_K) -> Any:
        """The schema of the thesis's Appendix B, with the local Q_NX added."""
        quality = result.quality
        k = min(k, quality.ks[-1])
        metrics = quality.curves(PROTOCOL_KS)
        local = {
            name: {size: result.local(name, size) for size in metrics["q_nx"]}
            for name in ("bnx_local", "qnx_local")
        }
        categories = result.columns[result.classes] if result.classes else None

        def node(row: int) -> dict[str, Any]:
            return {
                "id": row,
                "label": result.labels[row],
                "token_id": None if result.token_ids is None else int(result.token_ids[row]),
                "category": categories and categories[row],
                "coords": dict(zip(("x3d", "y3d", "z3d"), result.layout.coords[row].tolist(), strict=True)),
                **{
                    name: {size: values[row] for size, values in by_k.items()} for name, by_k in local.items()
                },
                **{
                    f"{kind}_neighbors": [
                        {"label": result.labels[other], "cosine_similarity": round(cosine, 4)}
                        for other, cosine in found
                    ]
                    for kind, found in quality.probe(row, k).items()
                },
            }

        return {
            "status": "STABLE",
            "meta": {**result.manifest(), "neighbors_k": k},
            "nodes": [node(row) for row in range(result.size)],
            "metrics": {**metrics, "silhouette": result.silhouette}
            | ({} if quality.rows is None else {"margins": {k: quality.margins(k) for k in metrics["q_nx"]}}),
        }


class ProjectRequest(SpaceTask[Projection], ProjectionTask):
    result = Projection
    positional = ("model", "engine")

    engine: str = Field(
        default="",
        validate_default=True,
        description=f"{', '.join(ENGINES)}. Default: umap; for own data, faithful.",
    )
    classes: str | None = Field(default=None, description="The silhouette's column; else the first.")
    flat: bool = Field(default=False, description="In 2D, which is off-protocol.")
    parameters: dict[str, int | float] = Field(
        default={}, description='Off-protocol parameters as JSON, such as {"perplexity": 30}.'
    )

    @field_validator("engine")
    @classmethod
    def _known(cls, engine: str, info: ValidationInfo) -> str:
        own = isinstance(info.data.get("words"), TextSource) or is_own(info.data.get("model", ""))
        engine_named(engine := engine or usual_engine(own))
        return engine

    @field_validator("parameters")
    @classmethod
    def _changed_only(cls, chosen: dict[str, float], info: ValidationInfo) -> dict[str, float]:
        """Naming a frozen value is the same request as leaving it out."""
        engine = engine_named(info.data.get("engine", ""))
        return {name: value for name, value in engine.settle(chosen).items() if value != engine.frozen[name]}

    def depends_on(self) -> Any:
        return super().depends_on(), ENGINES[self.engine].frozen

    def check(self, progress: Progress) -> None:
        self.check_layout(self.engine, progress)

    def previews(self, progress: Progress) -> Iterator[Projection]:
        for part in growing_space(self.model, self.words, self.without, progress):
            yield preview(part, self.flat)
        if self.classes is None and len(space := self.space(progress)) > LARGE:
            yield preview(space, self.flat)

    def steps(self, progress: Progress) -> Iterator[Projection]:
        space = self.space(progress)
        if self.classes is not None:  # another column needs new scores, but not a new layout
            layout = results.run(self.model_copy(update={"classes": None}), progress).layout
        else:
            layout = project(space, self.engine, flat=self.flat, progress=progress, **self.parameters)
        yield score(space, layout, self.classes, progress)

    @classmethod
    def shipped(cls) -> list[Self]:
        lexicon = [cls(model=model, engine=engine) for model in DEFAULT_MODELS for engine in BUILT_IN]
        return [*lexicon, *(cls(words=name) for name in word_sets())]
