"""Twins of fec's extended coders, which add puncturing and the scaling of soft symbols."""

from typing import Any, ClassVar

from gnuradio import fec, gr

from .. import _generated as twins
from .._core.twin import wrong_type
from ..codes import arguments_of
from ._base import HierTwin


class _Extended(HierTwin):
    """Checks what the wrappers have in common."""

    def _codes(self, given: Any, role: str, threading: str | None = None) -> list[Any]:
        codes, name = given if isinstance(given, list) and given else [given], f"{role}_obj_list"
        first, *others = (arguments_of(code, role, self._name, name) for code in codes)
        if threading == "capillary" and len(codes).bit_count() != 1:
            self._stock_refuses = f"the length of {name} is no power of 2, which stock's capillary threading needs"
        if any(other != first for other in others):
            raise self._refusal(name, "a list of like codes", f"{[first, *others]!r:.200}")
        return codes

    def _puncturing(self, twin: Any, puncpat: str | None, device: str | None) -> list[Any]:
        self.puncpat = puncpat
        if puncpat in (None, "11"):
            return []
        if not isinstance(puncpat, str):
            raise wrong_type(self._name, "puncpat", "a string", puncpat)
        if set(puncpat) - {"0"} != {"1"} or len(puncpat) > 31:
            raise self._refusal("puncpat", "up to 31 ones and zeros, with a one among them", repr(puncpat))
        return [twin(len(puncpat), int(puncpat, 2), device=device)]

    def _packing(self, code: Any, device: str | None) -> tuple[list[Any], list[Any]]:
        """Returns the blocks that an encoder needs before it and after it, to take and give one bit in each byte."""
        packs, unpacks = code.get_input_conversion() == "pack", code.get_output_conversion() == "packed_bits"
        return (
            [twins.pack_k_bits_bb(8, device=device)] if packs else [],
            [twins.packed_to_unpacked_bb(1, gr.GR_MSB_FIRST, device=device)] if unpacks else [],
        )

    def _decode(self, code: Any, decoder: Any, ann: None, puncpat: str, flush: Any, device: str | None) -> None:
        if ann:
            raise self._refusal("ann", "None", repr(ann))
        self.ann, self.flush = ann, flush
        self.blocks = [*self._puncturing(twins.depuncture_bb, puncpat, device), decoder]
        if code.get_input_conversion() == "uchar":
            self.blocks[:0] = [
                twins.multiply_const_ff(48, device=device),
                twins.add_const_ff(128, device=device),
                twins.float_to_uchar(device=device),
            ]
        elif len(self.blocks) > 1:
            raise self._refusal("puncpat", "'11' for a code that takes floats", repr(puncpat))
        self.connect(self, *self.blocks, self)


def _is_key(lentagname: str | None) -> bool:
    return bool(lentagname) and str(lentagname).lower() != "none"


class extended_encoder(_Extended):
    """Encodes and punctures.

        encoder → puncture_bb
    """

    stock: ClassVar[str] = "fec.extended_encoder"

    def __init__(
        self, encoder_obj_list: Any, threading: str | None, puncpat: str | None = None, *, device: str | None = None
    ) -> None:
        super().__init__(gr.sizeof_char, gr.sizeof_char)
        code, *others = self._codes(encoder_obj_list, "encoder", threading)
        first: Any = twins.encoder(code, 1, 1, device=device)
        last = first
        streaming = arguments_of(code, "encoder", self._name, "encoder_obj_list").get("mode") == fec.CC_STREAMING
        if others and streaming and threading in ("ordinary", "capillary"):
            # Stock gives frames to its threads in rotation, and each thread has a shift register of its own.
            encoders = [first, *(twins.encoder(other, 1, 1, device=device) for other in others)]
            first = twins.deinterleave(1, code.get_input_size(), device=device)
            last = twins.interleave(1, code.get_output_size(), device=device)
            for way, encoder in enumerate(encoders):
                self.connect((first, way), encoder, (last, way))
        before, after = self._packing(code, device)
        self.blocks = [last, *after, *self._puncturing(twins.puncture_bb, puncpat, device)]
        self.connect(self, *before, first)
        self.connect(*self.blocks, self)


class extended_tagged_encoder(_Extended):
    """Encodes packets and punctures them.

        tagged_encoder → puncture_bb
    """

    stock: ClassVar[str] = "fec.extended_tagged_encoder"

    def __init__(
        self,
        encoder_obj_list: Any,
        puncpat: str | None = None,
        lentagname: str | None = None,
        mtu: int = 1500,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(gr.sizeof_char, gr.sizeof_char)
        code = self._codes(encoder_obj_list, "encoder")[0]
        before, _ = self._packing(code, device)  # Stock's leaves the output packed.
        if not _is_key(lentagname):
            encoder: Any = twins.encoder(code, 1, 1, device=device)
        elif before:
            raise self._refusal("encoder_obj_list", "a code of unpacked bits, given a lentagname", code.alias())
        else:
            encoder = twins.tagged_encoder(code, 1, 1, str(lentagname), mtu, device=device)
        self.blocks = [*before, encoder, *self._puncturing(twins.puncture_bb, puncpat, device)]
        self.connect(self, *self.blocks, self)


class extended_decoder(_Extended):
    """Decodes punctured symbols near -1 and 1.

        48 · x + 128 → float_to_uchar → depuncture_bb → decoder
    """

    stock: ClassVar[str] = "fec.extended_decoder"
    garbletable: ClassVar[dict[float, float]] = fec.extended_decoder.garbletable

    def __init__(
        self,
        decoder_obj_list: Any,
        threading: str | None,
        ann: None = None,
        puncpat: str = "11",
        integration_period: int = 10000,
        flush: Any = None,
        rotator: Any = None,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(gr.sizeof_float, gr.sizeof_char)
        code = self._codes(decoder_obj_list, "decoder", threading)[0]
        self._decode(
            code, twins.decoder(code, code.get_input_item_size(), 1, device=device), ann, puncpat, flush, device
        )


class extended_tagged_decoder(_Extended):
    """Decodes packets of punctured symbols near -1 and 1.

        48 · x + 128 → float_to_uchar → depuncture_bb → tagged_decoder
    """

    stock: ClassVar[str] = "fec.extended_tagged_decoder"
    garbletable: ClassVar[dict[float, float]] = fec.extended_tagged_decoder.garbletable

    def __init__(
        self,
        decoder_obj_list: Any,
        ann: None = None,
        puncpat: str = "11",
        integration_period: int = 10000,
        flush: Any = None,
        rotator: Any = None,
        lentagname: str | None = None,
        mtu: int = 1500,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(gr.sizeof_float, gr.sizeof_char)
        code = self._codes(decoder_obj_list, "decoder")[0]
        size = code.get_input_item_size()
        if _is_key(lentagname):
            decoder: Any = twins.tagged_decoder(code, size, 1, str(lentagname), mtu, device=device)
        else:
            decoder = twins.decoder(code, size, 1, device=device)
        self._decode(code, decoder, ann, puncpat, flush, device)
