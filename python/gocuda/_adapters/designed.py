"""Filters that design their own taps, with GNU Radio's firdes."""

import math
import numbers
from typing import Any

import numpy as np
from gnuradio.fft import window
from gnuradio.filter import firdes

from .._core.twin import Twin, as_numbers

MAX_TAPS = 1 << 20
KAISER_BETA = 7.0
# Beyond this, the series of a Kaiser window overflows, and stock sums it for ever.
MAX_WINDOW_PARAM = 700
# Kaiser's estimate of the length at that beta, for a transition as wide as the sample rate.
TAPS_PER_WIDTH = 3.29


def _is_count(value: Any) -> bool:
    return isinstance(value, numbers.Real) and 0 <= float(value) < 1 << 32 and float(value).is_integer()


class Resampler(Twin):
    """Designs a low-pass filter if the constructor is given no taps. A bad rate is left for the engine to refuse."""

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        taps = as_numbers(arguments["taps"])
        if "interpolation" not in arguments or taps is None or taps.size:
            return {}
        up, down, passband = (arguments[name] for name in ("interpolation", "decimation", "fractional_bw"))
        if not (_is_count(up) and _is_count(down) and up and down and isinstance(passband, numbers.Real)):
            return {"taps": [0]}
        if not float(passband) < 0.5:
            raise ValueError(f"gocuda.{self._name}: fractional_bw must be below 0.5, got {passband}")
        divisor = math.gcd(int(up), int(down))
        up, down = int(up) // divisor, int(down) // divisor
        # In single precision, as in stock, since the number of taps is rounded from these.
        rate, half = min(np.float32(up) / np.float32(down), np.float32(1)), np.float32(0.5)
        width = rate * (half - np.float32(float(passband) if float(passband) > 0 else 0.4))
        if TAPS_PER_WIDTH * up > MAX_TAPS * float(width):
            raise ValueError(
                f"gocuda.{self._name}: interpolation, decimation and fractional_bw must call for at most {MAX_TAPS} "
                f"taps, got {up}, {down} and {passband}"
            )
        cutoff = np.float32(float(rate * half) - float(width) / 2)
        designed = firdes.low_pass(up, up, float(cutoff), float(width), window.WIN_KAISER, KAISER_BETA)
        return {"interpolation": up, "decimation": down, "taps": designed}


class Hilbert(Twin):
    """Designs the transformer. A bad length or window is left for the engine to refuse."""

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        count, kind, param = arguments["ntaps"], as_numbers(arguments["window"]), arguments["param"]
        known = kind is not None and kind.ndim == 0 and kind in range(int(window.WIN_TUKEY) + 1)
        if not (_is_count(count) and count < MAX_TAPS and known and isinstance(param, numbers.Real)):
            return {}
        if not abs(float(param)) <= MAX_WINDOW_PARAM:
            raise ValueError(f"gocuda.{self._name}: param must be within ±{MAX_WINDOW_PARAM}, got {param}")
        try:
            return {"taps": firdes.hilbert(int(count) | 1, window.win_type(int(arguments["window"])), float(param))}
        except (IndexError, RuntimeError) as error:
            raise ValueError(f"gocuda.{self._name}: param must suit the window, got {param}: {error}") from None
