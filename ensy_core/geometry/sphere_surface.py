"""A globe of vertices, and the sum of a bump around each. Tokens add up, so their order cannot matter."""

from functools import cache, lru_cache

import numpy as np
from scipy import fft

from ensy_core.base.arrays import Floats, Ints

RINGS, MERIDIANS = 91, 180  # two degrees apart, from pole to pole along y
# A grid [RINGS, MERIDIANS] repeats each pole all round. Flattened, this slice of it has every vertex once.
DISTINCT = slice(MERIDIANS - 1, 1 - MERIDIANS)


@cache
def globe() -> Floats:
    """[RINGS x MERIDIANS, 3] unit vectors."""
    polar, around = np.linspace(0, np.pi, RINGS)[:, None], np.arange(MERIDIANS) * 2 * np.pi / MERIDIANS
    parts = np.broadcast_arrays(np.sin(polar) * np.sin(around), np.cos(polar), np.sin(polar) * np.cos(around))
    return np.stack(parts, axis=-1).reshape(-1, 3)


def vertex_numbers(cells: Ints) -> Ints:
    """Places in the flattened grid as places among the distinct vertices."""
    return np.clip(cells - DISTINCT.start, 0, len(globe()[DISTINCT]) - 1)


@cache
def faces() -> Ints:
    """[F, 3]: a closed surface over the distinct vertices, anticlockwise from outside."""
    here = vertex_numbers(np.arange(RINGS * MERIDIANS)).reshape(RINGS, MERIDIANS)
    east = np.roll(here, -1, axis=1)
    upper, lower = (here[1:-1], here[2:], east[1:-1]), (east[:-2], here[1:-1], east[1:-1])
    return np.concatenate([np.stack(half, axis=-1).reshape(-1, 3) for half in (upper, lower)]).astype(
        np.int32
    )


def nearest_cells(directions: Floats) -> Ints:
    """Each direction's nearest place in the flattened grid."""
    x, y, z = directions.astype(float).T
    around = np.arctan2(x, z) * MERIDIANS / (2 * np.pi)
    off_meridian = (around - np.rint(around)) * 2 * np.pi / MERIDIANS
    polar = np.arctan2(np.hypot(x, z) * np.cos(off_meridian), y)
    return (np.rint(polar * (RINGS - 1) / np.pi) * MERIDIANS + np.rint(around) % MERIDIANS).astype(np.int32)


def bump(degrees: Floats, width: float, exponent: float) -> Floats:
    """The radial basis function: 1 at its centre, and 1/e at `width` degrees from it."""
    return np.exp(-((degrees / width) ** exponent))


def heights(cells: Ints, masses: Floats, width: float, exponent: float) -> Floats:
    """[RINGS x MERIDIANS]: at each place, the sum over tokens of mass times the bump of their angle.

    The bump is the same all round a ring, so the sum is a circular convolution along the rings: exact for
    any width, with no cut-off.
    """
    binned = np.bincount(cells, masses, RINGS * MERIDIANS).reshape(RINGS, MERIDIANS)
    waves = fft.rfft(binned)
    real, imaginary = (
        np.einsum("abm,bm->am", _kernel(width, exponent), part) for part in (waves.real, waves.imag)
    )
    return np.clip(fft.irfft(real + 1j * imaginary, MERIDIANS), 0, 1).ravel()


@lru_cache(2)
def _kernel(width: float, exponent: float) -> Floats:
    """[ring, ring, wave number]. The bump is even in longitude, so its transform is real."""
    grid = globe().reshape(RINGS, MERIDIANS, 3)
    chords = np.linalg.norm(grid[:, :1, None] - grid[None, :, : MERIDIANS // 2 + 1], axis=-1)
    degrees = np.degrees(2 * np.arcsin(np.minimum(chords / 2, 1)))
    return fft.dct(bump(degrees, width, exponent), type=1)
