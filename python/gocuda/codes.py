"""Convolutional codes. Stock's code objects hide their polynomials, so these makers record their arguments."""

from collections.abc import Sequence
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

from gnuradio import fec

from . import stock

__all__ = ["cc_decoder", "cc_decoder_make", "cc_encoder", "cc_encoder_make"]

_recorded: WeakKeyDictionary[Any, dict[str, Any]] = WeakKeyDictionary()


def _make(kind: str, **arguments: Any) -> Any:
    code = stock.find(f"cc_{kind}").make(**arguments)
    _recorded[code] = {**arguments, "polys": list(arguments["polys"])}
    return code


def arguments_of(code: Any, kind: str, block: str, parameter: str) -> dict[str, Any]:
    """Returns what an "encoder" or a "decoder" was made with, or raises TypeError in the name of a block."""
    if not isinstance(code, getattr(fec, f"generic_{kind}")) or code not in _recorded:
        raise TypeError(f"gocuda.{block}: {parameter} must come from gocuda.cc_{kind}.make, got {code!r:.80}")
    return {name: value for name, value in _recorded[code].items() if name != "rate"}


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
        return _make("encoder", **locals())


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
        return _make("decoder", **locals())


cc_encoder_make, cc_decoder_make = cc_encoder.make, cc_decoder.make
