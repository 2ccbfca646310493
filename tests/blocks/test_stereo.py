"""The demodulator of stereo FM."""

from unittest.mock import patch

import numpy as np
from gnuradio import analog, filter

from harness import noise, twin

RATE = 192e3


def broadcast(count):
    """A tone on the left, another on the right, the pilot and a little noise."""
    turns = 2 * np.pi * np.arange(count) / RATE
    left, right = np.sin(1000 * turns), np.sin(1700 * turns)
    # While the pilot's filter fills, its output is so small that rounding decides how the loop begins to lock.
    difference = (left - right) * (np.arange(count) > 6000)
    multiplex = 0.2 * (left + right + difference * np.sin(38e3 * turns)) + 0.1 * np.sin(19e3 * turns)
    return np.exp(2j * np.pi * 75e3 / RATE * np.cumsum(multiplex)) + 0.01 * noise(count)


def keeping_its_tail(block):
    """With direct filters, and without rounding its counts to the SIMD width, stock gives the whole stream."""
    with patch.object(filter, "fft_filter_fff", lambda decimation, taps, _: filter.fir_filter_fff(decimation, taps)):
        whole = analog.wfm_rcv_pll(block.demod_rate, block.audio_decim, block.deemph_tau)
    for name, part in vars(whole).items():
        if name.startswith(("blocks_", "analog_quadrature")):
            part.set_output_multiple(1)
    return whole


test_wfm_rcv_pll = twin("wfm_rcv_pll", demod_rate=RATE, audio_decimation=4, deemph_tau=50e-6).follows_stock(
    broadcast(20_011),
    types="cf",
    outputs=2,
    refuses={"demod_rate": 48e3, "audio_decimation": 2.5, "deemph_tau": 0},
    like=keeping_its_tail,
    rtol=1e-3,
    why="a step of so narrow a loop moves its frequency by about one rounding",
)
