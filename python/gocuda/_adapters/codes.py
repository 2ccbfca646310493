"""The blocks that take a code object."""

from collections.abc import Sequence
from typing import Any

from gnuradio import fec

from .._core.twin import RefusedValueError, Twin
from ..codes import arguments_of


class Framed(Twin):
    """Rounds its counts to the nearest item, as the blocks of fec do."""

    def fixed_rate_ninput_to_noutput(self, ninput: int) -> int:
        """Returns the outputs for ninput inputs, rounded."""
        inputs, outputs = self._ratio()
        return int(ninput * (outputs / inputs) + 0.5)

    def fixed_rate_noutput_to_ninput(self, noutput: int) -> int:
        """Returns the inputs for noutput outputs, rounded."""
        inputs, outputs = self._ratio()
        return int(noutput / (outputs / inputs) + 0.5)


class Encoder(Framed):
    """Passes the engine its code's arguments, and the frame size that the code has now."""

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        code = arguments["my_encoder"]
        return arguments_of(code, "encoder", self._name, "my_encoder") | {"frame_size": code.get_input_size()}


class Decoder(Framed):
    """Passes the engine its code's arguments and alias, and the frame size that the code has now."""

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        code = arguments["my_decoder"]
        recorded = arguments_of(code, "decoder", self._name, "my_decoder")
        return recorded | {"frame_size": code.get_output_size(), "key": code.alias()}


class TaggedDecoder(Twin):
    """Passes the engine its code's arguments."""

    def calculate_output_stream_length(self, ninput_items: Sequence[int]) -> int:
        """Returns the bits that a packet gives. The list holds its length in symbols."""
        k, mode, padded, frame_size, mtu = (
            self._get(name, int) for name in ("k", "mode", "padded", "frame_size", "mtu")
        )
        tail = 2 * (k - 1) if mode == int(fec.CC_TERMINATED) else 0
        bits = (ninput_items[0] - tail - (-tail % 8 if padded else 0)) // 2
        if bits > 8 * mtu:
            raise RefusedValueError(
                f"gocuda.{self._name}: a packet must decode to at most {mtu} bytes, got {bits} bits"
            )
        return min(max(bits, 0), frame_size)

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return arguments_of(arguments["my_decoder"], "decoder", self._name, "my_decoder")
