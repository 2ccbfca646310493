"""The blocks that switch streams, or their tags, on and off."""

import numpy as np
import pmt
import pytest
from gnuradio import gocuda

from harness import Graph, Tag, assert_close, call, message, through, twin, until
from harness.changes import await_messages

test_copy = twin("copy", itemsize=8).follows_stock(
    types="f", inputs=2, outputs=2, changes=[call("set_enabled", True)], refuses={"itemsize": 0}
)
test_selector = twin("selector", itemsize=8, input_index=0, output_index=0).follows_stock(
    types="c", changes=[call("set_enabled", False), message("en", pmt.PMT_F)], refuses={"input_index": -1}
)
test_mute = twin("mute_??", mute=False).follows_stock(changes=[call("set_mute", True), message("set_mute", pmt.PMT_T)])
test_tag_gate = twin("tag_gate", item_size=8).follows_stock(
    types="c", changes=[call("set_propagation", True), call("set_single_key", "input 0"), call("set_single_key", "x")]
)
test_open_tag_gate = twin("tag_gate", item_size=3, propagate_tags=True).follows_stock(
    types="b", brief=True, changes=[call("set_propagation", False)]
)
test_stream_to_tagged_stream = twin(
    "stream_to_tagged_stream", itemsize=4, vlen=2, packet_len=97, len_tag_key="length"
).follows_stock(
    types="f", changes=[call("set_packet_len", 50), call("set_packet_len_pmt", 5)], refuses={"packet_len": 0}
)

RAMP = np.arange(4000, dtype=np.int32)
alone_and_linked = pytest.mark.parametrize("linked", [False, True])


def tagged_feed(graph, items, linked):
    """Every 500th item has a tag that holds it. Nothing is sent until the gate is raised."""
    feed = graph.feed(items, gate=0, tags=[Tag(i, "item", int(items[i])) for i in range(0, len(items), 500)])
    return graph.row(feed, *([gocuda.add_const_ii(0)] if linked else []))


def assert_received(out, *parts):
    expected = np.concatenate(parts)
    assert_close(out.samples, expected)
    assert [(tag.offset, tag.value) for tag in out.tags] == list(enumerate(expected))[::500]


@alone_and_linked
def test_copy_drops_items_and_their_tags_while_disabled(linked):
    graph, copy = Graph(), gocuda.copy(4)
    after = [gocuda.add_const_ii(0)] if linked else []
    out = graph.capture(tagged_feed(graph, RAMP, linked), copy, *after, dtype=np.int32)
    graph.start()
    for sent, change in (1000, call("set_enabled", False)), (2500, message("en", pmt.PMT_T)):
        graph.feeds[0].gate = sent
        until(lambda sent=sent: copy.nitems_read(0) == sent)
        change(copy)
        await_messages(copy)
    graph.finish()
    assert_received(out, RAMP[:1000], RAMP[2500:])


@alone_and_linked
def test_selector_switches_inputs_and_outputs(linked):
    graph, selector, x = Graph(), gocuda.selector(4, 1, 0), [RAMP + 10_000 * port for port in range(3)]
    writers = [tagged_feed(graph, items, linked) for items in x]
    for port, writer in enumerate(writers):
        graph.row(writer, (selector, port))
    outs = [graph.capture((selector, port), dtype=np.int32) for port in range(3)]
    graph.start()
    changes = call("set_output_index", 2), message("iindex", ("iindex", 0)), message("oindex", ("oindex", 0))
    for sent, chosen, change in zip((1000, 2000, 3000), (1, 1, 0), changes, strict=True):
        # The other inputs are dropped only as far as a call sees them, and the scheduler looks at one after another.
        # So the chosen input's last item waits for a call that has begun after they have come.
        until(lambda chosen=chosen: selector.input_index() == chosen)
        for port in sorted(range(3), key=lambda port: port == chosen):
            graph.feeds[port].gate = gate = sent - (port == chosen)
            until(lambda port=port, gate=gate: writers[port].nitems_written(0) == gate)
        until(lambda chosen=chosen, sent=sent: selector.nitems_read(chosen) == sent - 1)
        graph.feeds[chosen].gate = sent
        until(lambda sent=sent: all(selector.nitems_read(port) == sent for port in range(3)))
        change(selector)
        await_messages(selector)
    graph.finish()
    assert_received(outs[0], x[1][:1000], x[0][3000:])
    assert_received(outs[2], x[1][1000:2000], x[0][2000:3000])
    assert outs[1].count == 0


def test_selector_does_not_wait_for_an_input_that_is_silent_or_has_ended():
    graph, selector, x = Graph(), gocuda.selector(4, 0, 0), np.arange(3_000_000, dtype=np.int32)
    out = graph.capture(graph.feed(x), selector, dtype=np.int32)
    graph.row(graph.feed(RAMP, gate=0), (selector, 1))
    graph.row(graph.feed(RAMP), (selector, 2))
    graph.start()
    until(lambda: out.count == len(x))
    graph.finish()
    assert_close(out.samples, x)


@pytest.mark.parametrize("error", [ValueError, IndexError])  # Stock raises the second.
def test_selector_refuses_a_port_that_is_not_connected(error):
    graph, selector = Graph(), gocuda.selector(4, 0, 0)
    graph.capture(graph.feed(RAMP, gate=0), selector)
    graph.start()
    with pytest.raises(error, match=r"selector: output_index must be below the 1 .* got 1"):
        selector.set_output_index(1)
    assert selector.output_index() == 0


def test_mute_silences_nan():
    assert_close(through(np.full(9, np.nan, np.float32), gocuda.mute_ff(True), dtype=np.float32), np.zeros(9))
