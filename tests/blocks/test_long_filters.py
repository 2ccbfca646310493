"""Filters that go by FFT are as exact as direct ones: beside silence, bursts, and samples that are not finite."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest
from gnuradio import analog, filter, gocuda
from numpy.typing import NDArray

from harness import Graph, assert_close, ideal, noise, slow, through

Samples = NDArray[Any]

# Of an output's own Σ |tap| · |input|. A transform errs by about 4 roundings of the largest such sum in its block, and
# that may be 8 times the output's own.
LOCAL_ERROR = 48 * 2.0**-24
# Products below the smallest normal float lose digits in any filter.
UNDERFLOW = 1e-42


def low_pass(count: int, cutoff: float = 0.08) -> Samples:
    return (2 * cutoff * np.sinc(2 * cutoff * (np.arange(count) - count // 2)) * np.hamming(count)).astype(np.float32)


def band_pass(count: int) -> Samples:
    return (low_pass(count) * np.exp(0.3j * np.arange(count))).astype(np.complex64)


def average(weights: Samples) -> Samples:
    return (weights / weights.sum()).astype(np.float32)


@dataclass(frozen=True)
class Design:
    """A twin that computes y[n] = Σ taps[n · down + advance − m · up] · x[m] · exp(−2πj · turns · (m + middle tap))."""

    twin: Callable[[Samples], Any]
    taps: Samples
    dtype: type = np.complex64
    up: int = 1
    down: int = 1
    advance: int = 0
    turns: float = 0

    @property
    def depth(self) -> int:
        return -(-len(self.taps) // self.up)

    def run(self, x: Samples, pieces: list[int] | None = None) -> Samples:
        graph, block = Graph(), self.twin(self.taps)
        feed = graph.feed(x, pieces=pieces)
        for point in feed, block:  # so that one launch can take it all
            point.set_min_output_buffer(0, 2 * self.up * len(x))
        out = graph.capture(feed, block, dtype=np.result_type(x, self.taps).type)
        graph.run()
        assert len(out.samples) >= (len(x) * self.up - self.advance) // self.down
        return out.samples

    def sums(self, x: Samples, taps: Samples, count: int) -> Samples:
        """Sums directly in float64, since a transform's rounding would not be local."""
        stuffed = np.zeros(len(x) * self.up, np.result_type(x, np.float64))
        stuffed[:: self.up] = x
        return np.convolve(stuffed, taps)[self.advance :: self.down][:count]

    def check(self, x: Samples, *feeds: list[int] | None) -> None:
        finite = np.where(np.isfinite(x), x, 0)
        outputs = [self.run(x, pieces) for pieces in feeds]
        count = len(outputs[0])
        own = self.sums(abs(finite), abs(self.taps), count)
        if self.turns:
            finite = finite * np.exp(-2j * np.pi * self.turns * (np.arange(len(x)) + (len(self.taps) - 1) / 2))
        expected = self.sums(finite, self.taps, count)
        spoilt = self.sums(~np.isfinite(x), np.ones(self.depth * self.up), count) > 0
        for y in outputs:
            np.testing.assert_array_equal(~np.isfinite(y), spoilt)
            wrong = abs(y - expected) > LOCAL_ERROR * own + UNDERFLOW * (own > 0)
            np.testing.assert_array_equal(np.flatnonzero(wrong & ~spoilt), [])


def fir(types: str, taps: Samples, down: int = 1) -> Design:
    twin = getattr(gocuda, f"fir_filter_{types}")
    return Design(lambda h: twin(down, h), taps, np.float32 if types[0] == "f" else np.complex64, down=down)


