"""The twins of gnuradio.filter."""

import math

import numpy as np
import pytest
from gnuradio import filter, gocuda
from gnuradio.fft import window

from harness import (
    Graph,
    Tolerance,
    assert_close,
    call,
    ideal,
    message,
    noise,
    slow,
    summing,
    taps,
    through,
    twin,
    until,
)

FIR = {"decimation": 3, "taps": taps(31)}
NEW_TAPS = call("set_taps", taps(31, seed=2))

test_fir_filter = twin("fir_filter_?[cf]?", **FIR).follows_stock(
    changes=[NEW_TAPS], refuses={"decimation": 0, "taps": []}, lead="ccf"
)
test_fir_filter_to_shorts = twin("fir_filter_fsf", **FIR).follows_stock(
    3000 * noise(10_007, np.float32), changes=[NEW_TAPS], brief=True, atol=1, why="stock truncates, with an older VOLK"
)

test_freq_xlating = twin("freq_xlating_fir_filter_???", **FIR, center_freq=5e3, sampling_freq=48e3).follows_stock(
    items=3001,
    changes=[NEW_TAPS, call("set_center_freq", -7e3), message("freq", ("freq", 1e3)), message("freq", {"freq": 1e3})],
    refuses={"sampling_freq": 0, "center_freq": math.nan},
    lead="ccf",
    rtol=3e-4,
    why="stock's phase is a float32 recurrence",
)


def feedback(types):
    return [1, 0.5 + 0.2j, -0.3] if np.dtype(types.taps).kind == "c" else [1, 0.5, -0.3]


test_iir_filter = twin("iir_filter_???", fftaps=taps(4), fbtaps=feedback).follows_stock(
    changes=[call("set_taps", taps(4, seed=2), [1, -0.2, 0.1]), call("set_taps", taps(2), [1, 0.1, 0.1, 0, 0.1, 0.2])],
    refuses={"fftaps": [math.nan], "fbtaps": [0.0] * 66},
    lead="ffd",
)
test_iir_filter_new_style = twin("iir_filter_cc[fz]", fftaps=taps(4), fbtaps=[1, 0.5], oldstyle=False).follows_stock(
    changes=[call("set_taps", taps(4, seed=2), [1, -0.2])], brief=True
)
test_iir_filter_without_feedback = twin("iir_filter_ffd", fftaps=taps(4), fbtaps=[1]).follows_stock(brief=True)


def random_taps(count, seed=1):
    return noise(count, np.float32, seed) / np.float32(math.sqrt(count))


@pytest.mark.parametrize("decimation", [1, 3, 130, 1001, slow(2), slow(40), slow(128), slow(1000), slow(40_000)])
@pytest.mark.usefixtures("each_layout")
def test_fir_of_any_length(decimation):
    for count in 1, 2, 9, 129, 512, 1000, 2049, 3073, 12_001:
        x, h = noise(count + max(8000, 30 * decimation) + 1), random_taps(count)
        assert_close(through(x, gocuda.fir_filter_ccf(decimation, h)), ideal.fir(x, h, decimation), summing(count))


@pytest.mark.slow
@pytest.mark.parametrize(("decimation", "count"), [(1, 60_000), (1001, 1_200_000)])
@pytest.mark.usefixtures("each_layout")
def test_fir_of_the_most_taps(decimation, count):
    x, h = noise(count), random_taps(1 << 20)
    assert_close(through(x, gocuda.fir_filter_ccf(decimation, h)), ideal.fir(x, h, decimation), summing(len(h)))


test_long_fir_filter = twin("fir_filter_?[cf]?", decimation=2, taps=taps(1100)).follows_stock(
    changes=[call("set_taps", taps(1100, seed=2))], lead="fff", rtol=3e-6, why="stock sums 1,100 products in float32"
)


def test_nan_gives_silence_in_shorts():
    x = np.float32([1, np.nan, np.inf, -np.inf])
    assert through(x, gocuda.fir_filter_fsf(1, [1]), dtype=np.int16).tolist() == [1, 0, 32767, -32768]


