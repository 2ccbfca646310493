"""The blocks that regroup items among streams and vectors."""

import pytest
from gnuradio import gocuda

from harness import Plan, noise, same_as_stock, twin

test_vector_to_stream = twin("vector_to_stream", itemsize=8, nitems_per_block=7).follows_stock(
    types="c", refuses={"nitems_per_block": 0}
)
test_stream_to_streams = twin("stream_to_streams", itemsize=4, nstreams=3).follows_stock(
    types="f", outputs=3, refuses={"nstreams": 0}
)
test_vector_to_streams = twin("vector_to_streams", itemsize=6, nstreams=3).follows_stock(types="s", outputs=3)
test_streams_to_stream = twin("streams_to_stream", itemsize=8, nstreams=3).follows_stock(types="c", inputs=3)
test_streams_to_vector = twin("streams_to_vector", itemsize=3, nstreams=2).follows_stock(types="b", inputs=2)
test_interleave = twin("interleave", itemsize=4).follows_stock(types="f", inputs=3, refuses={"blocksize": 0})
test_interleave_runs = twin("interleave", itemsize=6, blocksize=5).follows_stock(types="s", inputs=2, brief=True)


@pytest.mark.parametrize("crossed", [False, True])
@pytest.mark.parametrize("gatherer", ["streams_to_stream", "streams_to_vector"])
def test_gathering_what_was_dealt_costs_no_stage(gatherer, crossed):
    def build(graph, namespace):
        deal, gather = namespace.stream_to_streams(8, 8), getattr(namespace, gatherer)(8, 8)
        graph.row(graph.feed(noise(8000)), namespace.conjugate_cc(), deal)
        for port in range(8):
            graph.row((deal, port), (gather, 7 - port if crossed else port))
        graph.capture(gather)

    graph = same_as_stock(build)
    plan = Plan(*(block for block in graph.blocks if isinstance(block, gocuda.conjugate_cc)))
    # Outputs that are interleaved in another order do not restore the input, so they must be copied.
    assert len(plan.stages) == (2 if crossed else 1), plan


RESHAPERS = {
    "copy": lambda ns: [ns.copy(8)],
    "delay": lambda ns: [ns.delay(8, 100)],
    "skiphead": lambda ns: [ns.skiphead(8, 100)],
    "vectors": lambda ns: [ns.stream_to_vector(8, 16), ns.vector_to_stream(8, 16)],
    "keep_one_in_n": lambda ns: [ns.keep_one_in_n(8, 4)],
    "tags": lambda ns: [ns.tag_gate(8), ns.stream_to_tagged_stream(8, 1, 1000, "length")],
}


@pytest.mark.parametrize("name", RESHAPERS)
def test_reshaping_before_a_filter_costs_no_stage(name):
    def build(graph, ns):
        graph.capture(graph.feed(noise(8000)), ns.conjugate_cc(), *RESHAPERS[name](ns), ns.fir_filter_ccf(1, [1, 2, 3]))

    plan = Plan(same_as_stock(build).blocks[1])
    assert len(plan.stages) == 1, plan


def test_dealing_to_filters_costs_no_stage():
    def build(graph, ns):
        deal = graph.row(graph.feed(noise(8000)), ns.stream_to_streams(8, 4))
        for port in range(4):
            graph.capture((deal, port), ns.fir_filter_ccf(1, [1, 2, 3]))

    plan = Plan(same_as_stock(build).blocks[1])
    assert ["fir_filter" in stage for stage in plan.stages] == [True] * 4, plan
