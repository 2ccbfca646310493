"""Twins of the wrappers in gnuradio.filter.pfb. Given no taps, each takes those that stock's create_taps designs.

Each but channelizer_hier_ccf holds its polyphase block as ``pfb``.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from gnuradio import gr

from .. import _generated as twins
from ..stock import find
from ._base import HierTwin, Taps
from ._remez import design

__all__ = [
    "arb_resampler_ccc",
    "arb_resampler_ccf",
    "arb_resampler_fff",
    "channelizer_ccf",
    "channelizer_hier_ccf",
    "decimator_ccf",
    "interpolator_ccf",
]

COMPLEX = gr.sizeof_gr_complex
# In stock's designs, each polyphase filter has about this many taps for each decibel of attenuation.
TAPS_PER_DECIBEL = 0.23
MAX_EQUIRIPPLE_TAPS = 1 << 12  # for more, optfir takes long and does not converge
MAX_WINDOWED_TAPS = 1 << 20  # the most that a filter takes


class _Designing(HierTwin):
    @classmethod
    def create_taps(cls, *args: Any, **keywords: Any) -> Any:
        """Returns the filter that stock's method of this name designs."""
        return getattr(find("pfb"), cls.stock.rpartition(".")[2]).create_taps(*args, **keywords)

    def _check_design(self, length: float, most: int, arguments: tuple[float, ...]) -> None:
        if length > most:
            raise self._refusal("taps", f"given where a design would have over {most}", f"none for {arguments}")

    def _equiripple(self, length: float, arguments: tuple[float, ...]) -> tuple[float, ...]:
        """Returns create_taps(*arguments), which has about so many taps."""
        self._check_design(length, MAX_EQUIRIPPLE_TAPS, arguments)
        if designed := design(f"{self._name}.create_taps", *arguments):
            return designed
        raise self._refusal("taps", "given where optfir can design none", f"none for {arguments}")


class _Wrapper(_Designing):
    pfb: Any

    def set_taps(self, taps: Taps) -> None:
        self.pfb.set_taps(taps)

    def declare_sample_delay(self, delay: int) -> None:
        """Delays tags by this many inputs of the polyphase block."""
        self.pfb.declare_sample_delay(delay)

    def _taps_or_design(self, taps: Taps | None, atten: float, size: int, *rate: float) -> Any:
        """Returns taps, or else stock's design: windowed for a resampler with a rate below 1, otherwise equiripple."""
        if taps is not None and not (hasattr(taps, "__len__") and len(taps) == 0):
            return taps
        arguments, narrowing = (*rate, size, self._positive("atten", atten)), min([1.0, *rate])
        length = TAPS_PER_DECIBEL * max(atten, 20) * size / narrowing
        if narrowing == 1:
            return self._equiripple(length, arguments)
        self._check_design(length, MAX_WINDOWED_TAPS, arguments)
        return self.create_taps(*arguments)

    def _deinterleave(self, streams: int, device: str | None) -> None:
        """Connects the input to the polyphase block's ports, through a stream_to_streams."""
        self.s2ss = twins.stream_to_streams(COMPLEX, streams, device=device)
        self.connect(self, self.s2ss)
        for port in range(streams):
            self.connect((self.s2ss, port), (self.pfb, port))


