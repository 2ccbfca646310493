"""Filters that move a channel to zero frequency."""

import math
from typing import ClassVar

import numpy as np
from gnuradio import gr

from .._generated import fft_filter_ccc, rotator_cc
from ._base import HierTwin, Taps


class freq_xlating_fft_filter_ccc(HierTwin):
    """Moves a channel to zero frequency, filters it and decimates.

        fft_filter_ccc, with its taps moved to center_freq → rotator_cc
    """

    stock: ClassVar[str] = "filter.freq_xlating_fft_filter_ccc"
    _passed_on: ClassVar = {"decimation": "decim"}

    def __init__(
        self, decim: int, taps: Taps, center_freq: float, samp_rate: float, *, device: str | None = None
    ) -> None:
        super().__init__(gr.sizeof_gr_complex, gr.sizeof_gr_complex)
        self._filter, self._rotator = fft_filter_ccc(decim, [0], device=device), rotator_cc(device=device)
        self.decim, self.samp_rate = int(decim), self._positive("samp_rate", samp_rate)
        self._tune(taps, center_freq)
        self.connect(self, self._filter, self._rotator, self)

    def set_taps(self, taps: Taps) -> None:
        self._tune(taps, self.center_freq)

    def set_center_freq(self, center_freq: float) -> None:
        self._tune(self.taps, center_freq)

    def set_nthreads(self, nthreads: int) -> None:
        """Has no effect."""
        self._filter.set_nthreads(nthreads)

    def declare_sample_delay(self, samp_delay: int) -> None:
        """Delays tags by samp_delay inputs."""
        self._filter.declare_sample_delay(samp_delay)

    def _tune(self, taps: Taps, center_freq: float) -> None:
        step = 2 * math.pi * self._finite("center_freq", center_freq) / self.samp_rate
        response = self._tap_array(taps)
        self._filter.set_taps(response * np.exp(1j * step * np.arange(len(response))))
        self._rotator.set_phase_inc(-self.decim * step)
        self.taps, self.center_freq = taps, center_freq
