import shutil

import numpy as np
import pytest
import transformers
from sklearn.neighbors import NearestNeighbors

import ensy_core as ensy

SENTENCES = ["the old market is near a new bank", "we sold some shares and they fell by noon"]


def test_a_fine_tune_agrees_below_the_layer_that_it_changed(tiny_model, tmp_path):
    folders = [tiny_model("llama"), shutil.copytree(tiny_model("llama"), tmp_path / "tuned")]
    module = transformers.AutoModelForCausalLM.from_pretrained(folders[1])
    module.model.layers[-1].mlp.down_proj.weight.data *= -20
    module.save_pretrained(folders[1])
    (pair,) = ensy.run(ensy.request("layer_agreement", models=folders, sentences=SENTENCES, k=3)).pairs
    search = NearestNeighbors(n_neighbors=3, metric="cosine")
    first, second = (
        search.fit(ensy.context_spaces(folder, SENTENCES)[-1].vectors).kneighbors(return_distance=False)
        for folder in folders
    )
    expected = np.mean([len({*a} & {*b}) / 3 for a, b in zip(first, second, strict=True)])
    assert pair.overlaps == pytest.approx([1] * (len(pair.layers) - 1) + [expected])
    assert expected < 0.9
