"""Repeatable inputs, and arguments that take the type of the variant under test."""

import numpy as np


def noise(count, dtype=np.complex64, seed=0):
    """Returns Gaussian noise of a shape, or integers from the type's whole range."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype, endpoint=True)
    real = rng.standard_normal(count)
    return (real + 1j * rng.standard_normal(count) if dtype.kind == "c" else real).astype(dtype)


def fm_tone(count):
    """Returns FM of a tone, with a deviation of 1 radian a sample: far from ±π, where rounding decides the sign."""
    return np.exp(1j * np.cumsum(np.sin(0.013 * np.arange(count)))).astype(np.complex64)


def constants(count, seed=1):
    """Returns a placeholder for a list of numbers of the variant's input type."""
    return lambda types: noise(count, types.input, seed).tolist()


def constant(seed=1):
    """Returns a placeholder for a number of the variant's input type."""
    return lambda types: constants(1, seed)(types)[0]


def taps(count, seed=1):
    """Returns a placeholder for taps of the variant's type, with a gain near 1, and asymmetric so a reversal shows."""
    return lambda types: (noise(count, types.taps, seed) / np.sqrt(count)).tolist()


def resolve(value, types):
    """Fills in a placeholder, which is a function of the variant's Types. Any other value is returned as it is."""
    return value(types) if callable(value) else value


def psk(count, order, offset=0.004, seed=0):
    """Returns a symbol a sample, well above its noise, on a carrier that is `offset` radians a sample off."""
    turns = (np.random.default_rng(seed).integers(0, order, count) + 0.5 * (order > 2)) / order
    carrier = np.exp(1j * (2 * np.pi * turns + 0.2 + offset * np.arange(count)))
    return (0.8 * carrier + 0.03 * noise(count, seed=seed + 1)).astype(np.complex64)
