"""The twins that compute each sample from those at the same index."""

import numpy as np
import pytest
from gnuradio import gocuda

from harness import Graph, assert_close, call, noise, through, twin


def combined(block, *inputs, dtype=None):
    """Returns what a block makes of an array on each input."""
    graph = Graph()
    for port, items in enumerate(inputs):
        graph.row(graph.feed(items), (block, port))
    out = graph.capture(block, dtype=dtype or inputs[0].dtype.type)
    graph.run()
    return out.samples


test_sub = twin("sub_??", vlen=2).follows_stock(inputs=3)
test_sub_of_one = twin("sub_ff").follows_stock(brief=True)
test_multiply_conjugate = twin("multiply_conjugate_cc", vlen=2).follows_stock(inputs=2, brief=True)
test_divide = twin("divide_[cf]?", vlen=2).follows_stock(inputs=3)
test_divide_ints = twin("divide_ii").follows_stock(inputs=2, brief=True)
# Few enough that no divisor is 0.
test_divide_shorts = twin("divide_ss").follows_stock(inputs=2, items=1009, brief=True)

test_rail = twin("rail_ff", lo=-0.5, hi=1.25).follows_stock(changes=[call("set_lo", 0.25), call("set_hi", -1.5)])


@pytest.mark.parametrize(("name", "dtype"), [("divide_ii", np.int32), ("divide_ss", np.int16)])
def test_integer_division_never_traps(name, dtype):
    lowest = np.iinfo(dtype).min
    rows = [(7, 0, 0), (0, 0, 0), (lowest, -1, lowest), (7, -1, -7), (-7, 2, -3), (7, -2, -3), (lowest, lowest, 1)]
    a, b, expected = np.array(rows * 20, dtype).T
    assert_close(combined(getattr(gocuda, name)(), a, b), expected)


def test_float_division_by_zero_is_infinite():
    actual = combined(gocuda.divide_ff(), np.float32([1, -1, 0]), np.zeros(3, np.float32))
    assert_close(actual, [np.inf, -np.inf, np.nan])


def test_rail_is_exact_at_any_size():
    x = np.append(noise(100, np.float32), np.float32([1e9, -1e9, np.inf, -np.inf, np.nan, 1e-20]))
    np.testing.assert_array_equal(through(x, gocuda.rail_ff(-1, 1), dtype=np.float32), np.clip(x, -1, 1))
