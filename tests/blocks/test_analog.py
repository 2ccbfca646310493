"""The twins of gnuradio.analog."""

import math

import numpy as np
import pytest
from gnuradio import analog, blocks, gocuda

from harness import Graph, Tolerance, assert_close, call, fm_tone, message, noise, same_as_stock, slow, through, twin

ARCTANGENT = {"rtol": 3e-6, "why": "stock's arctangent is a table"}
SINE = {"rtol": 1e-5, "why": "stock's sine is a table"}
TRUNCATED = {"rtol": 1e-5, "atol": 1, "why": "stock's sine is a table, and its error can tip a truncation"}

test_quadrature_demod = twin("quadrature_demod_cf", gain=2.5).follows_stock(
    fm_tone(10_007), changes=[call("set_gain", -0.5)], **ARCTANGENT
)
test_fm_deemph = twin("fm_deemph", fs=48e3, tau=50e-6).follows_stock(types="f", refuses={"fs": 0, "tau": 0})
test_wfm_rcv = twin("wfm_rcv", quad_rate=192e3, audio_decimation=4).follows_stock(
    fm_tone(10_007), types="cf", refuses={"audio_decimation": 2.5}, **ARCTANGENT
)

# Stock's frequency is inexact, except for the sample rate over a power of two.
TONE = {
    "sampling_freq": 48e3,
    "waveform": analog.GR_COS_WAVE,
    "wave_freq": 93.75,
    "ampl": 100,
    "offset": 7,
    "phase": 1,
}
CONTROLS = [
    call("set_sampling_freq", 24e3),
    call("set_waveform", analog.GR_SAW_WAVE),
    call("set_frequency", -6e3),
    call("set_amplitude", 20),
    call("set_offset", -3),
    call("set_phase", -2.5),
    message("cmd", ("freq", 375.0)),
    message("cmd", {"freq": 375.0, "ampl": 3.0, "phase": 0.5, "offset": 2.0}),
]
test_sig_source = twin("sig_source_[cf]", **TONE).follows_stock(
    inputs=0, changes=CONTROLS, refuses={"sampling_freq": 0, "waveform": 7, "wave_freq": math.inf}, **SINE
)
test_sig_source_of_integers = twin("sig_source_[bsi]", **TONE).follows_stock(
    inputs=0, changes=CONTROLS, brief=True, **TRUNCATED
)


@pytest.mark.parametrize("waveform", analog.gr_waveform_t.__members__)
@pytest.mark.parametrize(("name", "dtype"), [("sig_source_c", np.complex64), ("sig_source_f", np.float32)])
def test_every_waveform(name, dtype, waveform):
    def build(graph, ns):
        source = getattr(ns, name)(**{**TONE, "waveform": getattr(analog, waveform)})
        graph.capture(source, blocks.head(np.dtype(dtype).itemsize, 5000), dtype=dtype)

    same_as_stock(build, Tolerance(**SINE))


def test_sig_source_stays_in_step_with_stock():
    def build(graph, ns):
        graph.capture(ns.sig_source_c(**TONE), blocks.skiphead(8, 20_000_000), blocks.head(8, 5000))

    same_as_stock(build, Tolerance(**SINE))


def ideal_wave(waveform, turns):
    """Returns a real wave of amplitude 1, where turns run from -1/2 to 1/2."""
    return {
        "GR_SIN_WAVE": np.sin(2 * np.pi * turns),
        "GR_COS_WAVE": np.cos(2 * np.pi * turns),
        "GR_SQR_WAVE": 1.0 * (turns < 0),
        "GR_TRI_WAVE": 1 - 2 * abs(turns),
        "GR_SAW_WAVE": turns + 0.5,
    }[waveform]


def tone(source, dtype, count, every=1):
    graph, size = Graph(), np.dtype(dtype).itemsize
    out = graph.capture(source, gocuda.keep_one_in_n(size, every), blocks.head(size, count), dtype=dtype)
    graph.run()
    return out.samples


