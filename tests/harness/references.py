"""Which twins have a memory, and what to hold them to where stock is no guide to an event."""

import re
from dataclasses import dataclass

import numpy as np

from . import events, ideal
from .signals import resolve


def named(*patterns):
    """Returns a test of whether a case's name starts with one of some patterns."""
    pattern = re.compile("|".join(patterns))
    return lambda case: bool(pattern.match(case.name))


# These make each output from one element of each input. A test shows that they do.
pointwise = named(
    "abs|add_|and_|conjugate|divide|multiply_|mute|nlog10|not_|or_|phase_shift|rail|rotator|sub_|transcendental|xor_",
    "correctiq_man",
    "exponentiate_const",
    "(char|complex|float|int|magphase|short|uchar)_to_|phase_modulator|kernel|array_block",
    "copy|deinterleave|head|interleave$|keep_|repeat|selector|skiphead|stream|tag_gate|vector_to|(de)?puncture",
    "additive_scrambler|binary_slicer|chunks_to|constellation_soft|map_|packed_to|unpack_",
    "constellation_encoder|endian_swap|tagged_stream_multiply",
)
# Nothing holds their phase, which keeps each rounding for ever. So it is the steps of that which are compared.
phase_is_free = named("frequency_modulator|vco_c|.bfm_tx|wfm_tx|fll_")
# Stock drops a tail whose length varies.
drops_a_tail = named("clock_recovery|msk_timing|pfb_clock_sync|symbol_sync|pfb\\.|plateau_detector|ofdm_sync")


def seam_error(case):
    """Returns how far a loop's output may be off across time, however small it is: a frequency's seams are absolute."""
    return 3e-7 if case.name.startswith("pll_freqdet") else 0


def has_memory(case):
    """Returns whether an output may come from earlier items, or from several. A new twin is taken to have one."""
    return bool(case.inputs and case.outputs and not pointwise(case))


def _moving_average(x, length, scale, **_):
    return ideal.direct(x, [scale] * length)


