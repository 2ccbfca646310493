"""The transform at one frequency."""

import numpy as np
import pytest
from gnuradio import gocuda

from harness import assert_close, call, noise, summing, through, twin

test_goertzel = twin("goertzel_fc", rate=8000, len=25, freq=1209.0).follows_stock(
    changes=[call("set_freq", -2500.0), call("set_rate", 5000)],
    refuses={"rate": 0, "len": 0, "freq": np.nan},
    rtol=5e-6,
    why="stock rounds its frequency to a float32, and its recursion gathers each rounding",
)


@pytest.mark.parametrize("length", [1, 2, 205, 100_000])
@pytest.mark.usefixtures("each_layout")
def test_stays_in_tune_at_a_high_rate(length):
    rate, freq, n = 1_000_000, 100, np.arange(3 * length + 1000)
    x = (np.cos(2 * np.pi * freq / rate * n) + 0.1 * noise(len(n), float)).astype(np.float32)
    frames = x[: len(x) // length * length].reshape(-1, length)
    expected = frames @ np.exp(2j * np.pi * freq / rate * (length - np.arange(length))) / length
    assert_close(through(x, gocuda.goertzel_fc(rate, length, freq)), expected, summing(length))
