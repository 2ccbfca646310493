"""Power spectra."""

import math
from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
from gnuradio import gr
from gnuradio.fft import window

from .. import _generated as twins
from .._core.twin import as_numbers, wrong_type
from ._base import HierTwin

MAX_FFT_SIZE = 1 << 24


class _LogPowerFft(HierTwin):
    """stream_to_vector → keep_one_in_n → FFT → complex_to_mag_squared → single_pole_iir_filter_ff → nlog10_ff"""

    _item_size: ClassVar[int]
    _transform: ClassVar[type[twins.fft_vcc] | type[twins.fft_vfc]]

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
        size = self._count("fft_size", fft_size)
        if size > MAX_FFT_SIZE:
            raise self._refusal("fft_size", f"at most {MAX_FFT_SIZE}", fft_size)
        super().__init__(self._item_size, gr.sizeof_float * size)
        weights = self._window(win, size)
        reference = size * sum(weight**2 for weight in weights) * (self._positive("ref_scale", ref_scale) / 2) ** 2

        self._size = size
        self._decimator = twins.keep_one_in_n(self._item_size * size, 1, device=device)
        self._smooth = twins.single_pole_iir_filter_ff(1, size, device=device)
        self._set_rates(sample_rate, self._positive("frame_rate", frame_rate))
        self._set_averaging(average, avg_alpha)
        self._chain = [
            twins.stream_to_vector(self._item_size, size, device=device),
            self._decimator,
            self._transform(size, True, weights, self._flag("shift", shift), device=device),
            twins.complex_to_mag_squared(size, device=device),
            self._smooth,
            twins.nlog10_ff(10, size, -10 * math.log10(reference), device=device),
        ]
        self.connect(self, *self._chain, self)

    def sample_rate(self) -> float:
        return self._sample_rate

    def set_sample_rate(self, sample_rate: float) -> None:
        """Sets ``sample_rate``, and the decimation to suit."""
        self._set_rates(sample_rate, self._wanted_rate)

    def frame_rate(self) -> float:
        """Returns the actual spectra a second, since the decimation is rounded."""
        return self._sample_rate / self._size / self._decimation

    def set_vec_rate(self, vec_rate: float) -> None:
        """Sets ``frame_rate``, and the decimation to suit."""
        self._set_rates(self._sample_rate, self._positive("vec_rate", vec_rate))

    def decimation(self) -> int:
        """Returns how many frames of input go by for each spectrum."""
        return self._decimation

    def set_decimation(self, decim: float) -> None:
        """Sets the decimation, rounded and at least 1, until a rate is next set."""
        decimation = max(round(self._finite("decim", decim)), 1)
        self._decimator.set_n(decimation)
        self._decimation = decimation

    def average(self) -> bool:
        return self._average

    def set_average(self, average: bool) -> None:
        self._set_averaging(average, self._alpha)

    def avg_alpha(self) -> float:
        return self._alpha

    def set_avg_alpha(self, avg_alpha: float) -> None:
        self._set_averaging(self._average, avg_alpha)

    def _set_rates(self, sample_rate: float, frame_rate: float) -> None:
        self.set_decimation(self._positive("sample_rate", sample_rate) / self._size / frame_rate)
        self._sample_rate, self._wanted_rate = sample_rate, frame_rate

    def _set_averaging(self, average: bool, alpha: float) -> None:
        if self._flag("average", average) and not 0 <= self._finite("avg_alpha", alpha) <= 1:
            raise self._refusal("avg_alpha", "from 0 to 1", alpha)
        self._smooth.set_taps(alpha if average else 1)
        self._average, self._alpha = average, alpha

    def _flag(self, name: str, value: bool) -> bool:
        if isinstance(value, str):
            raise wrong_type(self._name, name, "True or False", value)
        return bool(value)

    def _window(self, win: Callable[[int], Sequence[float]] | None, size: int) -> list[float]:
        if win is not None and not callable(win):
            raise wrong_type(self._name, "win", "a function of the length", win)
        weights = as_numbers((win or window.blackmanharris)(size))
        if weights is None or weights.shape != (size,) or weights.imag.any() or not np.abs(weights).sum() > 0:
            raise self._refusal("win", f"a function that gives {size} real weights, not all zero", win)
        return list(weights.real)


class logpwrfft_c(_LogPowerFft):
    """Gives the power spectra of a complex stream, in decibels, at about frame_rate a second."""

    stock: ClassVar[str] = "fft.logpwrfft.logpwrfft_c"
    _name, _item_size, _transform = "logpwrfft_c", gr.sizeof_gr_complex, twins.fft_vcc


class logpwrfft_f(_LogPowerFft):
    """Gives the power spectra of a real stream, both halves, in decibels, at about frame_rate a second."""

    stock: ClassVar[str] = "fft.logpwrfft.logpwrfft_f"
    _name, _item_size, _transform = "logpwrfft_f", gr.sizeof_float, twins.fft_vfc
