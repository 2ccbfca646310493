"""The blocks that pass items as they are, and add or alter tags."""

import numpy as np
import pmt
import pytest
from gnuradio import gocuda

from harness import Graph, Tag, call, message, noise, same_as_stock, twin

test_share = twin("tag_share", sizeof_io_item=4, sizeof_share_item=4, vlen=3).follows_stock(
    types="f", inputs=2, items=3001, refuses={"vlen": 0}
)


def test_shared_items_stay_on_the_host():
    def build(graph, namespace):
        share = namespace.tag_share(1, 8)
        graph.row(graph.feed(noise(100_000), tags=[Tag(99_999, "last", 1)]), (share, 1))
        graph.capture(graph.feed(noise(100_000, np.uint8)), share, dtype=np.uint8)

    assert same_as_stock(build).counted("bytes_up") <= 100_000


test_multiply = twin("tagged_stream_multiply_length", itemsize=8, lengthtagname="input 0", scalar=2.7).follows_stock(
    types="c",
    changes=[call("set_scalar", -1.5), message("set_scalar", pmt.from_double(0.5))],
    refuses={"scalar": np.inf},
)


def test_only_numbers_under_the_key_are_multiplied():
    graph = Graph()
    tags = [Tag(0, "length", 7, "feed"), Tag(1, "other", 7, "feed"), Tag(2, "length", "text", "feed")]
    capture = graph.capture(graph.feed(noise(5), tags=tags), gocuda.tagged_stream_multiply_length(8, "length", 1.5))
    graph.run()
    assert capture.tags == [Tag(0, "length", 10, "feed"), *tags[1:]]


TRIGGER = np.repeat(np.sign(noise(770, np.int16)) * (np.arange(770, dtype=np.int16) % 5), 13)[:10_007]

test_burst_tagger = twin("burst_tagger", itemsize=8).follows_stock(
    types="c",
    inputs=2,
    controls={1: TRIGGER},
    changes=[call("set_true_tag", "start", False), call("set_false_tag", "end", True)],
    refuses={"itemsize": 0},
)


@pytest.mark.parametrize("trigger", [[1, 1, 1], [0, 1, 1], [1, -1, 0]])
def test_a_burst_outlasts_a_restart(trigger):
    def build(graph, namespace):
        tagger = namespace.burst_tagger(8)
        graph.row(graph.feed(np.int16(trigger)), (tagger, 1))
        graph.capture(graph.feed(noise(3)), tagger)

    assert same_as_stock(build, drive=lambda graph: graph.run().run_again()).captures[0].tags
