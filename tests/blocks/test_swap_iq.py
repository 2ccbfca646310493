"""swap_iq, for each of its three kinds of sample."""

import numpy as np
import pytest
from gnuradio import gocuda

from harness import noise, through, twin

test_swap_iq = twin("swap_iq", datatype=1, datasize=8).follows_stock(
    types="c", refuses={"datatype": 4, "datasize": 4}, rtol=0
)
test_swap_iq_shorts = twin("swap_iq", datatype=2, datasize=2).follows_stock(types="s", brief=True)
test_swap_iq_bytes = twin("swap_iq", datatype=3, datasize=1).follows_stock(types="b", brief=True)


@pytest.mark.parametrize("special", [0x80000000, 0x00000001, 0x7F800001, 0xFFC12345], ids=hex)
def test_swap_iq_keeps_every_bit(special):
    """The harness takes any NaN for any other, and −0 for 0."""
    bits = noise((1001, 2), np.uint32)
    bits[::5, 0] = bits[::7, 1] = special
    swapped = through(bits.view(np.complex64).ravel(), gocuda.swap_iq(1, 8), dtype=np.uint32)
    assert swapped.tobytes() == bits[:, ::-1].tobytes()
