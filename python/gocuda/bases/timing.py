"""The timing loops that have methods or objects beyond their parameters."""

from typing import Any

import numpy as np
from gnuradio import digital

from .. import _loader
from .._twin import Twin
from .banks import undealt
from .following import Following
from .mmse import Interpolating
from .slicing import single_slicer


class SymbolSync(Interpolating, Following):
    """Gives the engine GNU Radio's table of slopes too, and the decisions of its slicer."""

    _holder = "slicer"

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        sliced = arguments["slicer"] is not None
        decisions = single_slicer(twin, "slicer", arguments["slicer"] if sliced else digital.constellation_bpsk())
        table = np.frombuffer(_loader.native().differentiator_taps(), np.float32)
        return {"differentiator_taps": table, "sliced": sliced, **decisions}


class ClockSync(Twin):
    """Shows its matched filter, and the slope of that, filter by filter."""

    def update_gains(self) -> None:
        """Sets alpha and beta from the bandwidth and the damping factor."""
        self.set_loop_bandwidth(self.loop_bandwidth())

    def clock_rate(self) -> float:
        """Returns how fast the phase drifts."""
        return self._get("rate", float)

    def taps(self) -> list[list[float]]:
        """Returns the taps of each filter."""
        return self._filters("taps")

    def diff_taps(self) -> list[list[float]]:
        """Returns the taps that give each filter's slope."""
        return self._filters("slopes")

    def channel_taps(self, channel: int) -> list[float]:
        """Returns the taps of one filter."""
        return self.taps()[channel]

    def diff_channel_taps(self, channel: int) -> list[float]:
        """Returns the taps that give one filter's slope."""
        return self.diff_taps()[channel]

    def taps_as_string(self) -> str:
        """Returns the taps of each filter as text."""
        return _text(self.taps())

    def diff_taps_as_string(self) -> str:
        """Returns the taps that give each filter's slope as text."""
        return _text(self.diff_taps())

    def _set(self, **arguments: Any) -> None:
        if "taps" in arguments:
            arguments["taps"] = undealt(arguments["taps"], self._get("filter_size", int))
        super()._set(**arguments)

    def _filters(self, name: str) -> list[list[float]]:
        size, taps = self._get("filter_size", int), self._get_list(name, float)
        taps += [0.0] * (-len(taps) % size)
        return [taps[arm::size] for arm in range(size)]


def _text(filters: list[list[float]]) -> str:
    rows = (", ".join(f"{tap:.4e}" for tap in taps) for taps in filters)
    return f"[ {''.join(f'[{row}],' for row in rows)} ]\n"
