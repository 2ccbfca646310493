"""The twins that put a signal on a carrier."""

import math
from fractions import Fraction

import numpy as np
import pytest
from gnuradio import blocks, digital, gocuda

from harness import Graph, Tolerance, assert_close, call, debug, ideal, noise, slow, through, twin, until

DRIFT = {"rtol": 5e-4, "why": "stock's phase gathers a float32's rounding at every sample"}
SINE = {"rtol": 1e-5, "why": "stock's sine is a table"}

test_frequency_modulator = twin("frequency_modulator_fc", sensitivity=0.7).follows_stock(
    changes=[call("set_sensitivity", -0.1)], refuses={"sensitivity": math.inf}, **DRIFT
)
test_phase_modulator = twin("phase_modulator_fc", sensitivity=1.3).follows_stock(
    changes=[call("set_sensitivity", -0.1), call("set_phase", 2.0)]
)


def exact_steps(count):
    """Stock's VCO rounds every step but π times a power of two."""
    x = noise(count, np.float32)
    return (np.sign(x) * 2.0 ** -(noise(count, np.uint8, seed=1) % 12).astype(float)).astype(np.float32)


test_vco = twin("vco_c", sampling_rate=48e3, sensitivity=24e3 * math.pi, amplitude=2.5).follows_stock(
    exact_steps(10_007), types="fc", refuses={"sampling_rate": 0}, **SINE
)
test_real_vco = twin("vco_f", sampling_rate=8e3, sensitivity=-1e3 * math.pi, amplitude=0.5).follows_stock(
    exact_steps(10_007), brief=True, **SINE
)


@pytest.mark.parametrize("count", [500_000, slow(20_000_000)])
@pytest.mark.usefixtures("each_layout")
def test_frequency_modulator_does_not_drift(count):
    level = np.float32(0.9)
    actual = through(np.full(count, level), gocuda.frequency_modulator_fc(2.5))
    turns = Fraction(2.5 / (2 * math.pi)) * Fraction(float(level))
    assert_close(actual, ideal.oscillator(turns, 1 + np.arange(count)))


def test_frequency_modulator_gives_the_same_bits_in_any_pieces():
    x, graph = noise(100_000, np.float32), Graph()
    out = graph.capture(graph.feed(x, pieces=[1, 4099, 7, 257]), gocuda.frequency_modulator_fc(3))
    graph.run()
    with debug("wide"):
        assert np.array_equal(through(x, gocuda.frequency_modulator_fc(3)), out.samples)


def test_a_nan_spoils_no_later_phase():
    x = noise(100, np.float32)
    x[[10, 20]] = np.nan, np.inf
    clean = np.where(np.isfinite(x), x, 0).astype(float)
    assert_close(through(x, gocuda.frequency_modulator_fc(1)), np.exp(1j * np.cumsum(clean)))
    assert_close(through(x, gocuda.phase_modulator_fc(1)), np.where(np.isfinite(x), np.exp(1j * clean), np.nan))


def test_phase_modulator_is_precise_over_many_turns():
    x = 1e4 * noise(5000, np.float32)
    assert_close(through(x, gocuda.phase_modulator_fc(1.1)), np.exp(1.1j * x.astype(float)))


def test_phase_is_that_of_the_last_sample_until_it_is_set():
    graph, modulator = Graph(), gocuda.phase_modulator_fc(2)
    out = graph.capture(graph.feed(np.float32([1, 3, 5, 0]), gate=2), modulator)
    graph.start()
    until(lambda: out.count == 2)
    assert modulator.phase() == 6
    modulator.set_phase(-1)
    assert modulator.phase() == -1
    graph.finish()
    assert modulator.phase() == 0


@pytest.mark.usefixtures("each_layout")
def test_vco_stays_in_step_with_stock():
    x = exact_steps(2_000_000)
    assert_close(*(through(x, ns.vco_c(2, math.pi, 1)) for ns in (gocuda, blocks)), Tolerance(**SINE))


@pytest.mark.parametrize("hertz", [1, 0.02, -31_415_926])
@pytest.mark.usefixtures("each_layout")
def test_vco_has_the_frequency_asked_for(hertz):
    x = np.full(500_000, hertz, np.float32)
    actual = through(x, gocuda.vco_c(100e6, 2 * math.pi, 1))
    assert_close(actual, ideal.oscillator(Fraction(float(x[0])) / 100_000_000, np.arange(len(x))))


test_diff_encoder = twin("diff_encoder_bb", modulus=7).follows_stock(refuses={"modulus": 257})
test_nrzi_encoder = twin("diff_encoder_bb", modulus=2, coding=digital.DIFF_NRZI).follows_stock(
    refuses={"modulus": 4}, brief=True
)


@pytest.mark.parametrize("modulus", [2, 255, 256])
@pytest.mark.usefixtures("each_layout")
def test_diff_encoder_over_many_tiles(modulus):
    x = noise(1_500_000, np.uint8)
    assert_close(through(x, gocuda.diff_encoder_bb(modulus), dtype=np.uint8), np.cumsum(x) % modulus)
