"""The blocks of the DVB-S2 transmitter, against stock's."""

import numpy as np
from gnuradio import dtv

from harness import twin

SHORT_QUARTER = {"framesize": dtv.FECFRAME_SHORT, "rate": dtv.C1_4}


def bits(count, seed=1):
    return np.random.default_rng(seed).integers(0, 2, count, dtype=np.uint8)


test_bbscrambler = twin("dvb_bbscrambler_bb", standard=dtv.STANDARD_DVBS2, **SHORT_QUARTER).follows_stock(
    bits(5 * 3072 + 100), refuses={"rate": dtv.C9_10}
)