def _dc_blocker(x, D, long_form):
    mean = np.ones(1)
    for _ in range(4 if long_form else 2):
        mean = np.convolve(mean, np.ones(D) / D)
    return ideal.direct(x, (np.arange(len(mean)) == len(mean) // 2) - mean)


def _less_slow_mean(x, samp_rate=np.inf, sync_window=1, **_):
    weight, n = float(np.float32(1e-5)), np.arange(len(x))
    mean = weight * (1 - weight) ** n * np.cumsum(x / (1 - weight) ** n)
    return x - mean[np.minimum(n, samp_rate * sync_window - 1).astype(int)]


def _translating(x, decim, taps, center_freq, samp_rate):
    return ideal.direct(x * ideal.oscillator(-center_freq / samp_rate, np.arange(len(x))), taps, decim)


def _to_shorts(x, taps, interpolation=1, decimation=1):
    # Only the rational resampler has both rates, and it starts once its taps are full.
    advance = (-(-len(taps) // interpolation) - 1) * interpolation if min(interpolation, decimation) > 1 else 0
    y = ideal.resampled(x, taps, interpolation, decimation, advance)
    return np.rint(y[: len(x) * interpolation // decimation]).clip(-32768, 32767)


def _decibels(x, n, k, **_):
    return n * np.log10(np.maximum(x.astype(float), np.finfo(np.float32).tiny)) + k


# Each takes a column of samples, and the case's arguments.
_CLOSED_FORMS = [
    (named("moving_average_[cf]"), _moving_average),  # stock's running sum keeps a burst's rounding, and a NaN
    (named("dc_blocker"), _dc_blocker),  # so do its two or four
    (named("correctiq$|correctiq_auto"), _less_slow_mean),  # stock's mean keeps each rounding for 100,000 samples
    (named("freq_xlating_fft"), _translating),  # stock's FFT spreads both
    (named("nlog10"), _decibels),  # stock scales its floor by k, and then takes the logarithm of a subnormal
    (named(".*_fsf"), _to_shorts),  # stock wraps round, with an older VOLK
]


def closed_form(case):
    """Returns the function from input rows to output rows that takes stock's place, if there is one."""
    if case.name == "correlator":
        return lambda *inputs: ideal.baselines(inputs, case.arguments["length"]).astype(case.types.output)
    form = next((form for matches, form in _CLOSED_FORMS if matches(case)), None)

    def apply(rows):
        arguments = {name: resolve(value, case.types) for name, value in case.arguments.items()}
        with np.errstate(invalid="ignore"):
            return np.stack([form(column, **arguments) for column in rows.T], axis=1).astype(case.types.output)

    return form and apply


FORGETS, RECOVERS, MAY_STAY = "forgets", "recovers", "may stay"


@dataclass(frozen=True)
class Excuse:
    """Why nothing gives a twin's whole stream through some events. That must still start as it does without them.

    `then` says how it must end, for all outputs or for each: as it does without them, if it FORGETS, or at that level,
    if it RECOVERS.
    """

    matches: object
    events: tuple
    then: str | tuple
    why: str


_timing_loop = named("clock_recovery|msk_timing|pfb_clock_sync|symbol_sync")


def _closed_timing_loop(case):
    return _timing_loop(case) and any(case.arguments.get(gain) for gain in ("gain_mu", "loop_bw", "gain"))


def _fast_agc(case):
    return case.name.startswith("agc_") and case.arguments.get("rate", 1e-4) * events.STEP > 1


def _equalizer(algorithm):
    return lambda case: type(case.arguments.get("alg")).__name__ == f"adaptive_algorithm_{algorithm}"


BURST, STEPS, NOT_FINITE = (events.burst,), (events.burst, events.fade), (events.nan, events.infinity)
_EXCUSES = [
    Excuse(_closed_timing_loop, STEPS, RECOVERS, "one rounding takes a loop that is not locked elsewhere"),
    Excuse(_timing_loop, NOT_FINITE, RECOVERS, "stock indexes its filters with it"),
    Excuse(named("fll_"), BURST, RECOVERS, "stock hangs, taking turns off a phase that is too large to change"),
    Excuse(named("constellation_receiver"), STEPS + NOT_FINITE, RECOVERS, "zeros kick stock's loop, and NaN stays"),
    Excuse(named(".*_equalizer"), NOT_FINITE, RECOVERS, "stock's taps keep it"),
    Excuse(_equalizer("nlms"), BURST, RECOVERS, "stock divides by the power of the zeros"),
    Excuse(_equalizer("nlms"), STEPS, MAY_STAY, "so it does here, and taps that grew in the fade shrink only slowly"),
    Excuse(_equalizer("lms"), BURST, MAY_STAY, "the taps diverge, in stock too, and rounding decides where to"),
    Excuse(_equalizer("cma"), BURST, MAY_STAY, "the taps diverge, in stock too, and rounding decides where to"),
    Excuse(_fast_agc, BURST, MAY_STAY, "stock's gain runs away, and the twin's takes 1 / rate samples to come back"),
    Excuse(named("agc_"), (events.infinity,), MAY_STAY, "so it does after an infinity"),
    Excuse(named("wfm_tx"), BURST, RECOVERS, "its steps are of so many turns that their rounding hides the signal"),
    Excuse(named("vco_c"), NOT_FINITE, FORGETS, "stock's phase jumps by whatever integer it becomes"),
    Excuse(named("vco_f"), NOT_FINITE, RECOVERS, "stock's phase jumps by whatever integer it becomes"),
    Excuse(named("vco_f"), BURST, RECOVERS, "the phase keeps the rounding of steps of many turns"),
    Excuse(named("frequency_modulator"), NOT_FINITE, FORGETS, "stock's phase keeps it"),
    Excuse(named(".bfm_tx|wfm_tx"), NOT_FINITE, MAY_STAY, "the pre-emphasis keeps it, and the carrier stands still"),
    Excuse(
        named("quadrature_demod|wfm_rcv|nbfm_rx|fm_demod|demod_.*f3e"),
        (events.infinity,),
        FORGETS,
        "stock's angle of it is NaN, and the twin's 0",
    ),
    Excuse(named(".*_fsf"), NOT_FINITE, FORGETS, "no integer is right for it"),
    Excuse(
        named(".*decoder$|decode_|constellation_decoder"),
        STEPS + NOT_FINITE,
        FORGETS,
        "where all symbols are about as far, rounding picks one",
    ),
    Excuse(named("burst_extractor"), STEPS, FORGETS, "stock has no such block"),
    Excuse(named("reed_solomon_encoder"), STEPS, FORGETS, "stock has no such block"),
    Excuse(
        named("persistence_spectrum"),
        STEPS + NOT_FINITE,
        (RECOVERS, MAY_STAY, FORGETS),
        "stock has no such block; its histogram fades, and its peaks are held",
    ),
]


def excuse(case, event):
    return next((found for found in _EXCUSES if found.matches(case) and event in found.events), None)
