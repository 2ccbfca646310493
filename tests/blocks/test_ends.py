"""The sources and sinks that hold no noise."""

import numpy as np
import pytest
from gnuradio import blocks, gocuda

from harness import Graph, assert_close, noise, twin

test_null_sink = twin("null_sink", sizeof_stream_item=8).follows_stock(
    types="c", inputs=2, outputs=0, refuses={"sizeof_stream_item": 0}
)


@pytest.mark.parametrize("item_bytes", [1, 6, 8])
def test_null_source(item_bytes):
    graph, source = Graph(), gocuda.null_source(item_bytes)
    plain = graph.capture((source, 0), blocks.head(item_bytes, 100_003), dtype=np.uint8)
    graph.row((source, 1), gocuda.null_sink(item_bytes))
    graph.run()
    assert_close(plain.samples.ravel(), np.zeros(100_003 * item_bytes, np.uint8))


test_null_source.twins = ["null_source"]


def test_nothing_crosses_for_a_null_sink():
    graph, x = Graph(), noise(50_000)
    graph.row(graph.feed(x), gocuda.null_sink(8))
    graph.row(graph.feed(x), gocuda.conjugate_cc(), gocuda.null_sink(8))
    graph.run()
    assert [feed.sent for feed in graph.feeds] == [len(x)] * 2
    assert (graph.counted("bytes_up"), graph.counted("bytes_down")) == (x.nbytes, 0)
    assert graph.counted("launches") > 0
