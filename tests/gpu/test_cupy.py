"""gocuda.array_block with CuPy."""

import contextlib

import cupy
import numpy as np
import pytest
from gnuradio import gocuda

from harness import Graph, assert_close, noise, python, through
from harness.manual import examples

X = noise(1_000_003)
# Keeps a stream busy for about a millisecond, so that outputs which nobody waited for would be read too early.
DAWDLE = cupy.RawKernel(
    'extern "C" __global__ void dawdle() { for (long long t = clock64(); clock64() - t < 2000000;); }', "dawdle"
)


@pytest.mark.parametrize("take", [cupy.from_dlpack, cupy.asarray], ids=["dlpack", "interface"])
@pytest.mark.parametrize("own_stream", [False, True])
def test_works_in_place_on_any_stream(take, own_stream):
    def work(inputs, outputs):
        with cupy.cuda.Stream(non_blocking=True) if own_stream else contextlib.nullcontext():
            x, y, size = take(inputs[0]), take(outputs[0]), take(outputs[1])
            assert (x.shape, x.dtype, size.dtype) == (inputs[0].shape, np.complex64, np.float32)
            DAWDLE((1,), (1,), ())
            cupy.multiply(x, 2, out=y)
            cupy.absolute(x, out=size)

    graph, block = Graph(), gocuda.array_block([complex], [complex, float], work)
    y = graph.capture(graph.feed(X), gocuda.add_const_cc(1), block, gocuda.conjugate_cc())
    size = graph.capture((block, 1), dtype=np.float32)
    graph.run()
    assert_close(y.samples, np.conj(2 * (X + 1)))
    assert_close(size.samples, abs(X + 1))
    assert (graph.counted("bytes_up"), graph.counted("bytes_down")) == (X.nbytes, X.nbytes * 3 // 2)


def test_arrays_that_are_kept_outlast_the_run():
    graph, kept = Graph(), []
    graph.row(graph.feed(X), gocuda.array_block([complex], [], lambda x, _: kept.append(cupy.from_dlpack(x[0]))))
    graph.run()
    through(X, gocuda.add_const_cc(1))  # takes memory that the first run has freed
    assert_close(np.concatenate([part.get() for part in kept]), X)


def test_the_process_exits_while_it_runs():
    output = python("""
        import cupy, threading
        began, kept = threading.Event(), []
        def work(inputs, outputs):
            kept[:] = map(cupy.from_dlpack, inputs + outputs)
            kept[1][:] = kept[0] + 1
            began.set()
        top = gr.top_block()
        top.connect(blocks.null_source(4), gocuda.array_block([float], [float], work), blocks.null_sink(4))
        top.start()
        assert began.wait(40), gocuda.errors()
    """)
    assert "Traceback" not in output


def test_the_manuals_example():
    rows, block = noise((5003, 64)), examples("kernels.md", lambda text: "cupy" in text)["analyser"]
    assert_close(through(rows, block, dtype=np.float32), abs(np.fft.fft(rows.astype(complex))))
