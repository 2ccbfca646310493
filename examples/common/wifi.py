"""The signal chain that detects 802.11a/g frames at 20 MS/s.

A frame opens with ten repeats of 16 samples, so its autocorrelation at that lag has a plateau.
"""

from typing import Any

from gnuradio import gocuda, gr

from .sources import chain

RATE = 20e6
PERIOD = 16
WINDOW = 48
THRESHOLD = 0.56
"""A perfect repetition reaches WINDOW / (WINDOW + PERIOD), which is 0.75."""
PLATEAU = 64
"""How many samples in a row must pass the threshold."""


def detector(tb: Any, samples: Any) -> Any:
    """Returns the block that gives a byte for each sample: 1 where the autocorrelation passes the threshold."""
    product, ratio = gocuda.multiply_conjugate_cc(), gocuda.divide_ff()
    tb.connect(samples, (product, 0))
    tb.connect(samples, gocuda.delay(gr.sizeof_gr_complex, PERIOD), (product, 1))
    tb.connect(product, gocuda.moving_average_cc(WINDOW, 1), gocuda.complex_to_mag(), (ratio, 0))
    tb.connect(samples, gocuda.complex_to_mag_squared(), gocuda.moving_average_ff(WINDOW + PERIOD, 1), (ratio, 1))
    return chain(tb, ratio, gocuda.add_const_ff(-THRESHOLD), gocuda.binary_slicer_fb())
