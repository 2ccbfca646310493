"""The slope detector."""

import math

import numpy as np
import pytest
from gnuradio import analog, gocuda

from harness import assert_close, call, fm_tone, same_as_stock, through, twin

DETECTOR = {"samplerate": 48e3, "freq_low": -2e3, "freq_high": 5e3, "scl": 0.7}

test_fmdet = twin("fmdet_cf", **DETECTOR).follows_stock(
    fm_tone(10_007),
    changes=[call("set_scale", -2), call("set_freq_range", 1e3, 4e3)],
    refuses={"freq_low": 5e3, "scl": math.nan},
    gauges=["freq"],
)


@pytest.mark.usefixtures("each_layout")
def test_fmdet_is_not_finite_where_stock_is_not():
    x = fm_tone(300)
    x[100:110], x[200] = 0, np.nan
    expected = through(x, analog.fmdet_cf(**DETECTOR), dtype=np.float32)
    assert np.isnan(expected).any()
    assert_close(through(x, gocuda.fmdet_cf(**DETECTOR), dtype=np.float32), expected)


def test_fmdet_keeps_its_past_through_runs_of_one_sample():
    def build(graph, ns):
        graph.capture(graph.feed(np.complex64([0.3 + 0.2j])), ns.fmdet_cf(**DETECTOR), dtype=np.float32)

    def six_times(graph):
        for _ in range(6):
            graph.run_again()

    same_as_stock(build, drive=six_times)
