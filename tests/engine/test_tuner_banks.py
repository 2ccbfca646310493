"""Filters on one input share their transforms, and give what each would alone."""

import numpy as np
import pytest
from gnuradio import analog, gocuda
from gnuradio.filter import firdes

from harness import Graph, Plan, assert_close, debug, events, noise, slow, summing, until

RATE = 1e6
X = noise(120_000)
LOW = firdes.low_pass(1, RATE, 30e3, 10e3)


def taps_of(count, seed, dtype=np.float32):
    return noise(count, dtype, seed) / count**0.5


def mixed(graph, source, frequency, amplitude=1.0):
    local, mixer = gocuda.sig_source_c(RATE, analog.GR_COS_WAVE, frequency, amplitude), gocuda.multiply_cc()
    graph.row(local, (mixer, 1))
    return local, graph.row(source, mixer)


def translating(graph, source, k):
    return graph.row(source, gocuda.freq_xlating_fir_filter_ccf(10, LOW, 37e3 * k - 201.5e3, RATE))


def rotated(graph, source, k):
    taps = taps_of(90 + 31 * k, k, np.complex64)
    return graph.row(source, gocuda.rotator_cc(0.3 * k - 1), gocuda.fir_filter_ccc(10, taps))


def multiplied(graph, source, k):
    return graph.row(mixed(graph, source, 13e3 * k, 0.5 + k)[1], gocuda.fft_filter_ccf(10, LOW))


def of_all_kinds(graph, source, k):
    return [translating, rotated, multiplied][k % 3](graph, source, k)


def plain(name, decimation, length, tap=np.float32):
    make = getattr(gocuda, name)
    return lambda graph, source, k: graph.row(source, make(decimation, taps_of(length + 7 * k, k, tap)))


def real_tuner(name):
    return lambda graph, source, k: graph.row(source, getattr(gocuda, name)(7, LOW, 50e3 * k, RATE))


def run(x, channel, count, *flags, dtype=np.complex64, **options):
    with debug(*flags):
        graph = Graph()
        feed = graph.feed(x, **options)
        feed.set_min_output_buffer(0, len(x) + 1)
        for k in range(count):
            graph.capture(channel(graph, feed, k), dtype=dtype)
        return graph.run()


def assert_alike(actual, expected):
    for ours, theirs in zip(actual.captures, expected.captures, strict=True):
        assert_close(ours.samples, theirs.samples, summing(len(LOW)))
        assert ours.tags == theirs.tags


def joint_share(graph):
    return graph.counted("joint_outputs") / sum(capture.count for capture in graph.captures)


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize(
    ("channel", "count", "x", "dtype"),
    [
        (of_all_kinds, 19, X, np.complex64),
        (plain("fir_filter_fff", 3, 700), 3, X.real.copy(), np.float32),
        slow(translating, 2, X, np.complex64),
        slow(plain("fft_filter_ccc", 1, 900, np.complex64), 5, X, np.complex64),
        slow(plain("fir_filter_ccf", 1, 40), 4, X, np.complex64),
        slow(plain("fir_filter_ccf", 300, 100), 9, X, np.complex64),
        slow(real_tuner("freq_xlating_fir_filter_fcf"), 6, X.real.copy(), np.complex64),
        slow(real_tuner("freq_xlating_fir_filter_scf"), 6, (X.real * 3000).astype(np.int16), np.complex64),
    ],
)
def test_a_bank_gives_what_its_filters_give_alone(channel, count, x, dtype):
    alone = run(x, channel, count, "norewrite", dtype=dtype)
    assert joint_share(alone) == 0 and "rewrite" not in Plan(alone.blocks[-2]).text
    for pieces in None, [30_000, 1, 777, 9000]:
        banked = run(x, channel, count, "rewrite", dtype=dtype, pieces=pieces)
        assert_alike(banked, alone)
        assert joint_share(banked) > 0.9
        assert f"rewrite  a bank of {count} filters" in Plan(banked.blocks[-2]).text


def test_a_far_longer_filter_stays_out_of_a_bank():
    def channel(graph, source, k):
        return translating(graph, source, k) if k else plain("fir_filter_ccf", 10, 7000)(graph, source, k)

    banked = run(X, channel, 5, "rewrite")
    assert "a bank of 4 filters" in Plan(banked.blocks[-2]).text
    assert_alike(banked, run(X, channel, 5, "norewrite"))


@pytest.mark.slow
def test_512_tuners_run(many_buffers):
    banked = run(X[:30_000], translating, 512, "rewrite")
    assert joint_share(banked) > 0.9
    assert_alike(banked, run(X[:30_000], translating, 512, "norewrite"))


