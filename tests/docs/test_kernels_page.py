"""The examples of "Writing kernels". Those that need a GPU are tested in gpu/."""

import numpy as np
import pytest

from harness import Graph, assert_close, noise, through
from harness.manual import examples

X = noise(5003)


@pytest.fixture(scope="module")
def page():
    return examples("kernels.md", lambda text: "cuda_kernel" not in text and "cupy" not in text)


def test_amplifier(page):
    assert_close(through(X, page["amplifier"]), X / 2)


def test_limiter(page):
    graph = Graph()
    limited = graph.capture(graph.feed(X), page["limiter"])
    clipped = graph.capture((page["limiter"], 1), dtype=np.uint8)
    graph.run()
    assert_close(limited.samples, X / np.maximum(abs(X), 1))
    assert_close(clipped.samples, abs(X) > 1)


def test_median(page):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(X.real, (2, 0)), 3)
    assert_close(through(X.real, page["median"], dtype=np.float32), np.median(windows, axis=1))


def test_envelope(page):
    peak = 0
    expected = [peak := max(size, 0.9 * peak) for size in abs(X).tolist()]
    assert_close(through(X, page["envelope"], dtype=np.float32), expected)


def test_meter(page):
    graph = Graph()
    graph.row(graph.feed(np.arange(1000, dtype=np.float32)), page["meter"])
    graph.run()
    assert page["meter"].total == 499_500
