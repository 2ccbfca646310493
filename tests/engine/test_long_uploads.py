"""Streams of megabytes, whose uploads take threads of their own, and on a CPU come in parts."""

import numpy as np
import pytest
from gnuradio import blocks, gocuda

from harness import Graph, assert_close, noise

X = noise(2_000_000, np.float32)


@pytest.fixture
def source(tmp_path):
    X.tofile(tmp_path / "x")
    return blocks.file_source(4, str(tmp_path / "x"))


@pytest.mark.parametrize("chosen", [0, 1])
def test_a_selector_drops_an_input_that_arrives_after_the_chosen_one(source, chosen, monkeypatch):
    # The items that it has yet to drop would otherwise fill the buffer that both inputs come from.
    monkeypatch.setenv("GOCUDA_INPUT_BUFFER", str(256 << 10))
    graph, selector = Graph(seconds=20), gocuda.selector(4, chosen, 0)
    graph.row(source, (selector, 0))
    graph.row(source, blocks.multiply_const_ff(2), (selector, 1))
    out = graph.capture(selector, dtype=np.float32)
    graph.run()
    assert_close(out.samples, X * (1 + chosen))


def test_a_selector_takes_a_multiple_that_is_larger_than_one_upload(source, tmp_path):
    graph, selector, multiple = Graph(seconds=20), gocuda.selector(4, 0, 0), 150_000
    selector.set_output_multiple(multiple)
    graph.row(source, (selector, 0))
    graph.row(blocks.file_source(4, str(tmp_path / "x")), (selector, 1))
    out = graph.capture(selector, dtype=np.float32)
    graph.run()
    assert_close(out.samples, X[: len(X) // multiple * multiple])


def test_readers_of_one_buffer_each_get_all_that_they_need(source):
    graph = Graph()
    graph.row(source, gocuda.null_sink(4))
    whole, rest, thinned = (
        graph.capture(source, block, dtype=np.float32)
        for block in (gocuda.multiply_const_ff(2), gocuda.skiphead(4, 700_001), gocuda.keep_one_in_n(4, 1000))
    )
    graph.run()
    assert_close(whole.samples, 2 * X)
    assert_close(rest.samples, X[700_001:])
    assert_close(thinned.samples, X[999::1000])


def test_inputs_that_arrive_apart_are_joined_item_for_item(source):
    graph, total = Graph(), gocuda.add_ff()
    graph.row(source, (total, 0))
    graph.row(source, blocks.multiply_const_ff(2), (total, 1))
    graph.row(source, blocks.multiply_const_ff(4), gocuda.copy(4), (total, 2))
    out = graph.capture(total, dtype=np.float32)
    graph.run()
    assert_close(out.samples, 7 * X)


def test_each_output_of_a_wide_bank_gets_its_own_items(source):
    graph, split = Graph(), gocuda.stream_to_streams(4, 32)
    graph.row(source, split)
    outs = [graph.capture((split, port), dtype=np.float32) for port in range(32)]
    graph.run()
    assert_close(np.transpose([out.samples for out in outs]).ravel(), X)
