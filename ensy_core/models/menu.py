"""Models' names: the short ones, and those that carry options."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from urllib.parse import parse_qsl

from ensy_core.base import settings


@dataclass(frozen=True)
class Listing:
    title: str
    hub_id: str
    revision: str | None = None  # pinned models find their shipped results without the network
    parameters: int | None = None  # of the pinned revision, which decide its precision
    kind: Literal["decoder", "encoder", "sentence encoder"] = "decoder"


MENU = {
    "bert": Listing(
        "BERT",
        "google-bert/bert-base-uncased",
        "86b5e0934494bd15c9632b12f734a8a67f723594",
        110_106_428,
        "encoder",
    ),
    "gpt2": Listing(
        "GPT-2", "openai-community/gpt2", "607a30d783dfa663caf39e06633721c8d4cfcd7e", 137_022_720
    ),
    "smollm2": Listing(
        "SmolLM2",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        134_515_008,
    ),
    "distilgpt2": Listing(
        "DistilGPT-2", "distilbert/distilgpt2", "2290a62682d06624634c1f46a6ad5be0f47f38aa", 88_204_032
    ),
    "smollm2-360m": Listing(
        "SmolLM2 360M",
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        361_821_120,
    ),
    "pythia": Listing(
        "Pythia 160M", "EleutherAI/pythia-160m", "50f5173d932e8e61f858120bcb800b97af589f46", 162_322_944
    ),
    "qwen": Listing("Qwen 2.5", "Qwen/Qwen2.5-0.5B-Instruct"),
    "gemma": Listing("Gemma 2B", "google/gemma-2b"),
    "gemma2": Listing("Gemma 2 2B", "google/gemma-2-2b"),
    "minilm": Listing(
        "MiniLM",
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        22_714_240,
        "sentence encoder",
    ),
    "multilingual": Listing(
        "Multilingual MiniLM",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        117_654_784,
        "sentence encoder",
    ),
}
DEFAULT_MODELS = ("bert", "gpt2", "smollm2")
ENCODERS = tuple(name for name, listing in MENU.items() if listing.kind == "sentence encoder")
THESIS_MODELS = ("qwen", "gemma", "bert")

_OPTIONS = re.compile(r"(.*)\?((?:(?:dtype|device|live)=[^&=?]+&?)+)")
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


def with_options(source: str, **options: str | None) -> str:
    """A handle's name, such as `gpt2?dtype=bfloat16`, so that a request can carry it."""
    chosen = "&".join(f"{name}={value}" for name, value in options.items() if value)
    return f"{source}?{chosen}" if chosen else source


def split_options(name: str) -> tuple[str, dict[str, str]]:
    parts = _OPTIONS.fullmatch(name)
    return (parts[1], dict(parse_qsl(parts[2]))) if parts else (name, {})


def title_of(model: str) -> str:
    source, options = split_options(model)
    return (MENU[source].title if source in MENU else source) + " (live)" * ("live" in options)
