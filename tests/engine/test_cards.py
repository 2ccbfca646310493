"""Flowgraphs across several GPUs, simulated by logical devices on the one device that the suite runs on."""

import numpy as np
import pytest
from gnuradio import gocuda

from harness import Graph, Plan, Tag, assert_close, ideal, noise, until

X = noise(200_003)
TAGS = [Tag(offset, "mark", offset) for offset in (0, 70_000, len(X) - 1)]
TAPS = noise(31, np.float32, seed=1) / 6


def card(part):
    back_end, _, number = gocuda.stats()["device"].partition(":")
    return f"{back_end}:{number.partition('.')[0] or 0}.{part}"


def crossings(graph):
    return graph.counted("bytes_up") / X.nbytes, graph.counted("bytes_down") / X.nbytes


def test_a_stream_comes_down_once_and_goes_up_once_to_each_other_card():
    graph, first = Graph(), gocuda.conjugate_cc(device=card(1))
    graph.row(graph.feed(X, tags=TAGS), first)
    readers = [gocuda.fir_filter_ccf(1, TAPS, device=card(part)) for part in (1, 2, 2, 3)]
    captures = [graph.capture(first, reader) for reader in readers]
    graph.run()
    for capture in captures:
        assert_close(capture.samples, ideal.fir(X.conj(), TAPS))
        assert capture.tags == TAGS
    assert crossings(graph) == (1 + 2, 1 + 4)
    assert [line.split()[3] for line in Plan(first, *readers).islands] == [card(1), card(2), card(3)]


@pytest.mark.parametrize("vector", [1, 32768])
def test_a_branch_through_another_card_meets_its_own_again(vector):
    graph, first, add = Graph(), gocuda.conjugate_cc(device=card(1)), gocuda.add_cc(device=card(1))
    away = gocuda.stream_to_vector(8, vector, device=card(2)), gocuda.vector_to_stream(8, vector, device=card(2))
    graph.row(graph.feed(X), first, *away, add)
    graph.row(first, (add, 1))
    capture = graph.capture(add)
    graph.run()
    assert_close(capture.samples, 2 * X[: len(X) // vector * vector].conj())


def test_a_card_goes_on_with_a_buffer_that_another_has_let_go():
    """The writer's island ends and unpins before the reader has uploaded the tail. The next run pins again."""
    graph, items = Graph(), X[:4000]
    writer, reader = gocuda.conjugate_cc(device=card(1)), gocuda.repeat(8, 50, device=card(2))
    feed = graph.feed(items)
    capture = graph.capture(feed, writer, reader)
    for _ in range(2):
        feed.rewind()
        capture.stalled = True
        graph.start()
        until(lambda: writer.nitems_written(0) == len(items))
        capture.stalled = False
        graph.wait()
    assert_close(capture.samples, np.tile(np.repeat(items.conj(), 50), 2))
