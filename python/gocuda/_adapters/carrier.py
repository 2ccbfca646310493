"""The carrier-tracking PLL, the band-edge FLL and the constellation receiver."""

from typing import Any

from gnuradio import gr

from .. import stock
from .._core.release import before
from .control import ControlLoop
from .following import Following
from .slicing import single_slicer


class CarrierTracking(ControlLoop):
    """Its setters return what they set. Stock's bindings call their argument arg0."""

    def squelch_enable(self, arg0: bool) -> bool:
        """Sets whether the output is muted while the loop is not locked."""
        self._set(squelch=arg0)
        return self._get("squelch", bool)

    def set_lock_threshold(self, arg0: float) -> float:
        """Sets the level above which the loop counts as locked."""
        self._set(lock_threshold=arg0)
        return self._get("lock_threshold", float)


class BandEdge(ControlLoop):
    """Scales its filters, and delays its output, as the running GNU Radio does."""

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        # The 3.10 branch dropped the delay, and gained this argument, while its version was still 3.10.12.
        delayed = "improved_loop_filter" not in str(stock.find("fll_band_edge_cc").__init__.__doc__)
        return {"by_energy": not before("3.10.11"), "delayed": delayed}

    def print_taps(self) -> None:
        """Logs both filters."""
        upper = self._get_list("upper", complex)
        for edge, taps in ("upper", upper), ("lower", [tap.conjugate() for tap in upper]):
            gr.logger(self.alias()).info(f"{edge} edge: {', '.join(f'{tap:.4e}' for tap in taps)}")


class Receiver(ControlLoop, Following):
    """Takes a constellation, and gives the engine its slicer."""

    _holder = "constellation"

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return single_slicer(twin, "constellation", arguments["constellation"])

    def phase_error_tracking(self, phase_error: float) -> None:
        """Advances the loop by one step with this phase error. It takes effect at the next sample."""
        self.advance_loop(phase_error)
