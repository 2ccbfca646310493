"""The blocks that skip, pad, repeat or drop items."""

import numpy as np
import pytest
from gnuradio import blocks, gocuda

from harness import Graph, Tag, assert_close, call, message, noise, same_as_stock, through, twin, until
from harness.changes import await_messages

test_delay = twin("delay", itemsize=8, delay=37).follows_stock(types="c", refuses={"delay": -1})
test_delay_of_vectors = twin("delay", itemsize=6, delay=9001).follows_stock(types="s", inputs=2, outputs=2, brief=True)
test_keep_one_in_n = twin("keep_one_in_n", itemsize=8, n=4).follows_stock(types="f", items=5004, refuses={"n": 0})
test_keep_m_in_n = twin("keep_m_in_n", itemsize=4, m=3, n=7, offset=2).follows_stock(
    types="f", changes=[call("set_offset", 5)], refuses={"m": 8, "n": 0, "offset": 7}
)
test_keep_m_in_n_wrapped = twin("keep_m_in_n", itemsize=6, m=5, n=8, offset=6).follows_stock(types="s", brief=True)
# Stock 3.10.12 drops the source of each tag.
test_repeat = twin("repeat", itemsize=8, repeat=3).follows_stock(types="c", refuses={"repeat": 0}, tag_source=False)
test_repeat_vectors = twin("repeat", itemsize=3, repeat=11).follows_stock(types="b", brief=True, tag_source=False)
test_head = twin("head", sizeof_stream_item=8, nitems=7001).follows_stock(
    types="c", changes=[call("set_length", 9000), call("reset")], refuses={"nitems": -1}
)
test_skiphead = twin("skiphead", itemsize=12, nitems_to_skip=0).follows_stock(
    types="f", brief=True, refuses={"nitems_to_skip": -1}
)
test_stream_mux = twin("stream_mux", itemsize=8, lengths=[5, 0, 12, 1]).follows_stock(
    types="f", inputs=4, refuses={"lengths": [0, 0]}
)

# Each item is its own index, plus 1 so that it differs from padding.
RAMP = np.arange(1, 3001, dtype=np.int32)


def ramp_through(block, changes, linked, tagged=()):
    """Returns the capture of RAMP through a block. Each change comes at given input and output counts."""
    graph = Graph()
    feed = graph.feed(RAMP, gate=0, tags=[Tag(offset, "item", offset + 1) for offset in tagged])
    before, after = ([gocuda.add_const_ii(k)] if linked else [] for k in (7, -7))
    out = graph.capture(feed, *before, block, *after, dtype=np.int32)
    graph.start()
    for sent, received, change in changes:
        feed.gate = sent
        until(lambda sent=sent, received=received: block.nitems_read(0) == sent and out.count == received)
        change(block)
        await_messages(block)
    graph.finish()
    return out


def assert_tags_on_their_items(out, values):
    assert [(tag.value, out.samples[tag.offset]) for tag in out.tags] == [(value, value) for value in values]


alone_and_linked = pytest.mark.parametrize("linked", [False, True])


@alone_and_linked
def test_a_new_delay_inserts_zeros_or_skips_items(linked):
    changes = [(1000, 1010, call("set_dly", 25)), (2000, 2025, message("dly", ("dly", 5)))]
    out = ramp_through(gocuda.delay(4, 10), changes, linked, tagged=[0, 999, 1000, 2020])
    padding = np.full(15, -7 if linked else 0)
    assert_close(out.samples, np.concatenate([padding[:10], RAMP[:1000], padding, RAMP[1000:2000], RAMP[2020:]]))
    assert_tags_on_their_items(out, [1, 1000, 1001, 2021])


@pytest.mark.parametrize("source", ["stock", "twin"])
def test_a_delay_longer_than_a_buffer_on_one_arm_of_a_diamond(source):
    x, delay = noise(700_000), 600_000
    graph, add = Graph(), gocuda.add_cc()
    first = graph.row(graph.feed(x), *([gocuda.multiply_const_cc(1)] if source == "twin" else []))
    graph.row(first, gocuda.delay(8, delay), (add, 1))
    out = graph.capture(first, add)
    graph.run()
    assert_close(out.samples, x + np.concatenate([np.zeros(delay), x[:-delay]]))


