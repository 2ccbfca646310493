"""Sums of products become a correlator, and the rows of a matrix a beamformer. Neither changes the streams."""

import itertools

import numpy as np
import pytest
from gnuradio import blocks, gocuda, gr

from harness import Graph, Plan, assert_close, debug, noise, slow, summing, until


def all_pairs(count):
    return list(itertools.combinations_with_replacement(range(count), 2))


def antennas(count, vlen, items):
    return [noise((items, vlen), seed=k) for k in range(count)]


def wire_pairs(graph, inputs, pairs, length, **options):
    vlen, feeds = inputs[0].shape[1], [graph.feed(rows, **options) for rows in inputs]
    for pair in pairs:
        product = gocuda.multiply_conjugate_cc(vlen)
        for port, antenna in enumerate(pair):
            graph.row(feeds[antenna], (product, port))
        graph.capture(product, gocuda.integrate_cc(length, vlen))
    return graph


def run_pairs(inputs, pairs, length, *flags, **options):
    with debug(*flags):
        return wire_pairs(Graph(), inputs, pairs, length, **options).run()


def assert_sums(graph, inputs, pairs, length):
    for (a, b), capture in zip(pairs, graph.captures, strict=True):
        items = min(len(inputs[a]), len(inputs[b])) // length * length
        products = inputs[a][:items].astype(complex) * inputs[b][:items].conj()
        expected = products.reshape(-1, length, products.shape[1]).sum(1)
        assert_close(capture.samples.reshape(expected.shape), expected, summing(length))


def joint_share(graph):
    return graph.counted("joint_outputs") / sum(capture.samples.size for capture in graph.captures)


def plan_of(graph):
    return Plan(graph.blocks[-2]).text


