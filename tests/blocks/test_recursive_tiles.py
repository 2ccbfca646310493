"""Recursive filters with a float64 state, in jobs of many tiles and in jobs of a few samples."""

import numpy as np
import pytest
from gnuradio import analog, filter, gocuda

from harness import Graph, assert_close, ideal, noise, slow, through

pytestmark = pytest.mark.usefixtures("each_layout")

TAPS = {
    "de-emphasis": ([0.1226, 0.1226], [1, -0.7548]),
    "fourth order": ideal.butterworth(4, 0.1),
    "slow": ([1e-5], [1, -(1 - 1e-5)]),
    "narrow": ideal.butterworth(3, 0.001),
    "eighth order": ideal.butterworth(8, 0.05),
    "high-pass": ideal.butterworth(5, 0.02, high=True),
    "notch": ([1, -1.9, 1], [1, -1.881, 0.9801]),
    "oscillator": ([1], [1, -1.5, 1]),
    "integrator": ([1], [1, -1]),
    "no feedback": ([0.5, -0.25, 1, 0.125], [1]),
}
QUICK = "fourth order", "slow"


def at_once(x, block):
    graph = Graph()
    feed = graph.feed(x)
    for writer in feed, block:
        writer.set_min_output_buffer(0, 2 * len(x))  # so that one launch can take it all
    out = graph.capture(feed, block, dtype=x.dtype.type)
    graph.run()
    assert graph.counted("launches") < 10
    return out.samples


def both(x, taps):
    name = "iir_filter_ffd" if x.dtype == np.float32 else "iir_filter_ccd"
    return (at_once(x, getattr(ns, name)(*taps, False)) for ns in (gocuda, filter))


@pytest.mark.parametrize("name", [name if name in QUICK else slow(name) for name in TAPS])
@pytest.mark.parametrize("dtype", [np.float32, slow(np.complex64)])
def test_many_tiles_are_joined_to_rounding(name, dtype):
    assert_close(*both(noise(1_000_003, dtype) + 1, TAPS[name]))


@pytest.mark.parametrize("name", ["slow", slow("fourth order"), slow("no feedback")])
@pytest.mark.parametrize("wild", [1e25, np.inf, slow(3e38), slow(np.nan)])
def test_a_wild_sample_in_a_later_tile(name, wild):
    x = noise(300_000, np.float32)
    x[100_001] = wild
    ours, stocks = both(x, TAPS[name])
    for part in slice(100_001), slice(100_001, 200_000), slice(200_000, None):
        assert_close(ours[part], stocks[part])


def test_a_delayed_burst_leaves_no_trace_before_it():
    x = np.zeros(100_000, np.float32)
    x[1000::4001] = 1e5
    ours, stocks = both(x, ([0, 0, 0, 1, 0.3], [1, -0.5, 0.2]))
    assert_close(ours, stocks)
    assert not any(ours[1000 + late :: 4001].any() for late in range(3))


def test_a_long_memory_does_not_stall_among_short_jobs():
    alpha, x = 1e-7, np.full(100_000, 1.25, np.float32)
    x[0] = 1 / alpha
    twin = gocuda.single_pole_iir_filter_ff(alpha)
    twin.set_max_noutput_items(37)
    expected = 1.25 - 0.25 * (1 - alpha) ** np.arange(len(x))
    assert_close(through(x, twin, dtype=np.float32), expected)


@pytest.mark.parametrize("rate", [192e3, slow(16e3), slow(48e3), slow(2e6)])
def test_a_pre_emphasis_keeps_a_low_tone_clean(rate):
    x = np.sin(2 * np.pi * 300 / rate * np.arange(50_000)).astype(np.float32)
    ours, stocks = (through(x, ns.fm_preemph(rate), dtype=np.float32) for ns in (gocuda, analog))
    # A modulator turns the errors' running sum into phase.
    assert np.abs(np.cumsum(ours - stocks, dtype=np.float64)).max() < 1e-6


def test_an_integrator_does_not_drift():
    period = noise(50, np.float32)
    ours, stocks = both(np.tile(np.concatenate([period, -period]), 10_000), TAPS["integrator"])
    assert np.abs(ours - stocks).max() < 1e-6