def exact_turns(frequency, rate, indices):
    """Both are whole numbers, so that a sample on a jump is exactly there."""
    return ((indices * frequency + rate // 2) % rate - rate // 2) / rate


@pytest.mark.parametrize(
    ("rate", "hertz"), [(100_000_000, 1), (20_000_000, 50), (100_000_000, 0.02), (48_000, -1234.5)]
)
def test_sig_source_has_the_frequency_asked_for(rate, hertz):
    turns = exact_turns(round(100 * hertz), 100 * rate, 10_000 * np.arange(1, 2001) - 1)
    actual = tone(gocuda.sig_source_c(rate, analog.GR_COS_WAVE, hertz, 1), np.complex64, 2000, every=10_000)
    assert_close(actual, np.exp(2j * np.pi * turns))


@pytest.mark.parametrize(
    "waveform", ["GR_SQR_WAVE", *map(slow, ["GR_SIN_WAVE", "GR_COS_WAVE", "GR_TRI_WAVE", "GR_SAW_WAVE"])]
)
@pytest.mark.parametrize(
    ("suffix", "dtype"), [("f", np.float32), slow("i", np.int32), slow("s", np.int16), slow("b", np.int8)]
)
def test_every_real_wave_has_the_frequency_asked_for(suffix, dtype, waveform):
    source = getattr(gocuda, f"sig_source_{suffix}")(100e6, getattr(analog, waveform), 1, 100)
    expected = 100 * ideal_wave(waveform, exact_turns(1, 100_000_000, 100_003 * np.arange(1, 601) - 1))
    assert abs(tone(source, dtype, 600, every=100_003) - expected).max() < (1e-4 if suffix == "f" else 1.0001)


@pytest.mark.parametrize("waveform", ["GR_SQR_WAVE", "GR_SAW_WAVE"])
@pytest.mark.parametrize(("rate", "hertz"), [(48_000, 1000), (48_000, -1000), (1_000_000, 100_000), (44_100, 7350)])
def test_a_sample_on_a_jump_always_takes_the_same_side(waveform, rate, hertz):
    actual = tone(gocuda.sig_source_f(rate, getattr(analog, waveform), hertz, 1), np.float32, 100_000)
    assert_close(actual, ideal_wave(waveform, exact_turns(hertz, rate, np.arange(100_000))))


def test_sig_source_is_pure_after_a_long_run():
    graph, source = Graph(), gocuda.sig_source_c(64, analog.GR_COS_WAVE, 4, 1)
    out = graph.capture(source, blocks.skiphead(8, 16_000_000), blocks.head(8, 5000))
    graph.run()
    assert_close(out.samples, np.exp(2j * np.pi * np.arange(5000) / 16))


def test_quadrature_demod_is_accurate_at_every_angle_and_level():
    turns = np.linspace(-3.14, 3.14, 10_001)
    x = (np.exp(1j * np.cumsum(turns)) * 10 ** noise(len(turns), np.float32)).astype(np.complex64)
    expected = np.angle(x[1:].astype(complex) * x[:-1].conj())
    assert_close(through(x, gocuda.quadrature_demod_cf(1), dtype=np.float32)[1:], expected)


def test_quadrature_demod_of_zeros_and_nan():
    x = fm_tone(64)
    x[10:16] = [0, -1 - 1j, complex(-0.0, 0), complex(0, -0.0), -1 + 1j, complex(-0.0, -0.0)]
    x[40] = np.nan
    y = through(x, gocuda.quadrature_demod_cf(1), dtype=np.float32)
    assert list(y[10:17]) == [0] * 7
    assert list(y[40:42]) == [0, 0]
    assert np.isfinite(y).all()


@pytest.mark.usefixtures("each_layout")
def test_one_nan_does_not_silence_an_fm_receiver_for_good():
    x = fm_tone(4000)
    x[1000] = np.nan
    ours, stocks = (through(x, namespace.wfm_rcv(192e3, 4), dtype=np.float32) for namespace in (gocuda, analog))
    assert_close(ours[500:], stocks[500:], Tolerance(rtol=3e-6, why="stock's arctangent is a table"))
