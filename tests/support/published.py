"""Small autoencoders in the forms that others publish."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH, FEATURES = 32, 96


def weights(width=WIDTH):
    shapes = {"W_enc": (width, FEATURES), "b_enc": FEATURES, "W_dec": (FEATURES, width), "b_dec": width}
    return {name: np.random.default_rng(0).normal(size=shape).astype("f4") for name, shape in shapes.items()}


def write_early(folder, width=WIDTH, **changes):
    """As the first SAELens releases are: `hook_point`, and no word of BOS, `b_dec` or centring."""
    folder.mkdir(parents=True)
    config = {
        "model_name": "gpt2-small",
        "hook_point": "blocks.2.hook_resid_pre",
        "d_in": width,
        "d_sae": FEATURES,
    }
    (folder / "cfg.json").write_text(json.dumps(config | {"dtype": "torch.float32"} | changes))
    save_file(weights(width), folder / "sae_weights.safetensors")
    return folder
