"""Stereo broadcast FM."""

import math
from typing import ClassVar

from gnuradio import gr
from gnuradio.filter import firdes

from .. import _generated as twins
from ._base import HierTwin
from .fm import BROADCAST_DEVIATION, fm_deemph

PILOT = 19e3
# The subcarrier's filter must fit below half the rate, and within 2**20 taps.
MIN_RATE, MAX_RATE = 76_800, 150_000_000


class wfm_rcv_pll(HierTwin):
    """Demodulates stereo broadcast FM. A PLL on the pilot gives the carrier of the difference between the channels.

        left, right = fm_deemph(sum ± difference)

    Its blocks and their taps are attributes, under stock's names.
    """

    stock: ClassVar[str] = "analog.wfm_rcv_pll"

    def __init__(
        self, demod_rate: float, audio_decimation: int, deemph_tau: float, *, device: str | None = None
    ) -> None:
        super().__init__(gr.sizeof_gr_complex, gr.sizeof_float, outputs=2)
        self.demod_rate = rate = self._finite("demod_rate", demod_rate)
        if not MIN_RATE <= rate <= MAX_RATE:
            raise self._refusal("demod_rate", f"between {MIN_RATE} and {MAX_RATE}", demod_rate)
        self.audio_decim = self._count("audio_decimation", audio_decimation)
        self.deemph_tau = self._positive("deemph_tau", deemph_tau)
        self.deviation, self.audio_rate = BROADCAST_DEVIATION, rate / self.audio_decim

        self.analog_quadrature_demod_cf = twins.quadrature_demod_cf(rate / (math.tau * self.deviation), device=device)
        self.connect(self, self.analog_quadrature_demod_cf)
        self._recover_subcarrier(device)
        self._split_sum_and_difference(device)
        self._mix_left_and_right(device)

    def _recover_subcarrier(self, device: str | None) -> None:
        """The pilot is a sine, so the square of its carrier has the subcarrier in its imaginary part, negated."""
        rate = self.demod_rate
        self.pilot_carrier_filter_coeffs = firdes.complex_band_pass(1, rate, PILOT - 20, PILOT + 20, 1500)
        self.stereo_carrier_filter_coeffs = firdes.band_pass(-2, rate, 2 * PILOT - 400, 2 * PILOT + 400, 400)
        self.samp_delay = len(self.pilot_carrier_filter_coeffs) // 2 + len(self.stereo_carrier_filter_coeffs) // 2

        highest, lowest = (math.tau * (PILOT + offset) / rate for offset in (200, -200))
        self.pilot_carrier_bpf = twins.fir_filter_fcc(1, self.pilot_carrier_filter_coeffs, device=device)
        self.analog_pll_refout_cc = pll = twins.pll_refout_cc(0.001, highest, lowest, device=device)
        self.blocks_pilot_multiply = square = twins.multiply_cc(device=device)
        self.blocks_complex_to_imag = twins.complex_to_imag(device=device)
        self.stereo_carrier_bpf = twins.fft_filter_fff(1, self.stereo_carrier_filter_coeffs, device=device)
        self.connect(self.analog_quadrature_demod_cf, self.pilot_carrier_bpf, pll, (square, 1))
        self.connect(pll, square, self.blocks_complex_to_imag, self.stereo_carrier_bpf)

    def _split_sum_and_difference(self, device: str | None) -> None:
        """The multiplex is delayed to match the group delay of the subcarrier's filters."""
        self.audio_filter_coeffs = taps = firdes.low_pass(1, self.demod_rate, 15e3, 1500)
        self.blocks_delay_0 = multiplex = twins.delay(gr.sizeof_float, self.samp_delay, device=device)
        self.blocks_stereo_multiply = mixer = twins.multiply_ff(device=device)
        self.mono_audio_lpf = twins.fft_filter_fff(self.audio_decim, taps, device=device)
        self.stereo_audio_lpf = twins.fft_filter_fff(self.audio_decim, taps, device=device)
        self.connect(self.analog_quadrature_demod_cf, multiplex, self.mono_audio_lpf)
        self.connect(multiplex, mixer, self.stereo_audio_lpf)
        self.connect(self.stereo_carrier_bpf, (mixer, 1))

    def _mix_left_and_right(self, device: str | None) -> None:
        self.blocks_left_add, self.blocks_right_sub = twins.add_ff(device=device), twins.sub_ff(device=device)
        self.analog_left_fm_deemph = fm_deemph(self.audio_rate, self.deemph_tau, device=device)
        self.analog_right_fm_deemph = fm_deemph(self.audio_rate, self.deemph_tau, device=device)
        self.connect(self.mono_audio_lpf, self.blocks_left_add, self.analog_left_fm_deemph, (self, 0))
        self.connect(self.mono_audio_lpf, self.blocks_right_sub, self.analog_right_fm_deemph, (self, 1))
        for mixer in self.blocks_left_add, self.blocks_right_sub:
            self.connect(self.stereo_audio_lpf, (mixer, 1))
