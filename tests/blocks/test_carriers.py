"""The phase-locked loops and the frequency-locked loop."""

import math
import re

import numpy as np
import pytest
from gnuradio import gocuda
from gnuradio.filter import firdes

from harness import (
    Graph,
    Tolerance,
    assert_close,
    call,
    debug,
    ideal,
    noise,
    psk,
    python,
    same_as_stock,
    through,
    twin,
    until,
)
from harness.harmless_calls import calling_meanwhile
from harness.loops import (
    BAD_SAMPLES,
    GAINS,
    LOOP,
    SEAMS,
    STATES,
    impaired,
    serial_fraction,
    vs_stock,
    with_bad_sample,
    with_buffers,
)


def carrier(count):
    return psk(count, 1, offset=0.1)


LIMITS = [call("set_max_freq", 0.09), call("set_min_freq", 0.11)]
PLL = {"loop_bw": 0.05, "max_freq": 0.5, "min_freq": -0.4}
CHECKS = {"refuses": {"loop_bw": -1, "max_freq": math.nan}, "gauges": ["get_frequency", "get_phase"], **SEAMS}

test_pll_refout = twin("pll_refout_cc", **PLL).follows_stock(
    carrier(10_007), changes=[*GAINS, *STATES, *LIMITS], **CHECKS
)
test_pll_freqdet = twin("pll_freqdet_cf", **PLL).follows_stock(carrier(10_007), changes=LIMITS[:1], **CHECKS)
test_pll_carriertracking = twin("pll_carriertracking_cc", **PLL).follows_stock(
    carrier(10_007), changes=[GAINS[0], call("set_lock_threshold", 0.9), call("squelch_enable", True)], **CHECKS
)

PLLS = {"pll_refout_cc": np.complex64, "pll_freqdet_cf": np.float32, "pll_carriertracking_cc": np.complex64}


def pll(name):
    return lambda ns: getattr(ns, name)(**PLL)


@pytest.mark.parametrize("name", PLLS)
def test_pll_across_time_through_a_step_a_fade_and_zeros(name):
    with debug("wide"):
        assert serial_fraction(vs_stock(pll(name), impaired(carrier), dtype=PLLS[name])) < 0.2


@pytest.mark.parametrize("name", PLLS)
@pytest.mark.usefixtures("each_layout")
def test_pll_on_noise_alone(name):
    vs_stock(pll(name), noise(20_000), Tolerance(rtol=2e-4, why="no carrier pulls rounding back"), PLLS[name])


@pytest.mark.parametrize("name", PLLS)
@pytest.mark.parametrize("bad_sample", BAD_SAMPLES)
@pytest.mark.usefixtures("each_layout")
def test_pll_locks_again_after_nan(name, bad_sample):
    x = carrier(20_000)
    y = with_bad_sample(pll(name), x, bad_sample, dtype=PLLS[name])
    assert_close(y[12_000:], through(x, pll(name)(gocuda), dtype=PLLS[name])[12_000:], LOOP)


@pytest.mark.usefixtures("each_layout")
def test_carrier_tracking_is_muted_while_it_is_not_locked():
    def squelched(ns):
        loop = ns.pll_carriertracking_cc(**PLL)
        loop.set_lock_threshold(0.5)
        loop.squelch_enable(True)
        return loop

    graph = vs_stock(squelched, carrier(20_000) * np.repeat(np.float32([1, 0.4, 1, 0.4]), 5000))
    y = graph.captures[0].samples
    assert y[1000:5000].all()
    assert not y[6000:10_000].any()
    assert not graph.blocks[1].lock_detector()


@pytest.mark.parametrize("method", ["phase_wrap", "frequency_limit"])
def test_keeping_a_running_loop_within_bounds_does_not_take_it_back(method):
    x, graph, loop = carrier(200_000), Graph(), gocuda.pll_refout_cc(**PLL)
    capture = graph.capture(graph.feed(x, pieces=[2000]), loop)
    with calling_meanwhile([getattr(loop, method)]):
        graph.run()
    assert_close(capture.samples, through(x, gocuda.pll_refout_cc(**PLL)), LOOP)


def test_a_loop_that_a_nan_has_spoilt_can_still_be_stepped():
    loop = gocuda.costas_loop_cc(0.06, 4)
    through(np.full(100, np.nan, np.complex64), loop)
    loop.frequency_limit()
    loop.advance_loop(0.1)
    assert np.isnan(loop.get_frequency())


