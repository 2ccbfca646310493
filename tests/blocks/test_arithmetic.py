"""The twins that compute each sample from those at the same index."""

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gocuda, gr

from harness import Graph, Tag, Tolerance, assert_close, call, constant, message, noise, slow, through, twin

REAL_FUNCTIONS = ["acos", "asin", "atan"]
FUNCTIONS = ["cos", "sin", "tan", "cosh", "sinh", "tanh", "exp", "log", "log10", "sqrt"]
TYPES = {"float": np.float32, "double": np.float64, "complex_float": np.complex64, "complex_double": np.complex128}


def matrix(seed):
    """A placeholder for two rows of three numbers of the variant's type, some of them zero."""
    return lambda types: (noise((2, 3), types.input, seed) * np.roll([[1, 0, 1], [1, 1, 0]], seed, 1)).tolist()


def rows_message(*rows):
    return message("set_A", pmt.make_tuple(*(pmt.make_tuple(*map(pmt.from_double, row)) for row in rows)))


def combined(block, *inputs):
    """Returns what a block makes of an array on each input."""
    graph = Graph()
    for port, items in enumerate(inputs):
        graph.row(graph.feed(items), (block, port))
    out = graph.capture(block, dtype=inputs[0].dtype.type)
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
test_abs = twin("abs_??", vlen=2).follows_stock(brief=True)

test_and = twin("and_??", vlen=2).follows_stock(inputs=3, brief=True)
test_or = twin("or_??").follows_stock(inputs=2, brief=True)
test_xor = twin("xor_??").follows_stock(inputs=3, brief=True)
test_not = twin("not_??", vlen=2).follows_stock(brief=True)
test_and_const = twin("and_const_??", k=constant()).follows_stock(changes=[call("set_k", constant(seed=2))])

test_max = twin("max_??", vlen=37).follows_stock(inputs=2, refuses={"vlen_out": 2})
test_min = twin("min_??", vlen=5).follows_stock(brief=True)
test_max_of_each = twin("max_ff", vlen=3, vlen_out=3).follows_stock(inputs=3, brief=True)
test_min_of_scalars = twin("min_ss", vlen=1).follows_stock(inputs=2, brief=True)
test_argmax = twin("argmax_?s", vlen=37).follows_stock(inputs=3, outputs=2, refuses={"vlen": 0})

test_multiply_matrix = twin("multiply_matrix_??", A=matrix(1), tag_propagation_policy=gr.TPP_CUSTOM).follows_stock(
    inputs=3,
    outputs=2,
    changes=[
        call("set_A", matrix(2)),
        call("set_A", [[1, 2], [3, 4], [5, 6]]),
        rows_message([0, 2, 3], [4, 0, 6]),
        rows_message([1, 2], [3, 4]),
    ],
    refuses={"A": [[]]},
)
test_multiply_matrix_to_all = twin("multiply_matrix_ff", A=matrix(1)).follows_stock(inputs=3, outputs=2, brief=True)

test_phase_shift = twin("phase_shift", shift=-100, is_radians=False).follows_stock(
    types="c", changes=[call("set_shift", 30), message("shift", pmt.from_double(45)), message("shift", ("any", 60.0))]
)
test_phase_shift_in_radians = twin("phase_shift", shift=2.5, is_radians=True).follows_stock(types="c", brief=True)
test_transcendental = twin("transcendental", name="cos", type="complex_float").follows_stock(
    types="c", brief=True, refuses={"name": "acos", "type": "int"}
)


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


@pytest.mark.parametrize("vlen", [1, 7, 100_003])
@pytest.mark.usefixtures("each_layout")
def test_extremes_pass_over_nan_and_take_the_first_of_equals(vlen):
    x = np.round(noise((2, 9, vlen), np.float32))
    x[0, ::2, 0] = np.nan
    assert_close(combined(gocuda.max_ff(vlen), *x), np.nanmax(x, axis=(0, 2)))
    assert_close(combined(gocuda.min_ff(vlen), *x), np.nanmin(x, axis=(0, 2)))

    graph, block = Graph(), gocuda.argmax_fs(vlen)
    for port in range(2):
        graph.row(graph.feed(x[port]), (block, port))
        graph.capture((block, port), dtype=np.int16)
    graph.run()
    places = np.nanargmax(x.transpose(1, 2, 0).reshape(9, -1), axis=1)
    assert_close([capture.samples for capture in graph.captures], np.int16(np.divmod(places, 2)))


def test_a_matrix_steers_tags_once_the_policy_is_custom():
    graph, block = Graph(), gocuda.multiply_matrix_ff([[0], [2]], gr.TPP_DONT)
    block.set_tag_propagation_policy(gr.TPP_CUSTOM)
    graph.row(graph.feed(noise(10, np.float32), tags=[Tag(3, "key", 1)]), block)
    captures = [graph.capture((block, port), dtype=np.float32) for port in range(2)]
    graph.run()
    assert [capture.tags for capture in captures] == [[], [Tag(3, "key", 1)]]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        (name, kind) if kind == "complex_float" or name in ("asin", "log10") else slow(name, kind)
        for kind in TYPES
        for name in FUNCTIONS + ([] if "complex" in kind else REAL_FUNCTIONS)
    ],
)
def test_each_function_is_that_of_stock(name, kind):
    dtype = TYPES[kind]
    x = np.concatenate([noise(500, dtype) * scale for scale in (1e-3, 1, 20)] + [dtype([-4, 50, -50])])
    actual, expected = (through(x, module.transcendental(name, kind), dtype=dtype) for module in (gocuda, blocks))
    # The logarithm of a magnitude near 1 is only as exact as that magnitude.
    size = np.maximum(np.nan_to_num(np.abs(expected)), 1 if "log" in name else 1e-30)
    assert_close(
        actual / size, expected / size, Tolerance(8 * np.finfo(dtype).eps, why="it is 8 roundings of the type")
    )


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("dtype", [np.complex64, slow(np.complex128)])
def test_each_part_is_stocks_where_a_sample_or_its_result_is_not_finite(name, dtype):
    largest = np.finfo(dtype).max
    sizes = [0, 1e-20, 1.5, 4, np.log(largest) + 1, np.log(largest) + 20, 3000, largest, np.inf]
    parts = np.array([*sizes, *np.negative(sizes), np.nan], np.finfo(dtype).dtype)
    x = np.stack(np.meshgrid(parts, parts), axis=-1).view(dtype).ravel()
    kind = next(kind for kind in TYPES if TYPES[kind] is dtype)
    actual, expected = (through(x, module.transcendental(name, kind), dtype=dtype) for module in (gocuda, blocks))
    # Beside a NaN, the sign of an infinity is left open.
    signed = ~np.isnan(expected)
    for ours, theirs in (actual.real, expected.real), (actual.imag, expected.imag):
        ours, theirs = (np.where(signed, part, np.abs(part))[~np.isnan(theirs)] for part in (ours, theirs))
        np.testing.assert_allclose(ours, theirs, rtol=8 * np.finfo(dtype).eps, atol=1e-30)
