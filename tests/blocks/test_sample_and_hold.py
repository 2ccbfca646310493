"""sample_and_hold, with holds from one item to many of a GPU's tiles."""

import numpy as np
import pytest
from gnuradio import gocuda

from harness import Graph, debug, noise, twin


def control(count):
    """Returns bytes that are mostly 0, also at both ends. The fused check adds 3, which makes 253 its 0."""
    ctrl = np.random.default_rng(0).choice(np.uint8([0, 1, 128, 253]), count, p=[0.7, 0.05, 0.05, 0.2])
    ctrl[:5] = ctrl[-5:] = 0
    return ctrl


test_sample_and_hold = twin("sample_and_hold_??").follows_stock(
    inputs=2, controls={1: control(10_007)}, lead="ff", rtol=0
)


@pytest.mark.parametrize("flags", [[], ["wide"]], ids=["native", "wide"])
def test_sample_and_hold_keeps_every_bit_however_long(flags):
    bits, ctrl = noise(200_003, np.uint32), control(200_003)
    for at, special in enumerate([0, 0x80000000, 0x00000001, 0x7F800001, 0xFFC12345], 1):
        start = at * 30_000
        bits[start], ctrl[start], ctrl[start + 1 : start + 25_000] = special, 1, 0
    graph, block = Graph(), gocuda.sample_and_hold_ff()
    graph.row(graph.feed(ctrl), (block, 1))
    capture = graph.capture(graph.feed(bits.view(np.float32)), block, dtype=np.uint32)
    with debug(*flags):
        graph.run()
    latest = np.maximum.accumulate(np.where(ctrl, np.arange(len(ctrl)), -1))
    assert capture.samples.tobytes() == np.append(bits, np.uint32(0))[latest].tobytes()
