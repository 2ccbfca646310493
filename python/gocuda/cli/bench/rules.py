"""How closely each figure of each whole program must follow stock's, and why."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .programs._common import Figures

Rule = Callable[[NDArray[Any], NDArray[Any]], Any]
"""Says, for each number of the twins' figure and of stock's, whether they agree."""


def exact(got: NDArray[Any], expected: NDArray[Any]) -> Any:
    return got == expected


def no_more(got: NDArray[Any], expected: NDArray[Any]) -> Any:
    return got <= expected


def within(items: int) -> Rule:
    return lambda got, expected: abs(got - expected) <= items


def close(fraction: float) -> Rule:
    return lambda got, expected: abs(got - expected) <= fraction * abs(expected)


def statistical(got: NDArray[Any], expected: NDArray[Any]) -> Any:
    """For estimates, each with its standard error: they differ by at most five standard errors of their difference."""
    return abs(got[..., 0] - expected[..., 0]) <= 5 * np.hypot(got[..., 1], expected[..., 1])


rounding = close(1e-4)  # as for the workloads

RULES: dict[str, dict[str, Rule]] = {
    # Stock's resampler holds back up to one cycle of 8 outputs at the end.
    "nbfm_scanner": {"channels": exact, "samples": within(8), "tones": exact, "levels": rounding},
    # Stock's two FFT filters each drop a last block of up to 29 symbols, and symbol_sync holds back a few more.
    # The scatter is a small difference of large numbers, behind three feedback loops that carry rounding along.
    "trunk_c4fm": {"symbols": within(64), "scatter": close(0.01)},
    # Stock loses about 3 packets in 1,000, whose triggers come early. The CRC lets no wrong one through.
    "ofdm_link": {"lost": no_more, "wrong": exact},
    # Stock's clock recovery leaves the last hundred bits or so unread. The noise is too weak to cost a bit.
    "qpsk_gmsk_links": {"bits": within(200), "errors": exact},
    # Each side draws its own noise.
    "fec_ber": {"frames": exact, "ber": statistical},
    # The noise is in the recording, and no decision is near enough to zero for rounding to matter.
    "burst_pdus": {"packets": exact, "crc32": exact},
    "passive_radar": {"maps": exact, "target": exact, "powers": rounding},
    "fx_correlator": {"dumps": exact, "lags": exact, "magnitudes": rounding},
}


def differences(program: str, got: Figures, expected: Figures) -> list[str]:
    """Describes each figure that breaks its rule."""

    def agrees(name: str) -> bool:
        ours, stocks = np.asarray(got[name], float), np.asarray(expected[name], float)
        return ours.shape == stocks.shape and ours.size > 0 and bool(np.all(RULES[program][name](ours, stocks)))

    return [f"{name} {got[name]}, where stock has {expected[name]}" for name in expected if not agrees(name)]
