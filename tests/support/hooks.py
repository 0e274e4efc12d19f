"""Plain hooks on a Transformers model: the reference for the lens, attention, tracing and steering."""

from contextlib import ExitStack

import torch

MLPS = ("mlp.down_proj", "mlp.c_proj", "mlp.fc2", "mlp.dense_4h_to_h", "fc2", "output.dense", "mlp")
MLPS += ("feed_forward.w2", "feed_forward.down_proj")
HEADS = ("self_attn.o_proj", "self_attn.dense", "self_attn.out_proj", "attn.c_proj", "attention.dense")
HEADS += ("self_attention.dense", "attention.output.dense")


def blocks_of(model):
    return next(part for part in model.modules() if isinstance(part, torch.nn.ModuleList))


def named(block, names):
    """By name, where ENSy goes by what it sees a pass do."""
    parts = dict(block.named_modules())
    return next((parts[name] for name in names if name in parts), None)


def on_input(module, edit):
    def hook(_, arguments, options):
        if arguments:
            return (edit(arguments[0]), *arguments[1:]), options
        return arguments, options | {"hidden_states": edit(options["hidden_states"])}

    return module.register_forward_pre_hook(hook, with_kwargs=True)


def on_output(module, edit):
    def hook(_, arguments, output):
        return (edit(output[0]), *output[1:]) if isinstance(output, tuple) else edit(output)

    return module.register_forward_hook(hook)


def on(model, what, block, edit):
    """`edit` takes and gives [L, any], of a batch of one. None if the block has no such part."""

    def flat(values):
        return edit(values.reshape(-1, values.shape[-1]).clone()).reshape(values.shape)

    module = blocks_of(model)[block]
    part = {"states": module, "after": module, "heads": named(module, HEADS), "mlps": named(module, MLPS)}[
        what
    ]
    return part and (on_input if what in ("states", "heads") else on_output)(part, flat)


def run(model, ids, *hooks, **options):
    with ExitStack() as stack, torch.no_grad():
        for hook in filter(None, hooks):
            stack.enter_context(hook)
        return model(torch.tensor([[int(id) for id in ids]]), use_cache=False, **options)


def recorded(model, ids, what, block, *hooks):
    found = []
    run(model, ids, *hooks, on(model, what, block, lambda values: found.append(values) or values))
    return found[0] if found else None
