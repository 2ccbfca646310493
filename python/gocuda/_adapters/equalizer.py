"""The equalizers, which take one of stock's algorithm objects."""

from typing import Any

from gnuradio import digital

from .._core import loader
from .._core.twin import wrong_type
from .following import Following
from .slicing import single_slicer


class Equalizer(Following):
    """Gives the engine the arguments that its algorithm was made with."""

    _holder = "alg"

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        algorithm = arguments["alg"]
        if not isinstance(algorithm, digital.adaptive_algorithm):
            raise wrong_type(twin, "alg", "one of digital's adaptive algorithms", algorithm)
        kind, constellation, step_size, modulus = loader.native().algorithm_arguments(algorithm)
        if isinstance(algorithm, digital.adaptive_algorithm_cma):  # it decides nothing, and may lack a constellation
            constellation = digital.constellation_bpsk()
        decisions = single_slicer(twin, "the constellation of alg", constellation)
        return {"algorithm": kind, "step_size": step_size, "modulus": modulus, **decisions}

    @classmethod
    def _watched(cls, held: Any) -> Any:
        blind = isinstance(held, digital.adaptive_algorithm_cma)
        return None if blind else loader.native().algorithm_arguments(held)[1]
