"""What the tests of feedback loops share."""

import numpy as np
from gnuradio import gocuda
from gnuradio.gocuda import stock

from .changes import call
from .compare import Tolerance, assert_close
from .graph import same_as_stock, through, until

SEAMS = {"rtol": 5e-5, "why": "seams agree to 2e-5, and feedback carries rounding along"}
LOOP = Tolerance(**SEAMS)
BAD_SAMPLES = [np.nan, np.inf, 3e38]
# The setters of stock's control_loop: those of its gains, and those of its state.
GAINS = [call("set_loop_bandwidth", 0.03), call("set_damping_factor", 1)]
STATES = [call("set_phase", 8), call("set_frequency", 0.02), call("advance_loop", 0.5)]


def with_buffers(items, *blocks):
    """Gives blocks output buffers of `items`, so that batches are large from the start."""
    for block in blocks:
        block.set_min_output_buffer(0, items)
    return blocks


def vs_stock(make, x, tolerance=LOOP, dtype=np.complex64, **options):
    """Checks that the block `make(namespace)` gives stock's stream for x. Returns the twin's flowgraph."""

    def build(graph, ns):
        graph.capture(*with_buffers(len(x) + 1, graph.feed(x, gate=0, **options), make(ns)), dtype=dtype)

    return same_as_stock(build, tolerance, lambda graph: _in_doubling_batches(graph, len(x)))


def _in_doubling_batches(graph, items):
    """Feeds ever larger batches, since a loop adapts its warm-up after each. It may hold a few items back."""
    feed, loop = graph.start().blocks[:2]
    feed.gate, before = 8192, 0

    def work():
        return graph.counted("launches") + graph.counted("loop_steps")

    while feed.gate < items:
        until(lambda: loop.nitems_read(0) > feed.gate - 100)
        # Items that a twin has consumed may still wait for more to join their batch.
        if hasattr(loop, "stock"):
            until(lambda before=before: work() > before)
            before = work()
        feed.gate *= 2
    graph.finish()


def serial_fraction(graph):
    return graph.counted("serial_steps") / graph.counted("loop_steps")


def impaired(signal):
    """Takes `signal(count)` through a step in frequency, a fade, exact zeros, and a return at another level."""
    x = signal(200_000)
    x[40_000:] *= np.exp(0.01j * np.arange(160_000))
    x[80_000:100_000] *= 1 - 0.9 * np.hanning(20_000)
    x[120_000:135_000] = 0
    x[160_000:] *= 3
    return x


def with_bad_sample(make, x, bad_sample, tolerance=LOOP, dtype=np.complex64):
    """Returns a twin's output when sample 9000 is replaced. Checks its length, and that it is stock's until then."""
    expected = through(x[:9000], make(stock.namespace), dtype=dtype)
    x = x.copy()
    x[9000] = bad_sample
    y = through(x, make(gocuda), dtype=dtype)
    assert len(y) == len(x)
    assert_close(y[:9000], expected, tolerance)
    return y
