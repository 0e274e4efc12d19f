import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ensy_core.generation.forecast import RUNG_UNIT, TEMPERATURES, spectrum_of
from ensy_core.generation.particles import sample
from ensy_core.generation.sampler import softmax

NO_PADDING = torch.zeros(0, dtype=torch.long)


@given(st.integers(0, 2**32), st.sampled_from([0.01, 0.3, 3.0, 30.0]), st.floats(0.01, 2))
def test_a_spectrum_gives_the_full_softmax_at_any_temperature(seed, spread, temperature):
    logits = torch.from_numpy(np.random.default_rng(seed).normal(-80, spread, (3, 4000))).float()
    spectrum = spectrum_of([logits.clone()], 5, NO_PADDING)

    def exact(at):
        return np.take_along_axis((logits.double() / at).softmax(1).numpy(), spectrum.ids.astype(int), 1)

    np.testing.assert_allclose(spectrum.probabilities(temperature), exact(temperature), 2e-3, 1e-30)
    forecast = spectrum.forecast()
    for at in TEMPERATURES:
        totals = np.exp(-((forecast.rungs / RUNG_UNIT) ** 2) / at) @ forecast.sizes
        np.testing.assert_allclose(np.exp(-forecast.gaps / at) / totals[:, None], exact(at), 4e-3, 1e-30)


@pytest.mark.parametrize("temperature", [0, 1e-300, 1e-6])
def test_the_coldest_temperatures_are_greedy(temperature):
    logits = torch.tensor([[1.0, 90.0, -3.0]])
    assert softmax(logits, temperature, NO_PADDING).tolist() == [[0, 1, 0]]
    assert spectrum_of([logits], 2, NO_PADDING).probabilities(temperature).tolist() == [[1, 0]]


@given(st.integers(0, 2**32))
def test_sampling_inverts_the_distribution_and_never_draws_a_zero(seed):
    random = np.random.default_rng(seed)
    chances = random.dirichlet(np.ones(50), 3) * (np.arange(50) % 7 > 0)
    chances /= chances.sum(axis=1, keepdims=True)
    uniforms = np.append(np.arange(2000) / 2000, 1 - 1e-16)[None].repeat(3, axis=0)
    for row, drawn in zip(chances, sample(torch.from_numpy(chances).float(), uniforms).numpy(), strict=True):
        assert row[drawn].min() > 0
        np.testing.assert_allclose(np.bincount(drawn, minlength=50) / 2001, row, atol=1.5e-3)
