"""Polar codes."""

from collections.abc import Sequence
from typing import Any, ClassVar

from .. import stock
from .._core.twin import RefusedValueError
from ._record import record

SHORTEST, LONGEST, MOST_PATHS = 8, 1 << 15, 64


def _made(name: str, arguments: dict[str, Any], **implied: Any) -> Any:
    """Refuses first what would make stock's maker write outside its memory, or take all there is."""
    size, paths = arguments["block_size"], arguments.get("max_list_size", 1)
    frozen, values = len(arguments["frozen_bit_positions"]), len(arguments.get("frozen_bit_values", ()))
    for wrong, complaint in [
        (not SHORTEST <= size <= LONGEST, f"block_size must be from {SHORTEST} to {LONGEST}, got {size}"),
        (not 1 <= paths <= MOST_PATHS, f"max_list_size must be from 1 to {MOST_PATHS}, got {paths}"),
        (values > frozen, f"the length of frozen_bit_values must be at most {frozen}, got {values}"),
    ]:
        if wrong:
            raise RefusedValueError(f"gocuda.{name}.make: {complaint}")
    try:
        code = stock.find(name).make(**arguments)
    except (RuntimeError, IndexError) as error:
        wanted = "block_size must be a power of 2, and frozen_bit_positions must rise and leave num_info_bits"
        given = f"{size}, {list(arguments['frozen_bit_positions'])!r:.40} and {arguments['num_info_bits']}"
        raise RefusedValueError(f"gocuda.{name}.make: {wanted}, got {given}") from error
    return record(code, "polar", **{key: it for key, it in arguments.items() if key != "num_info_bits"}, **implied)


class polar_encoder:
    """Makes polar codes for the encoders."""

    stock: ClassVar[str] = "fec.polar_encoder"

    @staticmethod
    def make(
        block_size: int,
        num_info_bits: int,
        frozen_bit_positions: Sequence[int],
        frozen_bit_values: Sequence[int],
        is_packed: bool = False,
    ) -> Any:
        """Returns what ``fec.polar_encoder.make`` does, for twins and stock blocks alike."""
        return _made("polar_encoder", locals())


class polar_encoder_systematic:
    """Makes systematic polar codes for the encoders."""

    stock: ClassVar[str] = "fec.polar_encoder_systematic"

    @staticmethod
    def make(block_size: int, num_info_bits: int, frozen_bit_positions: Sequence[int]) -> Any:
        """Returns what ``fec.polar_encoder_systematic.make`` does, for twins and stock blocks alike."""
        return _made("polar_encoder_systematic", locals(), systematic=True)


class polar_decoder_sc:
    """Makes polar codes for the decoders, which use successive cancellation."""

    stock: ClassVar[str] = "fec.polar_decoder_sc"

    @staticmethod
    def make(
        block_size: int, num_info_bits: int, frozen_bit_positions: Sequence[int], frozen_bit_values: Sequence[int]
    ) -> Any:
        """Returns what ``fec.polar_decoder_sc.make`` does, for twins and stock blocks alike."""
        return _made("polar_decoder_sc", locals())


class polar_decoder_sc_systematic:
    """Makes systematic polar codes for the decoders, which use successive cancellation."""

    stock: ClassVar[str] = "fec.polar_decoder_sc_systematic"

    @staticmethod
    def make(block_size: int, num_info_bits: int, frozen_bit_positions: Sequence[int]) -> Any:
        """Returns what ``fec.polar_decoder_sc_systematic.make`` does, for twins and stock blocks alike."""
        return _made("polar_decoder_sc_systematic", locals(), systematic=True)


class polar_decoder_sc_list:
    """Makes polar codes for the decoders, which follow a list of paths."""

    stock: ClassVar[str] = "fec.polar_decoder_sc_list"

    @staticmethod
    def make(
        max_list_size: int,
        block_size: int,
        num_info_bits: int,
        frozen_bit_positions: Sequence[int],
        frozen_bit_values: Sequence[int],
    ) -> Any:
        """Returns what ``fec.polar_decoder_sc_list.make`` does, for twins and stock blocks alike."""
        return _made("polar_decoder_sc_list", locals())


polar_encoder_make, polar_encoder_systematic_make = polar_encoder.make, polar_encoder_systematic.make
