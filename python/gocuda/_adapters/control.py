"""The methods of stock's control_loop with which a program steps the loop itself."""

import math
from collections.abc import Callable
from typing import Any

from .._core.twin import T, Twin


class ControlLoop(Twin):
    """Its setters always keep the phase and the frequency within their limits."""

    def update_gains(self) -> None:
        """Sets alpha and beta from the bandwidth and the damping factor."""
        self._set(loop_bw=self._get("loop_bw", float))

    def advance_loop(self, error: float) -> None:
        """Advances the loop by one step with this phase error. It takes effect at the next sample."""
        alpha, beta, lowest, highest = (self._get(name, float) for name in ("alpha", "beta", "min_freq", "max_freq"))
        freq = self._get("freq", float)
        if math.isnan(freq):  # a NaN sample has spoilt the loop, and no step changes that
            return
        self._set(
            phase_nudge=math.fmod(freq + (alpha + beta) * error, math.tau),
            freq_nudge=min(max(freq + beta * error, lowest), highest) - freq,
        )

    def phase_wrap(self) -> None:
        """Does nothing, since each step and each setter leaves the phase within ±2π."""

    def frequency_limit(self) -> None:
        """Brings the frequency within its limits."""
        lowest, freq, highest = (self._get(name, float) for name in ("min_freq", "freq", "max_freq"))
        if freq < lowest or freq > highest:  # setting it always would rewind a running loop to what was read
            self._set(freq=freq)

    def _get(self, name: str, kind: Callable[[Any], T]) -> T:
        """Includes the steps of advance_loop that the engine has not applied yet."""
        if name not in ("phase", "freq"):
            return super()._get(name, kind)
        value = super()._get(name, float) + super()._get(f"{name}_nudge", float)
        return kind(math.fmod(value, math.tau) if name == "phase" else value)