def test_many_tuners_become_a_bank_by_themselves_and_two_short_filters_do_not():
    graph = Graph()
    source = graph.row(gocuda.vector_source_c(X, True), gocuda.head(8, 1 << 24))
    taps = firdes.low_pass(1, RATE, 5e3, 2e3)
    for k in range(32):
        graph.row(source, gocuda.freq_xlating_fir_filter_ccf(40, taps, 9e3 * k, RATE), gocuda.null_sink(8))
    assert graph.run().counted("joint_outputs") > 0.5 * 32 * (1 << 24) / 40
    assert "rewrite" not in Plan(run(X, plain("fir_filter_ccf", 1, 8), 2).blocks[-2]).text


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize("event", [events.burst, events.nan, slow(events.fade), slow(events.infinity)])
def test_rounding_stays_local(event):
    x = event(X[:, None])[:, 0]
    alone, banked = (run(x, translating, 5, flag) for flag in ("norewrite", "rewrite"))
    assert joint_share(banked) > 0.1
    assert_locally_alike(banked, alone, x)


def assert_locally_alike(banked, alone, x):
    own_sums = np.convolve(np.nan_to_num(np.abs(x), posinf=0), np.abs(LOW))[: len(x) : 10]
    for ours, theirs in zip(banked.captures, alone.captures, strict=True):
        finite = np.isfinite(theirs.samples)
        assert (np.isfinite(ours.samples) == finite).all()
        assert (np.abs(ours.samples[finite] - theirs.samples[finite]) <= 2e-6 * own_sums[finite]).all()


def test_more_clicks_than_a_batch_has_gaps_for_stay_local_too():
    x = X.copy()
    x[np.arange(12) * 7000 + 500] *= 1e5
    alone, banked = (run(x, translating, 5, flag) for flag in ("norewrite", "rewrite"))
    assert joint_share(banked) > 0.1
    assert_locally_alike(banked, alone, x)


CHANGES = {
    "frequency": lambda blocks: blocks["tuner"].set_center_freq(-123e3),
    "taps": lambda blocks: blocks["tuner"].set_taps(LOW[20:-20]),
    "rotator": lambda blocks: blocks["rotator"].set_phase_inc(1.1),
    "tone": lambda blocks: blocks["local"].set_amplitude(3),
    "square wave": lambda blocks: blocks["local"].set_waveform(analog.GR_SQR_WAVE),
    "offset": lambda blocks: blocks["local"].set_offset(0.5),
    "decimation": lambda blocks: blocks["plain"].set_decimation(9),
}


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize("change", [name if k % 2 == 0 else slow(name) for k, name in enumerate(CHANGES)])
def test_a_change_of_one_channel_compiles_nothing_and_disturbs_no_other(change):
    def changed(flag):
        with debug(flag):
            graph = Graph()
            feed = graph.feed(X, gate=50_000)
            feed.set_min_output_buffer(0, len(X) + 1)
            local, mixer = mixed(graph, feed, 5e3)
            blocks = {"local": local, "rotator": gocuda.rotator_cc(0.2), "plain": gocuda.fir_filter_ccf(10, LOW)}
            blocks["tuner"] = translating(graph, feed, 1)
            graph.capture(blocks["tuner"])
            graph.capture(feed, blocks["rotator"], gocuda.fir_filter_ccf(10, LOW))
            graph.capture(feed, blocks["plain"])
            graph.capture(mixer, gocuda.fir_filter_ccf(10, LOW))
            graph.start()
        until(lambda: all(capture.count == 5000 for capture in graph.captures))
        compiles, at = graph.counted("compiles"), local.nitems_written(0)
        CHANGES[change](blocks)
        graph.finish()
        assert change == "decimation" or graph.counted("compiles") == compiles
        return graph, at

    banked, at = changed("rewrite")
    assert joint_share(banked) > 0.7
    alone, at_alone = changed("norewrite")
    for ours, theirs in zip(banked.captures[:3], alone.captures, strict=False):
        assert_close(ours.samples, theirs.samples, summing(len(LOW)))
    # The oscillator runs ahead of its mixer, and its change falls where it has got to.
    ours, theirs = banked.captures[3].samples, alone.captures[3].samples
    before, after = min(at, at_alone) // 10, (max(at, at_alone) + len(LOW)) // 10 + 1
    assert after < len(ours) - 1000
    for same in slice(before), slice(after, None):
        assert_close(ours[same], theirs[same], summing(len(LOW)))
