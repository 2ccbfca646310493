"""The additive scrambler."""

import numpy as np
import pytest
from gnuradio import gocuda
from gnuradio.gocuda import stock

from harness import noise, through, twin

test_scrambler = twin("additive_scrambler_??", mask=0x8A, seed=0x7F, len=7).follows_stock(
    lead="bb", refuses={"len": 64, "bits_per_byte": 9, "count": -2, "seed": -1}
)
test_counted = twin("additive_scrambler_bb", mask=0x21, seed=0x1FF, len=8, count=1001, bits_per_byte=8).follows_stock()
test_tagged = twin(
    "additive_scrambler_bb", mask=0xA9, seed=0xFF, len=7, count=50, bits_per_byte=3, reset_tag_key="input 0"
).follows_stock()
test_wide_seed = twin("additive_scrambler_bb", mask=0x13, seed=2**64 - 3, len=3, count=700).follows_stock(brief=True)


@pytest.mark.parametrize(("mask", "seed", "top"), [(0x1B, 0xFEDCBA9876543211, 63), (0x9, 1, 30)])
def test_a_long_register_far_from_its_seed(mask, seed, top):
    data = noise(1_000_000, np.uint8)
    blocks = (namespace.additive_scrambler_bb(mask, seed, top, 0, 5) for namespace in (gocuda, stock.namespace))
    assert np.array_equal(*(through(data, block, dtype=np.uint8) for block in blocks))


@pytest.mark.parametrize(("suffix", "dtype"), [("ss", np.int16), ("ii", np.int32), ("ff", "f4"), ("cc", "c8")])
def test_flips_the_signs_of_soft_symbols(suffix, dtype):
    """Stock has these only in later releases."""
    data, dtype = noise(3000, dtype), np.dtype(dtype).type
    flips = through(np.zeros(3000, np.uint8), stock.namespace.additive_scrambler_bb(0x8A, 0x7F, 7), dtype=np.uint8)
    scrambler = getattr(gocuda, f"additive_scrambler_{suffix}")(0x8A, 0x7F, 7)
    assert np.array_equal(through(data, scrambler, dtype=dtype), np.where(flips, -data, data))


test_flips_the_signs_of_soft_symbols.twins = [f"additive_scrambler_{suffix}" for suffix in ("ss", "ii", "ff", "cc")]


@pytest.mark.parametrize("mask", [2**64, 2**64 + 5])
def test_a_mask_keeps_all_64_bits_and_may_have_no_more(mask):
    assert gocuda.additive_scrambler_bb(2**64 - 1, 1, 63).mask() == 2**64 - 1
    with pytest.raises(ValueError, match="mask must be below"):
        gocuda.additive_scrambler_bb(mask, 1, 63)
