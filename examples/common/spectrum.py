"""The signal chain of a spectrometer: windowed FFT, power, average, decibels."""

import math
from typing import Any

from gnuradio import gocuda, gr
from gnuradio.fft import window

from .sources import Source, chain


def connect(tb: Any, source: Source, bins: int, average: int) -> Any:
    """Returns the block that gives the spectra, lowest frequency first, in dB relative to a full-scale tone."""
    weights = window.blackman_harris(bins)
    return chain(
        tb,
        source.to_complex(tb, gocuda),
        gocuda.stream_to_vector(gr.sizeof_gr_complex, bins),
        gocuda.fft_vcc(bins, True, weights, shift=True),
        gocuda.complex_to_mag_squared(bins),
        gocuda.integrate_ff(average, bins),
        gocuda.nlog10_ff(10, bins, -10 * math.log10(average * sum(weights) ** 2)),
    )
