"""Repetition, and the dummy code."""

from typing import Any, ClassVar

from ._record import made


class repetition_encoder:
    """Makes repetition codes for the encoders."""

    stock: ClassVar[str] = "fec.repetition_encoder"

    @staticmethod
    def make(frame_size: int, rep: int) -> Any:
        """Returns what ``fec.repetition_encoder.make`` does, for twins and stock blocks alike."""
        return made("repetition_encoder", "repetition", locals())


class repetition_decoder:
    """Makes repetition codes for the decoders."""

    stock: ClassVar[str] = "fec.repetition_decoder"

    @staticmethod
    def make(frame_size: int, rep: int, ap_prob: float = 0.5) -> Any:
        """Returns what ``fec.repetition_decoder.make`` does, for twins and stock blocks alike."""
        return made("repetition_decoder", "repetition", locals())


class dummy_encoder:
    """Makes codes that change nothing, for the encoders."""

    stock: ClassVar[str] = "fec.dummy_encoder"

    @staticmethod
    def make(frame_size: int, pack: bool = False, packed_bits: bool = False) -> Any:
        """Returns what ``fec.dummy_encoder.make`` does, for twins and stock blocks alike."""
        return made("dummy_encoder", "dummy", locals(), unused=["pack", "packed_bits"])


class dummy_decoder:
    """Makes codes that change nothing, for the decoders."""

    stock: ClassVar[str] = "fec.dummy_decoder"

    @staticmethod
    def make(frame_size: int) -> Any:
        """Returns what ``fec.dummy_decoder.make`` does, for twins and stock blocks alike."""
        return made("dummy_decoder", "dummy", locals())


repetition_encoder_make, repetition_decoder_make = repetition_encoder.make, repetition_decoder.make
dummy_encoder_make, dummy_decoder_make = dummy_encoder.make, dummy_decoder.make
