"""ENSy: the geometry inside a language model, and how far each picture of it can be trusted.

The names below are imported on first use, so that `import ensy_core` costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ensy_core.base.errors import EnsyError as EnsyError
    from ensy_core.files.layouts import add_layout as add_layout
    from ensy_core.files.vectors import read_vectors as read_vectors
    from ensy_core.files.vectors import write_vectors as write_vectors
    from ensy_core.files.words import read_words as read_words
    from ensy_core.generation.field import vector_field as vector_field
    from ensy_core.generation.likeliest import likeliest as likeliest
    from ensy_core.generation.next_tokens import next_tokens as next_tokens
    from ensy_core.generation.sphere import thought_sphere as thought_sphere
    from ensy_core.generation.steering import Steering as Steering
    from ensy_core.generation.surprisal import surprisal as surprisal
    from ensy_core.generation.swarm import swarm as swarm
    from ensy_core.geometry.anisotropy import anisotropy as anisotropy
    from ensy_core.geometry.silhouette import silhouette as silhouette
    from ensy_core.layers.attention import attention as attention
    from ensy_core.layers.lens import logit_lens as logit_lens
    from ensy_core.layers.omissions import leave_out as leave_out
    from ensy_core.layers.trace import trace as trace
    from ensy_core.models.handle import Model as Model
    from ensy_core.models.loading import load_model as load_model
    from ensy_core.notebook.tables import coranking as coranking
    from ensy_core.notebook.tables import embed as embed
    from ensy_core.notebook.tables import project as project
    from ensy_core.semantics.axes import axis_scores as axis_scores
    from ensy_core.semantics.features import word_features as word_features
    from ensy_core.semantics.similarity import analogy as analogy
    from ensy_core.semantics.similarity import neighbors as neighbors
    from ensy_core.semantics.weat import weat as weat
    from ensy_core.semantics.words import word_space as word_space
    from ensy_core.spaces.agreement import agreement as agreement
    from ensy_core.spaces.context import context_spaces as context_spaces
    from ensy_core.spaces.from_model import load_space as load_space
    from ensy_core.spaces.search import search as search
    from ensy_core.spaces.space import Space as Space
    from ensy_core.spaces.space import make_space as make_space
    from ensy_core.spaces.topics import topics as topics
    from ensy_core.spaces.treebank import build_lexicon as build_lexicon
    from ensy_core.sweeps.frame import sweep as sweep
    from ensy_core.tasks.results import run as run
    from ensy_core.tasks.script import request as request
    from ensy_core.training.word2vec import train_word2vec as train_word2vec
    from ensy_core.ui.standalone.figure import figure as figure
else:
    import re
    from pathlib import Path

    # Read from the lines above, so that editors and this module cannot disagree.
    _MODULES = {
        name: module
        for module, name in re.findall(r"from (\S+) import (\w+) as", Path(__file__).read_text("utf-8"))
    }
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ensy_core.notebook.progress_bar import with_progress_bar

        value = getattr(import_module(_MODULES[name]), name)
        return globals().setdefault(name, value if isinstance(value, type) else with_progress_bar(value))

    def __dir__() -> list[str]:
        return __all__
