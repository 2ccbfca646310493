"""Twins and stock blocks mix in any flowgraph, with no plumbing."""

import time

import numpy as np
import pytest
from gnuradio import blocks, filter, gocuda, gr
from gnuradio.gocuda import stock

from harness import Graph, Plan, Tag, assert_close, assert_same, ideal, noise, python, same_as_stock, through, until

X = noise(50_021)
TAGS = [Tag(offset, "mark", offset) for offset in (0, 1, 20_000, len(X) - 1)]
TAPS = noise(31, np.float32, seed=1) / 6


def source(graph, **options):
    return graph.feed(X, tags=TAGS, **options)


def crossings(graph):
    """Returns what went up and came down, in streams as long as X."""
    return graph.counted("bytes_up") / X.nbytes, graph.counted("bytes_down") / X.nbytes


def test_a_stock_source_fans_out_to_twins_and_stock():
    def build(graph, ns):
        feed = source(graph)
        for reader in ns.conjugate_cc(), ns.multiply_const_cc(2j), ns.fir_filter_ccf(1, TAPS), blocks.conjugate_cc():
            graph.capture(feed, reader)

    assert crossings(same_as_stock(build)) == (1, 3)


def test_a_twin_fans_out_to_twins_and_stock():
    def build(graph, ns):
        first = graph.row(source(graph), ns.conjugate_cc())
        for reader in ns.multiply_const_cc(2j), ns.fir_filter_ccf(1, TAPS), blocks.conjugate_cc():
            graph.capture(first, reader)
        graph.capture(first)

    assert crossings(same_as_stock(build)) == (1, 3)


def test_a_stock_block_between_two_twins():
    def build(graph, ns):
        graph.capture(source(graph), ns.conjugate_cc(), blocks.add_const_cc(1), ns.multiply_const_cc(2j))

    assert crossings(same_as_stock(build)) == (2, 2)


@pytest.mark.parametrize(("arm", "crossed"), [("twin", 1), ("stock", 2)])
def test_a_diamond(arm, crossed):
    def build(graph, ns):
        top, bottom = graph.row(source(graph), ns.conjugate_cc()), ns.add_cc()
        graph.row(top, ns.fir_filter_ccf(1, TAPS), (bottom, 0))
        graph.row(top, (ns if arm == "twin" else blocks).multiply_const_cc(2j), (bottom, 1))
        graph.capture(bottom)

    assert crossings(same_as_stock(build)) == (crossed, crossed)


def test_a_diamond_with_one_arm_that_waits_for_a_long_block():
    def build(graph, ns):
        top, bottom = graph.row(source(graph), ns.conjugate_cc()), ns.add_cc()
        graph.row(top, ns.stream_to_vector(8, 4000), blocks.vector_to_stream(8, 4000), (bottom, 0))
        graph.row(top, (bottom, 1))
        graph.capture(bottom, blocks.head(8, 40_000))

    same_as_stock(build)


def test_a_diamond_of_vectors_has_the_slack_that_whole_pages_give_stock():
    # 64 KiB hold 8 of these, but the least buffer that is whole pages holds 64.
    def build(graph, ns):
        top, bottom = graph.row(graph.feed(noise(200_000)), ns.stream_to_vector(8, 1000)), ns.add_cc(1000)
        graph.row(top, ns.skiphead(8000, 40), (bottom, 0))
        graph.row(top, (bottom, 1))
        graph.capture(bottom, blocks.vector_to_stream(8, 1000))

    same_as_stock(build)


def test_a_stock_reader_of_vectors_may_wait_for_as_many_as_whole_pages_give_it():
    class Patient(gr.basic_block):
        def forecast(self, outputs, inputs):
            return [40]

        def general_work(self, inputs, outputs):
            outputs[0][0] = inputs[0][39, 0]
            self.consume_each(40)
            return 1

    def build(graph, ns):
        vectors = graph.row(ns.vector_source_c(noise(200_000), False, 1000), ns.multiply_const_cc(2j, 1000))
        graph.capture(vectors, Patient("patient", [(np.complex64, 1000)], [np.complex64]))

    assert same_as_stock(build).captures[0].count == 5


def test_a_diamond_has_the_slack_of_a_configured_buffer_size():
    script = """
        top, fork, join, sink = gr.top_block(), gocuda.conjugate_cc(), gocuda.add_cc(), blocks.vector_sink_c()
        top.connect(blocks.vector_source_c([1] * 200_000), fork, gocuda.skiphead(8, 100_000), join, sink)
        top.connect(fork, (join, 1))
        top.run()
        assert sink.data() == [2] * 100_000
    """
    python(script, GR_CONF_DEFAULT_BUFFER_SIZE=1 << 19)


@pytest.mark.parametrize("linked", [False, True])
def test_one_output_into_both_inputs(linked):
    def build(graph, ns):
        first, square = graph.row(source(graph), *[ns.conjugate_cc()] * linked), ns.multiply_cc()
        graph.row(first, (square, 0))
        graph.row(first, (square, 1))
        graph.capture(square)

    assert crossings(same_as_stock(build)) == (1, 1)


class Wrapped(gr.hier_block2):
    def __init__(self, *row):
        super().__init__("wrapped", gr.io_signature(1, 1, 8), gr.io_signature(1, 1, 8))
        self.row = row
        self.connect(self, *row, self)


