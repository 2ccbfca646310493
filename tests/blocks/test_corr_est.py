"""corr_est. Stock's tags depend on its calls, so it is given each signal in one."""

import math

import numpy as np
import pytest
from gnuradio import digital, filter, gocuda

from harness import Graph, Tag, Tolerance, assert_close, noise, slow, twin, until

WORD = np.convolve(np.repeat(np.sign(noise(32, np.float32)), 4), np.hanning(5) / 2, "same") * np.exp(0.3j)
# Stock gives whole blocks of 129 items for this word.
COUNT = 129 * 31
STARTS = [150, 1111, 2000, 3700]
FILTERED = Tolerance(rtol=2e-6, why="both correlate by FFTs in single precision")


def packets(count=COUNT, starts=STARTS):
    x = 0.05 * noise(count)
    for k, start in enumerate(starts):
        x[start : start + len(WORD)] += (1 + k % 4 / 20) * np.exp(1.7j * k) * WORD
    return x


def delay_line(estimator):
    """Stock's first output with the stream's tail."""
    delay = estimator.history() - 1
    line = filter.fir_filter_ccf(1, [0] * delay + [1])
    line.declare_sample_delay(delay)
    return line


test_corr_est = twin("corr_est_cc", symbols=WORD[:50].tolist(), sps=4, mark_delay=70, threshold=5).follows_stock(
    like=delay_line, refuses={"symbols": [], "sps": 0, "mark_delay": -1, "threshold": math.nan}
)


def run(estimator, x, **options):
    graph = Graph()
    feed = graph.feed(x, tags=[Tag(7, "early", 1.0, "feed")], **options)
    feed.set_min_output_buffer(0, 4 * len(x))
    estimator.set_min_output_buffer(4 * len(x))
    graph.row(feed, estimator)
    for port in 0, 1:
        graph.capture((estimator, port))
    return graph.run().captures


def values(capture, key):
    return [tag.value for tag in capture.tags if tag.key == key]


def places(capture, key):
    return [tag.offset for tag in capture.tags if tag.key == key]


def changed(estimator):
    estimator.set_symbols(WORD[:64:-1].conj()[:63].tolist() + [0] * 65)
    estimator.set_threshold(0.6)
    estimator.set_mark_delay(500)
    return estimator


ESTIMATORS = {
    "absolute": lambda ns: ns.corr_est_cc(WORD.tolist(), 4, 9, 0.8),
    "down the slope of a peak": lambda ns: ns.corr_est_cc(WORD.tolist(), 1.4, 0, 0.3),
    "dynamic": lambda ns: ns.corr_est_cc(WORD.tolist(), 4, 1, 0.99999, digital.THRESHOLD_DYNAMIC),
    "after its setters": lambda ns: changed(ns.corr_est_cc(WORD.tolist(), 4, 0)),
}


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize("pieces", [slow(None), [1, 2, 276, 1, 1, 64, 1021]])
@pytest.mark.usefixtures("each_layout")
def test_both_outputs_and_their_tags_are_stocks(name, pieces):
    x, estimator, model = packets(), ESTIMATORS[name](gocuda), ESTIMATORS[name](digital)
    for ours, theirs in zip(run(estimator, x, pieces=pieces), run(model, x), strict=True):
        assert_close(ours.samples, theirs.samples, FILTERED)
        assert [tag[:2] for tag in ours.tags] == [tag[:2] for tag in theirs.tags]
        assert {tag.source for tag in ours.tags} == {"feed", estimator.alias()}
        assert len(places(ours, "corr_est")) >= len(STARTS)
        for key in "corr_start", "corr_est", "phase_est", "time_est":
            assert values(ours, key) == pytest.approx(values(theirs, key), rel=1e-5, abs=1e-5), key
    words = [x[at - len(WORD) + 1 : at + 1] for at in places(ours, "amp_est")]
    assert values(ours, "amp_est") == pytest.approx([1 / abs(word).max() for word in words])
    assert estimator.mark_delay() == model.mark_delay()
    assert estimator.threshold() == pytest.approx(model.threshold(), rel=0.05 if name == "dynamic" else 1e-5)


@pytest.mark.parametrize("method", [digital.THRESHOLD_ABSOLUTE, digital.THRESHOLD_DYNAMIC])
def test_a_word_may_end_the_stream(method):
    x = packets(3000, [3000 - len(WORD)])
    threshold = 0.9 if method == digital.THRESHOLD_ABSOLUTE else 1 - 1e-7
    delayed, correlation = run(gocuda.corr_est_cc(WORD, 4, 0, threshold, method), x)
    assert len(delayed.samples) == len(correlation.samples) == len(x)
    assert places(delayed, "corr_start")[-1] == len(x) - 1


def test_a_longer_word_in_mid_stream_starts_on_the_past_samples():
    x, graph, estimator = packets(), Graph(), gocuda.corr_est_cc([1, 1], 4, 0, 100)
    out = graph.capture(graph.feed(x, gate=1201), estimator)
    graph.start()
    until(lambda: out.count == 1200)
    estimator.set_symbols(WORD[::-1].conj())
    estimator.set_threshold(0.8)
    graph.finish()
    assert_close(out.samples, np.r_[0, 0, x[:1198], x[1200 - len(WORD) : -len(WORD)]])
    assert places(out, "corr_start") == [start + len(WORD) - 1 for start in STARTS[1:]]


@pytest.mark.usefixtures("each_layout")
def test_only_the_peaks_come_back():
    x, graph = packets(100_000, range(500, 99_000, 3001)), Graph()
    power = abs(np.convolve(x, WORD[::-1].conj())) ** 2
    falling = (power[:-1] >= power[1:]) & (power[:-1] > 0.8 * np.vdot(WORD, WORD).real ** 2)
    assert 33 <= falling.sum() < 99
    graph.row(graph.feed(x), gocuda.corr_est_cc(WORD, 4, 0, 0.8), gocuda.null_sink(8))
    graph.run()
    assert (graph.counted("bytes_down"), graph.counted("bytes_found")) == (0, 36 * falling.sum())
