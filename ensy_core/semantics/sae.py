"""A sparse autoencoder. Standard, TopK, JumpReLU and gated ones all reduce to this one form."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Scaling = Literal["none", "layer_norm", "constant_norm_rescale"]


@dataclass(frozen=True, eq=False)
class Sae:
    encoder: np.ndarray  # [d, features]
    encoder_bias: np.ndarray  # [features]
    decoder: np.ndarray  # [features, d]
    decoder_bias: np.ndarray  # [d]
    threshold: np.ndarray | None = None  # [features]; a feature is silent unless it passes this
    k: int | None = None  # only the k largest fire
    centred: bool = False  # it was trained on states from which each one's own mean was taken
    scaling: Scaling = "none"

    def prepare(self, states: np.ndarray) -> np.ndarray:
        """The model's states as the autoencoder saw them in training."""
        if self.centred or self.scaling == "layer_norm":
            states = states - states.mean(axis=1, keepdims=True)
        if self.scaling == "layer_norm":
            return states / (states.std(axis=1, ddof=1, keepdims=True) + 1e-5)
        if self.scaling == "constant_norm_rescale":
            return states / np.sqrt(np.square(states).mean(axis=1, keepdims=True))
        return states

    def encode(self, prepared: np.ndarray) -> np.ndarray:
        """[n, features], mostly zeros."""
        activations = prepared @ self.encoder
        activations += self.encoder_bias
        if self.threshold is not None:
            activations *= activations > self.threshold
        if self.k is not None:
            activations *= activations >= np.partition(activations, -self.k)[:, [-self.k]]
        return np.maximum(activations, 0, out=activations)
