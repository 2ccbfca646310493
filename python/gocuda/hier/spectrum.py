"""Power spectra."""

import math
from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
from gnuradio import gr
from gnuradio.fft import window

from .._generated import (
    complex_to_mag_squared,
    fft_vcc,
    fft_vfc,
    keep_one_in_n,
    nlog10_ff,
    single_pole_iir_filter_ff,
    stream_to_vector,
)
from .._twin import as_numbers
from ._base import HierTwin

MAX_FFT_SIZE = 1 << 24


class _LogPowerFft(HierTwin):
    _item_size: ClassVar[int]
    _transform: ClassVar[type[fft_vcc] | type[fft_vfc]]

    def __init__(
        self,
        sample_rate: float,
        fft_size: int,
        ref_scale: float,
        frame_rate: float,
        avg_alpha: float,
        average: bool,
        win: Callable[[int], Sequence[float]] | None = None,
        shift: bool = False,
        *,
        device: str | None = None,
    ) -> None:
        """Gives power spectra in decibels, at about frame_rate a second.

            stream_to_vector → keep_one_in_n → FFT → complex_to_mag_squared → single_pole_iir_filter_ff → nlog10_ff

        Args:
            sample_rate: The input's sample rate.
            fft_size: Bins in each spectrum.
            ref_scale: The peak-to-peak amplitude of a complex tone that has 0 dB in all.
            frame_rate: Spectra wanted each second.
            avg_alpha: The weight of each new spectrum.
            average: Whether to smooth the spectra.
            win: A function from a length to a window; by default Blackman-Harris.
            shift: Whether zero frequency is in the middle of the spectrum.
            device: Where it runs. By default, where GOCUDA_DEVICE or GNU Radio's config says.
        """
        size = self._count("fft_size", fft_size)
        if size > MAX_FFT_SIZE:
            raise self._refusal("fft_size", f"at most {MAX_FFT_SIZE}", fft_size)
        super().__init__(self._item_size, gr.sizeof_float * size)
        weights = self._window(win, size)
        reference = size * sum(weight**2 for weight in weights) * (self._positive("ref_scale", ref_scale) / 2) ** 2

        self._size = size
        self._keep = keep_one_in_n(self._item_size * size, 1, device=device)
        self._smooth = single_pole_iir_filter_ff(1, size, device=device)
        self._pace(sample_rate, self._positive("frame_rate", frame_rate))
        self._weigh(average, avg_alpha)
        self._chain = [
            stream_to_vector(self._item_size, size, device=device),
            self._keep,
            self._transform(size, True, weights, self._flag("shift", shift), device=device),
            complex_to_mag_squared(size, device=device),
            self._smooth,
            nlog10_ff(10, size, -10 * math.log10(reference), device=device),
        ]
        self.connect(self, *self._chain, self)

    def sample_rate(self) -> float:
        """Returns ``sample_rate``."""
        return self._sample_rate

    def set_sample_rate(self, sample_rate: float) -> None:
        """Sets ``sample_rate``, and the decimation to suit."""
        self._pace(sample_rate, self._wanted_rate)

    def frame_rate(self) -> float:
        """Returns the spectra that each second gives, at the whole decimation."""
        return self._sample_rate / self._size / self._decimation

    def set_vec_rate(self, vec_rate: float) -> None:
        """Sets ``frame_rate``, and the decimation to suit."""
        self._pace(self._sample_rate, self._positive("vec_rate", vec_rate))

    def decimation(self) -> int:
        """Returns how many frames of input go by for each spectrum."""
        return self._decimation

    def set_decimation(self, decim: float) -> None:
        """Sets the decimation, rounded and at least 1, until a rate is next set."""
        decimation = max(round(self._finite("decim", decim)), 1)
        self._keep.set_n(decimation)
        self._decimation = decimation

    def average(self) -> bool:
        """Returns ``average``."""
        return self._average

    def set_average(self, average: bool) -> None:
        """Sets ``average``."""
        self._weigh(average, self._alpha)

    def avg_alpha(self) -> float:
        """Returns ``avg_alpha``."""
        return self._alpha

    def set_avg_alpha(self, avg_alpha: float) -> None:
        """Sets ``avg_alpha``."""
        self._weigh(self._average, avg_alpha)

    def _pace(self, sample_rate: float, frame_rate: float) -> None:
        self.set_decimation(self._positive("sample_rate", sample_rate) / self._size / frame_rate)
        self._sample_rate, self._wanted_rate = sample_rate, frame_rate

    def _weigh(self, average: bool, alpha: float) -> None:
        if self._flag("average", average) and not 0 <= self._finite("avg_alpha", alpha) <= 1:
            raise self._refusal("avg_alpha", "from 0 to 1", alpha)
        self._smooth.set_taps(alpha if average else 1)
        self._average, self._alpha = average, alpha

    def _flag(self, name: str, value: bool) -> bool:
        if isinstance(value, str):
            raise TypeError(f"gocuda.{self._name}: {name} must be True or False, got {value!r:.80}")
        return bool(value)

    def _window(self, win: Callable[[int], Sequence[float]] | None, size: int) -> list[float]:
        if win is not None and not callable(win):
            raise TypeError(f"gocuda.{self._name}: win must be a function of the length, got {win!r:.80}")
        weights = as_numbers((win or window.blackmanharris)(size))
        if weights is None or weights.shape != (size,) or weights.imag.any() or not np.abs(weights).sum() > 0:
            raise self._refusal("win", f"a function that gives {size} real weights, not all zero", win)
        return list(weights.real)


class logpwrfft_c(_LogPowerFft):
    """Gives the power spectra of a complex stream, in decibels."""

    stock: ClassVar[str] = "fft.logpwrfft.logpwrfft_c"
    _name, _item_size, _transform = "logpwrfft_c", gr.sizeof_gr_complex, fft_vcc


class logpwrfft_f(_LogPowerFft):
    """Gives the power spectra of a real stream, both halves, in decibels."""

    stock: ClassVar[str] = "fft.logpwrfft.logpwrfft_f"
    _name, _item_size, _transform = "logpwrfft_f", gr.sizeof_float, fft_vfc