DESIGNS = {
    "channel": fir("ccf", low_pass(241)),
    "average": fir("fff", average(np.hanning(1000) ** 2)),
    "parts": fir("fcc", band_pass(4101), down=3),
    "rational": Design(lambda h: gocuda.rational_resampler_ccf(3, 2, h), low_pass(999), up=3, down=2, advance=996),
    "random": fir("ccc", noise(1024, seed=1) / 45),
    "wide": fir("ccf", low_pass(3001, 0.45)),
    "decay": fir("fff", average(np.exp(-np.arange(6200) / 300))),
    "echo": fir("fff", average(np.repeat([2, 0, 1], [8, 4090, 8]))),
    "interp": Design(lambda h: gocuda.interp_fir_filter_fff(5, h), average(np.hamming(6000)), np.float32, up=5),
    "pfb_interpolator": Design(lambda h: gocuda.pfb_interpolator_ccf(3, h), low_pass(1024), up=3),
    "pfb_decimator": Design(lambda h: gocuda.pfb.decimator_ccf(4, h), low_pass(1000), down=4, advance=3),
    "xlating": Design(lambda h: gocuda.freq_xlating_fir_filter_ccf(2, h, 1, 8), low_pass(501), down=2, turns=1 / 8),
    "fft_filter": Design(lambda h: gocuda.fft_filter_ccc(1, h), band_pass(2048)),
}
QUICK = ["channel", "average", "parts", "rational"]


def eventful(dtype: type, depth: int) -> Samples:
    """Returns noise with every kind of trouble in it, each more than a filter's length from the next."""
    calm = np.ones(depth + 1201)
    envelope = np.concatenate(
        [
            *(calm, np.full(777, 1e5), calm),
            *(np.zeros(depth + 3), np.full(300, 1e5), 0 * calm, [1], 0 * calm),
            *(np.full(500, 1e-30), 0 * calm, np.full(2000, 7), calm),
            *(np.logspace(0, 6, 1500), np.arange(3000) % 97 < 3, calm),
            *([np.nan], calm, [np.inf, 1, 1, -np.inf], calm, np.full(40, 1e37), calm),
        ]
    )
    with np.errstate(invalid="ignore"):
        return (noise(len(envelope), dtype) * envelope).astype(dtype)


@pytest.mark.parametrize("name", [name if name in QUICK else slow(name) for name in DESIGNS])
@pytest.mark.usefixtures("each_layout")
def test_each_output_depends_on_its_own_inputs_alone(name: str) -> None:
    design = DESIGNS[name]
    design.check(eventful(design.dtype, design.depth), None, [1013, 1, 7, 4099, 64])


@pytest.mark.parametrize("name", ["channel", slow("average"), slow("echo"), slow("rational")])
@pytest.mark.usefixtures("each_layout")
def test_a_short_silence_is_exact_in_short_calls(name: str) -> None:
    design = DESIGNS[name]
    x = noise(design.depth + 700, design.dtype)
    x[305 : 305 + design.depth + 9] = 0
    design.check(x, [3, 21, 8])


@pytest.mark.usefixtures("each_layout")
def test_an_average_of_power_stays_positive_beside_a_burst() -> None:
    power = noise(30_000, np.float32) ** 2
    power[12_345:14_000] *= 1e10
    # The first tap of the window is zero.
    assert DESIGNS["average"].run(power)[1:].min() > 0


@pytest.mark.parametrize("spacing", [2, 20])
@pytest.mark.usefixtures("each_layout")
def test_a_click_on_a_zero_tap_adds_no_noise(spacing: int) -> None:
    power, comb = noise(30_000, np.float32) ** 2, np.float32(np.arange(601) % spacing == 0)
    power[::1013] = 1e10
    actual = through(power, gocuda.fft_filter_fff(1, comb), dtype=np.float32)
    np.testing.assert_allclose(actual, np.convolve(np.float64(power), comb)[: len(power)], rtol=1e-5)


@pytest.mark.usefixtures("each_layout")
def test_infinities_keep_their_signs() -> None:
    design, x = fir("fff", average(np.hamming(1000))), np.ones(9000, np.float32)
    x[[3000, 3500]] = np.inf, -np.inf
    expected = np.convolve(x, design.taps.astype(float))[: len(x)]
    assert np.isposinf(expected).sum() == np.isneginf(expected).sum() == np.isnan(expected).sum() == 500
    assert_close(design.run(x), expected)


