"""TransformerLens's names for models, which SAELens configurations use and the hub does not know."""

import re

_IDS = {  # by a pattern for the whole name; the hub ignores letter case
    r"gpt2-small": "gpt2",
    r"(?:pythia|gpt-neo|gpt-neox|gpt-j)-.+": r"EleutherAI/\g<0>",
    r"(?:med)?gemma-.+": r"google/\g<0>",
    r"opt-.+": r"facebook/\g<0>",
    r"bloom-.+": r"bigscience/\g<0>",
    r"gpt-oss-.+": r"openai/\g<0>",
    r"qwen([\d.]+-.+)": r"Qwen/Qwen\1",
    r"phi-[124].*": r"microsoft/\g<0>",
    r"llama-2-(.+)": r"meta-llama/Llama-2-\1-hf",
    r"mistral-7b(-instruct)?": r"mistralai/Mistral-7B\1-v0.1",
    r"tiny-stories-((?:instruct-)?\d+M)": r"roneneldan/TinyStories-\1",
}


def hub_id_of(name: str) -> str:
    """Any other name is taken to be a hub id already."""
    matches = ((re.fullmatch(pattern, name, re.IGNORECASE), id) for pattern, id in _IDS.items())
    return next((match.expand(id) for match, id in matches if match), name)
