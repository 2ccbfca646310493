"""The blocks that insert items, deal them out, or reorder items and bytes by a pattern."""

import numpy as np
import pytest
from gnuradio import gocuda, gr

from harness import Graph, Tag, call, noise, same_as_stock, through, twin, until

test_insert = twin("vector_insert_?", data=[1, 2, 3], periodicity=100, offset=1).follows_stock(
    changes=[call("rewind"), call("set_data", [9, 8, 7, 6, 5])], refuses={"periodicity": 3, "offset": 100}
)
test_insert_mostly = twin("vector_insert_f", data=[4, 5, 6, 7], periodicity=5, offset=4).follows_stock(
    changes=[call("set_data", [])], brief=True
)


def test_a_change_waits_for_the_end_of_a_list():
    graph, long = Graph(), np.arange(1 << 20, dtype=np.int32)
    insert = gocuda.vector_insert_i(long, len(long) + 10)
    insert.set_max_output_buffer(0, 4096)
    feed = graph.feed(np.int32([-1, -2, -3]), tags=[Tag(0, "first", 0), Tag(1, "second", 1)])
    capture = graph.capture(feed, insert, dtype=np.int32, stalled=True)
    graph.start()
    until(lambda: insert.nitems_written(0) > 0)
    insert.set_data([7, 7])
    capture.stalled = False
    graph.wait()
    assert np.array_equal(capture.samples, [*long, -1, 7, 7, -2, -3])
    assert [tag.offset for tag in capture.tags] == [len(long), len(long) + 3]


test_demux = twin("stream_demux", itemsize=8, lengths=[3, 1, 70]).follows_stock(
    types="c", outputs=3, refuses={"lengths": [0, 0]}
)
test_demux_vectors = twin("stream_demux", itemsize=6, lengths=[1, 2]).follows_stock(types="s", outputs=2, brief=True)


@pytest.mark.parametrize("lengths", [[0, 5, 0, 2], [4, 1], [50_000, 0, 1, 70_000]])
def test_an_output_may_get_nothing(lengths):
    def build(graph, namespace):
        demux = namespace.stream_demux(4, lengths)
        tags = [Tag(offset, "key", offset) for offset in (0, 4, 5, 6, 50_000)]
        graph.row(graph.feed(noise(300_001, np.int32), tags=tags), namespace.add_const_ii(1), demux)
        for port in range(4):
            graph.capture((demux, port), namespace.add_const_ii(2), dtype=np.int32)

    same_as_stock(build, drive=lambda graph: graph.run().run_again())


def test_stream_mux_undoes_stream_demux():
    graph, data, lengths = Graph(), noise(1007 * 500), [1000, 7]
    demux, mux = gocuda.stream_demux(8, lengths), gocuda.stream_mux(8, lengths)
    graph.row(graph.feed(data), demux)
    for port in range(2):
        graph.row((demux, port), (mux, port))
    capture = graph.capture(mux)
    graph.run()
    assert np.array_equal(capture.samples, data)


def test_each_length_needs_an_output():
    with pytest.raises((ValueError, RuntimeError), match="each of the 1 outputs, got 2"):
        through(noise(10), gocuda.stream_demux(8, [1, 1]))


PATTERN = [0, 2, 0, 1, 0, 2]


class Interleaver(gr.basic_block):
    """Interleaves by PATTERN, and keeps each tag on its item, which stock does not."""

    def __init__(self, stock_block):
        item = (np.uint8, (stock_block.input_signature().sizeof_stream_item(0),))
        super().__init__("interleaver", [item] * 3, [item])
        self.set_tag_propagation_policy(gr.TPP_DONT)
        self.set_output_multiple(len(PATTERN))
        self._places = [np.flatnonzero(np.equal(PATTERN, port)) for port in range(3)]

    def forecast(self, items, _):
        return [items // len(PATTERN) * len(places) for places in self._places]

    def general_work(self, inputs, outputs):
        rounds = np.arange(len(outputs[0]) // len(PATTERN))
        for port, places in enumerate(self._places):
            to = np.add.outer(rounds * len(PATTERN), places).ravel()
            outputs[0][to] = inputs[port][: len(to)]
            for tag in self.get_tags_in_window(port, 0, len(to)):
                offset = self.nitems_written(0) + int(to[tag.offset - self.nitems_read(port)])
                self.add_item_tag(0, offset, tag.key, tag.value, tag.srcid)
            self.consume(port, len(to))
        return len(rounds) * len(PATTERN)


test_patterned = twin("patterned_interleaver", itemsize=8, pattern=PATTERN).follows_stock(
    types="f", inputs=3, like=Interleaver, refuses={"pattern": [0, -1]}
)


@pytest.mark.parametrize("pattern", [PATTERN, [0], [2, 2, 0]])
def test_a_pattern_gives_stocks_items(pattern):
    def build(graph, namespace):
        interleaver = namespace.patterned_interleaver(4, pattern)
        for port in range(max(pattern) + 1):
            graph.row(graph.feed(noise(50_001, np.int32, seed=port)), (interleaver, port))
        graph.capture(interleaver, dtype=np.int32)

    assert same_as_stock(build).captures[0].count > 50_000


test_swap_bytes = twin("endian_swap").follows_stock(types="b", brief=True)
test_swap_shorts = twin("endian_swap", item_size_bytes=2).follows_stock(types="s", brief=True)
test_swap_ints = twin("endian_swap", item_size_bytes=4).follows_stock(types="i", refuses={"item_size_bytes": 3})
test_swap_pairs = twin("endian_swap", item_size_bytes=8).follows_stock(types="i", brief=True)
