import pytest
import torch
import transformers

from ensy_core.models.hub import locate
from ensy_core.models.network import load_network

OTHER_KINDS = {
    "bloom": {"hidden_size": 32, "n_layer": 2, "n_head": 4},  # ALiBi
    "mamba": {"hidden_size": 32, "num_hidden_layers": 2, "state_size": 4},  # recurrent
}


@pytest.fixture(scope="session")
def model_named(tiny_model, tmp_path_factory):
    """A name from the menu as it is; any other architecture as the folder of a tiny model."""
    from support.tiny_models import QUIRKS, tokenizer_for

    def get(name):
        if name in QUIRKS:
            return str(tiny_model(name))
        if name not in OTHER_KINDS:
            return name
        if not (folder := tmp_path_factory.getbasetemp() / f"plain-{name}").exists():
            tokenizer = tokenizer_for(name)
            shape = OTHER_KINDS[name] | {"vocab_size": len(tokenizer), "initializer_range": 0.2}
            torch.manual_seed(0)
            config = transformers.AutoConfig.for_model(name, **shape)
            transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
            tokenizer.save_pretrained(folder)
        return str(folder)

    return get


@pytest.fixture(scope="session")
def plain():
    """`plain(model, rows_of_ids)` is Transformers' own output. ENSy changes only a twin of this model."""

    def call(model, ids, **options):
        with torch.inference_mode():
            return load_network(locate(model))(torch.tensor([list(map(int, row)) for row in ids]), **options)

    return call


@pytest.fixture
def passes(monkeypatch):
    """The number of tokens in each forward pass that a tree runs."""
    from ensy_core.generation.tree import PlainTree

    sizes, forward = [], PlainTree._forward

    def counted(self, tokens, *arguments, **options):
        sizes.append(tokens.size)
        return forward(self, tokens, *arguments, **options)

    monkeypatch.setattr(PlainTree, "_forward", counted)
    return sizes
