"""Tags that twins make cross links inside the engine, and must come out as if the scheduler had carried them."""

import numpy as np
import pytest
from gnuradio import gr

from harness import Tag, noise, same_as_stock


def marked(graph, ns):
    """Returns a row whose last block gives its own tags, beside those of the feed."""
    feed = graph.feed(noise(20_000, np.uint8), tags=[Tag(at, "fed", at, "feed") for at in range(0, 20_000, 999)])
    return graph.row(feed, ns.stream_to_tagged_stream(1, 1, 333, "made"), ns.uchar_to_float())


@pytest.mark.parametrize("delay", [0, 17])
@pytest.mark.parametrize("policy", [None, gr.TPP_ONE_TO_ONE, gr.TPP_DONT])
def test_they_follow_the_rate_the_policy_and_the_declared_delay(policy, delay):
    def build(graph, ns):
        decimator, last = ns.fir_filter_fff(6, [0.5, 0.25]), ns.multiply_const_ff(2)
        decimator.declare_sample_delay(delay)
        if policy is not None:
            decimator.set_tag_propagation_policy(policy)
        graph.capture(marked(graph, ns), decimator, ns.interp_fir_filter_fff(3, [1, 1, 1]), last, dtype=np.float32)

    assert bool(same_as_stock(build).captures[0].tags) == (policy != gr.TPP_DONT)


def test_each_reader_gets_them_once_where_the_host_reads_a_link_too():
    def build(graph, ns):
        fork, adder = marked(graph, ns), ns.add_ff()
        graph.capture(fork, dtype=np.float32)
        graph.row(fork, ns.stream_to_tagged_stream(4, 1, 500, "later"), ns.multiply_const_ff(2), (adder, 1))
        graph.capture(fork, adder, dtype=np.float32)

    same_as_stock(build)


@pytest.mark.parametrize("policy", [None, gr.TPP_DONT])
def test_a_block_that_moves_tags_itself_moves_them_too(policy):
    def build(graph, ns):
        repacker = ns.repack_bits_bb(8, 4)
        if policy is not None:
            repacker.set_tag_propagation_policy(policy)
        graph.capture(marked(graph, ns), ns.float_to_uchar(), repacker, ns.not_bb(), dtype=np.uint8)

    assert bool(same_as_stock(build).captures[0].tags) == (policy is None)


def test_they_keep_their_source():
    def build(graph, ns):
        finder = ns.correlate_access_code_tag_bb("10110011", 0, "sync")
        finder.set_block_alias(f"finder{len(aliases)}")
        aliases.append(finder.alias())
        graph.capture(graph.feed(noise(5000, np.uint8)), finder, ns.not_bb(), ns.not_bb(), dtype=np.uint8)

    aliases = []
    assert {tag.source for tag in same_as_stock(build).captures[0].tags} == {aliases[0]}


def test_a_packets_new_length_holds_over_one_that_came_from_the_host():
    def build(graph, ns):
        feed = graph.feed(noise(40), tags=[Tag(0, "frame", 40), Tag(1, "frame", 1)])
        allocator = ns.ofdm_carrier_allocator_cvc(4, [[1, 2, 3]], [[]], [[]], [], "frame")
        graph.capture(feed, allocator, ns.ofdm_cyclic_prefixer(4, 5, 0, "frame"))

    assert same_as_stock(build).captures[0].count == 14 * 5


def test_a_block_of_packets_copies_its_tags_under_any_policy():
    def build(graph, ns):
        block = ns.crc32_bb(False, "frame")
        assert block.tag_propagation_policy() == gr.TPP_DONT
        block.set_tag_propagation_policy(gr.TPP_DONT)
        tags = [Tag(0, "frame", 9), Tag(0, "tx_time", 1)]
        graph.capture(graph.feed(noise(9, np.uint8), tags=tags), block, dtype=np.uint8)

    assert len(same_as_stock(build).captures[0].tags) == 2
