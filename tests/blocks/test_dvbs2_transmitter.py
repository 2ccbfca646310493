"""The blocks of the DVB-S2 transmitter, against stock's."""

import functools
import itertools

import numpy as np
import pytest
from gnuradio import blocks, dtv, gocuda, gr

from harness import noise, python, same_as_stock, slow, twin

S2, NORMAL, SHORT = dtv.STANDARD_DVBS2, dtv.FECFRAME_NORMAL, dtv.FECFRAME_SHORT
QUARTER = {"standard": S2, "framesize": SHORT, "rate": dtv.C1_4}
PSK8 = {"framesize": SHORT, "rate": dtv.C3_5, "constellation": dtv.MOD_8PSK}
RATES = {
    "QPSK": "1_4 1_3 2_5 1_2 3_5 2_3 3_4 4_5 5_6 8_9 9_10",
    "8PSK": "3_5 2_3 3_4 5_6 8_9 9_10",
    "16APSK": "2_3 3_4 4_5 5_6 8_9 9_10",
    "32APSK": "3_4 4_5 5_6 8_9 9_10",
}


def bits(count):
    return np.random.default_rng(1).integers(0, 2, count, dtype=np.uint8)


def with_rate(outputs, inputs):
    """Declares the rate of one of stock's blocks, by which the scheduler then moves its tags."""

    def declare(block):
        block.set_relative_rate(outputs, inputs)
        return block

    return declare


def on_lowest_bits(block):
    row = gr.hier_block2("row", gr.io_signature(1, 1, 1), gr.io_signature(1, 1, 1))
    row.connect(row, blocks.and_const_bb(1), with_rate(3240, 3072)(block), row)
    return row


test_bbscrambler = twin("dvb_bbscrambler_bb", **QUARTER).follows_stock(bits(15_460), refuses={"rate": dtv.C9_10})
test_bch = twin("dvb_bch_bb", **QUARTER).follows_stock(
    bits(15_460), like=on_lowest_bits, refuses={"rate": dtv.C9_10}, brief=True
)
test_interleaver = twin("dvbs2_interleaver_bb", **PSK8).follows_stock(
    bits(50_000), like=with_rate(1, 3), refuses={"rate": dtv.C1_2, "constellation": dtv.MOD_8APSK}, brief=True
)
test_modulator = twin("dvbs2_modulator_bc", **PSK8, interpolation=dtv.INTERPOLATION_OFF).follows_stock(
    refuses={"constellation": dtv.MOD_64QAM}, brief=True
)
test_interpolating_modulator = twin(
    "dvbs2_modulator_bc",
    framesize=NORMAL,
    rate=dtv.C3_4,
    constellation=dtv.MOD_32APSK,
    interpolation=dtv.INTERPOLATION_ON,
).follows_stock(like=with_rate(2, 1), refuses={"rate": dtv.C1_2}, brief=True)
test_physical = twin("dvbs2_physical_cc", **PSK8, pilots=dtv.PILOTS_ON, goldcode=262_141).follows_stock(
    noise(17_000), like=with_rate(2 * 5598, 5400), refuses={"rate": dtv.C7_15, "goldcode": 262_142}, brief=True
)


@slow
@pytest.mark.parametrize("framesize", [NORMAL, dtv.FECFRAME_MEDIUM, SHORT])
def test_the_coders_have_each_of_stocks_frames_and_no_other(framesize):
    def build(graph, namespace):
        row = namespace.dvb_bbscrambler_bb(S2, framesize, rate), namespace.dvb_bch_bb(S2, framesize, rate)
        graph.capture(graph.feed(bits(2 * row[0].output_multiple())), *row, dtype=np.uint8)

    for rate in dtv.dvb_code_rate_t.__members__.values():
        try:
            dtv.dvb_bbscrambler_bb(S2, framesize, rate)
        except (ValueError, RuntimeError):  # for an output multiple of 0
            with pytest.raises(ValueError, match=f"rate must be one that {framesize.name} has, got {rate.name}"):
                gocuda.dvb_bch_bb(S2, framesize, rate)
        else:
            same_as_stock(build)


@slow
@pytest.mark.parametrize("framesize", [NORMAL, SHORT])
@pytest.mark.parametrize("constellation", RATES)
def test_each_mode_gives_stocks_frames(constellation, framesize):
    def build(mode, pilots, graph, namespace):
        row = (
            namespace.dvbs2_interleaver_bb(*mode),
            namespace.dvbs2_modulator_bc(*mode, dtv.INTERPOLATION_OFF),
            namespace.dvbs2_physical_cc(*mode, pilots, 0),
        )
        graph.capture(graph.feed(bits(2 * 64_800)), *row)

    for rate, pilots in itertools.product(RATES[constellation].split(), (dtv.PILOTS_OFF, dtv.PILOTS_ON)):
        if (framesize, rate) != (SHORT, "9_10"):
            mode = framesize, getattr(dtv, f"C{rate}"), getattr(dtv, f"MOD_{constellation}")
            same_as_stock(functools.partial(build, mode, pilots))


def test_a_program_gets_stocks_block_for_a_mode_of_dvb_s2x():
    python("""
        import sys
        from gnuradio import gocuda
        gocuda.dvbs2_interleaver_bb, gocuda.dvb_bch_decoder, gocuda.enable(report=False)
        assert "gnuradio.dtv" not in sys.modules
        from gnuradio import dtv
        twin = gocuda.dvbs2_interleaver_bb
        assert type(dtv.dvbs2_interleaver_bb(dtv.FECFRAME_NORMAL, dtv.C2_3, dtv.MOD_16APSK)) is twin
        assert type(dtv.dvbs2_interleaver_bb(dtv.FECFRAME_NORMAL, dtv.C3_5, dtv.MOD_16APSK)) is not twin
    """)
