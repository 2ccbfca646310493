"""gocuda.cuda_kernel on a GPU."""

import numpy as np
import pytest
from gnuradio import gocuda

from harness import Graph, Plan, assert_close, noise, through, until
from harness.manual import examples

X = noise(300_007)
MIX = """
extern "C" __global__ void mix(int n, const float2 *x, const short *w, float2 *y, int *place, float2 gain,
                               const float *h, long long first) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    y[i] = make_float2(x[i].x * gain.x - x[i].y * gain.y + h[2], x[i].x * gain.y + x[i].y * gain.x);
    place[i] = first + i + w[i];
  }
}"""


@pytest.mark.parametrize("launch", [{}, {"blocks": 3, "threads": 96}, {"items_per_block": 1000}])
def test_ports_params_and_setters_inside_an_island(launch):
    inputs, outputs = {"x": complex, "w": np.int16}, {"y": complex, "place": int}
    block = gocuda.cuda_kernel(MIX, inputs, outputs, {"gain": 2j, "h": [0.0, 0.0, 1.0]}, **launch)
    graph, w = Graph(), noise(len(X), np.int16)
    y = graph.capture(graph.feed(X, gate=1001), gocuda.add_const_cc(1), block, gocuda.conjugate_cc())
    graph.row(graph.feed(w), (block, 1))
    places = graph.capture((block, 1), dtype=np.int32)
    graph.start()
    until(lambda: y.count == 1001)
    compiles = graph.counted("compiles")
    block.set_gain(3)
    graph.finish()
    gains = np.where(np.arange(len(X)) < 1001, 2j, 3)
    assert_close(y.samples, np.conj((X + 1) * gains + 1))
    assert_close(places.samples, np.arange(len(X)) + w)
    assert (graph.counted("compiles"), graph.counted("bytes_up")) == (compiles, X.nbytes + w.nbytes)
    assert sum(stage.endswith("(CUDA)") for stage in Plan(block).stages) == 1


def test_dynamic_shared_memory_over_whole_multiples():
    source = """__global__ void flip(const float *x, float *y) {
      extern __shared__ float row[];
      long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
      row[threadIdx.x] = x[i];
      __syncthreads();
      y[i] = row[blockDim.x - 1 - threadIdx.x];
    }"""
    block = gocuda.cuda_kernel(source, {"x": float}, {"y": float}, threads=128, multiple=128, shared_bytes=512)
    whole = X.real[: len(X) // 128 * 128]
    assert_close(through(X.real, block, dtype=np.float32), whole.reshape(-1, 128)[:, ::-1].ravel())


def test_a_mistake_is_shown_on_its_line():
    with pytest.raises(ValueError, match=r'^gocuda\.cuda_kernel: line 2: identifier "z" is undefined\n    \*y = z;'):
        gocuda.cuda_kernel("__global__ void f(float *y) {\n  *y = z;\n}", {}, {"y": float})


def test_the_manuals_example():
    rows, block = noise((5003, 32)), examples("kernels.md", lambda text: "cuda_kernel" in text)["energy"]
    assert_close(through(rows, block, dtype=np.float32), 0.5 * (abs(rows.astype(complex)) ** 2).sum(axis=1))