@alone_and_linked
def test_a_new_n_starts_a_group(linked):
    out = ramp_through(gocuda.keep_one_in_n(4, 7), [(1000, 142, call("set_n", 10))], linked, tagged=[6, 1009, 2999])
    assert_close(out.samples, np.concatenate([RAMP[6:1000:7], RAMP[1009::10]]))
    assert_tags_on_their_items(out, [7, 1010, 3000])


@alone_and_linked
def test_new_m_and_n_hold_from_the_group_that_is_not_whole(linked):
    def change(block):
        block.set_m(20)  # for a moment more than n
        block.set_n(50)

    out = ramp_through(gocuda.keep_m_in_n(4, 3, 10, 0), [(1000, 300, change), (2020, 700, call("set_m", 1))], linked)
    kept = RAMP[:1000].reshape(-1, 10)[:, :3], RAMP[1000:2000].reshape(-1, 50)[:, :20], RAMP[2000::50]
    assert_close(out.samples, np.concatenate([part.ravel() for part in kept]))


@alone_and_linked
def test_a_new_repeat_holds_from_the_next_item(linked):
    changes = [(1000, 3000, call("set_interpolation", 1)), (2000, 4000, message("interpolation", ("interpolation", 8)))]
    out = ramp_through(gocuda.repeat(4, 3), changes, linked, tagged=[999, 1500, 2999])
    assert_close(out.samples, np.repeat(RAMP, np.repeat([3, 1, 8], 1000)))
    assert [tag.offset for tag in out.tags] == [2997, 3500, 11_992]


def test_a_change_waits_for_the_last_repeat_of_an_item():
    graph, repeat = Graph(), gocuda.repeat(4, 1_000_003)
    out = graph.capture(graph.feed(RAMP[:3]), repeat, dtype=np.int32, stalled=True)
    graph.start()
    until(lambda: repeat.nitems_written(0) > 0)
    repeat.set_interpolation(2)
    out.stalled = False
    graph.wait()
    assert_close(out.samples, np.repeat(RAMP[:3], [1_000_003, 2, 2]))


@pytest.mark.parametrize("skip", [1, 2999, 3000, 2**64 - 2048])
def test_skiphead_follows_stock(skip):
    def build(graph, ns):
        feed = graph.feed(RAMP, tags=[Tag(offset, "item", offset) for offset in (0, 1, 2999)], pieces=[700, 1])
        graph.capture(feed, ns.add_const_ii(1), ns.skiphead(4, skip), ns.add_const_ii(1), dtype=np.int32)

    same_as_stock(build)


def test_skiphead_skips_once_over_two_runs():
    graph = Graph()
    out = graph.capture(graph.feed(RAMP, tags=[Tag(1500, "item", 1501)]), gocuda.skiphead(4, 4000), dtype=np.int32)
    graph.run().run_again().run_again()
    assert_close(out.samples, np.concatenate([RAMP[1000:], RAMP]))
    assert_tags_on_their_items(out, [1501, 1501])


def test_a_head_with_no_output_ends_an_endless_flowgraph():
    graph, source = Graph(), blocks.null_source(8)
    graph.row(source, gocuda.head(8, 3_000_000))
    graph.run()
    assert source.nitems_written(0) >= 3_000_000
    assert graph.counted("bytes_up") == 0


def test_a_head_of_nothing():
    assert len(through(noise(100), gocuda.head(8, 0))) == 0


def test_stream_mux_needs_a_length_for_each_input():
    graph = Graph()
    graph.capture(graph.feed(RAMP), gocuda.stream_mux(4, [1, 2]))
    with pytest.raises((ValueError, RuntimeError), match=r"stream_mux: lengths .* 1 inputs, got 2"):
        graph.start()
