"""Buffers grow with the sample rate: no more items wait beside a twin than in stock, and no stock block notices."""

import threading
import time

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gocuda, gr, pdu
from gnuradio.gocuda import stock

from harness import Graph, noise, python, until

STOCK_ITEMS = 16384  # of floats


def waiting(writer, reader):
    """Returns the items on an edge, once its flowgraph has filled up."""
    counts = [None]
    while counts[-1] != (now := writer.nitems_written(0) - reader.nitems_read(0)) or not now:
        counts.append(now)
        time.sleep(0.1)
    return now


def test_no_edge_of_a_stalled_flowgraph_holds_more_than_in_stock():
    graph, row = Graph(), [blocks.null_source(4)]
    for _ in range(4):
        row += [gocuda.multiply_const_ff(2), blocks.add_const_ff(1)]
    row.append(graph.capture(*row, dtype=np.float32, stalled=True))
    graph.start()
    until(lambda: row[-2].nitems_written(0))
    assert max(waiting(*edge) for edge in zip(row[-2::-1], row[:0:-1], strict=True)) <= STOCK_ITEMS


def test_a_slow_stock_reader_beside_a_twin_gets_no_more_backlog_than_in_stock():
    graph, source = Graph(), blocks.null_source(4)
    graph.row(source, gocuda.multiply_const_ff(2), blocks.null_sink(4))
    slow = graph.capture(source, dtype=np.float32, stalled=True)
    graph.start()
    assert waiting(source, slow) == STOCK_ITEMS - 1


class Recorder(gr.sync_block):
    """A source that records the output space of each call."""

    def __init__(self, seconds_an_item):
        super().__init__("recorder", None, [np.float32])
        self.seconds_an_item, self.rooms = seconds_an_item, []

    def work(self, _, outputs):
        self.rooms.append(len(outputs[0]))
        time.sleep(len(outputs[0]) * self.seconds_an_item)
        return len(outputs[0])


def test_a_source_that_waits_to_fill_its_call_is_offered_what_stock_offers():
    graph, pipe = Graph(), Recorder(1 / 200_000)
    graph.row(pipe, gocuda.multiply_const_ff(2), blocks.null_sink(4))
    graph.start()
    until(lambda: len(pipe.rooms) > 10)
    graph.stop()
    assert max(pipe.rooms) == STOCK_ITEMS // 2


def test_a_fast_source_gets_large_calls():
    graph, source = Graph(), Recorder(0)
    graph.row(source, gocuda.keep_one_in_n(4, 1000), blocks.null_sink(4))
    graph.start()
    until(lambda: max(source.rooms, default=0) > 4 * STOCK_ITEMS)


@pytest.mark.parametrize("items", [1024, STOCK_ITEMS])
@pytest.mark.parametrize("writer", [blocks, gocuda], ids=["stock", "twin"])
def test_a_users_cap_wins_in_every_run(writer, items):
    graph, source, twin = Graph(), writer.null_source(4), gocuda.keep_one_in_n(4, 1000)
    source.set_max_output_buffer(0, items)
    graph.row(source, twin, blocks.null_sink(4))
    backlogs = []
    for _ in range(2):
        graph.start()
        until(lambda: backlogs.append(source.nitems_written(0) - twin.nitems_read(0)) or twin.nitems_read(0) > 1 << 23)
        graph.stop()
        assert max(backlogs) < items
        assert source.max_output_buffer(0) == items


def test_a_cap_gives_no_warning_and_leaves_other_edges_fast():
    script = """
        import time
        top, source, twin, late = gr.top_block(), blocks.null_source(4), gocuda.abs_ff(), blocks.abs_ff()
        late.set_max_output_buffer(1024)
        top.connect(source, twin, gocuda.keep_one_in_n(4, 1000), late, gocuda.abs_ff(), blocks.null_sink(4))
        top.start()
        print("sizes", source.max_output_buffer(0) >= 1 << 20, late.max_output_buffer(0))
        top.stop()
        top.wait()
    """
    printed = python(script)
    assert "sizes True 1024" in printed
    assert "warning" not in printed