def keeping_its_tail(stock_block):
    """Stock's direct filter gives the whole stream that its FFT filter cuts short."""

    class Direct(getattr(filter, stock_block.name().replace("fft", "fir"))):
        def nthreads(self):
            return 1

    return Direct(3, stock_block.taps())


test_fft_filter = twin("fft_filter_???", **FIR).follows_stock(
    changes=[NEW_TAPS], refuses={"decimation": 0, "taps": []}, lead="ccf", like=keeping_its_tail
)


@pytest.mark.parametrize("name", ["fft_filter_ccc", "freq_xlating_fft_filter_ccc"])
def test_fft_filters_go_on_where_stock_stops(name):
    x, arguments = noise(5100), (2, noise(400, seed=1) / 20, *[5e3, 48e3] * ("xlating" in name))
    ours, stocks = (through(x, getattr(ns, name)(*arguments)) for ns in (gocuda, filter))
    assert 0 < len(stocks) < len(ours) == 2550
    assert_close(ours[: len(stocks)], stocks, Tolerance(rtol=1e-4, why="stock's phase is a float32 recurrence"))


def test_freq_xlating_fft_filter_retunes():
    x, h, tuner = noise(5000), random_taps(400), gocuda.freq_xlating_fft_filter_ccc(2, [1], 0, 48e3)
    tuner.set_taps(h)
    tuner.set_center_freq(6e3)
    assert_close(through(x, tuner), ideal.fir(x * ideal.oscillator(-1 / 8, np.arange(5000)), h, 2))
    with pytest.raises(ValueError, match="center_freq must be finite"):
        tuner.set_center_freq(math.nan)


test_freq_xlating_fft_filter_retunes.twins = ["freq_xlating_fft_filter_ccc"]

test_hilbert = twin("hilbert_fc", ntaps=64, window=window.WIN_KAISER, param=5).follows_stock(
    refuses={"ntaps": -1, "window": 99}
)


@pytest.mark.usefixtures("each_layout")
def test_nan_reaches_only_the_outputs_whose_taps_cover_it():
    # Stock pads its taps with zeros to align them, so it spoils these outputs and, by its buffer's address, some more.
    x, h, spoilt = noise(9000), random_taps(31), np.isin(np.arange(9000), [0, 100, 4000, 8999])
    expected = np.where(ideal.fir(spoilt, np.ones(31), 3) > 0.5, np.nan, ideal.fir(x, h, 3))
    x[spoilt] = np.nan
    assert_close(through(x, gocuda.fir_filter_ccf(3, h)), expected)
    assert np.isnan(through(x, filter.fir_filter_ccf(3, h))[np.isnan(expected)]).all()


def test_fir_to_shorts_rounds_and_saturates():
    x = np.float32([0.4, 0.6, -0.6, 1.5, 2.5, -2.5, 32767.4, 4e4, -4e4, 1e20, -1e20])
    assert_close(through(x.repeat(3), gocuda.fir_filter_fsf(3, [1]), dtype=np.int16), np.rint(x).clip(-32768, 32767))


