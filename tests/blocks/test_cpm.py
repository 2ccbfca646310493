"""The continuous phase modulators."""

import math
from fractions import Fraction

import numpy as np
import pytest
from gnuradio import analog, digital, gocuda

from harness import assert_close, call, ideal, noise, python, through, twin

DRIFT = {"rtol": 5e-4, "why": "stock's phase gathers a float32's rounding at every sample"}
BITS = noise(2503, np.uint8) % 2
SYMBOLS = (2 * BITS.astype(np.int8) - 1).view(np.uint8)

test_cpfsk = twin("cpfsk_bc", k=0.7, ampl=2.5, samples_per_sym=3).follows_stock(
    BITS,
    changes=[call("set_amplitude", -0.5)],
    refuses={"samples_per_sym": 0, "k": math.inf},
    gauges=["phase"],
    **DRIFT,
)
test_cpmmod = twin("cpmmod_bc", type=analog.cpm.LSRC, h=0.3, samples_per_sym=3, L=2, beta=0.2).follows_stock(
    SYMBOLS, refuses={"type": analog.cpm.GENERIC, "h": math.nan, "samples_per_sym": 0, "L": 1 << 20}, **DRIFT
)
test_gmskmod = twin("gmskmod_bc", samples_per_sym=4, L=3, beta=0.35).follows_stock(
    SYMBOLS, refuses={"L": 0, "beta": math.inf}, **DRIFT
)


@pytest.mark.usefixtures("each_layout")
def test_cpfsk_does_not_drift():
    actual = through(np.ones(100_000, np.uint8), gocuda.cpfsk_bc(0.75, 1, 5))
    assert_close(actual, ideal.oscillator(Fraction(3, 40), 1 + np.arange(500_000)))


@pytest.mark.parametrize("pulse", ["LRC", "LSRC", "LREC", "TFM", "GAUSSIAN"])
def test_each_pulse_is_stocks(pulse):
    ours, theirs = (ns.cpmmod_bc(getattr(analog.cpm, pulse), 0.5, 4, 3) for ns in (gocuda, digital))
    assert (ours.type(), ours.taps()) == (theirs.type(), theirs.taps())


def test_every_way_to_make_gmsk_is_swapped():
    script = """
from gnuradio import digital, gocuda
gocuda.enable(strict=True, report=False)
for block in digital.gmskmod_bc(3), digital.cpmmod_bc.make_gmskmod_bc(3):
    print(type(block) is gocuda.gmskmod_bc, isinstance(block, digital.cpmmod_bc), block.samples_per_sym())
"""
    assert python(script).splitlines() == ["True True 3"] * 2
