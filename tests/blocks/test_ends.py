"""The sources and sinks, apart from those of noise and of files."""

import numpy as np
import pmt
import pytest
from gnuradio import blocks, digital, gocuda, gr

from harness import Graph, assert_close, call, constants, noise, same_as_stock, twin, until


def tags(*offsets):
    values = [pmt.from_long(0), pmt.init_f32vector(2, [0.5, 0]), pmt.to_pmt({"a": (1j, "b")})]
    parts = zip(offsets, values, strict=False)
    return [gr.python_to_tag((offset, pmt.intern("key"), value, pmt.intern("me"))) for offset, value in parts]


test_vector_source = twin("vector_source_?", data=constants(4001)).follows_stock(
    inputs=0, lead="_c", changes=[call("set_data", constants(77)), call("set_repeat", True), call("rewind")]
)
test_vector_source_repeats = twin("vector_source_?", data=constants(3 * 61), repeat=True, vlen=3).follows_stock(
    inputs=0, brief=True, refuses={"vlen": 2}
)
test_probe_signal = twin("probe_signal_?").follows_stock(outputs=0, brief=True)
test_probe_signal_vector = twin("probe_signal_v?", size=3).follows_stock(outputs=0, brief=True, refuses={"size": 0})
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


@pytest.mark.parametrize("repeat", [False, True])
def test_vector_source_tags_each_pass(repeat):
    data, graphs = noise(100).tolist(), []
    for ns in gocuda, blocks:
        graph, sink = Graph(), blocks.vector_sink_c()
        graph.row(ns.vector_source_c(data, repeat, 1, tags(99, 0, 0)), blocks.head(8, 1050), sink)
        graph.run()
        graphs.append([(tag.offset, *map(str, (tag.key, tag.value, tag.srcid))) for tag in sink.tags()])
    assert graphs[0] == graphs[1]
    assert len(graphs[0]) == (32 if repeat else 3)


def test_vector_source_gives_tags_that_hold_objects():
    made = digital.constellation_bpsk().as_pmt(), pmt.from_long(5), digital.constellation_qpsk().as_pmt()
    given = [gr.python_to_tag((offset, pmt.intern("key"), value, pmt.PMT_F)) for offset, value in enumerate(made)]
    graph, source, sink = Graph(), gocuda.vector_source_f([1, 2, 3], False, 1, given[:2]), blocks.vector_sink_f()
    graph.row(source, sink)
    graph.run()
    source.set_data([1, 2, 3], given[2:])
    graph.run()
    assert [tag.offset for tag in sink.tags()] == [0, 1, 2]
    assert all(pmt.eqv(tag.value, value) for tag, value in zip(sink.tags(), made, strict=True))


def test_vector_source_keeps_its_place_until_it_is_sent_back():
    def drive(graph):
        source = graph.blocks[0]
        graph.run().run()
        source.rewind()
        graph.run()
        for data in [], [7, 8]:
            source.set_data(data)
            graph.run()

    graph = same_as_stock(lambda graph, ns: graph.capture(ns.vector_source_i([1, 2, 3]), dtype=np.int32), drive=drive)
    assert graph.captures[0].samples.tolist() == [1, 2, 3, 1, 2, 3, 7, 8]


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize("length", [1, 3, 255, 256, 16_385, 50_000])
def test_vector_source_repeats_a_list_of_any_length_into_its_neighbour(length):
    graph, data, count = Graph(), np.arange(length, dtype=np.int32), 120_001
    source = gocuda.vector_source_i(data, True)
    out = graph.capture(source, gocuda.add_const_ii(5), blocks.head(4, count), dtype=np.int32)
    graph.run()
    assert_close(out.samples, np.resize(data, count) + 5)


@pytest.mark.parametrize("vectors", [1, 5, 700])
def test_repeated_vectors_keep_in_step_with_a_constant_for_each_element(vectors):
    graph, data, k, count = Graph(), np.arange(48 * vectors, dtype=np.int32), np.arange(48, dtype=np.int32), 2001
    source = gocuda.vector_source_i(data, True, 48)
    out = graph.capture(source, gocuda.multiply_const_vii(k), blocks.head(4 * 48, count), dtype=np.int32)
    graph.run()
    assert_close(out.samples, np.resize(data, (count, 48)) * k)


def test_vector_source_changes_while_it_runs():
    graph, source = Graph(), gocuda.vector_source_i([1, 2, 3], True)
    out = graph.capture(source, dtype=np.int32, stalled=True)
    graph.start()
    until(lambda: source.nitems_written(0) > 0)
    source.set_data([7, 8, 9, 10, 11], tags(1))
    out.stalled = False
    until(lambda: out.tags)
    source.set_repeat(False)
    graph.wait()
    old = np.argmax(out.samples == 7)
    passes = (out.count - old) // 5
    assert_close(out.samples, np.concatenate([np.resize([1, 2, 3], old), np.tile([7, 8, 9, 10, 11], passes)]))
    assert [tag.offset for tag in out.tags] == list(range(old + 1, out.count, 5))


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize(("letter", "dtype"), [*zip("bsifc", ["u1", "i2", "i4", "f4", "c8"], strict=True)])
@pytest.mark.parametrize("size", [None, 300])
def test_a_probe_shows_the_latest_item_and_downloads_no_stream(letter, dtype, size):
    x = noise((1000, size) if size else 1000, dtype)
    probe = getattr(gocuda, f"probe_signal_v{letter}")(size) if size else getattr(gocuda, f"probe_signal_{letter}")()
    graph = Graph()
    graph.row(graph.feed(x, gate=600), gocuda.copy(x[0].nbytes), probe)
    graph.start()
    until(lambda: probe.nitems_read(0) == 600)
    assert probe.level() == x[599].tolist()
    graph.finish()
    assert probe.level() == x[-1].tolist()
    assert graph.counted("bytes_down") == 0
