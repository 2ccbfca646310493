"""The equalizer, which takes one of stock's algorithm objects."""

from typing import Any

from gnuradio import digital

from .. import _loader
from .._twin import Twin
from .slicing import single_slicer


class Equalizer(Twin):
    """Gives the engine the arguments that its algorithm was made with."""

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if "alg" not in arguments:
            return {}
        if not isinstance(arguments["alg"], digital.adaptive_algorithm):
            raise self._wrong_type("alg", "one of digital's adaptive algorithms", arguments["alg"])
        kind, constellation, step_size, modulus = _loader.native().algorithm_arguments(arguments["alg"])
        # CMA takes no decisions, and so may lack a constellation.
        if isinstance(arguments["alg"], digital.adaptive_algorithm_cma):
            constellation = digital.constellation_bpsk()
        decisions = single_slicer(self, "the constellation of alg", constellation)
        return {"algorithm": kind, "step_size": step_size, "modulus": modulus, **decisions}
