"""Filters that move a channel to zero frequency."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray

from .._generated import fft_filter_ccc, rotator_cc
from .._twin import as_numbers
from ._base import HierTwin

Taps = Sequence[complex] | NDArray[Any]


class freq_xlating_fft_filter_ccc(HierTwin):
    """Moves a channel to zero frequency, filters it and decimates.

        fft_filter_ccc, with its taps moved to center_freq → rotator_cc

    Args:
        decim: Inputs for each output.
        taps: The impulse response.
        center_freq: The frequency that moves to zero.
        samp_rate: The input's sample rate.
        device: Where it runs, such as "cpu" or "cuda:1". By default, where GOCUDA_DEVICE or GNU Radio's config says.
    """

    stock: ClassVar[str] = "filter.freq_xlating_fft_filter_ccc"

    def __init__(
        self, decim: int, taps: Taps, center_freq: float, samp_rate: float, *, device: str | None = None
    ) -> None:
        super().__init__(gr.sizeof_gr_complex, gr.sizeof_gr_complex)
        self.decim, self.samp_rate = self._count("decim", decim), self._positive("samp_rate", samp_rate)
        self._filter, self._rotator = fft_filter_ccc(self.decim, [0], device=device), rotator_cc(device=device)
        self._tune(taps, center_freq)
        self.connect(self, self._filter, self._rotator, self)

    def set_taps(self, taps: Taps) -> None:
        """Sets ``taps``."""
        self._tune(taps, self.center_freq)

    def set_center_freq(self, center_freq: float) -> None:
        """Sets ``center_freq``."""
        self._tune(self.taps, center_freq)

    def set_nthreads(self, nthreads: int) -> None:
        """Is accepted as in stock, and changes nothing."""
        self._filter.set_nthreads(nthreads)

    def declare_sample_delay(self, samp_delay: int) -> None:
        """Moves tags by so many inputs."""
        self._filter.declare_sample_delay(samp_delay)

    def _tune(self, taps: Taps, center_freq: float) -> None:
        step = 2 * math.pi * self._finite("center_freq", center_freq) / self.samp_rate
        response = as_numbers(taps)
        if response is None or response.ndim != 1:
            raise TypeError(f"gocuda.{self._name}: taps must be a list of numbers, got {taps!r:.80}")
        self._filter.set_taps(response * np.exp(1j * step * np.arange(len(response))))
        self._rotator.set_phase_inc(-self.decim * step)
        self.taps, self.center_freq = taps, center_freq