class channelizer_ccf(_Wrapper):
    """Splits one stream into equal channels: stream_to_streams → pfb_channelizer_ccf."""

    stock: ClassVar[str] = "filter.pfb.channelizer_ccf"

    def __init__(
        self,
        numchans: int,
        taps: Taps | None = None,
        oversample_rate: float = 1,
        atten: float = 100,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(COMPLEX, COMPLEX, self._count("numchans", numchans))
        taps = self._taps_or_design(taps, atten, int(numchans))
        self.pfb = twins.pfb_channelizer_ccf(numchans, taps, oversample_rate, device=device)
        self._deinterleave(int(numchans), device)
        for port in range(int(numchans)):
            self.connect((self.pfb, port), (self, port))

    def set_channel_map(self, newmap: Sequence[int]) -> None:
        """Sets the channel of each output."""
        self.pfb.set_channel_map(newmap)

    def taps(self) -> list[list[float]]:
        """Returns the taps of each filter."""
        return list(self.pfb.taps())


class channelizer_hier_ccf(_Designing):
    """Splits one stream into equal channels, and gives those that are asked for.

        stream_to_vector → filterbank_vcvcf → fft_vcc → vector_to_streams

    As in stock, the prototype filter acts in reverse order.
    """

    stock: ClassVar[str] = "filter.pfb.channelizer_hier_ccf"
    _passed_on: ClassVar = {"taps": "taps", "nstreams": "n_chans"}

    def __init__(
        self,
        n_chans: int,
        n_filterbanks: int = 1,
        taps: Taps | None = None,
        outchans: Sequence[int] | None = None,
        atten: float = 100,
        bw: float = 1.0,
        tb: float = 0.2,
        ripple: float = 0.1,
        *,
        device: str | None = None,
    ) -> None:
        self._size = size = self._count("n_chans", n_chans)
        self._count("n_filterbanks", n_filterbanks)
        self.v2ss = twins.vector_to_streams(COMPLEX, size, device=device)
        chosen = self._channels(range(size) if outchans is None else outchans)
        super().__init__(COMPLEX, COMPLEX, len(chosen))
        self._design = {"atten": atten, "bw": bw, "tb": tb, "ripple": ripple}
        self.s2v = twins.stream_to_vector(COMPLEX, size, device=device)
        self.fbs = [twins.filterbank_vcvcf(self._filters(taps), device=device)]
        self.fft = twins.fft_vcc(size, True, [], device=device)
        self.connect(self, self.s2v, *self.fbs, self.fft, self.v2ss)
        for port, channel in enumerate(chosen):
            self.connect((self.v2ss, channel), (self, port))
        self._unused = twins.null_sink(COMPLEX, device=device)
        for port, channel in enumerate(sorted({*range(size)} - {*chosen})):
            self.connect((self.v2ss, channel), (self._unused, port))

    def set_taps(self, taps: Taps | None) -> None:
        self.fbs[0].set_taps(self._filters(taps))

    def _channels(self, outchans: Sequence[int]) -> list[int]:
        chosen = [self._finite("outchans", channel) for channel in outchans]
        if not chosen or not all(channel.is_integer() and 0 <= channel < self._size for channel in chosen):
            raise self._refusal("outchans", f"one or more channels from 0 to {self._size - 1}", f"{outchans!r:.80}")
        return list(map(int, chosen))

    def _filters(self, taps: Taps | None) -> Any:
        """Deals a prototype out to the bank's filters."""
        if taps is None:
            atten, bw, tb, ripple = (self._positive(name, value) for name, value in self._design.items())
            length = TAPS_PER_DECIBEL * max(atten, 20) * self._size * 0.2 / tb  # the others' transition band is 0.2
            taps = self._equiripple(length, (self._size, atten, bw, tb, ripple))
        prototype = self._tap_array(taps)
        return np.pad(prototype, (0, -len(prototype) % self._size)).reshape(-1, self._size)[::-1].T


class decimator_ccf(_Wrapper):
    """Keeps one channel of a stream: stream_to_streams → pfb_decimator_ccf."""

    stock: ClassVar[str] = "filter.pfb.decimator_ccf"

    def __init__(
        self,
        decim: int,
        taps: Taps | None = None,
        channel: int = 0,
        atten: float = 100,
        use_fft_rotators: bool = True,
        use_fft_filters: bool = True,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(COMPLEX, COMPLEX)
        taps = self._taps_or_design(taps, atten, self._count("decim", decim))
        self.pfb = twins.pfb_decimator_ccf(decim, taps, channel, use_fft_rotators, use_fft_filters, device=device)
        self._deinterleave(int(decim), device)
        self.connect(self.pfb, self)

    def set_channel(self, chan: int) -> None:
        self.pfb.set_channel(chan)


class interpolator_ccf(_Wrapper):
    """A pfb_interpolator_ccf that can design its filter."""

    stock: ClassVar[str] = "filter.pfb.interpolator_ccf"

    def __init__(self, interp: int, taps: Taps | None = None, atten: float = 100, *, device: str | None = None) -> None:
        super().__init__(COMPLEX, COMPLEX)
        taps = self._taps_or_design(taps, atten, self._count("interp", interp))
        self.pfb = twins.pfb_interpolator_ccf(interp, taps, device=device)
        self.connect(self, self.pfb, self)


class _Resampler(_Wrapper):
    _twin: ClassVar[Any]
    _item_size: ClassVar[int] = COMPLEX

    def __init__(
        self,
        rate: float,
        taps: Taps | None = None,
        flt_size: int = 32,
        atten: float = 100,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(self._item_size, self._item_size)
        taps = self._taps_or_design(taps, atten, self._count("flt_size", flt_size), self._positive("rate", rate))
        self.pfb = self._twin(rate, taps, flt_size, device=device)
        self.connect(self, self.pfb, self)

    def set_rate(self, rate: float) -> None:
        """Sets ``rate``. The filter stays as it is."""
        self.pfb.set_rate(rate)


class arb_resampler_ccc(_Resampler):
    """A pfb_arb_resampler_ccc that can design its filter."""

    stock: ClassVar[str] = "filter.pfb.arb_resampler_ccc"
    _twin = twins.pfb_arb_resampler_ccc


class arb_resampler_ccf(_Resampler):
    """A pfb_arb_resampler_ccf that can design its filter."""

    stock: ClassVar[str] = "filter.pfb.arb_resampler_ccf"
    _twin = twins.pfb_arb_resampler_ccf


class arb_resampler_fff(_Resampler):
    """A pfb_arb_resampler_fff that can design its filter."""

    stock: ClassVar[str] = "filter.pfb.arb_resampler_fff"
    _twin = twins.pfb_arb_resampler_fff
    _item_size = gr.sizeof_float
