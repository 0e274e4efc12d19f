"""The models that have short names."""

from collections.abc import Iterable
from dataclasses import dataclass

from ensy_core.base import settings


@dataclass(frozen=True)
class Listing:
    title: str
    hub_id: str
    revision: str | None = None  # pinned models find their shipped results without the network
    causal: bool = True


MENU = {
    "bert": Listing(
        "BERT", "google-bert/bert-base-uncased", "86b5e0934494bd15c9632b12f734a8a67f723594", False
    ),
    "gpt2": Listing("GPT-2", "openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e"),
    "smollm2": Listing(
        "SmolLM2", "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac"
    ),
    "distilgpt2": Listing("DistilGPT-2", "distilbert/distilgpt2", "2290a62682d06624634c1f46a6ad5be0f47f38aa"),
    "qwen": Listing("Qwen 2.5", "Qwen/Qwen2.5-0.5B-Instruct"),
    "gemma": Listing("Gemma 2B", "google/gemma-2b"),
    "gemma2": Listing("Gemma 2 2B", "google/gemma-2-2b"),
}
DEFAULT_MODELS = ("bert", "gpt2", "smollm2")
THESIS_MODELS = ("qwen", "gemma", "bert")

_SPELLINGS = {
    spelling.lower(): name for name, entry in MENU.items() for spelling in (name, entry.title, entry.hub_id)
}


def short_name(model: str) -> str:
    """The menu's name for any spelling of a listed model; other names only lose stray spaces."""
    return _SPELLINGS.get(model.strip().lower(), model.strip())


def host_menu() -> list[str]:
    """The models that the host has fixed the menu to; empty if visitors may choose freely."""
    return [*map(short_name, settings.host_models())]


def offered(usual: Iterable[str] = MENU) -> list[str]:
    """A picker's entries: those of its usual ones that the host allows, and the host's own hub ids."""
    usual = list(usual)
    return [name for name in host_menu() if name in usual or name not in MENU] or usual


def title_of(model: str) -> str:
    return MENU[model].title if model in MENU else model
