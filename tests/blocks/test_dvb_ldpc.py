"""DVB-S2's LDPC codes: the encoder against stock's, and the decoder on what stock's has encoded."""

import numpy as np
import pytest
from gnuradio import dtv, gocuda

from harness import debug, python, slow, through, twin

NORMAL, SHORT = dtv.FECFRAME_NORMAL, dtv.FECFRAME_SHORT
# N_bch in normal and in short frames, and the Es/N0 in dB that the standard's table 13 asks for QPSK in normal frames.
RATES = {
    "C1_4": (16200, 3240, -2.35),
    "C1_3": (21600, 5400, -1.24),
    "C2_5": (25920, 6480, -0.30),
    "C1_2": (32400, 7200, 1.00),
    "C3_5": (38880, 9720, 2.23),
    "C2_3": (43200, 10800, 3.10),
    "C3_4": (48600, 11880, 4.03),
    "C4_5": (51840, 12600, 4.68),
    "C5_6": (54000, 13320, 5.18),
    "C8_9": (57600, 14400, 6.20),
    "C9_10": (58320, None, 6.42),
}
QUICK = [(NORMAL, "C1_2"), (NORMAL, "C5_6")]
CODES = [
    pytest.param(size, rate, id=f"{size.name}-{rate}", marks=[] if (size, rate) in QUICK else [pytest.mark.slow])
    for size in (NORMAL, SHORT)
    for rate in RATES
    if RATES[rate][size == SHORT]
]


def bits(count):
    return np.random.default_rng(1).integers(0, 2, count, dtype=np.uint8)


def encoded(size, rate, frames, module=dtv, standard=dtv.STANDARD_DVBS2):
    sent = bits(frames * RATES[rate][size == SHORT])
    return sent, through(sent, module.dvb_ldpc_bb(standard, size, getattr(dtv, rate), dtv.MOD_OTHER), dtype=np.uint8)


def noisy(coded, decibels):
    return (2.0 * coded - 1 + np.random.default_rng(2).normal(0, 10 ** (-decibels / 20), len(coded))).astype(np.float32)


def decoded(soft, size=SHORT, rate="C1_2", **options):
    return through(soft, gocuda.dvb_ldpc_decoder(size, getattr(dtv, rate), **options), dtype=np.uint8)


def with_its_rate(block):
    block.set_relative_rate(16200, 3240)
    return block


test_encoder = twin(
    "dvb_ldpc_bb", standard=dtv.STANDARD_DVBS2, framesize=SHORT, rate=dtv.C1_4, constellation=dtv.MOD_OTHER
).follows_stock(
    bits(5 * 3240 + 100), like=with_its_rate, brief=True, refuses={"rate": dtv.C11_45, "constellation": dtv.MOD_128APSK}
)


@pytest.mark.parametrize(("size", "rate"), CODES)
@pytest.mark.parametrize("standard", [dtv.STANDARD_DVBS2, slow(dtv.STANDARD_DVBT2)], ids=["S2", "T2"])
def test_every_code_is_stocks(standard, size, rate):
    ours, stocks = (encoded(size, rate, 3, module, standard)[1] for module in (gocuda, dtv))
    assert len(ours) == 3 * (16200 if size == SHORT else 64800)
    np.testing.assert_array_equal(ours, stocks)


@pytest.mark.parametrize(("size", "rate"), CODES)
def test_every_code_decodes_at_the_standards_threshold(size, rate):
    sent, coded = encoded(size, rate, 10)
    # The standard expects short frames to need 0.3 dB more.
    soft = noisy(coded, RATES[rate][2] + 0.3 * (size == SHORT))
    np.testing.assert_array_equal(decoded(soft, size, rate), sent)


@pytest.mark.parametrize("scale", [1e-30, 0.01, 127, 1e30])
def test_the_scale_does_not_matter(scale):
    sent, coded = encoded(SHORT, "C1_2", 5)
    np.testing.assert_array_equal(decoded(noisy(coded, 0.8) * np.float32(scale)), sent)


def test_zeros_and_nan_are_erasures_and_infinities_are_sure():
    sent, coded = encoded(SHORT, "C1_2", 5)
    soft = noisy(coded, 2)
    soft[::17], soft[1::19] = 0, np.nan
    soft[2::7] = np.where(coded[2::7], np.inf, -np.inf)
    np.testing.assert_array_equal(decoded(soft), sent)


def test_a_frame_may_fade_in_part():
    sent, coded = encoded(NORMAL, "C1_2", 3)
    snr = np.tile(np.where(np.arange(64800) < 20000, 1.3, 300), 3)
    ratios = 2 * snr * noisy(coded, 10 * np.log10(snr))
    np.testing.assert_array_equal(decoded(ratios.astype(np.float32), NORMAL), sent)


@pytest.mark.parametrize("junk", [0, np.nan, np.inf, -np.inf, np.finfo(np.float32).max])
def test_a_frame_of_junk_spoils_no_other(junk):
    sent, coded = encoded(SHORT, "C1_2", 3)
    soft = noisy(coded, 2)
    soft[16200:32400] = junk
    got = decoded(soft).reshape(3, -1)
    np.testing.assert_array_equal(got[::2], sent.reshape(3, -1)[::2])
    assert got.max() == 1


@pytest.mark.parametrize(("size", "rate"), CODES)
def test_saturation_never_undoes_a_decoded_frame(size, rate):
    sent, coded = encoded(size, rate, 2)
    soft = noisy(coded, RATES[rate][2] + 1)
    np.testing.assert_array_equal(decoded(soft, size, rate, max_iterations=200, stop_early=False), sent)


def test_no_iterations_give_the_signs():
    soft = noisy(bits(2 * 16200 + 5), 0)
    np.testing.assert_array_equal(decoded(soft, max_iterations=0), (soft[:-5] > 0).reshape(2, -1)[:, :7200].ravel())


@pytest.mark.parametrize(("size", "rate"), CODES)
def test_a_gpus_layout_errs_in_the_same_places(size, rate):
    sent, coded = encoded(size, rate, 2)
    soft = noisy(coded, RATES[rate][2] - 0.3)
    usual = decoded(soft, size, rate, max_iterations=6, device="cpu")
    with debug("wide"):
        np.testing.assert_array_equal(decoded(soft, size, rate, max_iterations=6), usual)
    assert np.any(usual != sent)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((SHORT, dtv.C9_10), "rate .* got C9_10"),
        ((NORMAL, dtv.C13_45), "rate .* C13_45, which is of DVB-S2X"),
        ((NORMAL, dtv.C1_2, -1), "max_iterations .* got -1"),
    ],
)
def test_the_decoder_refuses(arguments, cause):
    with pytest.raises(ValueError, match=f"dvb_ldpc_decoder: {cause}"):
        gocuda.dvb_ldpc_decoder(*arguments)


@pytest.mark.slow
def test_a_code_of_dvb_s2x_stays_stock():
    program = """
from gnuradio import dtv, gocuda
gocuda.enable(report=False)
for rate in dtv.C1_2, dtv.C13_45:
    print("gocuda" in type(dtv.dvb_ldpc_bb(dtv.STANDARD_DVBS2, dtv.FECFRAME_NORMAL, rate, dtv.MOD_OTHER)).__module__)
"""
    assert [word for word in python(program).split() if word in ("True", "False")] == ["True", "False"]
