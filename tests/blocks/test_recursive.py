"""Recursive filters, on samples that are not finite. NaN must spread as in stock, also in a parallel scan."""

import numpy as np
import pytest
from gnuradio import analog, filter, gocuda

from harness import Tolerance, assert_close, call, noise, same_as_stock, slow, through, until
from harness.compare import TIGHT
from harness.loops import vs_stock

pytestmark = pytest.mark.usefixtures("each_layout")

TAPS = {
    "no feedback": ([0.5, -0.25, 1, 0.125], [1]),
    "a feedback of zero": ([0.5, 1], [1, 0]),
    "one pole": ([0.1], [1, 0.9]),
    "a negative pole": ([0.1], [1, -0.5]),
    "more feedback": ([0.1, 0.2], [1, 0.5, 0.25, 0.125]),
    "more feed-forward": ([0.1, 0.2, 0.3, 0.4], [1, 0.999]),
    "feedback of both signs": ([0.01], [1, 1.8, -0.81]),
    "a longer delay than a chunk": (np.linspace(-1, 1, 64).tolist(), [1]),
    "no feed-forward": ([], [1, 0.5]),
}
SINGLE = Tolerance(rtol=1e-5, why="a state in single precision carries its rounding along")
QUICK = "no feedback", "more feedback", "a negative pole"


def spoilt(dtype, bad_sample):
    """The bad sample comes early, so a parallel scan must carry it through many segments."""
    x = noise(60_000, dtype)
    x[1000] = bad_sample
    return x


@pytest.mark.parametrize("name", [name if name in QUICK else slow(name) for name in TAPS])
@pytest.mark.parametrize("suffix", ["ffd", slow("ccf"), slow("ccd"), slow("ccc"), slow("ccz")])
def test_an_iir_filter_keeps_and_forgets_what_stocks_does(suffix, name):
    dtype = np.float32 if suffix == "ffd" else np.complex64
    for bad_sample in np.nan, np.inf, -np.inf:
        filters = (getattr(ns, f"iir_filter_{suffix}")(*TAPS[name]) for ns in (gocuda, filter))
        parts = (through(spoilt(dtype, bad_sample), block, dtype=dtype).view(np.float32) for block in filters)
        assert_close(*parts, SINGLE if suffix in ("ccf", "ccc") else TIGHT)


@pytest.mark.parametrize(("before", "after"), [("more feedback", "no feedback"), ("no feedback", "more feedback")])
def test_new_taps_bring_their_own_memory(before, after):
    x = noise(40_000, np.float32)
    x[[19_999, 25_000]] = np.nan

    def build(graph, ns):
        graph.capture(graph.feed(x, gate=20_000), ns.iir_filter_ffd(*TAPS[before]), dtype=np.float32)

    def drive(graph):
        graph.start()
        until(lambda: graph.captures[0].count == 20_000)
        call("set_taps", *TAPS[after])(graph.blocks[1])
        graph.finish()

    y = same_as_stock(build, drive=drive).captures[0].samples
    assert np.isfinite(y[20_000:25_000]).all()
    assert np.isfinite(y[-1]) == (after == "no feedback")


@pytest.mark.parametrize("alpha", [1e-4, 0.5, 1])
def test_one_pole_keeps_an_infinity(alpha):
    x = spoilt(np.float32, np.inf)
    vs_stock(lambda ns: ns.single_pole_iir_filter_ff(alpha), x, SINGLE, np.float32)
    vs_stock(lambda ns: ns.rms_ff(alpha), x, TIGHT, np.float32)


@pytest.mark.parametrize("name", ["simple_squelch_cc", "pwr_squelch_cc"])
@pytest.mark.parametrize("bad_sample", [np.inf, 3e38])
def test_a_squelch_stays_open_after_an_infinite_power(name, bad_sample):
    x = spoilt(np.complex64, bad_sample)
    y = through(x, getattr(gocuda, name)(10, 0.5))
    assert np.array_equal(y[1001:], x[1001:])
    assert np.array_equal(y[1001:], through(x, getattr(analog, name)(10, 0.5))[1001:])


def test_an_unstable_filter_overflows_as_stocks_does():
    x = np.abs(noise(60_000, np.float32))
    ours, stocks = (through(x, ns.iir_filter_ffd([1], [1, 1, 0.1]), dtype=np.float32) for ns in (gocuda, filter))
    assert np.isposinf(stocks[-1])
    np.testing.assert_allclose(ours, stocks, rtol=1e-6)
