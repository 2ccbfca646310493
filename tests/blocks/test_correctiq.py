"""The three blocks that remove an offset at 0 Hz."""

import math

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gocuda, gr
from gnuradio.gocuda import stock

from harness import Graph, Tolerance, assert_close, assert_same, call, message, noise, through, twin, until
from harness.changes import await_messages

OFFSET = 2 - 1j
RESYNCS = [call("set_freq", 2e6), call("set_gain", 3), message("rsync", pmt.PMT_NIL)]


def offset_noise(count):
    return noise(count) + np.complex64(OFFSET)


def item_by_item(block):
    """Stock stops learning only at the end of a call."""
    block.set_max_noutput_items(1)
    return block


test_correctiq = twin("correctiq").follows_stock(offset_noise(10_007), types="c")
test_correctiq_auto = twin("correctiq_auto", samp_rate=6000, freq=1e6, gain=10, sync_window=0.5).follows_stock(
    offset_noise(10_007),
    types="c",
    changes=RESYNCS,
    refuses={"samp_rate": -1, "sync_window": math.nan},
    like=item_by_item,
)
test_correctiq_man = twin("correctiq_man", real=0.5, imag=-2).follows_stock(
    types="c",
    changes=[
        call("set_real", 3),
        call("set_imag", 0.25),
        message("set_real", pmt.from_double(-1)),
        message("set_imag", ("any", 1.5)),
    ],
    refuses={"real": math.nan, "imag": math.inf},
    rtol=0,
)


@pytest.mark.usefixtures("each_layout")
def test_a_steady_offset_goes_altogether_where_stock_stalls():
    x = np.full(1_500_000, OFFSET, np.complex64)
    decay = OFFSET * (1 - float(np.float32(1e-5))) ** np.arange(1, len(x) + 1)
    assert_close(through(x, gocuda.correctiq()), decay)
    assert abs(through(x, blocks.correctiq())[-1]) > 1e-3


def listen(graph, block, port):
    """Returns a function that gives the messages from a port so far."""
    store = graph.row(blocks.message_debug())
    graph.top.msg_connect(block, port, store, "store")
    return lambda: [store.get_message(i) for i in range(store.num_messages())]


def offsets_in(pdu):
    assert pmt.is_dict(pmt.car(pdu))
    assert pmt.is_null(pmt.cdr(pdu))
    return pmt.to_python(pmt.car(pdu))


@pytest.mark.parametrize("resync", RESYNCS, ids=lambda change: change.__name__)
@pytest.mark.usefixtures("each_layout")
def test_correctiq_auto_sends_stocks_messages(resync):
    def run(ns):
        graph, block = Graph(), ns.correctiq_auto(1000, 1e6, 10, 2)
        out = graph.capture(graph.feed(offset_noise(6000), gate=3000), block if ns is gocuda else item_by_item(block))
        starts, offsets = listen(graph, block, "sync_start"), listen(graph, block, "offsets")
        graph.start()
        until(lambda: out.count == 3000 and offsets())
        assert not starts()
        resync(block)
        await_messages(block)
        graph.feeds[0].gate = 6000
        until(lambda: starts() and len(offsets()) == 2)
        return graph.finish(), [pmt.serialize_str(start) for start in starts()], list(map(offsets_in, offsets()))

    (ours, our_starts, our_offsets), (theirs, their_starts, their_offsets) = run(gocuda), run(stock.namespace)
    assert_same(ours, theirs)
    assert our_starts == their_starts
    for actual, expected in zip(our_offsets, their_offsets, strict=True):
        assert list(actual) == list(expected)
        rounding = Tolerance(rtol=5e-6, why="stock's mean keeps the rounding of 2000 sums in single precision")
        assert_close(list(actual.values()), list(expected.values()), rounding)


def test_offsets_are_sent_though_no_sample_comes_down():
    graph, block = Graph(), gocuda.correctiq_auto(1000, 0, 0, 1)
    graph.row(graph.feed(np.ones(3000, np.complex64), gate=2000), block, gocuda.null_sink(gr.sizeof_gr_complex))
    offsets = listen(graph, block, "offsets")
    graph.start()
    until(offsets)
    graph.finish()
    assert list(map(offsets_in, offsets())) == [{"real": pytest.approx(1 - (1 - 1e-5) ** 1000), "imag": 0}]


def test_correctiq_auto_goes_on_learning_in_a_second_run():
    def run_twice(block):
        graph = Graph()
        graph.capture(graph.feed(offset_noise(700)), block)
        return graph.run().run_again()

    ours, theirs = (ns.correctiq_auto(1000, 0, 0, 1) for ns in (gocuda, blocks))
    assert_same(run_twice(ours), run_twice(item_by_item(theirs)))


@pytest.mark.parametrize("window", [0, 1e30])
def test_correctiq_auto_with_no_window_or_an_endless_one(window):
    x, theirs = offset_noise(500), item_by_item(blocks.correctiq_auto(1, 0, 0, min(window, 1e9)))
    assert_close(through(x, gocuda.correctiq_auto(1, 0, 0, window)), through(x, theirs))
