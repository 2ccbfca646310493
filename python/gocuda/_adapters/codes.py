"""The blocks that take a code object."""

from collections.abc import Sequence
from typing import Any, ClassVar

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


class _Tagged(Twin):
    """Passes the engine its code's arguments. The frame size is the largest that the code was made for."""

    _role: ClassVar[str]

    def calculate_output_stream_length(self, ninput_items: Sequence[int]) -> int:
        """Returns the items that a packet gives. The list holds its length."""
        word_in, word_out, tail_in, tail_out, most = self._get_list("packet_sizes", int)
        words, mtu = max(ninput_items[0] - tail_in, 0) // word_in, self._get("mtu", int)
        if (bits := words * (word_in if self._role == "encoder" else word_out)) > 8 * mtu:
            raise RefusedValueError(f"gocuda.{self._name}: a packet must carry at most {mtu} bytes, got {bits} bits")
        return min(words, most) * word_out + tail_out

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return arguments_of(arguments[f"my_{self._role}"], self._role, self._name, f"my_{self._role}")


class TaggedEncoder(_Tagged):
    """Takes an encoder."""

    _role = "encoder"


class TaggedDecoder(_Tagged):
    """Takes a decoder."""

    _role = "decoder"
