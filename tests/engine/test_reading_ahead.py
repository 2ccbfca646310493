"""A loop frees a fast source's buffer while the device works on its last batch."""

import numpy as np
import pmt
import pytest
from gnuradio import blocks, digital, gocuda, gr

from harness import Graph, assert_same, debug, psk, slow

COUNT = 3_000_000


def timing_loop():
    loop = gocuda.symbol_sync_cc(digital.TED_GARDNER, 4, 0.045)
    loop.set_output_multiple(512)
    return loop


BLOCKS = {
    "costas": (lambda: gocuda.costas_loop_cc(0.0628, 4), "phase_est"),
    "timing": (timing_loop, "time_est"),
    "squelch": (lambda: gocuda.pwr_squelch_cc(-20, 0.1, 0, True), "at"),
}


@pytest.mark.parametrize("name", ["costas", "timing", slow("squelch")])
def test_tags_keep_their_items(name):
    (make, key), places = BLOCKS[name], range(1000, COUNT, 3001)
    x = (psk(COUNT, 4) * np.where(np.arange(COUNT) % 300_000 < 200_000, 1, 1e-3)).astype(np.complex64)
    tags = [gr.python_to_tag((at, pmt.intern(key), pmt.from_double(at % 19 / 10 - 0.9), pmt.PMT_F)) for at in places]

    def run(source, *flags):
        graph = Graph()
        graph.capture(source(x, False, 1, tags), make())
        with debug("serial", *flags):
            return graph.run()

    # Behind a twin there is no buffer to free.
    assert_same(run(blocks.vector_source_c, "wide"), run(gocuda.vector_source_c, "wide"))
