"""Bit error rates beside theory, as a table and as an SVG plot."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .band import InputError

# The distance spectrum of the code [79, 109]: the total bit errors of its paths at Hamming distance 10, 12, 14, ...
BIT_WEIGHTS = 36, 211, 1404, 11633, 77433, 502690, 3322763


def uncoded(decibels: float, energy: float = 1) -> float:
    """Returns Q(√(2 · energy · Eb/N0)). With an energy of 1, that is the bit error rate of uncoded BPSK."""
    return 0.5 * math.erfc(math.sqrt(energy * 10 ** (decibels / 10)))


def union_bound(decibels: float) -> float:
    """Returns the union bound on the coded rate, which is tight from about 3 dB up."""
    return min(sum(bits * uncoded(decibels, 5 + k) for k, bits in enumerate(BIT_WEIGHTS)), 0.5)


def report(decibels: Sequence[float], counts: Sequence[float], frame_bits: int, path: str | Path | None) -> None:
    """Prints a sweep, and plots it if there is a path. `counts` has each frame's errors, point after point."""
    frames = len(counts) // len(decibels)
    measured = []
    print("Eb/N0 dB     errors   measured      bound    uncoded")
    for point, level in enumerate(decibels):
        errors = round(sum(counts[point * frames : (point + 1) * frames]))
        rate = errors / (frames * frame_bits)
        print(f"{level:8.2f} {errors:10} {rate:10.2e} {union_bound(level):10.2e} {uncoded(level):10.2e}")
        if errors:
            measured.append((level, rate))
    if path:
        plot(measured, math.floor(min(decibels)), math.floor(max(decibels)) + 1, path)


def plot(measured: Sequence[tuple[float, float]], left: int, right: int, path: str | Path) -> None:
    """Writes an SVG of the measured (Eb/N0, rate) points and of theory, from `left` to `right` dB."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError(f"{path}: plotting needs Matplotlib; install python3-matplotlib") from None
    decibels, rates = np.reshape(measured, (-1, 2)).T
    figure, levels = Figure(), np.linspace(left, right, 200)
    axes = figure.add_subplot(title="Bit error rate, k = 7, rate 1/2", xlabel="Eb/N0 (dB)", yscale="log")
    axes.set(xlim=(left, right), ylim=(min(rates, default=1e-5) / 10, 1))
    axes.plot(levels, [uncoded(level) for level in levels], label="uncoded")
    axes.plot(levels, [union_bound(level) for level in levels], label="union bound")
    axes.plot(decibels, rates, "o-", label="measured", gid="measured")
    axes.grid()
    axes.legend()
    figure.savefig(path, format="svg")
