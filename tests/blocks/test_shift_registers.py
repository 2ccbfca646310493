"""The multiplicative scramblers, the Galois source, and the correlator that flags access codes."""

import numpy as np
import pytest
from gnuradio import blocks, gocuda
from gnuradio.gocuda import stock

from harness import Graph, call, debug, noise, same_as_stock, through, twin, until

test_scrambler = twin("scrambler_bb", mask=0x8A, seed=0x7F, len=7).follows_stock(refuses={"len": 64, "seed": -1})
test_descrambler = twin("descrambler_bb", mask=0x21, seed=0x1234, len=16).follows_stock(refuses={"len": 64, "mask": -1})

WIDE = 0xFEDCBA9876543211
REGISTERS = [(0x21, 0, 16), (1, 1, 0), (0, 5, 3), (1 << 63 | 0x1B, WIDE, 63), (0x13, WIDE, 4), (WIDE, 2**64 - 3, 9)]


@pytest.mark.parametrize("flags", [[], ["wide"]], ids=["narrow", "wide"])
@pytest.mark.parametrize(("mask", "seed", "top"), REGISTERS)
@pytest.mark.parametrize("name", ["scrambler_bb", "descrambler_bb"])
def test_any_register_follows_stock_for_long(name, mask, seed, top, flags):
    data = noise(300_000, np.uint8)
    with debug(*flags):
        actual = through(data, getattr(gocuda, name)(mask, seed, top), dtype=np.uint8)
    assert np.array_equal(actual, through(data, stock.find(name)(mask, seed, top), dtype=np.uint8))


@pytest.mark.parametrize("name", ["scrambler_bb", "descrambler_bb"])
def test_a_wide_seed_leaves_over_several_runs(name):
    def build(graph, namespace):
        graph.capture(graph.feed(noise(23, np.uint8)), getattr(namespace, name)(WIDE, WIDE, 9), dtype=np.uint8)

    same_as_stock(build, drive=lambda graph: graph.run().run_again().run_again().run_again())


def test_the_descrambler_undoes_the_scrambler():
    bits = noise(50_000, np.uint8) & 1
    both = gocuda.scrambler_bb(0x21, 0, 16), gocuda.descrambler_bb(0x21, 0x1FFFF, 16)
    assert np.array_equal(through(bits, *both, dtype=np.uint8)[17:], bits[:-17])


test_glfsr = twin("glfsr_source_?", degree=9).follows_stock(inputs=0, refuses={"degree": 65, "seed": -1})
test_glfsr_once = twin("glfsr_source_?", degree=12, repeat=False, seed=77).follows_stock(inputs=0, brief=True)
test_glfsr_wide = twin("glfsr_source_b", degree=63, mask=0xD8 << 56, seed=WIDE).follows_stock(inputs=0, items=300_000)


def test_each_degree_has_stocks_polynomial_and_period():
    for degree in range(1, 33):
        ours, theirs = gocuda.glfsr_source_b(degree), stock.namespace.glfsr_source_b(degree)
        assert (ours.mask(), ours.period()) == (theirs.mask(), theirs.period())


def test_a_degree_above_32_needs_a_mask():
    assert gocuda.glfsr_source_b(64, mask=WIDE).period() == 2**64 - 1
    with pytest.raises(ValueError, match="unless a mask is given, got 33"):
        gocuda.glfsr_source_b(33)


def test_a_sequence_goes_on_after_a_restart():
    graph, source, head = Graph(), gocuda.glfsr_source_b(31), blocks.head(1, 1000)
    capture = graph.capture(source, head, dtype=np.uint8)
    graph.run()
    skipped = source.nitems_written(0)
    head.reset()
    graph.run()
    whole = Graph()
    expected = whole.capture(stock.namespace.glfsr_source_b(31), blocks.head(1, skipped + 1000), dtype=np.uint8)
    whole.run()
    assert np.array_equal(capture.samples[1000:], expected.samples[skipped:])


def test_a_single_period_is_not_given_again():
    def build(graph, namespace):
        graph.capture(namespace.glfsr_source_b(7, False), dtype=np.uint8)

    assert same_as_stock(build, drive=lambda graph: graph.run().run()).captures[0].count == 127


test_correlator = twin("correlate_access_code_bb", access_code="1011001", threshold=1).follows_stock(
    changes=[call("set_access_code", "110")], refuses={"threshold": -1, "access_code": "1" * 65}
)
test_longest_code = twin("correlate_access_code_bb", access_code="01101" * 12 + "0011", threshold=28).follows_stock(
    changes=[call("set_access_code", "1" * 65)], brief=True
)


def test_codes_that_were_found_before_a_change_are_still_flagged():
    def build(graph, namespace):
        correlator = namespace.correlate_access_code_bb("01" * 30, 29)
        graph.capture(graph.feed(noise(3000, np.uint8), gate=0), correlator, dtype=np.uint8)

    def drive(graph):
        graph.start()
        for gate, code in (1000, "1" * 55), (1007, "0" * 64), (1020, "10"):
            graph.feeds[0].gate = gate
            until(lambda gate=gate: graph.captures[0].count == gate)
            assert graph.blocks[1].set_access_code(code)
        graph.finish()

    same_as_stock(build, drive=drive)
