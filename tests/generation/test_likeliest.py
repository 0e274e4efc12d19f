import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

import ensy_core as ensy

PROMPT = "the old market"


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_what_an_exhaustive_one_does(seed):
    torch.manual_seed(seed)
    shape = {"n_embd": 16, "n_layer": 2, "n_head": 2, "initializer_range": 0.3}
    module = transformers.GPT2LMHeadModel(
        transformers.GPT2Config(vocab_size=12, bos_token_id=0, eos_token_id=0, **shape)
    ).eval()
    tokenizer = Tokenizer(models.WordLevel({letter: id for id, letter in enumerate("zabcdefghijk")}, "z"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    model = ensy.load_model(module, transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer))

    paths = torch.cartesian_prod(*[torch.arange(12)] * 4)
    with torch.no_grad():
        logits = module(torch.hstack([torch.tensor([[1, 2]]).expand(len(paths), 2), paths])).logits[:, 1:-1]
    so_far = (logits / 0.8).softmax(2).gather(2, paths[..., None])[..., 0].cumprod(1).tolist()
    every = {}
    for path, chances in zip(paths.tolist(), so_far, strict=True):
        length = [*path[:3], 0].index(0) + 1  # the end token ends it
        every[tuple(path[:length])] = chances[length - 1]
    best = sorted(every, key=every.get, reverse=True)[:10]

    found = ensy.likeliest(model, "a b", 4, 10, 0.8)
    assert (found.proved, found.paths) == (True, best)
    np.testing.assert_allclose(found.probabilities, [every[path] for path in best], 1e-3)
    assert not ensy.likeliest(model, "a b", 4, 10, 0.8, budget=2).proved


def test_at_temperature_zero_there_is_one_continuation(model_named):
    found = ensy.likeliest(model := model_named("llama"), PROMPT, 4, 5, 0)
    assert (found.proved, found.probabilities.tolist()) == (True, [1])
    assert (found.tokens == ensy.swarm(model, PROMPT, 1, 4, 0).tokens).all()


def test_the_decodings_are_those_of_generate_and_of_a_swarm():
    rules = {"top_p": 0.9, "repetition_penalty": 1.3}
    found = ensy.run(ensy.request("decodings", model="distilgpt2", prompt=PROMPT, steps=8, seed=3, **rules))
    module, ids = (
        ensy.load_model("distilgpt2").network().module,
        torch.from_numpy(found.prompt_ids[None]).long(),
    )
    greedy, beam, sample = (list(way.tokens) for way in found.ways)
    for tokens, options in (
        (greedy, {"repetition_penalty": 1.3}),
        (beam, {"num_beams": 4, "length_penalty": 0}),
    ):
        assert tokens == module.generate(ids, max_new_tokens=8, **options)[0, ids.shape[1] :].tolist()
    assert sample == ensy.swarm("distilgpt2", PROMPT, 1, 8, seed=3, **rules).tokens[0].tolist()


def test_a_tree_grows_by_its_likeliest_unshown_tokens(model_named, plain):
    def tree(grown):
        found = ensy.run(ensy.request("tree", model=model, prompt=PROMPT, steps=2, count=3, grown=grown))
        return found, {branch.path: branch for branch in found.branches}

    model = model_named("llama")
    found, before = tree([])
    leaf = found.best[0]
    after = tree([leaf, leaf, ()])[1]
    chances = plain(model, [[*found.prompt_ids, *leaf]]).logits[0, -1].softmax(0)
    shoots = [after[path] for path in after if path[:-1] == leaf]
    assert [shoot.path[-1] for shoot in shoots] == chances.topk(6).indices.tolist()
    assert shoots[0].probability == pytest.approx(before[leaf].probability * chances.max().item(), 1e-3)
    assert len(after) == len(before) + 9
    with pytest.raises(ensy.EnsyError, match="no token 999999"):
        tree([[999_999]])
