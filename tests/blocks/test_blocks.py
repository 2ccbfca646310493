"""The twins of gnuradio.blocks."""

import math

import numpy as np
import pmt
import pytest
from gnuradio import analog, blocks, gocuda

from harness import (
    Graph,
    Tolerance,
    assert_close,
    call,
    constant,
    constants,
    ideal,
    message,
    noise,
    slow,
    through,
    twin,
)

SET_K = [call("set_k", constant(seed=2))]
SET_VECTOR = [call("set_k", constants(3, seed=2))]

test_add = twin("add_??", vlen=2).follows_stock(inputs=3, refuses={"vlen": 0})
test_multiply = twin("multiply_??").follows_stock(inputs=2)
test_add_of_one = twin("add_ff").follows_stock(inputs=1, brief=True)
test_add_const = twin("add_const_??", k=constant()).follows_stock(changes=SET_K)
test_add_const_vector = twin("add_const_v??", k=constants(3)).follows_stock(changes=SET_VECTOR, refuses={"k": []})
test_multiply_const = twin("multiply_const_??", k=constant(), vlen=2).follows_stock(changes=SET_K, lead="ss")
test_multiply_const_vector = twin("multiply_const_v??", k=constants(3)).follows_stock(changes=SET_VECTOR)
test_conjugate = twin("conjugate_cc").follows_stock()
test_complex_to_mag_squared = twin("complex_to_mag_squared", vlen=5).follows_stock(types="cf")
test_integrate = twin("integrate_??", decim=7, vlen=3).follows_stock(refuses={"decim": 0})

test_nlog10 = twin("nlog10_ff", n=10, vlen=2, k=-3).follows_stock(
    10 ** (3 * noise(10_006, np.float32)), atol=2e-4, why="stock's logarithm is a polynomial"
)

test_rotator = twin("rotator_cc", phase_inc=0.3, tag_inc_updates=True).follows_stock(
    items=2003,
    changes=[
        call("set_phase_inc", -1.1),
        message("cmd", {"inc": 0.7}),
        message("cmd", {"inc": 0.7, "offset": pmt.from_uint64(1500)}),
        message("cmd", {"inc": 0.7, "offset": pmt.from_uint64(10)}),
    ],
    refuses={"phase_inc": math.nan},
    rtol=2e-4,
    why="stock's phase is a float32 recurrence",
)

test_uchar_to_float = twin("uchar_to_float").follows_stock(types="bf")
test_float_to_complex = twin("float_to_complex", vlen=3).follows_stock(types="fc", inputs=2)
test_float_to_complex_of_one = twin("float_to_complex").follows_stock(types="fc", brief=True)
test_interleaved_short = twin("interleaved_short_to_complex", scale_factor=32767).follows_stock(
    types="sc", changes=[call("set_swap", True), call("set_scale_factor", 3.0)]
)
test_interleaved_short_pairs = twin("interleaved_short_to_complex", vector_input=True, swap=True).follows_stock(
    types="sc", brief=True
)
test_interleaved_char = twin("interleaved_char_to_complex", scale_factor=127).follows_stock(
    types="bc", changes=[call("set_scale_factor", 3.0)]
)
test_interleaved_char_pairs = twin("interleaved_char_to_complex", vector_input=True).follows_stock(
    types="bc", brief=True
)

test_deinterleave = twin("deinterleave", itemsize=4).follows_stock(types="f", outputs=3, refuses={"itemsize": 0})
test_deinterleave_runs = twin("deinterleave", itemsize=3, blocksize=5).follows_stock(types="b", outputs=2, brief=True)
test_stream_to_vector = twin("stream_to_vector", itemsize=8, nitems_per_block=7).follows_stock(types="c")
test_stream_to_vector_of_odd_items = twin("stream_to_vector", itemsize=6, nitems_per_block=4).follows_stock(
    types="s", brief=True
)


def test_add_runs_to_the_end_of_its_shortest_input():
    graph, adder = Graph(), gocuda.add_cc()
    long, short = noise(5000), noise(1003, seed=1)
    graph.row(graph.feed(long), (adder, 0))
    graph.row(graph.feed(short), (adder, 1))
    out = graph.capture(adder)
    graph.run()
    assert_close(out.samples, long[:1003] + short)


def test_nlog10_has_the_floor_of_stock():
    x = np.float32([0, -0.0, -1, 1e-45, 1e-38] * 16)
    expected = through(x, blocks.nlog10_ff(10), dtype=np.float32)
    assert_close(through(x, gocuda.nlog10_ff(10), dtype=np.float32), expected)


def test_nlog10_is_accurate_over_the_whole_range():
    x = np.concatenate([np.logspace(-37, 38, 5001), [np.inf, np.nan]]).astype(np.float32)
    assert_close(through(x, gocuda.nlog10_ff(10, 1, 2), dtype=np.float32), 10 * np.log10(x.astype(float)) + 2)


def test_nlog10_is_accurate_near_one():
    x = np.linspace(0.5, 2, 5001, dtype=np.float32)
    assert_close(through(x, gocuda.nlog10_ff(10), dtype=np.float32), 10 * np.log10(x.astype(float)))


@pytest.mark.parametrize("skipped", [20_000_000, slow(2**32 + 12_345)])
def test_rotator_neither_drifts_nor_grows_noisy(skipped):
    turns, count, graph = 0.1234567, 5000, Graph(seconds=60 + skipped / 1e7)
    ones = gocuda.sig_source_c(0, analog.GR_CONST_WAVE, 0, 1)
    rotator = gocuda.rotator_cc(2 * math.pi * turns)
    out = graph.capture(ones, rotator, blocks.skiphead(8, skipped), blocks.head(8, count))
    graph.run()
    rounded = Tolerance(atol=skipped * 3e-16, why="the increment is a float64, whose rounding adds up")
    assert_close(out.samples, ideal.oscillator(turns, skipped + np.arange(count)), rounded)


@pytest.mark.parametrize(
    ("decim", "vlen"), [(100, 4096), (100_003, 1), slow(1, 1), slow(2, 100_003), slow(1000, 33), slow(5, 31)]
)
@pytest.mark.usefixtures("each_layout")
def test_integrate_of_many_or_long_vectors(decim, vlen):
    # Sums of small whole numbers are exact in any order, so that one lost or repeated term shows.
    x = noise((3 * decim + decim // 2, vlen), np.int8).astype(np.float32) // 4
    expected = x[: 3 * decim].reshape(3, decim, vlen).sum(axis=1, dtype=float)
    actual = through(x, gocuda.integrate_ff(decim, vlen), dtype=np.float32)
    assert_close(actual.reshape(-1, vlen), expected, Tolerance(rtol=0))


@pytest.mark.usefixtures("each_layout")
def test_nan_spoils_only_its_own_sum():
    x = noise((700, 3))
    x[[6, 7, 350], [0, 1, 2]] = np.nan
    assert_close(through(x, gocuda.integrate_cc(7, 3)), through(x, blocks.integrate_cc(7, 3)))
