"""ENSy: the geometry inside a language model, and how far each picture of it can be trusted.

Names are imported on first use, so that `import ensy_core` costs nothing.
"""

from pkgutil import resolve_name
from typing import Any

_PUBLIC = {
    "EnsyError": "base.errors",
    "load_model": "models.loading",
    "Space": "spaces.space",
    "make_space": "spaces.space",
    "project": "spaces.space",
    "load_space": "spaces.from_model",
    "build_lexicon": "spaces.treebank",
    "coranking": "geometry.coranking",
    "silhouette": "geometry.silhouette",
    "context_spaces": "spaces.context",
    "anisotropy": "geometry.anisotropy",
    "agreement": "spaces.agreement",
    "request": "tasks.script",
    "run": "tasks.results",
    "figure": "ui.standalone.figure",
    "read_vectors": "files",
    "write_vectors": "files",
    "read_words": "files",
    "add_layout": "files",
    "vector_field": "generation.field",
    "swarm": "generation.swarm",
    "thought_sphere": "generation.sphere",
    "word_space": "semantics.words",
    "neighbors": "semantics.similarity",
    "analogy": "semantics.similarity",
    "axis_scores": "semantics.axes",
    "weat": "semantics.weat",
    "word_features": "semantics.features",
    "train_word2vec": "training.word2vec",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_PUBLIC[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
