"""lock() and unlock() keep what filters look back on, however the flowgraph is rewired. stop() and start() do not."""

import numpy as np
import pytest
from gnuradio import blocks, gocuda

from harness import Graph, assert_close, ideal, noise, slow, summing, through, until

X = noise(9600)
HALF = len(X) // 2
TAPS = noise(101, np.float32, seed=1) / 10
LONG = noise(1500, np.float32, seed=2) / 40

ROWS = {
    "fir": lambda: [gocuda.fir_filter_ccf(1, TAPS)],
    "fused": lambda: [gocuda.rotator_cc(0.1), gocuda.add_const_cc(1), gocuda.fir_filter_ccf(4, TAPS)],
    "cascade": lambda: [gocuda.fir_filter_ccf(2, TAPS), gocuda.conjugate_cc(), gocuda.interp_fir_filter_ccf(3, TAPS)],
    "long": lambda: [gocuda.fft_filter_ccf(1, LONG)],
    "average": lambda: [gocuda.moving_average_cc(700, 0.01)],
    "receiver": lambda: [gocuda.wfm_rcv(480e3, 10), gocuda.hilbert_fc(31)],
    "tuner": lambda: [gocuda.freq_xlating_fir_filter_ccf(5, TAPS, 1e3, 48e3)],
    "phasor": lambda: [gocuda.diff_phasor_cc()],
    "blocker": lambda: [gocuda.dc_blocker_cc(32, True)],
    "channelizer": lambda: [gocuda.pfb.decimator_ccf(4, TAPS, 1)],
    "synthesizer": lambda: [gocuda.pfb_synthesizer_ccf(4, TAPS)],
    "fading": lambda: [gocuda.selective_fading_model(8, 1e-3, False, 4, 0, [0, 1.5], [1, 0.5], 8)],
    "agc": lambda: [gocuda.feedforward_agc_cc(50, 1)],
}


def relocked(graph, out, count, rewire=lambda: None):
    graph.start()
    until(lambda: out.count == count)
    graph.relock(rewire)
    graph.finish()
    return out.samples


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize("name", [name if number < 4 else slow(name) for number, name in enumerate(ROWS)])
def test_a_lock_with_nothing_in_flight_changes_no_sample_and_compiles_nothing(name):
    expected, half = through(X, *ROWS[name]()), through(X[:HALF], *ROWS[name]())
    graph = Graph()
    out = graph.capture(graph.feed(X, gate=HALF), *ROWS[name]())
    assert_close(relocked(graph, out, len(half)), expected, summing(len(LONG)))
    assert graph.counted("compiles") == 0


def test_history_lasts_through_runs_that_are_shorter_than_it():
    graph = Graph()
    feed = graph.feed(X, gate=0)
    out = graph.capture(feed, gocuda.multiply_const_cc(2j), gocuda.fir_filter_ccf(1, TAPS))
    graph.start()
    for feed.gate in 7, 7, 40, 41, 130:
        until(lambda: out.count == feed.gate)
        graph.relock()
    graph.finish()
    assert_close(out.samples, ideal.fir(2j * X, TAPS))


def test_a_filter_keeps_the_samples_of_a_block_that_is_replaced():
    graph, old, lowpass = Graph(), gocuda.multiply_const_cc(2j), gocuda.fir_filter_ccf(1, TAPS)
    feed = graph.feed(X, gate=HALF)
    out = graph.capture(feed, old, lowpass)

    def replace():
        graph.top.disconnect(feed, old, lowpass)
        graph.row(feed, blocks.conjugate_cc(), lowpass)

    assert_close(relocked(graph, out, HALF, replace), ideal.fir(np.r_[2j * X[:HALF], X[HALF:].conj()], TAPS))


def test_longer_taps_that_are_set_during_a_lock_start_on_true_history():
    graph, lowpass = Graph(), gocuda.fir_filter_ccf(1, TAPS)
    out = graph.capture(graph.feed(X, gate=HALF), lowpass)
    samples = relocked(graph, out, HALF, lambda: lowpass.set_taps(LONG))
    assert_close(samples[HALF:], ideal.fir(X, LONG)[HALF:], summing(len(LONG)))


def test_locks_in_full_flow_never_put_zeros_into_a_filter():
    graph = Graph()
    row = gocuda.add_const_cc(1), gocuda.fir_filter_ccf(10, [0.01] * 100), gocuda.moving_average_cc(10, 0.1)
    out = graph.capture(blocks.null_source(8), *row, blocks.throttle(8, 1e5))
    graph.start()
    for _ in range(10):
        until(lambda seen=out.count: out.count > seen + 100)
        graph.relock()
    graph.stop()
    assert_close(out.samples[20:], np.ones(out.count - 20), summing(100))


def test_after_a_stop_a_filter_starts_from_silence_as_in_stock():
    graph = Graph()
    out = graph.capture(graph.feed(X, gate=HALF), gocuda.fir_filter_ccf(1, TAPS))
    graph.start()
    until(lambda: out.count == HALF)
    graph.stop().start().finish()
    assert_close(out.samples, np.r_[ideal.fir(X[:HALF], TAPS), ideal.fir(X[HALF:], TAPS)])