def test_links_reach_into_nested_hier_blocks():
    def build(graph, ns):
        inner = Wrapped(ns.multiply_const_cc(2j), Wrapped(ns.fir_filter_ccf(1, TAPS)))
        graph.capture(source(graph), ns.conjugate_cc(), inner, ns.conjugate_cc())

    assert crossings(same_as_stock(build)) == (1, 1)


def test_two_top_blocks_run_at_once_and_end_apart():
    graphs = Graph(), Graph()
    for graph, k in zip(graphs, (2j, 3), strict=True):
        graph.capture(source(graph, gate=10_000), gocuda.conjugate_cc(), gocuda.multiply_const_cc(k))
        graph.start()
    until(lambda: all(graph.captures[0].count == 10_000 for graph in graphs))
    for graph, k in zip(graphs, (2j, 3), strict=True):
        assert_close(graph.finish().captures[0].samples, k * X.conj())


@pytest.mark.parametrize("count", [0, 1, 2, 3, len(TAPS) - 1])
def test_a_stream_shorter_than_the_taps(count):
    def build(graph, ns):
        graph.capture(graph.feed(X[:count], tags=TAGS), ns.conjugate_cc(), ns.fir_filter_ccf(1, TAPS))

    assert same_as_stock(build).captures[0].count == count


@pytest.mark.parametrize("device", ["cpu", "cpu:1"])
def test_a_twin_on_another_device_between_two_others(device):
    graph = Graph()
    row = gocuda.conjugate_cc(), gocuda.fir_filter_ccf(1, TAPS, device=device), gocuda.multiply_const_cc(2j)
    out = graph.capture(source(graph), *row)
    graph.run()
    assert_close(out.samples, 2j * ideal.fir(X.conj(), TAPS))
    assert out.tags == TAGS
    apart = device == "cpu:1" or not gocuda.stats()["device"].startswith("cpu")
    assert crossings(graph) == ((3, 3) if apart else (1, 1))
    assert f" on {device}" in Plan(row[1]).islands[0]


def test_a_reader_on_another_device_leaves_the_others_linked():
    graph, first = Graph(), gocuda.conjugate_cc()
    near = graph.capture(source(graph), first, gocuda.multiply_const_cc(2j))
    far = graph.capture(first, gocuda.multiply_const_cc(2j, device="cpu:1"))
    graph.run()
    assert_close(near.samples, 2j * X.conj())
    assert_close(far.samples, 2j * X.conj())
    assert crossings(graph) == (2, 3)


@pytest.mark.parametrize(
    "reader",
    [
        pytest.param(lambda: filter.fir_filter_ccf(1, [0] * 11_999 + [1]), id="history"),
        pytest.param(lambda: filter.fft_filter_ccf(1, [1] + [0] * 8999), id="output-multiple"),
        pytest.param(lambda: blocks.keep_m_in_n(8, 5, 20_000, 19_000), id="long-blocks"),
    ],
)
def test_a_stock_reader_that_needs_more_than_a_default_buffer(reader):
    def build(graph, ns):
        graph.capture(graph.feed(X), ns.conjugate_cc(), ns.multiply_const_cc(2j), reader())

    assert same_as_stock(build).captures[0].count > 0


def test_outputs_that_drain_at_different_speeds():
    graph, x = Graph(), noise(300_000)
    split = graph.row(graph.feed(x), gocuda.conjugate_cc(), gocuda.deinterleave(8))
    fast = graph.capture((split, 0))
    late = graph.capture((split, 1), gocuda.conjugate_cc(), stalled=True)
    slow = graph.capture((split, 2))
    slow.set_max_noutput_items(97)
    graph.start()
    until(lambda: fast.count > 0)
    time.sleep(0.1)
    late.stalled = False
    graph.wait()
    assert_close(np.stack([fast.samples, late.samples.conj(), slow.samples], axis=1).ravel(), x.conj())


def test_a_head_ends_an_endless_flowgraph():
    graph = Graph()
    first = graph.row(blocks.vector_source_c(X[:1000], True), gocuda.conjugate_cc())
    out = graph.capture(first, gocuda.multiply_const_cc(2j), blocks.head(8, 30_000))
    graph.run()
    assert_close(out.samples, 2j * np.tile(X[:1000].conj(), 30))


def test_a_long_row_of_twins():
    row = [gocuda.multiply_const_cc(1j) for _ in range(101)]
    assert_close(through(X, *row), 1j * X)


def test_a_twin_moves_to_another_flowgraph():
    def run(ns):
        shared, first, second = ns.iir_filter_ccf([1, 0.5], [1, 0.5]), Graph(), Graph()
        first.capture(source(first), ns.conjugate_cc(), shared)
        first.run().top.disconnect_all()
        second.capture(source(second), shared, ns.multiply_const_cc(2j))
        return second.run()

    assert_same(run(gocuda), run(stock.namespace))


@pytest.mark.parametrize("late", [0, 1])
def test_a_sink_takes_its_last_item_though_one_input_has_long_ended(late):
    graph, sink = Graph(), gocuda.null_sink(8)
    for port in range(2):
        graph.row(graph.feed(noise(100), gate=99 if port == late else 101), (sink, port))
    graph.start()
    until(lambda: sink.nitems_read(late) == 99)
    time.sleep(0.1)  # for the other feed to end
    graph.finish()
    assert sink.nitems_read(0) == sink.nitems_read(1) == 100
