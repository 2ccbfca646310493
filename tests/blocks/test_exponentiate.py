"""Whole powers of complex samples."""

import numpy as np
import pytest
from gnuradio import gocuda

from harness import Tolerance, assert_close, call, fm_tone, through, twin

test_exponentiate = twin("exponentiate_const_cci", exponent=4).follows_stock(
    types="c", changes=[call("set_exponent", 7), call("set_exponent", 0)], refuses={"vlen": 0}
)
test_vectors_on_several_streams = twin("exponentiate_const_cci", exponent=3, vlen=5).follows_stock(
    types="c", inputs=2, outputs=2, brief=True
)


@pytest.mark.parametrize("exponent", [-2, 1, 2, 5, 64, 255])
@pytest.mark.usefixtures("each_layout")
def test_gives_the_power(exponent):
    x = fm_tone(5000)
    tolerance = Tolerance(rtol=2e-7 * abs(exponent), why="each squaring doubles the error so far")
    assert_close(through(x, gocuda.exponentiate_const_cci(exponent)), x.astype(complex) ** max(exponent, 1), tolerance)


@pytest.mark.usefixtures("each_layout")
def test_takes_the_largest_exponent():
    x = np.complex64([1, 1j, -1, -1j, 0.5])
    assert_close(through(x, gocuda.exponentiate_const_cci(2**31 - 1)), [1, -1j, -1, 1j, 0], Tolerance(rtol=0))
