import pytest
import transformers
from support.tiny_models import QUIRKS, made, tokenizer_for

import ensy_core as ensy
from ensy_core.models.loading import handle_of


@pytest.fixture
def pair():
    """`pair(name)` is a handle, and a Transformers model with the same weights for hooks to go on."""

    def get(name):
        if name not in QUIRKS:
            return name, handle_of(name).network().module
        get.alive = made(name)
        return ensy.load_model(get.alive, tokenizer_for(name)), made(name)

    transformers.logging.set_verbosity_error()
    return get
