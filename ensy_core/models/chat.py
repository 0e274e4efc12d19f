"""An instruction-tuned model's chat template."""

from functools import lru_cache
from typing import Any

from ensy_core.base.errors import EnsyError
from ensy_core.models.hub import Repo

_FILES = ("tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja")


def as_chat(repo: Repo, message: str) -> str:
    """The text that the model reads when a user says `message`, up to where its own answer begins."""
    from jinja2 import TemplateError

    tokenizer = _tokenizer(repo)
    if not tokenizer.chat_template:
        raise EnsyError(f"{repo.title} has no chat template. Switch it off, or choose an instruct model.")
    turns = [{"role": "user", "content": message}]
    try:
        return tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
    except TemplateError as error:
        raise EnsyError(f"{repo.title}'s chat template failed: {error}. Switch it off.") from error


@lru_cache(1)
def _tokenizer(repo: Repo) -> Any:
    from transformers import AutoTokenizer

    repo.fetch_optional(_FILES)
    return AutoTokenizer.from_pretrained(repo.fetch("config.json").parent, trust_remote_code=False)
