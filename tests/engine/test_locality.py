"""Zeros, bursts and NaN affect only the outputs that depend on them, for twins and sizes that blocks/ leaves out."""

from dataclasses import replace

import numpy as np
import pytest
from gnuradio import blocks, digital, filter, gocuda, gr
from gnuradio.gocuda import stock

from harness import Tolerance, block_pool, catalogue, checks, events, ideal, locality, noise, summing, taps
from harness.block_pool import case
from harness.compare import TIGHT
from harness.loops import LOOP
from harness.signals import psk

LONG, LONGER = 30_011, 200_003


def longer(name, types, tolerance, items=LONG, inputs=1, outputs=1, like=None, signal=None, **arguments):
    return replace(case(name, types, inputs, outputs, tolerance, **arguments), items=items, like=like, signal=signal)


class Correlator(gr.hier_block2):
    """Stock's two outputs, by direct filters."""

    def __init__(self, estimator):
        super().__init__("correlator", gr.io_signature(1, 1, 8), gr.io_signature(2, 2, 8))
        matched = estimator.symbols()
        self.filters = filter.fir_filter_ccf(1, [0] * len(matched) + [1]), filter.fir_filter_ccc(1, matched)
        for port, part in enumerate(self.filters):
            self.connect(self, part, (self, port))


def direct(block):
    return getattr(filter, block.name().replace("fft", "fir"))(1, block.taps())


def resampling(block):
    """At 2/1 stock's resampler is its interpolator, less the outputs before the taps are full."""
    whole = gr.hier_block2("resampler", block.input_signature(), block.output_signature())
    whole.parts = filter.interp_fir_filter_ccf(2, block.taps()), blocks.skiphead(8, len(block.taps()) - 2)
    whole.connect(whole, *whole.parts, whole)
    return whole


SUM = summing(1000)
TUNED = Tolerance(rtol=1e-3, why="stock's phase is a float32 recurrence")
TUNING = {"taps": taps(1000), "center_freq": 5e3}
LONG_FILTERS = [
    longer("fir_filter_ccf", "ccf", SUM, decimation=1, taps=filter.firdes.low_pass(1, 96_000, 8000, 960)),
    longer("fft_filter_ccc", "c", SUM, like=direct, decimation=1, taps=taps(1000)),
    longer("fir_filter_fsf", "fsf", Tolerance(1e-6, 1, "a sum can round the other way"), decimation=1, taps=taps(1000)),
    longer("freq_xlating_fir_filter_ccf", "ccf", TUNED, decimation=2, **TUNING, sampling_freq=48e3),
    longer("freq_xlating_fft_filter_ccc", "c", SUM, decim=2, **TUNING, samp_rate=48e3),
    longer("hilbert_fc", "fc", SUM, ntaps=1001),
    longer("interp_fir_filter_fff", "f", SUM, interpolation=2, taps=taps(2000)),
    longer("rational_resampler_ccf", "ccf", SUM, like=resampling, interpolation=2, decimation=1, taps=taps(2000)),
    longer("pfb_interpolator_ccf", "ccf", SUM, interp=2, taps=taps(2000)),
    longer("pfb_decimator_ccf", "ccf", SUM, inputs=2, decim=2, taps=taps(2000), channel=1, use_fft_filters=False),
    longer("pfb_channelizer_ccf", "ccf", SUM, inputs=2, outputs=2, numchans=2, taps=taps(2001), oversample_rate=1),
    longer("pfb_synthesizer_ccf", "ccf", SUM, inputs=2, numchans=2, taps=taps(2001)),
    longer("corr_est_cc", "c", SUM, outputs=2, like=Correlator, symbols=taps(500), sps=4, mark_delay=0, threshold=50),
]


def recursive(name, types, forward, back, tolerance=TIGHT):
    return longer(name, types, tolerance, LONGER, fftaps=forward, fbtaps=back, oldstyle=False)


