"""Train a TopK sparse autoencoder (Gao et al. 2024) on the states of a model."""

import numpy as np
import torch
from torch.nn import functional

from ensy_core.base import devices
from ensy_core.base.progress import Progress, silent
from ensy_core.semantics.sae import Sae

FEATURES, K = 2048, 32
_STEPS, _BATCH, _RATE, _WARM_UP = 320, 1024, 8e-3, 10


def train_sae(states: np.ndarray, progress: Progress = silent, seed: int = 0) -> Sae:
    """An autoencoder of `states` [n, d], which it uses up. It is smaller for few states or dimensions."""
    count, width = states.shape
    features = min(FEATURES, max(1, count // 4))
    k = max(1, min(K, width // 4, features))
    mean = states.mean(axis=0)
    data = torch.from_numpy(states).to(devices.resolve()).sub_(torch.from_numpy(mean).to(devices.resolve()))
    data /= (scale := float(data.std()) or 1.0)
    encoder, bias, decoder, offset = _fit(data, features, k, np.random.default_rng(seed), progress)
    encoder = np.ascontiguousarray(encoder.T / scale)  # centring and scaling become part of the weights
    return Sae(encoder, bias - mean @ encoder, decoder * scale, offset * scale + mean, k=k)


@torch.enable_grad()
def _fit(
    data: torch.Tensor, features: int, k: int, random: np.random.Generator, progress: Progress
) -> list[np.ndarray]:
    # Each feature starts as the direction of one state, which leaves almost none of them dead.
    decoder = functional.normalize(data[random.choice(len(data), features, replace=False)])
    weights = [0.15 * decoder, data.new_zeros(features), decoder, data.new_zeros(data.shape[1])]
    encoder, bias, decoder, offset = (weight.requires_grad_() for weight in weights)
    optimiser = torch.optim.Adam(weights, _RATE, fused=True)
    batch = min(_BATCH, len(data))
    order = np.concatenate([random.permutation(len(data)) for _ in range(_STEPS * batch // len(data) + 1)])
    for step in range(_STEPS):
        progress("Training the autoencoder", step / _STEPS)
        optimiser.param_groups[0]["lr"] = _RATE * min(1, (step + 1) / _WARM_UP, 2 * (1 - step / _STEPS))
        rows = data[order[step * batch : (step + 1) * batch]]
        values, chosen = functional.linear(rows, encoder, bias).topk(k, sorted=False)
        rebuilt = functional.embedding_bag(chosen, decoder, per_sample_weights=values.relu(), mode="sum")
        optimiser.zero_grad()
        functional.mse_loss(rebuilt + offset, rows).backward()
        optimiser.step()
        functional.normalize(decoder.data, out=decoder.data)
    return [weight.detach().cpu().numpy() for weight in weights]
