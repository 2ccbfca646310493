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
    """Returns a carrier that a tone swings by a radian a sample, well short of where ±π is a matter of rounding."""
    return np.exp(1j * np.cumsum(np.sin(0.013 * np.arange(count)))).astype(np.complex64)


def constants(count, seed=1):
    """Stands for a list of numbers of the variant's input type."""
    return lambda types: noise(count, types.input, seed).tolist()


def constant(seed=1):
    """Stands for a number of the variant's input type."""
    return lambda types: constants(1, seed)(types)[0]


def taps(count, seed=1):
    """Stands for taps of the variant's type. They have a gain near 1 and no symmetry, so that a reversal shows."""
    return lambda types: (noise(count, types.taps, seed) / np.sqrt(count)).tolist()


def resolve(value, types):
    """Returns a value as it is, or what a function makes of the variant's types."""
    return value(types) if callable(value) else value


def psk(count, order, offset=0.004, seed=0):
    """Returns a symbol a sample, well above its noise, on a carrier that is so many radians a sample off."""
    turns = (np.random.default_rng(seed).integers(0, order, count) + 0.5 * (order > 2)) / order
    carrier = np.exp(1j * (2 * np.pi * turns + 0.2 + offset * np.arange(count)))
    return (0.8 * carrier + 0.03 * noise(count, seed=seed + 1)).astype(np.complex64)
