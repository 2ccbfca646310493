"""plateau_detector, against stock where its calls do not matter, and otherwise against its description."""

import numpy as np
import pytest
from gnuradio import blocks, gocuda

from harness import Graph, Tag, assert_close, noise, through, twin, until

test_interface = twin("plateau_detector_fb", max_len=16, threshold=0.5).has_stocks_interface(
    signal=noise(10_007, np.float32), refuses={"max_len": -1}
)


def ideal(x, max_len, threshold):
    y, high, at = np.zeros(len(x), np.uint8), np.append(x >= threshold, False), 0
    while at < len(x):
        length = np.argmin(high[at:]) if high[at] else 0
        y[at + length // 2] = length > 1
        at += length + (max_len + 1 if length > 1 else 1)
    return y


@pytest.mark.parametrize("namespace", [gocuda, blocks])
@pytest.mark.parametrize("max_len", [1, 5])
def test_within_one_call_a_plateau_may_have_any_length(namespace, max_len):
    x = np.concatenate([noise(3000, np.float32), np.ones(500, np.float32), np.zeros(100, np.float32)])
    assert_close(through(x, namespace.plateau_detector_fb(max_len, 0.1), dtype=np.uint8), ideal(x, max_len, 0.1))


@pytest.mark.parametrize("max_len", [12, 300])
@pytest.mark.parametrize("pieces", [None, [1, 2, 700, 3, 64, 4099]])
@pytest.mark.usefixtures("each_layout")
def test_marks_each_plateau_however_the_input_comes(max_len, pieces):
    x, graph, tags = noise(30_011, np.float32), Graph(), [Tag(0, "first", 1), Tag(30_010, "last", 2, "feed")]
    x[:7] = x[9000 : 9000 + max_len] = x[-9:] = 1
    x[25_000:25_100] = np.nan
    out = graph.capture(
        graph.feed(x, pieces=pieces, tags=tags), gocuda.plateau_detector_fb(max_len, 0.1), dtype=np.uint8
    )
    graph.run().run_again()
    assert_close(out.samples, np.tile(ideal(x, max_len, 0.1), 2))
    assert out.tags[:2] == tags


def test_only_an_open_plateau_waits_and_a_new_threshold_holds_from_the_next_sample():
    x, graph = np.tile(np.repeat(np.float32([0, 1, 0, 3]), 25), 10), Graph()
    detector = gocuda.plateau_detector_fb(14, 0.5)
    feed = graph.feed(x, gate=30)
    out = graph.capture(feed, detector, dtype=np.uint8)
    graph.start()
    until(lambda: out.count == 25)
    feed.gate = 510
    until(lambda: out.count == 510)
    detector.set_threshold(2)
    graph.finish()
    assert_close(out.samples, np.append(ideal(x[:510], 14, 0.5), ideal(x[510:], 14, 2)))


def test_an_endless_plateau_holds_up_no_branch_that_has_little_room():
    graph, holder = Graph(), gocuda.sample_and_hold_ff()
    feed = graph.feed(np.ones(20_000, np.float32))
    feed.set_max_output_buffer(1024)
    graph.row(feed, gocuda.plateau_detector_fb(16, 0.5), (holder, 1))
    out = graph.capture(feed, holder, dtype=np.float32)
    graph.run()
    assert out.count == 20_000