def test_frequency_limit_follows_a_new_limit():
    loop = gocuda.pll_refout_cc(**PLL)
    loop.set_frequency(0.375)
    loop.set_max_freq(0.25)
    assert loop.get_frequency() == 0.375
    loop.frequency_limit()
    assert loop.get_frequency() == 0.25


def shaped(count):
    """QPSK at four samples a symbol, off its frequency."""
    pulses = np.zeros(count, np.complex64)
    pulses[::4] = psk(len(pulses[::4]), 4, offset=0)
    pulse = firdes.root_raised_cosine(4, 4, 1, 0.35, 45)
    return (ideal.fir(pulses, pulse) * np.exp(0.05j * np.arange(count))).astype(np.complex64)


FLL = {"samps_per_sym": 4, "rolloff": 0.35, "filter_size": 45, "bandwidth": 0.06}
WANDERS = "nothing holds the phase, so rounding adds up in it"

test_fll_band_edge = twin("fll_band_edge_cc", **FLL).follows_stock(
    shaped(10_007),
    changes=[*GAINS, call("set_frequency", 0.02), call("set_rolloff", 0.3), call("set_samples_per_symbol", 4.1)],
    refuses={"samps_per_sym": 0, "rolloff": 1.5, "filter_size": 0, "bandwidth": -1},
    gauges=["get_frequency", "get_phase"],
    rtol=3e-4,
    why=WANDERS,
)


def fll(ns):
    return ns.fll_band_edge_cc(**FLL)


@pytest.mark.parametrize("size", [1, 16, 45, 130])
@pytest.mark.usefixtures("each_layout")
def test_fll_of_other_sizes_and_its_further_outputs(size):
    def build(graph, ns):
        loop = graph.row(graph.feed(shaped(3000)), ns.fll_band_edge_cc(4, 0.35, size, 0.02))
        for port in range(4):
            graph.capture((loop, port), dtype=np.float32 if port else np.complex64)

    same_as_stock(build, Tolerance(atol=3e-4, why=WANDERS))


def test_fll_across_time_through_a_step_a_fade_and_zeros():
    x = impaired(lambda count: 0.5 * shaped(count))
    coasting = Tolerance(rtol=2e-3, why="a seam may be 8e-8 off in frequency, which adds up through the fade and zeros")
    with debug("wide"):
        vs_stock(fll, x, coasting)


def test_a_locked_fll_runs_across_time():
    graph, x, batch, serial_steps = Graph(), shaped(400_000), 50_000, []
    with debug("wide"):
        feed = graph.feed(x, gate=0)
        out = graph.capture(*with_buffers(2 * batch, feed, fll(gocuda)))
        graph.start()
        for feed.gate in range(batch, len(x) + 1, batch):
            until(lambda: out.count == feed.gate)
            serial_steps.append(graph.counted("serial_steps"))
        graph.finish()
    assert serial_fraction(graph) < 0.6
    # It takes three batches to lock, and to find its warm-up.
    assert serial_steps[-1] - serial_steps[2] < 0.1 * (len(x) - 3 * batch)
    assert_close(out.samples, through(x, fll(gocuda)), Tolerance(rtol=2e-3, why=WANDERS))


@pytest.mark.usefixtures("each_layout")
def test_fll_on_noise_alone():
    vs_stock(fll, 0.3 * noise(10_000), Tolerance(rtol=2e-3, why=WANDERS))


@pytest.mark.parametrize("bad_sample", BAD_SAMPLES)
@pytest.mark.usefixtures("each_layout")
def test_nan_spoils_nothing_before_it_in_an_fll(bad_sample):
    with_bad_sample(fll, shaped(20_000), bad_sample, Tolerance(rtol=3e-4, why=WANDERS))


@pytest.mark.parametrize("gain", [1e6, 1e12])
@pytest.mark.usefixtures("each_layout")
def test_an_fll_only_turns_its_samples_after_a_spike(gain):
    x = shaped(10_000)
    x[5000:5003] *= np.float32(gain)
    assert_close(abs(through(x, fll(gocuda)))[6000:], abs(x)[6000 - 45 : -45])


