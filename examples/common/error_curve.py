"""Bit error rates beside theory, as a table and as an SVG plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Curve:
    """A code's errors in so many bits at each Eb/N0. It is bounded if the union bound is that code's."""

    label: str
    decibels: Sequence[float]
    errors: Sequence[int]
    bits: int
    bounded: bool

    @classmethod
    def of(
        cls, label: str, decibels: Sequence[float], counts: Sequence[float], frame_bits: int, bounded: bool
    ) -> "Curve":
        """Adds up `counts`, which has each frame's errors, point after point."""
        frames = len(counts) // len(decibels)
        errors = [round(sum(counts[point * frames : (point + 1) * frames])) for point in range(len(decibels))]
        return cls(label, decibels, errors, frames * frame_bits, bounded)

    def table(self) -> str:
        theories = {"bound": union_bound, "uncoded": uncoded} if self.bounded else {"uncoded": uncoded}
        lines = [self.label, "Eb/N0 dB     errors   measured" + "".join(f" {name:>10}" for name in theories)]
        for level, errors in zip(self.decibels, self.errors, strict=True):
            rates = errors / self.bits, *(theory(level) for theory in theories.values())
            lines.append(f"{level:8.2f} {errors:10}" + "".join(f" {rate:10.2e}" for rate in rates))
        return "\n".join(lines)


def report(decibels: Sequence[float], counts: Sequence[float], frame_bits: int, path: str | Path | None) -> None:
    """Prints a sweep of the convolutional code, and plots it if there is a path."""
    curve = Curve.of("k = 7, rate 1/2", decibels, counts, frame_bits, bounded=True)
    print(curve.table())
    if path:
        plot([curve], path)


def plot(curves: Sequence[Curve], path: str | Path) -> None:
    """Writes an SVG of the points that have errors, and of theory. The curves have the same Eb/N0s."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError(f"{path}: plotting needs Matplotlib; install python3-matplotlib") from None
    left, right = math.floor(min(curves[0].decibels)), math.floor(max(curves[0].decibels)) + 1
    least = min((errors / curve.bits for curve in curves for errors in curve.errors if errors), default=1e-5)
    figure, levels = Figure(), np.linspace(left, right, 200)
    axes = figure.add_subplot(title="Bit error rate", xlabel="Eb/N0 (dB)", yscale="log")
    axes.set(xlim=(left, right), ylim=(least / 10, 1))
    axes.plot(levels, [uncoded(level) for level in levels], "k:", label="uncoded")
    for number, curve in enumerate(curves):
        errors, name = np.array(curve.errors), f"measured{number or ''}"
        points = np.array(curve.decibels)[errors > 0], errors[errors > 0] / curve.bits
        (line,) = axes.plot(*points, "o-", label=curve.label, gid=name)
        if curve.bounded:
            axes.plot(levels, [union_bound(it) for it in levels], "--", color=line.get_color(), label="its union bound")
    axes.grid()
    axes.legend(fontsize="small")
    figure.savefig(path, format="svg")