@pytest.mark.usefixtures("each_layout")
def test_set_taps_from_31_to_12000_and_back():
    x, step = noise(60_000), 15_000
    responses = [random_taps(31), random_taps(12_000), random_taps(1), random_taps(500)]
    graph, fir = Graph(), gocuda.fir_filter_ccf(3, responses[0])
    feed = graph.feed(x, gate=step)
    out = graph.capture(feed, fir)
    graph.start()
    for h in responses[1:]:
        until(lambda: out.count == feed.gate // 3)
        fir.set_taps(h)
        feed.gate += step
    graph.finish()
    expected = [ideal.fir(x, h, 3).reshape(4, -1)[k] for k, h in enumerate(responses)]
    assert_close(out.samples, np.concatenate(expected), summing(12_000))
    assert fir.history() == 500


def translated(x, h, decimation, turns):
    mixed = x * ideal.oscillator(-turns, np.arange(len(x))) * np.exp(-1j * np.pi * turns * (len(h) - 1))
    return ideal.fir(mixed, h, decimation)


@pytest.mark.parametrize(("decimation", "count"), [(3, 2), (3, 32), (40, 1157), slow(1, 12_001), slow(1001, 100)])
@pytest.mark.usefixtures("each_layout")
def test_freq_xlating_does_not_drift(decimation, count):
    x, h = noise(200_000 if decimation > 1 else 30_000), random_taps(count)
    actual = through(x, gocuda.freq_xlating_fir_filter_ccf(decimation, h, 1.3e6, 19.2e6))
    assert_close(actual, translated(x, h, decimation, 1.3e6 / 19.2e6), summing(count))


def test_a_retune_does_not_jump_in_phase():
    # The output is a tone at minus the centre frequency, so each step of its phase must be one of two.
    h, frequencies = np.hamming(33), [100.0, 700.0]
    graph, tuner = Graph(), gocuda.freq_xlating_fir_filter_ccf(3, h, frequencies[0], 48e3)
    out = graph.capture(graph.feed(np.ones(6000, np.complex64), gate=3000), tuner)
    graph.start()
    until(lambda: out.count == 1000)
    tuner.set_center_freq(frequencies[1])
    graph.finish()
    steps = out.samples[1:] / out.samples[:-1]
    expected = np.exp(-2j * np.pi * 3 * np.repeat(frequencies, [1000, 999]) / 48e3)
    assert_close((steps / abs(steps))[11:], expected[11:])


HARD_IIRS = {
    "narrow": ideal.butterworth(8, 0.02),
    "high-pass": ideal.butterworth(4, 0.002, high=True),
    "dc-blocker": ([1, -1], [1, -0.999]),
    "resonator": ([1e-3], [1, -2 * 0.999 * math.cos(0.3), 0.999**2]),
    "comb": ([1], [1, *[0] * 63, -0.9]),
}


@pytest.mark.parametrize("count", [300_000, slow(3_000_000)])
@pytest.mark.parametrize("name", ["narrow", "high-pass", "dc-blocker", slow("resonator"), slow("comb")])
@pytest.mark.usefixtures("each_layout")
def test_iir_with_a_long_memory(name, count):
    x, (forward, back) = noise(count, np.float32) + 1, HARD_IIRS[name]
    actual = through(x, gocuda.iir_filter_ffd(forward, back, False), dtype=np.float32)
    assert_close(actual, ideal.iir(x, forward, back, settles=30_000))


@pytest.mark.usefixtures("each_layout")
def test_iir_in_single_precision_is_as_accurate_as_stock():
    x, (forward, back) = noise(300_000), (np.float32(part).tolist() for part in ideal.butterworth(4, 0.03))
    expected = ideal.iir(x, forward, back, settles=3000)
    ours, stocks = (
        np.linalg.norm(through(x, ns.iir_filter_ccf(forward, back, False)) - expected) for ns in (gocuda, filter)
    )
    assert ours < 2 * stocks


@pytest.mark.usefixtures("each_layout")
def test_nan_in_an_iir_spoils_nothing_before_it():
    x = noise(30_000, np.float32)
    x[20_001] = np.nan
    ours, stocks = (
        through(x, ns.iir_filter_ffd(*HARD_IIRS["dc-blocker"], False), dtype=np.float32) for ns in (gocuda, filter)
    )
    assert_close(ours, stocks)


@pytest.mark.parametrize("decim", [np.uint8(4), np.uint32(4), np.float32(4)])
def test_a_translating_fft_filter_takes_numpys_numbers(decim):
    x, response = noise(1000), noise(31, seed=1)
    actual, expected = (through(x, gocuda.freq_xlating_fft_filter_ccc(d, response, 5e3, 48e3)) for d in (decim, 4))
    assert_close(actual, expected)
