"""Broadcast FM."""

import math
from typing import ClassVar

from gnuradio import gr
from gnuradio.fft import window
from gnuradio.filter import firdes

from .._generated import fir_filter_fff, iir_filter_ffd, quadrature_demod_cf
from ._base import HierTwin

BROADCAST_DEVIATION = 75e3

# The audio filter has 77 taps for each unit of decimation, and a filter takes at most 2**20.
MAX_AUDIO_DECIMATION = 13_000


def _bilinear_root(corner: float) -> float:
    """Returns the digital pole or zero for a corner in radians a sample. It is prewarped, so the corner stays put."""
    warped = math.tan(corner / 2)
    return (1 - warped) / (1 + warped)


class fm_deemph(HierTwin):
    """Undoes a broadcaster's pre-emphasis. It is an iir_filter_ffd, by the bilinear transform.

        H(s) = 1 / (1 + s · tau)
    """

    stock: ClassVar[str] = "analog.fm_deemph"

    def __init__(self, fs: float, tau: float = 75e-6, *, device: str | None = None) -> None:
        super().__init__(gr.sizeof_float, gr.sizeof_float)
        pole = _bilinear_root(1 / self._positive("fs", fs) / self._positive("tau", tau))
        gain = (1 - pole) / 2
        self._filter = iir_filter_ffd([gain, gain], [1, -pole], oldstyle=False, device=device)
        self.connect(self, self._filter, self)


class fm_preemph(HierTwin):
    """Lifts the treble before transmission. It is an iir_filter_ffd, by the bilinear transform.

        H(s) = (1 + s · tau) / (1 + s / (2π · fh))
    """

    stock: ClassVar[str] = "analog.fm_preemph"

    def __init__(self, fs: float, tau: float = 75e-6, fh: float = -1.0, *, device: str | None = None) -> None:
        super().__init__(gr.sizeof_float, gr.sizeof_float)
        fs, tau, fh = self._positive("fs", fs), self._positive("tau", tau), self._finite("fh", fh)
        zero = _bilinear_root(1 / tau / fs)
        pole = _bilinear_root(2 * math.pi * (fh / fs if 0 < fh < fs / 2 else 0.925 / 2))
        gain = abs((1 - pole) / (1 - zero))
        self._filter = iir_filter_ffd([gain, -gain * zero], [1, -pole], oldstyle=False, device=device)
        self.connect(self, self._filter, self)


class wfm_rcv(HierTwin):
    """Demodulates mono broadcast FM, with a deviation of 75 kHz giving ±1.

        quadrature_demod_cf → fir_filter_fff → fm_deemph

    These three are its attributes ``fm_demod``, ``audio_filter`` and ``deemph``.
    """

    stock: ClassVar[str] = "analog.wfm_rcv"

    def __init__(self, quad_rate: float, audio_decimation: int, *, device: str | None = None) -> None:
        super().__init__(gr.sizeof_gr_complex, gr.sizeof_float)
        quad_rate = self._positive("quad_rate", quad_rate)
        audio_decimation = self._count("audio_decimation", audio_decimation)
        if audio_decimation > MAX_AUDIO_DECIMATION:
            raise self._refusal("audio_decimation", f"at most {MAX_AUDIO_DECIMATION}", audio_decimation)
        audio_rate = quad_rate / audio_decimation
        transition = audio_rate / 32
        taps = firdes.low_pass(1, quad_rate, audio_rate / 2 - transition, transition, window.WIN_HAMMING)

        self.fm_demod = quadrature_demod_cf(quad_rate / (2 * math.pi * BROADCAST_DEVIATION), device=device)
        self.audio_filter = fir_filter_fff(audio_decimation, taps, device=device)
        self.deemph = fm_deemph(audio_rate, device=device)
        self.connect(self, self.fm_demod, self.audio_filter, self.deemph, self)
