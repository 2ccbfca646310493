"""Twins of fec's extended coders, which add puncturing and the scaling of soft symbols."""

from typing import Any, ClassVar

from gnuradio import fec, gr

from .. import _generated as twins
from .._core.twin import wrong_type
from ..codes import arguments_of
from ._base import HierTwin


class _Extended(HierTwin):
    """Checks what the wrappers have in common."""

    def _codes(self, given: Any, kind: str) -> list[Any]:
        codes, name = given if isinstance(given, list) and given else [given], f"{kind}_obj_list"
        first, *others = (arguments_of(code, kind, self._name, name) for code in codes)
        if any(other != first for other in others):
            raise self._refusal(name, "a list of like codes", [first, *others])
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

    def _decode(self, decoder: Any, ann: None, puncpat: str, flush: Any, device: str | None) -> None:
        if ann:
            raise self._refusal("ann", "None", repr(ann))
        self.ann, self.flush = ann, flush
        self.blocks = [
            twins.multiply_const_ff(48, device=device),
            twins.add_const_ff(128, device=device),
            twins.float_to_uchar(device=device),
            *self._puncturing(twins.depuncture_bb, puncpat, device),
            decoder,
        ]
        self.connect(self, *self.blocks, self)


class extended_encoder(_Extended):
    """Encodes and punctures.

        encoder → puncture_bb
    """

    stock: ClassVar[str] = "fec.extended_encoder"

    def __init__(
        self, encoder_obj_list: Any, threading: str | None, puncpat: str | None = None, *, device: str | None = None
    ) -> None:
        super().__init__(gr.sizeof_char, gr.sizeof_char)
        code, *others = self._codes(encoder_obj_list, "encoder")
        first: Any = twins.encoder(code, 1, 1, device=device)
        last = first
        streaming = arguments_of(code, "encoder", self._name, "encoder_obj_list")["mode"] == fec.CC_STREAMING
        if others and streaming and threading in ("ordinary", "capillary"):
            # Stock gives frames to its threads in rotation, and each thread has a shift register of its own.
            encoders = [first, *(twins.encoder(other, 1, 1, device=device) for other in others)]
            first = twins.deinterleave(1, code.get_input_size(), device=device)
            last = twins.interleave(1, code.get_output_size(), device=device)
            for way, encoder in enumerate(encoders):
                self.connect((first, way), encoder, (last, way))
        self.blocks = [last, *self._puncturing(twins.puncture_bb, puncpat, device)]
        self.connect(self, first)
        self.connect(*self.blocks, self)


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
        code = self._codes(decoder_obj_list, "decoder")[0]
        self._decode(twins.decoder(code, 1, 1, device=device), ann, puncpat, flush, device)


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
        if lentagname and str(lentagname).lower() != "none":
            decoder: Any = twins.tagged_decoder(code, 1, 1, lentagname, mtu, device=device)
        else:
            decoder = twins.decoder(code, 1, 1, device=device)
        self._decode(decoder, ann, puncpat, flush, device)
