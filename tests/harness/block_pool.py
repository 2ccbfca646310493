"""The blocks that random flowgraphs draw from, and the limits on where each may be placed."""

import functools
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from gnuradio import analog, dtv, fec, gocuda

from . import catalogue
from .case import Case, types_of
from .compare import TIGHT, Tolerance
from .references import named as _named
from .signals import noise, taps

# Stock is no reference for these, so the reference is the twin itself, alone and unfused.
own_reference = _named(
    "burst_extractor|correlator|persistence_spectrum|kernel|array_block|reed_solomon",  # stock has none
    "additive_scrambler_[sifc]",  # or not yet
    "noise_source|fastnoise_source|random_uniform|.*fading|cfo_model|sro_model|dynamic_channel",  # another generator
    "peak_detector|plateau|ofdm_sync",  # stock's peaks depend on its calls, or it drops its last window
    "ofdm_rx",  # stock loses some packets
    "divide_[is]",  # a zero ends stock's process
    "clock_recovery|msk_timing|pfb_clock_sync|symbol_sync",  # an unlocked loop diverges after one rounding error
    "corr_est|.*decoder$",  # stock's tags depend on its calls, and its errors on its rounding
    ".*tagged_encoder",  # stock's tags drift out of their packets
    "freq_xlating_fft|stream_mux|extended_encoder|channel_model2|pfb\\.",  # stock drops a tail whose length varies
)
# Across time these agree to a share of their interpolator's step. A flowgraph with one is serial, and exact.
times_symbols = _named("clock_recovery|msk_timing|pfb_clock_sync|symbol_sync")
# In stock these let items out before their tags, or give a tail only at the end of the stream.
only_as_twin = _named("deinterleave|interleave$|selector|.*pack|pfb_|(pwr|ctcss)_squelch|keep_m|logpwrfft|delay|file_")
# These take decisions, which may go either way on a rounded number.
decides = _named(
    "agc|feedforward|clock_recovery|pfb_clock_sync|symbol_sync|persistence|complex_to_arg|complex_to_magphase",
    "corr_est|correlate_|correctiq|msk_timing|constellation_receiver|channel_model2",
    "peak_detector|plateau|ofdm_(sync|chanest|frame|rx)",
)
# Stock's error grows with the stream, and the case's tolerance is for a stream of its own length.
drifts = _named("rotator|freq_xlating_fir|frequency_modulator|vco_")
# Stock's running sum keeps its roundings, which depend on its calls. That shows wherever the level falls.
keeps_roundings = _named("moving_average_[cf]")
# Stock interpolates a table of sines. Its chords lie inside the circle, and an average of the power keeps that bias.
reads_chords = _named("vco_c|frequency_modulator|sig_source_c")
# These sum their input for ever, and the errors of stock's tables are biased.
integrates = _named("frequency_modulator|vco_")
# Stock is right only for samples up to SMALL, as the twin's documentation says.
only_small, SMALL = _named("constellation_soft|rail_"), 7
# Below FLOOR, which only an input of zero reaches, these give other decibels than stock, as their documentation says.
has_lower_floor, FLOOR = _named("nlog10|logpwrfft"), -370
# These hold a tail back until their input ends.
flushes = _named("burst_extractor|corr_est|peak_detector|(extended_)?decoder|plateau|ofdm_sync|ofdm_rx")
# Their inputs move at different rates.
uneven = _named("(tagged_)?stream_mux|patterned_interleaver|channel_model2")
# A GPU's arrays need a library that the tests do without.
only_on_cpu = _named("array_block")
# In stock their error is relative to 1 (a limit or a probability), however faint a sample is.
rounds_as_one = _named("constellation_soft|rail_")


@dataclass(frozen=True, order=True)
class Allowance:
    """The largest error bound that a stream may have, as a fraction of its peak, and why it is so large."""

    share: float
    why: str = ""


USUAL = Allowance(1e-3)
_ALLOWANCES = [
    (_named("sig_source_[bsi]"), Allowance(0.05, "a truncation may tip, and the amplitude is 100")),
    (_named(".*_fsf"), Allowance(0.003, "a truncation may tip, and the amplitude is 3000")),
    (_named(".*fading"), Allowance(0.04, "stock reads its sines from coarse tables")),
    (_named("freq_xlating_fir|rotator"), Allowance(0.01, "stock's phase is a float32 recurrence")),
    (_named("frequency_modulator|vco_|.bfm_tx|wfm_tx|fll_"), Allowance(0.01, "a free phase keeps each rounding")),
    (_named("cpfsk|cpmmod|gmskmod"), Allowance(0.01, "stock's phase keeps each rounding")),
    (_named("wfm_rcv_pll"), Allowance(0.01, "a step of so narrow a loop moves its frequency by about one rounding")),
]


def allowance(case):
    """Returns the Allowance of a block's outputs, which also holds downstream of it."""
    return next((allowed for matches, allowed in _ALLOWANCES if matches(case)), USUAL)


ITEM_SIZES = {"itemsize", "item_size", "sizeof_stream_item"}
SUMS = Tolerance(rtol=3e-6, why="how a sum is split depends on the sizes of the calls")


def moves(case):
    """Returns whether a block only moves items, whatever they hold."""
    return bool(ITEM_SIZES & case.arguments.keys())


