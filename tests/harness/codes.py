"""What the tests of the FEC API's codes have in common."""

import re

import numpy as np
from gnuradio import gocuda
from gnuradio.gocuda import stock

from . import Graph, Tag, noise, through
from .interface import parameters

STOCK = stock.namespace
PIECES = [1, 2, 7, 64, 257, 1021]
TAGS = [Tag(offset, "mark", offset, "feed") for offset in (0, 1, 5, 333, 1500)]


def tests(*names):
    """Marks a test as that of some twins."""
    return lambda test: setattr(test, "twins", names) or test


tests.__test__ = False


def bits(count, seed=0):
    return noise(count, np.uint8, seed) & 1


def encoded(data, code, namespace=STOCK):
    return through(data, namespace.encoder(code, 1, 1), dtype=np.uint8)


def decoded(symbols, code, namespace=gocuda, **options):
    return through(symbols, namespace.decoder(code, symbols.itemsize, 1, **options), dtype=np.uint8)


def received(symbols, decibels=5, rate=0.5, seed=1):
    """Returns symbols near ±1, at an Eb/N0. At 5 dB, 4% of them have the wrong sign."""
    sigma = (2 * rate * 10 ** (decibels / 10)) ** -0.5
    return (2.0 * symbols - 1 + sigma * noise(len(symbols), np.float32, seed)).astype(np.float32)


def run(namespace, make, items, tags=(), runs=1, **options):
    """Returns the capture of a block's output."""
    graph = Graph(late_tags=namespace is STOCK)
    block = make(namespace)
    capture = graph.capture(graph.feed(items, tags=tags, **options), block, dtype=np.uint8)
    graph.run()
    for _ in range(runs - 1):
        graph.run_again()
    capture.signer = block.alias()
    return capture


def length_tags(sizes, key="packet_len"):
    return [Tag(sum(sizes[:n]), key, size) for n, size in enumerate(sizes)]


def assert_as_stock(make, items, tags=TAGS):
    """Checks a block's samples and tags in two runs, with its input in odd pieces. Returns the samples."""
    ours, theirs = run(gocuda, make, items, tags, 2, pieces=PIECES), run(STOCK, make, items, tags, 2)
    assert theirs.samples.any()
    assert np.array_equal(ours.samples, theirs.samples)
    assert theirs.tags
    assert _plain(ours.tags) == _plain(theirs.tags)
    return ours.samples


def _plain(tags):
    """Leaves out the numbers of codes and the signatures of blocks."""
    return sorted((tag.offset, re.sub(r"-?\d+$", "", tag.key), tag.value) for tag in tags)


def assert_makes_stocks_object(name, *arguments):
    ours, theirs = (getattr(namespace, name).make(*arguments) for namespace in (gocuda, STOCK))
    assert type(ours) is type(theirs)
    assert (ours.get_input_size(), ours.get_output_size()) == (theirs.get_input_size(), theirs.get_output_size())
    names = [name for name, _ in parameters(getattr(gocuda, name).make)]
    assert names == re.findall(r"(\w+): \D", getattr(STOCK, name).make.__doc__.splitlines()[0])
