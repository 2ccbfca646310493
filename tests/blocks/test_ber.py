"""The counter of bit errors."""

import numpy as np
import pytest
from gnuradio import gocuda

from harness import Graph, noise, until
from harness.codes import PIECES, STOCK, tests
from harness.interface import parameters

INTERVAL = 10_240


def compared(block, a, b, runs=1, **options):
    graph = Graph()
    graph.row(graph.feed(b, **options), (block, 1))
    capture = graph.capture(graph.feed(a, **options), block, dtype=np.float32)
    graph.run()
    for _ in range(runs - 1):
        graph.run_again()
    return capture.samples


def streams(count, share):
    """Returns bytes, the same with a share of their bits wrong, and the errors up to each."""
    wrong = np.random.default_rng(0).random((count, 8)) < share
    sent = noise(count, np.uint8)
    return sent, sent ^ np.packbits(wrong), wrong.sum(1).cumsum()


@tests("ber_bf")
@pytest.mark.parametrize("count", [1000, 3 * INTERVAL, 100_001])
@pytest.mark.usefixtures("each_layout")
def test_gives_the_rate_so_far_at_each_interval_and_at_the_end(count):
    assert parameters(gocuda.ber_bf) == parameters(STOCK.ber_bf)
    sent, got, errors = streams(count, 0.1)
    ends = np.append(np.arange(INTERVAL, count, INTERVAL), count)
    ours, theirs = gocuda.ber_bf(), STOCK.ber_bf()
    rates = compared(ours, sent, np.append(got, sent), pieces=PIECES)
    with np.errstate(divide="ignore"):
        so_far = np.log10(errors / (8 * np.arange(1, count + 1))).astype(np.float32)
    assert np.isin(rates, so_far).all() and np.isin(so_far[ends - 1], rates).all()
    assert rates[-1] == compared(theirs, sent, got)[-1]
    assert ours.total_errors() == theirs.total_errors() == errors[-1]


def test_a_stream_that_pauses_gets_its_rate_meanwhile():
    sent, got, errors = streams(1000, 0.1)
    graph, block = Graph(), gocuda.ber_bf()
    graph.row(graph.feed(got, gate=300), (block, 1))
    capture = graph.capture(graph.feed(sent, gate=300), block, dtype=np.float32)
    graph.start()
    until(lambda: capture.count and block.total_errors() == errors[299])
    graph.finish()
    assert np.float32(np.log10(errors[299] / 2400)) in capture.samples


def test_the_count_goes_on_in_the_next_run():
    sent, got, errors = streams(1000, 0.1)
    block = gocuda.ber_bf()
    first, second = compared(block, sent, got, runs=2)
    assert first == second and block.total_errors() == 2 * errors[-1]


def test_a_test_ends_an_endless_stream_once_it_has_enough_errors():
    sent, got, errors = streams(20 * INTERVAL, 1e-4)
    graph, block = Graph(), gocuda.ber_bf(True, 100)
    graph.row(gocuda.vector_source_b(got, True), (block, 1))
    capture = graph.capture(gocuda.vector_source_b(sent, True), block, dtype=np.float32)
    graph.run()
    ends = np.arange(first := np.argmax(errors >= 100) + 1, first + INTERVAL)
    (rate,) = capture.samples
    assert rate in np.log10(errors[ends - 1] / (8 * ends)).astype(np.float32)


@pytest.mark.parametrize(("share", "result"), [(1e-3, [-2]), (0, [])])
def test_a_test_ends_below_its_limit_only_after_an_error(share, result):
    sent, got, _ = streams(3 * INTERVAL, share)
    for namespace in gocuda, STOCK:
        assert compared(namespace.ber_bf(True, 10_000, -2), sent, got).tolist() == result