def case(name, types, inputs=1, outputs=1, tolerance=TIGHT, /, **arguments):
    return Case(name, types_of(types), arguments, inputs, outputs, None, None, {}, tolerance, None, (), False, {})


@functools.cache
def folder():
    """Returns a folder that lasts as long as the process."""
    return tempfile.TemporaryDirectory()


def _recording(_):
    path = Path(folder().name, "recording")
    if not path.exists():
        noise(9001).tofile(path)
    return str(path)


def _negate(inputs, outputs):
    np.negative(inputs[0], out=outputs[0])


def _further():
    """Returns families of the blocks whose own tests declare no case."""
    modes = fec.CC_TERMINATED, fec.CC_TRUNCATED, fec.CC_TAILBITING, fec.CC_STREAMING
    encoders = [lambda _, mode=mode: gocuda.cc_encoder.make(40, 7, 2, [79, 109], 0, mode) for mode in modes]
    decoders = [lambda _, mode=mode: gocuda.cc_decoder.make(40, 7, 2, [79, 109], 0, -1, mode) for mode in modes]
    repeating = [lambda _: gocuda.repetition_encoder.make(40, 3), encoders[0]]
    tagged = {"puncpat": "11", "lentagname": "frame"}
    shortest_frames = {"framesize": dtv.FECFRAME_SHORT, "rate": dtv.C1_4}
    sizes, noisy = {"input_item_size": 1, "output_item_size": 1}, {"type": analog.GR_GAUSSIAN, "ampl": 900, "seed": 5}
    ports, wrapping = {"inputs": {"x": complex}, "outputs": {"y": complex}}, {"threading": None, "puncpat": "1110"}
    tuning = {"decim": 2, "taps": taps(31), "center_freq": 5e3, "samp_rate": 48e3}
    picture = {"sample_rate": 960, "fft_size": 16, "frame_rate": 30, "levels": 8, "min_db": -40}
    return [
        [case(f"noise_source_{letter}", letter, 0, **noisy) for letter in "cfis"],
        [case(f"fastnoise_source_{letter}", letter, 0, **noisy) for letter in "cfis"],
        [case("null_source", "s", 0, sizeof_stream_item=2)],
        [case("file_source", "c", 0, itemsize=8, filename=_recording, repeat=repeat) for repeat in (False, True)],
        [case("file_sink", "c", 1, 0, itemsize=8, filename=lambda _: str(Path(folder().name, "unused")))],
        [case(f"additive_scrambler_{2 * letter}", letter, mask=0x8A, seed=0x7F, len=7) for letter in "sifc"],
        [case("encoder", "b", my_encoder=code, **sizes) for code in encoders],
        [case("decoder", "b", my_decoder=code, **sizes) for code in decoders],
        [case("tagged_decoder", "b", my_decoder=code, **sizes, lengthtagname="frame") for code in decoders[:3]],
        [case("tagged_encoder", "b", my_encoder=code, **sizes, lengthtagname="frame") for code in repeating],
        [case("extended_tagged_encoder", "b", encoder_obj_list=code, **tagged) for code in repeating],
        [case("extended_encoder", "b", encoder_obj_list=code, **wrapping) for code in encoders],
        [case("extended_decoder", "fb", decoder_obj_list=code, **wrapping) for code in decoders],
        [case("extended_tagged_decoder", "fb", decoder_obj_list=code, lentagname="frame") for code in decoders[:3]],
        [case(f"reed_solomon_{kind}", "b", code="dvb", data_bytes=20, depth=2) for kind in ("encoder", "decoder")],
        [replace(case("dvb_ldpc_decoder", "fb", **shortest_frames, max_iterations=2), items=20 * 16_200)],
        [replace(case("dvb_bch_decoder", "b", **shortest_frames), items=20 * 3240)],
        [case("freq_xlating_fft_filter_ccc", "c", 1, 1, SUMS, **tuning)],
        [case("pfb.channelizer_ccf", "ccf", 1, 3, SUMS, numchans=3, taps=taps(31))],
        [case("pfb.channelizer_hier_ccf", "ccf", 1, 2, SUMS, n_chans=3, taps=taps(31), outchans=[2, 0])],
        [case("pfb.decimator_ccf", "ccf", 1, 1, SUMS, decim=3, taps=taps(31), channel=1, use_fft_filters=False)],
        [case("pfb.interpolator_ccf", "ccf", 1, 1, SUMS, interp=3, taps=taps(31))],
        [case(f"pfb.arb_resampler_{s}", s, 1, 1, SUMS, rate=0.7, taps=taps(120)) for s in ("ccc", "ccf", "fff")],
        [case("burst_extractor", "b", 2, itemsize=1, min_length=90, before=7, after=2, length=n) for n in (0, 50)],
        [case("correlator", "c", count, 1, SUMS, inputs=count, vlen=1, length=n) for count, n in ((2, 5), (3, 24))],
        [case("persistence_spectrum", "cf", 1, 3, **picture)],
        [case("kernel", "c", source="y = x * gain + 1", **ports, params={"gain": 0.5j})],
        [case("array_block", "c", inputs=[np.complex64], outputs=[np.complex64], work=lambda _: _negate)],
    ]


@functools.cache
def families():
    """Returns lists of cases, which differ in their types or their modes."""
    return catalogue.cases() + _further()
