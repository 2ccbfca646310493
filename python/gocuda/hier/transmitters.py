"""FM transmitters."""

import math
from collections.abc import Sequence
from typing import ClassVar

from gnuradio import gr
from gnuradio.filter import firdes

from .._core.release import before
from .._generated import frequency_modulator_fc, interp_fir_filter_fff
from ._audio import AudioTwin
from .fm import fm_preemph

STOPBAND_DB = 40
# From this release on, stock's wfm_tx has a windowed filter.
WINDOWED_SINCE = "3.10.12"
# That filter has a tap for each 1660 Hz of its rate, and a filter takes at most 2**20.
MAX_WINDOWED_RATE = 1_700_000_000


class _Transmitter(AudioTwin):
    _transition: ClassVar[tuple[float, float]]

    def __init__(
        self,
        audio_rate: int,
        quad_rate: int,
        tau: float = 75e-6,
        max_dev: float = 5e3,
        fh: float = -1.0,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(gr.sizeof_float, gr.sizeof_gr_complex)
        self._quad_rate, ratio = self._rates(audio_rate, quad_rate)
        self.preemph = fm_preemph(self._quad_rate, self._positive("tau", tau), self._finite("fh", fh), device=device)
        self.modulator = frequency_modulator_fc(self._sensitivity(max_dev), device=device)
        chain = [self.preemph, self.modulator]
        if ratio > 1:
            self.interpolator = interp_fir_filter_fff(ratio, self._taps(ratio), device=device)
            chain.insert(0, self.interpolator)
        self.connect(self, *chain, self)

    def _sensitivity(self, max_dev: float) -> float:
        return 2 * math.pi * self._finite("max_dev", max_dev) / self._quad_rate

    def _taps(self, gain: int) -> Sequence[float]:
        return self._equiripple(gain, "quad_rate", self._quad_rate, self._transition, STOPBAND_DB)


class nbfm_tx(_Transmitter):
    """Modulates audio of up to 4.5 kHz as narrow-band FM.

        interp_fir_filter_fff → fm_preemph → frequency_modulator_fc

    These are its attributes ``interpolator`` (if the rates differ), ``preemph`` and ``modulator``.
    """

    stock: ClassVar[str] = "analog.nbfm_tx"
    _transition = 4500, 7000

    def set_max_deviation(self, max_dev: float) -> None:
        self.modulator.set_sensitivity(self._sensitivity(max_dev))


class wfm_tx(_Transmitter):
    """Modulates audio as mono broadcast FM. Its filter is that of the installed GNU Radio's wfm_tx.

        interp_fir_filter_fff → fm_preemph → frequency_modulator_fc

    These are its attributes ``interpolator`` (if the rates differ), ``preemph`` and ``modulator``.
    """

    stock: ClassVar[str] = "analog.wfm_tx"
    _transition = 16_000, 18_000

    def __init__(
        self,
        audio_rate: int,
        quad_rate: int,
        tau: float = 75e-6,
        max_dev: float = 75e3,
        fh: float = -1.0,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(audio_rate, quad_rate, tau, max_dev, fh, device=device)

    def _taps(self, gain: int) -> Sequence[float]:
        if before(WINDOWED_SINCE):
            return super()._taps(gain)
        cutoff, width = 19_000, 4000
        if not 2 * cutoff <= self._quad_rate <= MAX_WINDOWED_RATE:
            raise self._refusal("quad_rate", f"at least {2 * cutoff} and at most {MAX_WINDOWED_RATE}", self._quad_rate)
        return list(firdes.low_pass(gain, self._quad_rate, cutoff, width))
