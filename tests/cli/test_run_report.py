"""The report at exit ranks the stock blocks that split islands, and says why each stayed stock."""

import textwrap

import pytest

from harness import python

# `between` runs 8-byte items through stock blocks that lie between two twins.
PRELUDE = """
from gnuradio import analog, digital, filter
import numpy as np
tb, alive = gr.top_block(), []

def named(alias, block):
    block.set_block_alias(alias)
    return block

def between(items, *stock):
    alive.extend(stock)
    source, sink = blocks.vector_source_c([1j] * items), blocks.vector_sink_c()
    tb.connect(source, gocuda.conjugate_cc(), *stock, gocuda.conjugate_cc(), sink)

def brake(alias):
    return named(alias, blocks.throttle(8, 1e9))
"""


def ranking(script):
    """Returns the lines under the heading, without their margins."""
    _, heading, lines = python(PRELUDE + textwrap.dedent(script)).partition("go up from them:\n")
    assert heading
    return [" ".join(line.split()) for line in lines.splitlines()]


def test_each_block_has_its_reason():
    lines = ranking("""
        class Own(gr.sync_block):
            def __init__(self):
                super().__init__("own", [np.complex64], [np.complex64])
            def work(self, inputs, outputs):
                outputs[0][:] = inputs[0]
                return len(outputs[0])
        early = named("early", filter.fir_filter_ccf(1, [1]))
        gocuda.enable(keep="add_const")
        class Doubler(blocks.multiply_const_cc): pass
        between(1000, brake("first"), named("mine", Own()), brake("second"))
        between(4000, early)
        between(2000, named("held", blocks.add_const_cc(1)), named("doubler", Doubler(2)))
        between(3000, named("plain", gocuda.stock.namespace.multiply_const_cc(1)))
        tb.run()
    """)
    assert lines == [
        "64 kB early: made before gocuda.enable()",
        "48 kB plain: made by C++ code, or through gocuda.stock",
        "32 kB held: kept, as asked",
        "doubler: Doubler is a subclass of it",
        "16 kB first, second: no twin",
        "mine: written in Python",
    ]


@pytest.mark.slow
def test_a_refusal_is_quoted_for_the_blocks_inside_a_hier_block():
    text = " ".join(
        ranking("""
        from gnuradio import fec
        gocuda.enable()
        code = gocuda.stock.namespace.repetition_encoder_make(80, 3)
        tb.connect(blocks.vector_source_b([1] * 800), blocks.not_bb(), fec.extended_encoder(code, None, "11"),
                   blocks.not_bb(), blocks.vector_sink_b())
        tb.run()
    """)
    )
    assert text.startswith(
        "3.2 kB fec_encoder0: inside fec.extended_encoder: gocuda.extended_encoder: encoder_obj_list"
    )


def test_like_places_share_an_entry_and_the_list_is_short():
    lines = ranking("""
        gocuda.enable()
        for _ in range(10):
            between(200, blocks.throttle(8, 1e9))
        for length in range(2, 9):
            between(1000 - 100 * length, *(brake(f"{length}{letter}") for letter in "abcdefgh"[:length]))
        between(1500, *(brake(letter) for letter in "abcdefghi"))
        tb.run()
    """)
    assert lines[0] == "32 kB in 10 places, such as"
    assert lines[2:4] == ["24 kB a, b, c, d, e, f, and 3 more: no twin", "12.8 kB 2a, 2b: no twin"]
    assert lines[7:] == ["14.4 kB in 3 more places"]


def test_only_the_last_run_and_only_blocks_between_twins_count():
    assert ranking("""
        source, middle = blocks.vector_source_c([1j] * 1000), brake("middle")
        gocuda.enable()
        tb.connect(source, brake("before"), blocks.conjugate_cc(), middle, blocks.keep_one_in_n(8, 2), brake("after"),
                   blocks.vector_sink_c())
        tb.connect(middle, brake("beside"), blocks.vector_sink_c())
        tb.run()
        source.rewind()
        tb.run()
    """) == ["16 kB middle: no twin"]
