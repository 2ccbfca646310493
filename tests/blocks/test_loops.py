"""The twins that feed back, and the ways in which the engine runs them."""

import math

import numpy as np
import pmt
import pytest
from gnuradio import gocuda
from gnuradio.gocuda import stock

from harness import (
    Graph,
    Tag,
    Tolerance,
    assert_close,
    call,
    debug,
    message,
    noise,
    psk,
    same_as_stock,
    through,
    twin,
    until,
)
from harness.loops import BAD_SAMPLES, GAINS, LOOP, SEAMS, STATES, impaired, serial_fraction, vs_stock, with_bad_sample

LEVELS = [call("set_reference", 0.5), call("set_gain", 3), call("set_max_gain", 0.9)]

test_agc = twin("agc_??", rate=1e-2, reference=2).follows_stock(
    changes=[call("set_rate", 1e-3), *LEVELS], refuses={"gain": math.nan}, gauges=["gain"], **SEAMS
)
test_agc2 = twin("agc2_??", decay_rate=0.05, gain=0.3).follows_stock(
    changes=[call("set_attack_rate", 0.2), call("set_decay_rate", 1e-3), *LEVELS], gauges=["gain"], **SEAMS
)

QPSK = psk(10_007, 4)
test_costas_loop = twin("costas_loop_cc", loop_bw=0.0628, order=4).follows_stock(
    QPSK,
    changes=[*GAINS, *STATES],
    refuses={"order": 3, "loop_bw": -1},
    gauges=["error", "get_frequency", "get_phase"],
    **SEAMS,
)


@pytest.mark.parametrize("order", [2, 4, 8])
@pytest.mark.parametrize("use_snr", [False, True])
@pytest.mark.parametrize("outputs", [1, 2, 4])
@pytest.mark.usefixtures("each_layout")
def test_costas_of_each_order_and_its_further_outputs(order, use_snr, outputs):
    def build(graph, ns):
        loop = graph.row(graph.feed(psk(6000, order)), ns.costas_loop_cc(0.05, order, use_snr))
        message("noise", pmt.from_double(-3))(loop)
        for port in range(outputs):
            graph.capture((loop, port), dtype=np.float32 if port else np.complex64)

    same_as_stock(build, Tolerance(atol=5e-3, why="rounding may tip a step of the tangent") if use_snr else LOOP)


def test_advance_loop_loses_no_step_of_a_loop_that_runs_during_the_call(monkeypatch):
    """With no gains, the phase is the sum of the steps: one for each sample, and one for the call."""
    graph, loop = Graph(), gocuda.pll_refout_cc(0, 1, -1)
    loop.set_frequency(0.25)
    feed = graph.feed(np.ones(30, np.complex64), gate=10)
    out, commit = graph.capture(feed, loop), loop._set

    def commit_ten_samples_late(**changes):
        feed.gate = 20
        until(lambda: out.count == 20)
        commit(**changes)

    monkeypatch.setattr(loop, "_set", commit_ten_samples_late)
    graph.start()
    until(lambda: out.count == 10)
    loop.advance_loop(0)
    graph.finish()
    assert_close(out.samples, np.exp(0.25j * np.r_[:20, 21:31]))


def test_steps_by_hand_show_at_once_and_a_setter_replaces_them():
    ours, stocks = (ns.costas_loop_cc(0.1, 4) for ns in (gocuda, stock.namespace))
    for change in [*STATES[::-1], call("advance_loop", -0.2), call("advance_loop", 0.7), STATES[1], STATES[2]]:
        for loop in ours, stocks:
            change(loop)
        assert_close([ours.get_phase(), ours.get_frequency()], [stocks.get_phase(), stocks.get_frequency()])
    assert_close(through(QPSK, ours), through(QPSK, stocks), LOOP)


LOOPS = {
    "slow agc": lambda ns: ns.agc_cc(1e-4),
    "agc2": lambda ns: ns.agc2_cc(1e-1, 1e-2, 1, 1),
    "costas": lambda ns: ns.costas_loop_cc(0.0628, 4),
}


@pytest.mark.parametrize("name", ["slow agc", "agc2"])
def test_across_time_through_a_step_a_fade_and_zeros(name):
    with debug("wide"):
        assert serial_fraction(vs_stock(LOOPS[name], impaired(lambda count: psk(count, 4)))) < 0.5


