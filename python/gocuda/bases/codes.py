"""The blocks that take a code object."""

from typing import Any

from .._twin import Twin
from ..codes import arguments_of


class _Framed(Twin):
    """Adds the methods of a block with a fixed rate."""

    def fixed_rate_ninput_to_noutput(self, ninput: int) -> int:
        """Returns the outputs for so many inputs, rounded."""
        return int(ninput * self._rate + 0.5)

    def fixed_rate_noutput_to_ninput(self, noutput: int) -> int:
        """Returns the inputs for so many outputs, rounded."""
        return int(noutput / self._rate + 0.5)

    @property
    def _rate(self) -> float:
        return float(self._block.relative_rate())


class Encoder(_Framed):
    """Hands the engine its code's arguments, and the frame size that the code has now."""

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        code = arguments["my_encoder"]
        return arguments_of(code, "encoder", self._name, "my_encoder") | {"frame_size": code.get_input_size()}


class Decoder(_Framed):
    """Hands the engine its code's arguments and alias, and the frame size that the code has now."""

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        code = arguments["my_decoder"]
        recorded = arguments_of(code, "decoder", self._name, "my_decoder")
        return recorded | {"frame_size": code.get_output_size(), "key": code.alias()}


class TaggedDecoder(Twin):
    """Hands the engine its code's arguments."""

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return arguments_of(arguments["my_decoder"], "decoder", self._name, "my_decoder")
