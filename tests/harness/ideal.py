"""Closed forms in float64, for where stock drifts, shifts or is too slow."""

import operator
from collections import deque
from fractions import Fraction

import numpy as np

DIRECT_PRODUCTS = 40_000_000


def direct(x, taps, decimation=1):
    """Returns y[n] = Σ taps[k] · x[n · decimation − k], for each whole group of inputs."""
    y = np.convolve(np.asarray(x, np.result_type(x, np.float64)), taps)
    return y[: len(x) // decimation * decimation : decimation]


def fir(x, taps, decimation=1):
    """Like `direct`, but by FFT where that would be slow. A burst's rounding and a NaN then affect every output."""
    x, taps = np.asarray(x), np.asarray(taps)
    if 0 < len(x) * len(taps) <= DIRECT_PRODUCTS:
        return direct(x, taps, decimation)
    size = 1 << (len(x) + len(taps)).bit_length()
    y = np.fft.ifft(np.fft.fft(x.astype(np.complex128), size) * np.fft.fft(taps.astype(np.complex128), size))
    y = y[: len(x) // decimation * decimation : decimation]
    return y if np.iscomplexobj(x) or np.iscomplexobj(taps) else y.real


def resampled(x, taps, up, down, advance=0):
    """Returns y[n] = Σ taps[n · down + advance − m · up] · x[m], for each n whose last input is in x."""
    x, taps = np.asarray(x), np.asarray(taps)
    places = np.arange(advance, len(x) * up, down)
    y = np.zeros(len(places), np.result_type(x, taps, np.float64))
    for phase in np.unique(places % up):
        chosen, branch = places % up == phase, taps[phase::up]
        y[chosen] = fir(x, branch)[places[chosen] // up] if len(branch) else 0
    return y


def iir(x, forward, back, settles):
    """Returns y[n] = Σ forward[k] · x[n − k] − Σ back[k] · y[n − k], if its response dies within `settles` samples."""
    response, past = [], deque([0.0] * (len(back) - 1), len(back) - 1)
    for n in range(settles):
        past.appendleft((forward[n] if n < len(forward) else 0) - sum(map(operator.mul, back[1:], past)))
        response.append(past[0])
    assert np.abs(response[-100:]).max() < 1e-12 * np.abs(response).max()
    return fir(x, response)


def butterworth(order, cutoff, high=False):
    """Returns the forward and feedback taps of a low- or high-pass filter. The cutoff is in cycles a sample."""
    poles = np.tan(np.pi * cutoff) * np.exp(1j * np.pi * (0.5 + (np.arange(order) + 0.5) / order))
    poles, passed = (1 + poles) / (1 - poles), -1 if high else 1
    gain = np.abs(np.prod(passed - poles)) / 2**order
    return (gain * np.poly([-passed] * order)).tolist(), np.poly(poles).real.tolist()


def oscillator(turns, n):
    """Returns exp(2πj · turns · n) for whole n, with the phase reduced exactly however large n is."""
    step = np.uint64(round(Fraction(turns) * 2**64) % 2**64)
    return np.exp(2j * np.pi * ((np.asarray(n).astype(np.uint64) * step) / 2.0**64))


def philox(seed, indices, stream=0):
    """Returns the four words of Philox4x32-10 for each index."""
    low, shift = np.uint64(0xFFFFFFFF), np.uint64(32)
    a, b, c, d = indices & low, indices >> shift, np.full_like(indices, stream), np.zeros_like(indices)
    for step in range(10):
        keys = [np.uint64((key + step * bump) % 2**32) for key, bump in ((seed, 0x9E3779B9), (seed >> 32, 0xBB67AE85))]
        left, right = a * np.uint64(0xD2511F53), c * np.uint64(0xCD9E8D57)
        a, b, c, d = right >> shift ^ b ^ keys[0], right & low, left >> shift ^ d ^ keys[1], left & low
    return np.stack([a, b, c, d])


def baselines(inputs, length):
    """Returns a row for each `length` items: the sums of x_a · conj(x_b) for a ≤ b, bin by bin."""
    sums = min(map(len, inputs)) // length
    x = np.array([rows[: sums * length].reshape(sums, length, rows[0].size) for rows in inputs], complex)
    with np.errstate(invalid="ignore"):
        return np.hstack([(x[a] * x[b].conj()).sum(1) for a, b in zip(*np.triu_indices(len(x)), strict=True)])