def test_costas_across_time_through_a_step_a_fade_and_zeros():
    x = impaired(lambda count: psk(count, 4))
    # In 15,000 zeros nothing corrects the phase, and each float32 sum may round the other way, by 4.8e-7.
    coasting = Tolerance(rtol=0, atol=0.9 * 15_000 * 4.8e-7, why="the phase coasts through the silence")
    with debug("wide"):
        graph = vs_stock(LOOPS["costas"], x, coasting)
    assert serial_fraction(graph) < 0.5
    locked = np.r_[:135_000, 135_100:200_000]
    assert_close(graph.captures[0].samples[locked], through(x, LOOPS["costas"](stock.namespace))[locked], LOOP)


def test_a_narrow_loop_fails_its_seams_and_is_redone():
    with debug("wide"):
        assert serial_fraction(vs_stock(lambda ns: ns.costas_loop_cc(0.002, 2), psk(30_000, 2, offset=1e-4))) > 0.5


def test_a_loop_too_slow_to_forget_is_not_taken_to_agree():
    # The phase moves less than the tolerance from one seam to the next, but far over the stream.
    x = np.full(200_000, np.exp(0.5j), np.complex64)

    def crawling(ns):
        loop = ns.costas_loop_cc(0, 2)
        loop.set_alpha(5e-8)
        return loop

    with debug("wide"):
        vs_stock(crawling, x)


@pytest.mark.usefixtures("each_layout")
def test_tags_set_the_phase_within_one_launch():
    x = psk(30_000, 4)
    graph = vs_stock(
        LOOPS["costas"], x, tags=[Tag(at, "phase_est", at % 5 - 1.9, "feed") for at in range(700, 30_000, 977)]
    )
    assert graph.counted("launches") < 30


@pytest.mark.parametrize("name", LOOPS)
@pytest.mark.parametrize("bad_sample", BAD_SAMPLES)
@pytest.mark.usefixtures("each_layout")
def test_nan_spoils_nothing_before_it_and_hangs_nothing(name, bad_sample):
    with_bad_sample(LOOPS[name], psk(20_000, 4), bad_sample)


def test_the_same_loop_on_many_signals_is_one_launch():
    def build(graph, ns):
        feed = graph.feed(noise(1000), gate=1)
        for k in range(16):
            graph.capture(feed, ns.agc_cc(1e-3 * (k + 1)))

    def drive(graph):
        graph.start()
        until(lambda: all(capture.count for capture in graph.captures))
        graph.finish()

    with debug("wide"):
        graph = same_as_stock(build, LOOP, drive)
    assert graph.counted("launches") < 16
    assert serial_fraction(graph) < 0.01


def bursts(types):
    return noise(10_007, types.input) * np.where(np.arange(10_007) % 1900 < 800, 1, 0.01).astype(np.float32)


test_pwr_squelch = twin("pwr_squelch_??", db=-10, alpha=0.05, ramp=20).follows_stock(
    bursts, changes=[call("set_threshold", -5), call("set_alpha", 0.02)], refuses={"alpha": 2, "ramp": -1}
)


@pytest.mark.parametrize("ramp", [0, 30])
@pytest.mark.parametrize("pieces", [None, [1, 700, 3, 64]])
@pytest.mark.usefixtures("each_layout")
def test_a_gating_squelch_gives_stocks_counts_and_tags(ramp, pieces):
    x = np.tile(noise(1900) * np.where(np.arange(1900) < 800, 0.01, 1).astype(np.float32), 30)

    def build(graph, ns):
        gate = ns.pwr_squelch_cc(-10, 0.05, ramp, True)
        graph.capture(graph.feed(x, pieces=pieces), gate, ns.fir_filter_ccf(1, [0.5, 0.5]))

    graph = same_as_stock(build)
    assert len(graph.captures[0].tags) == 59
    assert graph.counted("bytes_down") == graph.captures[0].samples.nbytes < x.nbytes


def test_a_gate_moves_tags_to_the_next_item_that_it_gives():
    x, graph = np.float32([0, 0, 1, 1, 0, 0, 0, 1, 1]), Graph()
    feed = graph.feed(x, tags=[Tag(at, "at", at, "feed") for at in (0, 3, 5, 8)])
    out = graph.capture(feed, gocuda.pwr_squelch_ff(-3, 1, 0, True), dtype=np.float32)
    graph.run()
    assert_close(out.samples, np.ones(4))
    assert [(tag.offset, tag.value) for tag in out.tags if tag.key == "at"] == [(0, 0), (1, 3), (2, 5), (3, 8)]