class Greedy(gr.basic_block):
    """Has a general_work of its own, drops its input, and records the most items that one call got."""

    def __init__(self, vlen):
        super().__init__("greedy", [(np.complex64, vlen)], [np.uint8])
        self.most = 0

    def forecast(self, _, inputs):
        return [1] * inputs

    def general_work(self, inputs, _):
        self.most = max(self.most, len(inputs[0]))
        time.sleep(0.002)
        self.consume_each(len(inputs[0]))
        return 0


@pytest.mark.parametrize("vlen", [2, 8192])
@pytest.mark.parametrize("place", ["behind", "beside"])
def test_a_general_block_is_shown_no_more_than_stock_shows_it(place, vlen):
    def most(ns):
        graph, source, greedy = Graph(), blocks.null_source(8 * vlen), Greedy(vlen)
        middle = graph.row(source, ns.multiply_const_cc(2, vlen))
        graph.row(middle, blocks.null_sink(8 * vlen))
        graph.row(middle if place == "behind" else source, greedy, blocks.null_sink(1))
        graph.start()
        until(lambda: greedy.nitems_read(0) * vlen > 1 << 20)
        graph.stop()
        return greedy.most

    assert most(gocuda) <= most(stock.namespace)


def test_a_stock_block_that_takes_a_twins_place_is_shown_no_more_than_stock_shows_it():
    graph, source, twin, sink = Graph(), blocks.null_source(16), gocuda.copy(16), blocks.null_sink(16)
    greedy = Greedy(2)
    graph.row(source, twin, sink)
    graph.start()
    until(lambda: sink.nitems_read(0) > 1 << 26)

    def replace():
        graph.top.disconnect(source, twin, sink)
        graph.row(source, greedy, blocks.null_sink(1))

    graph.relock(replace)
    until(lambda: greedy.nitems_read(0) > 1 << 20)
    graph.stop()
    assert greedy.most <= STOCK_ITEMS // 4


def test_a_stock_writer_gets_room_for_a_packet_that_is_longer_than_stocks_buffer():
    x, graph, mux = noise(2000), Graph(), blocks.tagged_stream_mux(8, "length")
    for port in range(3):
        graph.row(graph.feed(x), blocks.stream_to_tagged_stream(8, 1, len(x), "length"), (mux, port))
    out = graph.capture(mux, gocuda.conjugate_cc())
    graph.run()
    assert np.array_equal(out.samples, np.tile(x.conj(), 3))


class Relay(gr.basic_block):
    """Holds messages back until it is released."""

    def __init__(self):
        super().__init__("relay", None, None)
        self.let = threading.Event()
        self.message_port_register_in(pmt.intern("in"))
        self.message_port_register_out(pmt.intern("out"))
        self.set_msg_handler(pmt.intern("in"), self.relay)

    def relay(self, message):
        self.let.wait(30)
        self.message_port_pub(pmt.intern("out"), message)


@pytest.mark.parametrize("sources", [1, 2])
def test_a_sink_that_two_branches_send_to_gets_the_messages_of_the_later(sources):
    graph, sink, relay = Graph(), blocks.message_debug(), Relay()
    feeds, ends = [graph.feed(noise(1000, np.float32)) for _ in range(sources)], []
    for feed in feeds[0], feeds[-1]:
        framer = blocks.stream_to_tagged_stream(4, 1, 100, "length")
        ends.append(graph.row(feed, gocuda.abs_ff(), framer, pdu.tagged_stream_to_pdu(gr.types.float_t, "length")))
    graph.top.msg_connect(ends[0], "pdus", sink, "store")
    graph.top.msg_connect(ends[1], "pdus", relay, "in")
    graph.top.msg_connect(relay, "out", sink, "store")
    graph.start()
    until(lambda: sink.num_messages() == 10)
    time.sleep(0.3)  # for the first branch to end
    relay.let.set()
    graph.wait()
    assert sink.num_messages() == 20


def test_wide_items_beside_a_narrow_trigger_get_no_huge_buffer():
    rows, graph = noise((40, 8192)), Graph()
    tagger = gocuda.burst_tagger(rows[0].nbytes)
    graph.row(graph.feed(np.ones(len(rows), np.int16)), (tagger, 1))
    out = graph.capture(graph.feed(rows), tagger)
    graph.run()
    assert (out.samples.reshape(rows.shape) == rows).all()
