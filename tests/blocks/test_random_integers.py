"""The source of uniform integers. Its samples are not stock's, so these tests hold it to the distribution."""

import numpy as np
import pytest
from gnuradio import blocks, gocuda

from harness import Graph, debug, twin

DTYPES = {"b": np.uint8, "s": np.int16, "i": np.int32}

test_interface = twin("random_uniform_source_?", minimum=-3, maximum=90, seed=5).has_stocks_interface(
    inputs=0, refuses={"maximum": -3}
)


def draw(letter, minimum, maximum, seed=1, count=100_000):
    graph, source = Graph(), getattr(gocuda, f"random_uniform_source_{letter}")(minimum, maximum, seed)
    out = graph.capture(source, blocks.head(np.dtype(DTYPES[letter]).itemsize, count), dtype=DTYPES[letter])
    graph.run()
    return out.samples.astype(np.int64)


def assert_even(bins, count):
    """Pearson's statistic lies within 4.5 deviations of its mean."""
    found, due = np.bincount(bins), len(bins) / count
    assert len(found) == count
    assert abs(((found - due) ** 2 / due).sum() - (count - 1)) < 4.5 * np.sqrt(2 * (count - 1))


@pytest.mark.parametrize(
    ("letter", "minimum", "maximum"), [("b", 0, 256), ("s", -700, 301), ("i", 2**31 - 50, 2**31 - 1)]
)
def test_each_number_is_as_likely(letter, minimum, maximum):
    assert_even(draw(letter, minimum, maximum) - minimum, maximum - minimum)


@pytest.mark.parametrize("maximum", [2**30, 2**31 - 1])
def test_a_wide_range_is_even_at_both_scales(maximum):
    x = draw("i", -(2**31), maximum) + 2**31
    assert_even(x * 96 // (maximum + 2**31), 96)
    assert_even(x % 96, 96)


def test_neighbours_are_independent():
    x = draw("b", 0, 8)
    assert_even(8 * x[::2] + x[1::2], 64)


def test_numbers_wrap_as_in_stock():
    assert set(draw("b", -1, 2)) == {255, 0, 1}
    assert set(draw("s", 7, 8)) == {7}


def test_a_seed_picks_one_stream_in_any_layout():
    first = draw("i", 0, 1000, seed=0)
    with debug("wide"):
        assert np.array_equal(draw("i", 0, 1000, seed=0), first)
    assert np.mean(draw("i", 0, 1000, seed=-1) == first) < 0.002
