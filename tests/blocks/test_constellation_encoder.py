"""The constellation encoder."""

import numpy as np
import pytest
from gnuradio import digital, gocuda

from harness import noise, through, twin

QAM = digital.constellation_16qam()
PAIRS = digital.constellation_calcdist(noise(16).tolist(), [], 1, 2)

# The symbols stay in range when a neighbour adds 3 to them.
test_encoder = twin("constellation_encoder_bc", constellation=QAM).follows_stock(noise(10_007, np.uint8) % 13)
test_two_dimensions = twin("constellation_encoder_bc", constellation=PAIRS).follows_stock(noise(5003, np.uint8) % 5)


def test_takes_another_constellation_and_gives_zero_for_a_missing_symbol():
    """Stock has the setter only in later releases."""
    encoder, qpsk = gocuda.constellation_encoder_bc(QAM), digital.constellation_qpsk()
    encoder.set_constellation(qpsk)
    assert through(np.uint8([0, 1, 2, 3, 4, 255]), encoder).tolist() == [*qpsk.points(), 0, 0]


def test_keeps_its_dimensionality():
    with pytest.raises(ValueError, match="must stay 1, got 2"):
        gocuda.constellation_encoder_bc(QAM).set_constellation(PAIRS)
