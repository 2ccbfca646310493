"""The timing loops that have methods or objects beyond their parameters."""

from typing import Any

import numpy as np
from gnuradio import digital

from .._core import loader
from .banks import Polyphase
from .following import Following
from .mmse import Interpolating
from .slicing import single_slicer


class SymbolSync(Interpolating, Following):
    """Also passes the engine GNU Radio's differentiator taps, and the slicer's decision grid."""

    _holder = "slicer"

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        sliced = arguments["slicer"] is not None
        decisions = single_slicer(twin, "slicer", arguments["slicer"] if sliced else digital.constellation_bpsk())
        table = np.frombuffer(loader.native().differentiator_taps(), np.float32)
        return {"differentiator_taps": table, "sliced": sliced, **decisions}


class ClockSync(Polyphase):
    """Adds the getters of the matched filter's bank, and of its derivative's."""

    _size = "filter_size"

    def update_gains(self) -> None:
        """Sets alpha and beta from the bandwidth and the damping factor."""
        self.set_loop_bandwidth(self.loop_bandwidth())

    def clock_rate(self) -> float:
        """Returns how fast the phase drifts."""
        return self._get("rate", float)

    def diff_taps(self) -> list[list[float]]:
        """Returns the taps of each derivative filter."""
        return list(self._filters("slopes").tolist())

    def channel_taps(self, channel: int) -> list[float]:
        """Returns the taps of one filter."""
        return self.taps()[channel]

    def diff_channel_taps(self, channel: int) -> list[float]:
        """Returns the taps of one derivative filter."""
        return self.diff_taps()[channel]

    def taps_as_string(self) -> str:
        """Returns the taps of each filter as text."""
        return _text(self.taps())

    def diff_taps_as_string(self) -> str:
        """Returns the taps of each derivative filter as text."""
        return _text(self.diff_taps())


def _text(filters: list[list[float]]) -> str:
    rows = (", ".join(f"{tap:.4e}" for tap in taps) for taps in filters)
    return f"[ {''.join(f'[{row}],' for row in rows)} ]\n"