DECAYING = Tolerance(rtol=1e-5, why="a tail gathers a float32's rounding for as long as it decays")
# On a GPU these span many tiles.
SCANS = [
    recursive("iir_filter_ffd", "ffd", *ideal.butterworth(8, 0.02)),
    recursive("iir_filter_ccf", "ccf", *ideal.butterworth(2, 0.03), DECAYING),
    recursive("iir_filter_ffd", "ffd", *ideal.butterworth(4, 0.002, high=True)),
    recursive("iir_filter_ccd", "ccd", [1, -1], [1, -0.999]),
    recursive("iir_filter_ccf", "ccf", taps(65), [1]),
    longer("single_pole_iir_filter_cc", "c", TIGHT, LONGER, alpha=0.003),
    longer("rms_ff", "f", TIGHT, LONGER, alpha=0.01),
    longer("moving_average_ff", "f", SUM, 60_013, length=7000, scale=1),
    longer("dc_blocker_ff", "f", SUM, D=1000, long_form=True),
    longer("integrate_ff", "f", SUM, LONGER, decim=1000),
]
# These are long enough to run across time.
PLL = {"loop_bw": 0.05, "max_freq": 0.5, "min_freq": -0.4}
LOOPS = [
    longer("costas_loop_cc", "c", LOOP, signal=psk(60_013, 4), loop_bw=0.0628, order=4),
    longer("pll_carriertracking_cc", "c", LOOP, signal=psk(LONGER, 1, offset=0.1), **PLL),
    longer("agc_cc", "c", LOOP, signal=psk(LONGER, 4), rate=1e-6),
    longer("agc2_cc", "c", LOOP, signal=psk(LONGER, 4)),
]
# Without gain a timing loop stays open, so rounding changes no decision.
MATCHED = filter.firdes.root_raised_cosine(32, 128, 1, 0.5, 768)
OPEN_LOOPS = [
    case("clock_recovery_mm_cc", "c", omega=4.25, gain_omega=0, mu=0.25, gain_mu=0, omega_relative_limit=0.01),
    case("pfb_clock_sync_ccf", "ccf", sps=4.25, loop_bw=0, taps=MATCHED, init_phase=3),
    case("symbol_sync_ff", "f", detector_type=digital.TED_GARDNER, sps=4.25, loop_bw=0),
]
FURTHER = LONG_FILTERS + SCANS + LOOPS + OPEN_LOOPS
QUICK = LONG_FILTERS[0], LONG_FILTERS[-1], SCANS[1], SCANS[6], LOOPS[0]

DECLARED = set().union(*(getattr(test, "checked", ()) for test in catalogue.tests()))
UNDECLARED = [
    [one for one in family if any(f"{one.name}-{label}" not in DECLARED for label, _ in checks.locality_checks(one))]
    for family in block_pool.families()
]


def rows(cases, quick):
    return [
        pytest.param(
            one,
            check,
            id=f"{one.name}-{label}",
            marks=() if any(one is lead for lead in quick) and not checks.only_with_all(label) else pytest.mark.slow,
        )
        for one in cases
        for label, check in checks.locality_checks(one)
    ]


LEFT_OUT = [row for family in UNDECLARED for row in rows(family, family[:1])]


@pytest.mark.parametrize(("case", "check"), LEFT_OUT)
def test_a_twin_that_declares_no_such_check(case, check):
    check(case)


@pytest.mark.parametrize(("case", "check"), rows(FURTHER, QUICK))
def test_a_long_memory(case, check):
    check(case)


def remembers(case):
    """Returns whether some output changes with each of two halves of the inputs' elements, drawn at random."""
    plain = locality.plain_inputs(case)
    half = noise(plain[0].shape, np.float32) > 0

    def outputs(changed):
        inputs = [np.where(changed, np.roll(rows, 1, axis=0), rows) for rows in plain]
        device = "cpu" if block_pool.only_on_cpu(case) else None
        made = case.make(gocuda, device=device) if block_pool.own_reference(case) else case.make_to_run(stock.namespace)
        return locality.respond(case, made, inputs, is_stock=not block_pool.own_reference(case))

    for same, first, second in zip(outputs(False), outputs(half), outputs(~half), strict=True):
        count = min(len(same), len(first), len(second))
        # Stock's vector code and its scalar code may round differently.
        kept = [np.isclose(rows[:count], same[:count], rtol=1e-3, atol=1e-5) for rows in (first, second)]
        if not (kept[0] | kept[1]).all():
            return True
    return False


def test_every_twin_with_a_memory_meets_every_event():
    checked = DECLARED | {row.id for row in LEFT_OUT}
    for family in block_pool.families():
        due = {f"{one.name}-local_{event.__name__}" for one in family for event in events.for_type(one.types.input)}
        if family[0].inputs and family[0].outputs and not due <= checked:
            assert not remembers(family[0]), f"{family[0].name} has a memory, and lacks {sorted(due - checked)}"


@pytest.mark.parametrize("name", ["diff_phasor_cc", "integrate_cc", "fft_vcc", "diff_encoder_bb"])
def test_a_memory_is_noticed(name):
    assert remembers(next(family[0] for family in block_pool.families() if family[0].name == name))


@pytest.mark.parametrize("event", events.for_type(np.float32))
def test_stocks_running_sum_would_fail(event):
    with pytest.raises(AssertionError, match="beyond their local bounds"):
        locality.assert_local(case("moving_average_ff", "f", length=100, scale=1), event, stock.namespace)
