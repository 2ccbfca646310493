"""The tone squelch."""

import math

import numpy as np
import pytest
from gnuradio import analog, gocuda

from harness import Graph, assert_close, call, noise, same_as_stock, through, twin, until

RATE = 2000


def keyed(tones, each, rate=RATE):
    """Returns noise with one tone after another, each for so many samples."""
    steps = np.repeat(tones, each) * 2 * np.pi / rate
    return (0.3 * np.sin(np.cumsum(steps)) * (steps > 0) + 0.05 * noise(len(steps), np.float32)).astype(np.float32)


SQUELCH = {"rate": RATE, "freq": 100, "level": 0.05, "len": 0, "ramp": 20, "gate": False}
TRAFFIC = keyed([100, 0, 103.5, 100, 97.4, 0, 100, 100, 123, 100, 100], 910)[:10_007]

test_ctcss_squelch = twin("ctcss_squelch_ff", **SQUELCH).follows_stock(
    TRAFFIC,
    changes=[call("set_level", 0.2), call("set_frequency", 123), call("set_ramp", 50)],
    refuses={"rate": 9, "freq": math.nan, "len": -1, "ramp": -1},
)


def squelched(x, pieces=None, drive=Graph.run, **arguments):
    def build(graph, ns):
        squelch = ns.ctcss_squelch_ff(**SQUELCH | arguments)
        graph.capture(graph.feed(x, pieces=pieces), squelch, dtype=np.float32)

    return same_as_stock(build, drive=drive).captures[0]


@pytest.mark.parametrize("ramp", [0, 30])
@pytest.mark.parametrize("pieces", [None, [1, 700, 3, 64]])
@pytest.mark.usefixtures("each_layout")
def test_a_gating_ctcss_squelch_gives_stocks_counts_and_tags(ramp, pieces):
    out = squelched(TRAFFIC, pieces, ramp=ramp, gate=True)
    assert 0 < out.count < len(TRAFFIC)
    assert len(out.tags) > 4


def test_an_open_squelch_fades_out_over_all_of_a_new_ramp():
    x, graph, squelch = keyed([100, 0], 1000), Graph(), gocuda.ctcss_squelch_ff(**SQUELCH)
    out = graph.capture(graph.feed(x, gate=500), squelch, dtype=np.float32)
    graph.start()
    until(lambda: out.count == 500)
    squelch.set_ramp(50)
    graph.finish()
    expected = through(x, analog.ctcss_squelch_ff(**SQUELCH | {"ramp": 50}), dtype=np.float32)
    assert_close(out.samples[500:], expected[500:])


@pytest.mark.parametrize("freq", [67, 71.9, 150, 241.8, 250.3])
def test_the_guard_tones_are_stocks(freq):
    out = squelched(keyed(freq * np.linspace(0.96, 1.04, 60), 400), freq=freq, len=400, level=0.01)
    assert 0.1 < np.mean(out.samples != 0) < 0.7


def test_a_frame_goes_on_through_several_runs():
    def five_times(graph):
        for _ in range(5):
            graph.run_again()

    y = squelched(keyed([100], 80), drive=five_times).samples
    assert not y[:200].any()
    assert y[200:].all()


@pytest.mark.usefixtures("each_layout")
def test_each_new_frequency_starts_a_frame_and_keeps_the_last_verdict():
    def build(graph, ns):
        graph.capture(graph.feed(TRAFFIC, gate=0), ns.ctcss_squelch_ff(**SQUELCH), dtype=np.float32)

    def retuning(graph):
        feed, squelch, out = graph.start().blocks
        for feed.gate, freq in (400, 123), (450, 100), (649, 67), (1900, 103.5), (2100, 103.5), (2950, 100):
            until(lambda: out.count == feed.gate)
            squelch.set_frequency(freq)
        graph.finish()

    assert same_as_stock(build, drive=retuning).captures[0].samples[400:848].all()


@pytest.mark.usefixtures("each_layout")
def test_ctcss_stays_in_tune_at_a_rate_where_stock_does_not():
    rate, frame = 1_000_000, 300_000
    x, arguments = keyed([97.4, 100, 103.5, 0], frame, rate), (rate, 100, 0.1, frame, 0, False)
    expected = x * ((np.arange(len(x)) + 1) // frame == 2)
    assert_close(through(x, gocuda.ctcss_squelch_ff(*arguments), dtype=np.float32), expected)
    assert not np.array_equal(through(x, analog.ctcss_squelch_ff(*arguments), dtype=np.float32), expected)


def test_a_frame_and_its_verdict_outlast_a_lock():
    x, graph = TRAFFIC[:4000], Graph()
    feed = graph.feed(x, gate=0)
    out = graph.capture(feed, gocuda.ctcss_squelch_ff(**SQUELCH), dtype=np.float32)
    graph.start()
    for feed.gate in 130, 550, 1000, 2950:
        until(lambda: out.count == feed.gate)
        graph.relock()
    graph.finish()
    assert_close(out.samples, through(x, analog.ctcss_squelch_ff(**SQUELCH), dtype=np.float32))
