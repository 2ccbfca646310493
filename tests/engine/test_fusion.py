"""Neighbours share kernels, uploads and launches, and the samples do not show it."""

import numpy as np
import pytest
from gnuradio import gocuda
from gnuradio.gocuda.cli.bench import workloads

from harness import Graph, Plan, Tolerance, assert_close, debug, fm_tone, noise, same_as_stock, slow, until

X = noise(100_003)
TAPS = noise(31, np.float32, seed=1) / 6


def run_workload(name, x, namespace=gocuda):
    """Returns the flowgraph after its run, and the blocks between its ends."""
    graph, workload = Graph(), workloads.WORKLOADS[name]
    (last,) = workload.build(graph.row, namespace, graph.feed(x))
    graph.capture(last, dtype=workload.output)
    return graph.run(), graph.blocks[1:-1]


def ideal_chain(x):
    return 10 * np.log10(3 * abs(2 * (x.astype(complex) * np.complex64(0.5 + 0.1j) + np.float32(0.01))) ** 2)


def test_the_chain_is_one_stage_between_one_upload_and_one_download():
    graph, twins = run_workload("chain", X)
    assert_close(graph.captures[0].samples, ideal_chain(X))
    assert (graph.counted("bytes_up"), graph.counted("bytes_down")) == (8 * len(X), 4 * len(X))
    plan = Plan(*twins)
    assert [len(lines) for lines in (plan.islands, plan.ups, plan.stages, plan.downs)] == [1, 1, 1, 1], plan
    assert all(twin.alias() in plan.stages[0] for twin in twins), plan
    assert plan.text.strip() in gocuda.explain()


@pytest.mark.parametrize(("flags", "launches"), [([], 1), (["sync"], 1), (["nofuse"], 8)])
def test_one_batch_through_the_chain_is_one_launch_a_stage(flags, launches):
    x = np.complex64([3 + 4j])
    with debug(*flags):
        graph, twins = run_workload("chain", x)
    assert_close(graph.captures[0].samples, ideal_chain(x))
    assert graph.counted("launches") == len(Plan(*twins).stages) == launches
    assert (graph.counted("bytes_up"), graph.counted("bytes_down")) == (8, 4)


@pytest.mark.parametrize(
    ("name", "x"), [("wbfm", fm_tone(400_000) ** 0.01), ("spectrum", noise(4096 * 201))], ids=["wbfm", "spectrum"]
)
@pytest.mark.usefixtures("each_layout")
def test_a_workload_gives_the_same_stream_fused_and_unfused(name, x):
    x = x * np.exp(2j * np.pi * 1.3 / 19.2 * np.arange(len(x))).astype(np.complex64)
    fused, _ = run_workload(name, x)
    out = fused.captures[0].samples
    assert (fused.counted("bytes_up"), fused.counted("bytes_down")) == (x.nbytes, out.nbytes)
    with debug("nofuse"):
        unfused, _ = run_workload(name, x)
    assert out.any()
    assert_close(out, unfused.captures[0].samples)


@pytest.mark.parametrize(
    "middle",
    [
        pytest.param(lambda ns: ns.fir_filter_ccf(3, TAPS), id="fir"),
        pytest.param(lambda ns: ns.integrate_cc(7), id="integrate"),
    ],
)
@pytest.mark.usefixtures("each_layout")
def test_pointwise_twins_fold_into_the_block_between_them(middle):
    def build(graph, ns):
        before, after = (ns.add_const_cc(1), ns.conjugate_cc()), (ns.complex_to_mag_squared(), ns.add_const_ff(1))
        graph.capture(graph.feed(X), *before, middle(ns), *after, dtype=np.float32)

    plan = Plan(*same_as_stock(build).blocks[1:-1])
    assert len(plan.stages) == 1, plan


@pytest.mark.usefixtures("each_layout")
def test_history_through_a_row_of_filters():
    def build(graph, ns):
        row = ns.add_const_cc(1), ns.fir_filter_ccf(3, TAPS), ns.add_const_cc(1), ns.fir_filter_ccf(3, TAPS)
        graph.capture(graph.feed(X, pieces=[1, 5, 30, 2000, 17, 9001]), *row)

    same_as_stock(build)


def test_a_large_decimation_behind_a_link():
    def build(graph, ns):
        x = np.ones(3_100_000, np.complex64)
        graph.capture(graph.feed(x), ns.conjugate_cc(), ns.integrate_cc(1000), ns.integrate_cc(1000))

    assert same_as_stock(build, Tolerance(rtol=0)).captures[0].count == 3


def receive(offsets):
    """Returns a flowgraph that has received stations piece by piece, so that batches do not depend on speed."""
    graph, piece, pieces = Graph(), 4000, 25
    feed = graph.feed(fm_tone(piece * pieces), gate=0)
    for offset in offsets:
        tuner = gocuda.freq_xlating_fir_filter_ccf(4, np.hanning(31), offset, 768e3)
        graph.capture(feed, tuner, gocuda.wfm_rcv(192e3, 4), dtype=np.float32)
    graph.start()
    for _ in range(pieces):
        feed.gate += piece
        until(lambda: all(capture.count == feed.gate // 16 for capture in graph.captures))
    return graph.finish()


def test_eight_like_stations_share_one_upload_and_their_launches():
    offsets = 1e3 * np.arange(8)
    one = receive(offsets[5:6])
    uploaded, launches = one.counted("bytes_up"), one.counted("launches")
    eight = receive(offsets)
    assert_close(eight.captures[5].samples, one.captures[0].samples)
    assert len({capture.samples.tobytes() for capture in eight.captures}) == 8
    assert eight.counted("bytes_up") == uploaded
    # Each station has its own threads, and a late one misses a launch. Unshared, there would be 8 times as many.
    assert eight.counted("launches") <= 4 * launches


@pytest.mark.parametrize("count", [20, slow(256)])
@pytest.mark.usefixtures("many_buffers")
def test_many_stations_come_down_together_and_each_gets_its_own_audio(count):
    offsets = 100.0 * np.arange(count)
    many = receive(offsets)
    assert many.counted("bytes_down") == sum(capture.samples.nbytes for capture in many.captures)
    for k in 0, 7, count - 1:
        assert_close(many.captures[k].samples, receive(offsets[k : k + 1]).captures[0].samples)


def test_a_fused_filter_keeps_its_state_for_a_second_run():
    def build(graph, ns):
        # In its small calls the last block lags behind, so the filter stops before its stage has run to the end.
        last = ns.multiply_const_cc(2)
        last.set_max_noutput_items(7)
        graph.capture(graph.feed(X[:3000]), ns.single_pole_iir_filter_cc(0.01), last)

    same_as_stock(build, drive=lambda graph: graph.run().run_again())