@pytest.mark.usefixtures("each_layout")
def test_a_stream_of_nan_ends_where_the_taps_leave_it() -> None:
    x = noise(30_000, np.float32)
    x[5000:17_000] = np.nan
    DESIGNS["parts"].check(x, None)


@pytest.mark.parametrize("count", [100_000, slow(1 << 20)])
@pytest.mark.usefixtures("each_layout")
def test_the_longest_filters_are_exact_beside_a_burst(count: int) -> None:
    design, burst, start = fir("fff", average(np.hanning(count))), 1e5 * noise(300, np.float32), 5003
    x, expected, own = np.zeros((3, count + 12_000))
    x[start : start + len(burst)] = burst
    reached = slice(start, start + len(burst) + count - 1)
    expected[reached] = np.convolve(burst.astype(float), design.taps)
    own[reached] = np.convolve(abs(burst).astype(float), design.taps)
    assert (abs(design.run(x.astype(np.float32)) - expected) <= LOCAL_ERROR * own).all()


@pytest.mark.usefixtures("each_layout")
def test_a_tap_that_is_not_finite_spoils_only_its_phase() -> None:
    x, h = noise(5000), low_pass(1000)
    expected = ideal.resampled(x, h, 2, 1)
    h[1], expected[1::2] = np.nan, np.nan
    assert_close(through(x, gocuda.interp_fir_filter_ccf(2, h)), expected)


@pytest.mark.parametrize(
    ("block", "dtype"),
    [(lambda: gocuda.hilbert_fc(501), np.float32), (lambda: gocuda.corr_est_cc(noise(500), 4, 0), np.complex64)],
    ids=["hilbert", "corr_est"],
)
def test_other_families_are_silent_in_silence(block: Callable[[], Any], dtype: type) -> None:
    x, graph, twin = noise(12_000, dtype), Graph(), block()
    x[4000:9000] = 0
    graph.row(graph.feed(x), twin)
    outs = [graph.capture((twin, port)) for port in range(twin.output_signature().max_streams())]
    graph.run()
    assert outs[-1].samples[3000:4000].all()
    assert not outs[-1].samples[4500:9000].any()


@pytest.mark.parametrize("oversampling", [1, 2, 4 / 3])
@pytest.mark.usefixtures("each_layout")
def test_a_channelizer_spreads_a_nan_no_further_than_stock(oversampling: float) -> None:
    x, taps = noise(24_000), low_pass(70)
    x[[0, 1001, 6002, 12_007]] = np.nan
    spoilt = []
    for pfb in gocuda.pfb, filter.pfb:
        graph, bank = Graph(), pfb.channelizer_ccf(8, taps, oversampling)
        graph.row(graph.feed(x), bank)
        outs = [graph.capture((bank, port)) for port in range(8)]
        graph.run()
        spoilt.append([np.flatnonzero(np.isnan(out.samples)) for out in outs])
    for ours, stocks in zip(*spoilt, strict=True):
        assert len(ours) >= 4 * oversampling * (len(taps) // 8)
        assert set(ours) <= set(stocks)


@pytest.mark.usefixtures("each_layout")
def test_a_receiver_is_silent_while_its_squelch_is_shut() -> None:
    rate, t = 96_000, np.arange(48_000) / 96_000
    x = ((t % 0.25 < 0.125) * np.exp(2.5j * np.sin(2e3 * np.pi * t)) + 1e-3 * noise(len(t))).astype(np.complex64)
    taps = filter.firdes.low_pass(1, rate, 8000, 960)
    ours, stocks = (
        through(x, a.simple_squelch_cc(-20, 0.1), f.fir_filter_ccf(1, taps), a.nbfm_rx(48_000, rate), dtype=np.float32)
        for a, f in [(gocuda, gocuda), (analog, filter)]
    )
    shut = abs(stocks) < 1e-6
    assert shut.sum() > 10_000
    assert abs(ours[shut]).max() < 2e-6