SOME = [(0, 1), (2, 0), (0, 2), (3, 3), (3, 1), (0, 1), (4, 2)]


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize(
    ("count", "pairs", "vlen", "length", "items"),
    [
        (5, SOME, 3, 500, 5300),
        slow(6, all_pairs(6), 256, 100, 420),
        slow(2, all_pairs(2), 1, 70_001, 150_000),
        slow(3, all_pairs(3), 2, 1, 3000),
        slow(66, [(k, (k + 1) % 66) for k in range(66)], 2, 40, 100),
    ],
)
def test_pairs_give_what_they_give_alone(count, pairs, vlen, length, items, room_for):
    room_for(count)
    inputs = antennas(count, vlen, items)
    alone = run_pairs(inputs, pairs, length, "norewrite")
    assert joint_share(alone) == 0 and "rewrite" not in plan_of(alone)
    assert_sums(alone, inputs, pairs, length)
    for pieces in None, [items // 3, 1, 77]:
        joined = run_pairs(inputs, pairs, length, "rewrite", pieces=pieces)
        assert_sums(joined, inputs, pairs, length)
        assert joint_share(joined) == 1
        assert f"rewrite  a correlator of {len(pairs)} baselines among {count} inputs" in plan_of(joined)


def test_many_pairs_join_by_themselves_and_a_few_do_not():
    # A sum of more input than a stage would otherwise hold.
    graph, vlen, length = Graph(), 1024, 5000
    patterns = [gocuda.vector_source_c(rows.ravel(), True, vlen) for rows in antennas(3, vlen, 10)]
    sources = [graph.row(pattern, gocuda.head(8 * vlen, length)) for pattern in patterns]
    for pair in all_pairs(3):
        product = gocuda.multiply_conjugate_cc(vlen)
        for port, antenna in enumerate(pair):
            graph.row(sources[antenna], (product, port))
        graph.capture(product, gocuda.integrate_cc(length, vlen))
    assert joint_share(graph.run()) == 1
    assert "rewrite" not in plan_of(run_pairs(antennas(4, 1, 100), [(0, 1), (0, 2), (0, 3)], 50))


@pytest.mark.usefixtures("each_layout")
def test_a_nan_spoils_only_its_own_pairs():
    inputs = antennas(5, 3, 5300)
    inputs[0][999, 2] = inputs[4][1000, 0] = np.nan
    assert_sums(run_pairs(inputs, SOME, 500, "rewrite"), inputs, SOME, 500)


@pytest.mark.usefixtures("each_layout")
def test_an_antenna_may_stall_or_end_alone():
    inputs = antennas(5, 3, 5300)
    inputs[3] = inputs[3][:4100]
    with debug("rewrite"):
        graph = wire_pairs(Graph(), inputs, SOME, 500)
        graph.feeds[4].gate = 1200
        for feed in graph.feeds:
            feed.set_min_output_buffer(0, 6000)
        graph.start()
    until(lambda: [capture.count for capture in graph.captures] == [10, 10, 10, 8, 8, 10, 2])
    assert_sums(graph.finish(), inputs, SOME, 500)
    assert joint_share(graph) == 1


def test_a_product_that_another_block_reads_stays_apart():
    inputs = antennas(5, 3, 5300)
    with debug("rewrite"):
        graph = wire_pairs(Graph(), inputs, SOME, 500)
        product, sink = graph.blocks[1], blocks.vector_sink_c(3)
        graph.top.connect(product, sink)
        graph.run()
    assert_sums(graph, inputs, SOME, 500)
    assert_close(np.complex64(sink.data()), (inputs[0] * inputs[1].conj()).ravel())
    assert f"a correlator of {len(SOME) - 1} baselines" in plan_of(graph)


def wire_beams(graph, weights, x, **options):
    make = gocuda.multiply_matrix_cc if x.dtype == np.complex64 else gocuda.multiply_matrix_ff
    block = make(weights.tolist(), gr.TPP_DONT)
    for port, row in enumerate(x):
        graph.row(graph.feed(row, **options), (block, port))
    for port in range(len(weights)):
        graph.capture((block, port), dtype=x.dtype.type)
    return block


def assert_beams(graph, expected, columns):
    assert_close([capture.samples for capture in graph.captures], expected, summing(columns))


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize(
    ("rows", "columns", "dtype"),
    [
        (9, 19, np.complex64),
        (7, 6, np.float32),
        slow(64, 64, np.complex64),
        slow(70, 3, np.complex64),
        slow(2, 1, np.complex64),
        slow(20, 33, np.float32),
    ],
)
def test_beams_give_what_they_give_alone(rows, columns, dtype, room_for):
    room_for(rows)
    weights, x = noise((rows, columns), dtype, seed=1), noise((columns, 2501), dtype)
    x[-1, 1000] = np.nan
    for flag, pieces in ("norewrite", None), ("rewrite", None), ("rewrite", [700, 1, 33]):
        with debug(flag):
            graph = Graph()
            block = wire_beams(graph, weights, x, pieces=pieces)
            graph.run()
        assert_beams(graph, weights.astype(np.result_type(dtype, float)) @ x, columns)
        assert joint_share(graph) == (flag == "rewrite")
        assert (f"a beamformer of {columns} inputs and {rows} beams" in Plan(block).text) == (flag == "rewrite")


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize(("rows", "columns"), [(9, 19), slow(64, 64)])
def test_new_weights_hold_from_their_item_and_compile_nothing(rows, columns, room_for):
    room_for(rows)
    weights, x = noise((3, rows, columns), seed=1), noise((columns, 3000))
    graph, edges = Graph(), [0, 1001, 1002, 3000]
    block = wire_beams(graph, weights[0], x, gate=0)
    graph.start()
    compiles = []
    for matrix, end in zip(weights, edges[1:], strict=True):
        block.set_A(matrix.tolist())
        for feed in graph.feeds:
            feed.gate = end
        until(lambda end=end: all(capture.count == end for capture in graph.captures))
        compiles.append(graph.counted("compiles"))
    graph.finish()
    parts = np.split(x.astype(complex), edges[1:-1], axis=1)
    assert_beams(graph, np.hstack([matrix @ part for matrix, part in zip(weights, parts, strict=True)]), columns)
    assert len(set(compiles)) == 1 and joint_share(graph) == 1


def test_weights_that_change_all_the_time_change_for_all_beams_at_once():
    x, graph = np.ones((8, 200_000), np.complex64), Graph()
    block = wire_beams(graph, np.ones((8, 8)), x, pieces=[5000])
    graph.start()
    gains = itertools.count(2)
    until(lambda: block.set_A(np.full((8, 8), next(gains)).tolist()) and graph.captures[0].count == x.shape[1])
    beams = np.array([capture.samples for capture in graph.wait().captures])
    assert (beams == beams[0]).all() and (beams.real % 8 == 0).all() and (np.diff(beams[0].real) >= 0).all()
    assert beams[0, -1] != beams[0, 0]


@pytest.mark.parametrize(("rows", "columns", "flags"), [(1, 8, ["rewrite"]), (2, 2, [])])
def test_one_row_or_a_small_matrix_still_fuses(rows, columns, flags):
    with debug(*flags):
        graph, block = Graph(), gocuda.multiply_matrix_cc(noise((rows, columns)).tolist())
        for port in range(columns):
            graph.row(graph.feed(noise(100)), (block, port))
        for port in range(rows):
            graph.capture((block, port), gocuda.complex_to_mag(), dtype=np.float32)
        graph.run()
    assert len(Plan(block).stages) == rows and "rewrite" not in Plan(block).text