def changed_half_way(x, change):
    graph = Graph()
    loop = graph.row(graph.feed(x, gate=len(x) // 2), fll(gocuda))
    out = graph.capture(loop)
    graph.start()
    until(lambda: out.count == len(x) // 2)
    change(loop)
    graph.finish()
    return out.samples, loop


@pytest.mark.parametrize("size", [21, 69])
@pytest.mark.usefixtures("each_layout")
def test_a_new_filter_size_keeps_the_delay_the_tail_and_the_lock(size):
    x = shaped(10_000)
    y, loop = changed_half_way(x, call("set_filter_size", size))
    assert_close(np.abs(y[45:]), np.abs(x[:-45]))
    assert np.angle(np.sum(y[7001:] * x[6956:-45].conj() * (y[7000:-1] * x[6955:-46].conj()).conj())) == pytest.approx(
        -0.05, abs=5e-3
    )
    assert loop.history() == size + 1


def test_setting_the_phase_of_an_fll_only_turns_its_output():
    x = shaped(4000)
    y, _ = changed_half_way(x, lambda loop: loop.set_phase(loop.get_phase() + 1))
    turned = through(x, fll(gocuda)) * np.exp(1j * (np.arange(4000) >= 2000))
    assert_close(y, turned, Tolerance(rtol=3e-4, why=WANDERS))


def test_an_fll_logs_its_taps():
    logged = python("gocuda.fll_band_edge_cc(2, 0.5, 5, 0.1).print_taps()")
    upper, lower = (np.array([complex(tap) for tap in line.split(", ")]) for line in re.findall("edge: (.*)", logged))
    assert np.count_nonzero(upper.imag) == 4
    assert_close(lower, upper.conj())


def first_order_fll(x, sps, rolloff, size, bandwidth):
    """Returns the outputs, frequencies and errors of the improved loop, in float64."""
    at = rolloff * (2 * np.arange(size) / sps - round(size / sps))
    weights = np.sinc(at - 0.5) + np.sinc(at + 0.5)
    # Oldest input first.
    edge = weights / np.sum(weights**2) * np.exp(1j * np.pi * (1 + rolloff) / sps * (np.arange(size) - (size - 1) // 2))
    y, frequencies, errors, phase, frequency = np.zeros(size - 1 + len(x), complex), [], [], 0.0, 0.0
    for n, sample in enumerate(x):
        y[n + size - 1] = sample * np.exp(1j * phase)
        errors.append(abs(edge @ y[n : n + size]) ** 2 - abs(edge.conj() @ y[n : n + size]) ** 2)
        frequency += 8 * np.pi * bandwidth / sps * errors[-1]
        phase += frequency
        frequencies.append(frequency)
    return y[size - 1 :], np.array(frequencies), np.array(errors)


@pytest.mark.usefixtures("each_layout")
def test_the_improved_fll_is_a_loop_of_the_first_order_without_delay():
    x, graph, loop = shaped(6000), Graph(), gocuda.fll_band_edge_cc(4, 0.35, 45, 1e-3, True)
    assert (loop.get_alpha(), loop.get_beta(), loop.history()) == (0, pytest.approx(8 * math.pi * 1e-3 / 4), 1)
    graph.row(graph.feed(x), loop)
    y, frequency, _, error = (graph.capture((loop, k), dtype=np.float32 if k else np.complex64) for k in range(4))
    graph.run()
    for actual, expected in zip((y, frequency, error), first_order_fll(x, 4, 0.35, 45, 1e-3), strict=True):
        assert_close(actual.samples, expected, Tolerance(rtol=3e-4, why=WANDERS))
    assert np.mean(frequency.samples[3000:]) == pytest.approx(-0.05, abs=5e-3)


def test_the_improved_fll_runs_across_time():
    x = shaped(60_000)
    with debug("wide"):
        y = through(x, gocuda.fll_band_edge_cc(4, 0.35, 45, 1e-3, True))
    assert_close(y, first_order_fll(x, 4, 0.35, 45, 1e-3)[0], Tolerance(rtol=2e-3, why=WANDERS))


def test_the_improved_fll_keeps_its_order_through_its_setters():
    loop = gocuda.fll_band_edge_cc(4, 0.35, 45, 1e-3, improved_loop_filter=True)
    loop.set_loop_bandwidth(2e-3)
    loop.set_samples_per_symbol(5)
    loop.set_damping_factor(1)
    assert (loop.get_alpha(), loop.get_beta()) == (0, pytest.approx(8 * math.pi * 2e-3 / 5))
    with pytest.raises(ValueError, match=r"bandwidth must be at most .* got 0\.5"):
        loop.set_loop_bandwidth(0.5)
