"""Demodulators of AM and FM channels."""

from typing import ClassVar

from gnuradio import gr
from gnuradio.fft import window
from gnuradio.filter import firdes

from .._generated import add_const_ff, complex_to_mag, fir_filter_fff, quadrature_demod_cf
from ._audio import AudioTwin
from .fm import fm_deemph

STOPBAND_DB = 60
VOICE_CUTOFF, VOICE_TRANSITION = 2700, 500
# The voice filter has a tap for each 207 Hz of its rate, and a filter takes at most 2**20.
MAX_VOICE_RATE = 200_000_000


class nbfm_rx(AudioTwin):
    """Demodulates narrow-band FM to audio of up to 2.7 kHz.

        quadrature_demod_cf → fm_deemph → fir_filter_fff

    These three are its attributes ``quad_demod``, ``deemph`` and ``audio_filter``.
    """

    stock: ClassVar[str] = "analog.nbfm_rx"

    def __init__(
        self, audio_rate: int, quad_rate: int, tau: float = 75e-6, max_dev: float = 5e3, *, device: str | None = None
    ) -> None:
        super().__init__(gr.sizeof_gr_complex, gr.sizeof_float)
        self._quad_rate, ratio = self._rates(audio_rate, quad_rate)
        if not 2 * VOICE_CUTOFF <= self._quad_rate <= MAX_VOICE_RATE:
            raise self._refusal("quad_rate", f"from {2 * VOICE_CUTOFF} to {MAX_VOICE_RATE}", quad_rate)
        taps = firdes.low_pass(1, self._quad_rate, VOICE_CUTOFF, VOICE_TRANSITION, window.WIN_HAMMING)
        self.quad_demod = quadrature_demod_cf(1, device=device)
        self.set_max_deviation(max_dev)
        self.deemph = fm_deemph(self._quad_rate, self._positive("tau", tau), device=device)
        self.audio_filter = fir_filter_fff(ratio, taps, device=device)
        self.connect(self, self.quad_demod, self.deemph, self.audio_filter, self)

    def set_max_deviation(self, max_dev: float) -> None:
        self.quad_demod.set_gain(self._discriminator_gain(self._quad_rate, "max_dev", max_dev))


class _Demodulator(AudioTwin):
    _passed_on: ClassVar = {"decimation": "audio_decim"}

    def __init__(
        self,
        channel_rate: float,
        audio_decim: int,
        audio_pass: float,
        audio_stop: float,
        gain: float,
        device: str | None,
    ) -> None:
        super().__init__(gr.sizeof_gr_complex, gr.sizeof_float)
        rate = self._positive("channel_rate", channel_rate)
        band = self._positive("audio_pass", audio_pass), self._finite("audio_stop", audio_stop)
        if audio_stop <= audio_pass:
            raise self._refusal("audio_stop", f"above {audio_pass}", audio_stop)
        taps = self._equiripple(self._finite("gain", gain), "channel_rate", rate, band, STOPBAND_DB)
        self._filter = fir_filter_fff(audio_decim, taps, device=device)


class am_demod_cf(_Demodulator):
    """Demodulates AM whose carrier has an amplitude of 1. Full modulation gives ±0.5.

        complex_to_mag → add_const_ff(−1) → fir_filter_fff
    """

    stock: ClassVar[str] = "analog.am_demod_cf"

    def __init__(
        self, channel_rate: float, audio_decim: int, audio_pass: float, audio_stop: float, *, device: str | None = None
    ) -> None:
        super().__init__(channel_rate, audio_decim, audio_pass, audio_stop, 0.5, device)
        self._detector = [complex_to_mag(device=device), add_const_ff(-1, device=device)]
        self.connect(self, *self._detector, self._filter, self)


class fm_demod_cf(_Demodulator):
    """Demodulates FM of any deviation.

        quadrature_demod_cf → fm_deemph → fir_filter_fff
    """

    stock: ClassVar[str] = "analog.fm_demod_cf"

    def __init__(
        self,
        channel_rate: float,
        audio_decim: int,
        deviation: float,
        audio_pass: float,
        audio_stop: float,
        gain: float = 1.0,
        tau: float | None = 75e-6,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(channel_rate, audio_decim, audio_pass, audio_stop, gain, device)
        scale = self._discriminator_gain(channel_rate, "deviation", deviation)
        self._detector: list[quadrature_demod_cf | fm_deemph] = [quadrature_demod_cf(scale, device=device)]
        if tau is not None and self._finite("tau", tau) > 0:
            self._detector.append(fm_deemph(channel_rate, tau, device=device))
        self.connect(self, *self._detector, self._filter, self)


class demod_10k0a3e_cf(am_demod_cf):
    """An am_demod_cf for a broadcast channel of 10 kHz, with audio up to 5 kHz."""

    stock: ClassVar[str] = "analog.demod_10k0a3e_cf"

    def __init__(self, channel_rate: float, audio_decim: int, *, device: str | None = None) -> None:
        super().__init__(channel_rate, audio_decim, audio_pass=5000, audio_stop=5500, device=device)


class demod_20k0f3e_cf(fm_demod_cf):
    """An fm_demod_cf for a deviation of 5 kHz, with audio up to 3 kHz."""

    stock: ClassVar[str] = "analog.demod_20k0f3e_cf"

    def __init__(self, channel_rate: float, audio_decim: int, *, device: str | None = None) -> None:
        super().__init__(channel_rate, audio_decim, deviation=5000, audio_pass=3000, audio_stop=4500, device=device)


class demod_200kf3e_cf(fm_demod_cf):
    """An fm_demod_cf for a deviation of 75 kHz, with audio up to 15 kHz."""

    stock: ClassVar[str] = "analog.demod_200kf3e_cf"

    def __init__(self, channel_rate: float, audio_decim: int, *, device: str | None = None) -> None:
        super().__init__(channel_rate, audio_decim, deviation=75e3, audio_pass=15e3, audio_stop=16e3, device=device)
