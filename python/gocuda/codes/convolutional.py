"""Convolutional codes."""

from collections.abc import Sequence
from typing import Any, ClassVar

from gnuradio import fec

from .. import stock
from ._record import made, record


class cc_encoder:
    """Makes convolutional codes for the encoders."""

    stock: ClassVar[str] = "fec.cc_encoder"

    @staticmethod
    def make(
        frame_size: int,
        k: int,
        rate: int,
        polys: Sequence[int],
        start_state: int = 0,
        mode: Any = fec.CC_STREAMING,
        padded: bool = False,
    ) -> Any:
        """Returns what ``fec.cc_encoder.make`` does, for twins and stock blocks alike."""
        return made("cc_encoder", "cc", locals(), unused=["rate"])


class cc_decoder:
    """Makes convolutional codes for the decoders."""

    stock: ClassVar[str] = "fec.cc_decoder"

    @staticmethod
    def make(
        frame_size: int,
        k: int,
        rate: int,
        polys: Sequence[int],
        start_state: int = 0,
        end_state: int = -1,
        mode: Any = fec.CC_STREAMING,
        padded: bool = False,
    ) -> Any:
        """Returns what ``fec.cc_decoder.make`` does, for twins and stock blocks alike."""
        return made("cc_decoder", "cc", locals(), unused=["rate"])


class ccsds_encoder:
    """Makes CCSDS's convolutional code for the encoders."""

    stock: ClassVar[str] = "fec.ccsds_encoder"

    @staticmethod
    def make(frame_size: int, start_state: int = 0, mode: Any = fec.CC_STREAMING) -> Any:
        """Returns what ``fec.ccsds_encoder.make`` does, for twins and stock blocks alike."""
        code = stock.find("ccsds_encoder").make(frame_size, start_state, mode)
        size = code.get_input_size()
        return record(code, "ccsds", frame_bits=frame_size, frame_size=size, start_state=start_state, mode=mode)


cc_encoder_make, cc_decoder_make, ccsds_encoder_make = cc_encoder.make, cc_decoder.make, ccsds_encoder.make
