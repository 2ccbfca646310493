"""The timing loops, step by step. test_timing_across_time.py has them in chunks.

Stock drops a tail whose length varies, so it is compared as far as it goes. A twin is compared with itself exactly.
"""

import numpy as np
import pytest
from gnuradio import digital, filter, gocuda
from gnuradio.gocuda import stock

from harness import Graph, Tag, Tolerance, assert_close, assert_same, call, debug, noise, slow, through, twin, until

pytestmark = pytest.mark.usefixtures("serial_loops")

ARMS = 32
# With no bandwidth a loop stays open, so rounding changes no decision.
OPEN = call("set_loop_bandwidth", 0)


def symbols(count, sps, dtype=np.complex64, rolloffs=1.0, hiss=0.02):
    """Returns QPSK or BPSK whose clock is 200 ppm off. The pulse is a raised cosine, or with 0.5 the root of one."""
    size = round(count / sps / 1.0002)
    sent = np.sign(noise(2 * size, np.float32)).view(np.complex64)
    bins = np.fft.fftfreq(count, 1 / count).round().astype(int)
    shape = np.cos(np.pi / 2 * np.clip((np.abs(bins) / size - 0.25) / 0.5, 0, 1)) ** (2 * rolloffs)
    x = np.fft.ifft(np.fft.fft(sent)[bins % size] * shape) * count / size * 0.7 + hiss * noise(count, seed=1)
    return (x if dtype is np.complex64 else x.real).astype(dtype)


def matched(sps, span=6):
    return filter.firdes.root_raised_cosine(ARMS, ARMS * sps, 1, 0.5, round(span * sps * ARMS))


class Loop:
    """A block with its arguments, and a signal that it locks to."""

    def __init__(self, name, period, *arguments, rolloffs=1.0, osps=1, arms=128, outputs=4):
        self.name, self.period, self.arguments, self.outputs = name, period, arguments, outputs
        self.dtype = np.complex64 if name.endswith(("cc", "ccf")) else np.float32
        self.signal, self.osps, self.arms = symbols(12_000, period, self.dtype, rolloffs), osps, arms

    def make(self, namespace):
        return getattr(namespace, self.name)(*self.arguments)

    def graph(self, namespace, x=None, outputs=1, change=lambda block: None, **options):
        graph = Graph(late_tags=namespace is not gocuda)
        feed = graph.feed(self.signal if x is None else x, **options)
        graph.block = graph.row(feed, self.make(namespace))
        if namespace is not gocuda:
            graph.block.set_max_noutput_items(200)  # in long calls, stock's banks read beyond their input
            # It gets its input all at once, since symbol_sync delays a tag that is near the end of what has come.
            feed.set_min_output_buffer(4 * len(self.signal))
        change(graph.block)
        for port in range(outputs):
            graph.capture((graph.block, port), dtype=np.float32 if port else self.dtype)
        return graph

    def compare(self, **options):
        """Returns the twin's captures and stock's, once their samples have agreed."""
        ours, theirs = (self.graph(namespace, **options).run().captures for namespace in (gocuda, stock.namespace))
        assert len({capture.count for capture in ours}) == 1
        assert 0 <= ours[0].count - theirs[0].count <= (self.make(gocuda).history() + 24) * self.osps
        self.assert_follows(ours[0].samples, theirs[0].samples)
        return ours, theirs

    def assert_follows(self, actual, expected):
        """Most samples come from the same filter, and all from that or from one near it."""
        actual = actual[: len(expected)]
        step = np.abs(np.diff(self.signal)).max() / self.arms
        assert_close(actual, expected, Tolerance(atol=3 * step, why="rounding tips the choice of a filter"))
        assert np.median(np.abs(actual - expected)) < 1e-6


def mm(suffix, omega):
    return Loop(f"clock_recovery_mm_{suffix}", omega, omega, 1e-4, 0.5, 0.02, 0.005, outputs=1 + (suffix == "cc"))


def pfb(suffix, sps, osps=1, span=6):
    arguments = sps, 0.02, matched(sps, span), ARMS, 16, 1.5, osps
    return Loop(f"pfb_clock_sync_{suffix}", sps, *arguments, rolloffs=0.5, osps=osps, arms=ARMS)


def sync(suffix, detector, sps=4.3, osps=1, interpolator="MMSE_8TAP", arms=128):
    slicer = digital.constellation_qpsk() if suffix == "cc" else digital.constellation_bpsk()
    detector, matching = getattr(digital, f"TED_{detector}"), interpolator == "PFB_MF"
    arguments = detector, sps, 0.01, 1.0, 1.0, 0.1, osps, slicer.base(), getattr(digital, f"IR_{interpolator}"), arms
    taps = matched(sps) if matching else []
    return Loop(f"symbol_sync_{suffix}", sps, *arguments, taps, rolloffs=1 - matching / 2, osps=osps, arms=arms)


LEADS = {"mm_cc": mm("cc", 4), "pfb_ccf": pfb("ccf", 4), "sync_cc": sync("cc", "GARDNER")}
LOOPS = LEADS | {"mm_ff": mm("ff", 2.7), "pfb_fff": pfb("fff", 3.13), "sync_ff": sync("ff", "MUELLER_AND_MULLER")}
FURTHER = {
    "mm at two": mm("cc", 2),
    "mm below two": mm("ff", 1.4),
    "mm at forty": mm("ff", 40),
    "pfb with two outputs": pfb("ccf", 4, osps=2),
    "pfb with an output for each input": pfb("fff", 2, osps=2),
    "sync with an output for each input": sync("cc", "GARDNER", 2, osps=2),
    "sync with three outputs": sync("ff", "EARLY_LATE", 9.5, osps=3),
    "sync with a thinned table": sync("ff", "SIGNAL_TIMES_SLOPE_ML", interpolator="PFB_NO_MF", arms=20),
    "sync with a matched filter": sync("cc", "SIGNUM_TIMES_SLOPE_ML", osps=2, interpolator="PFB_MF", arms=ARMS),
}
SYNCS = [name for name in LOOPS | FURTHER if name.startswith("sync")]


def each(loops):
    rows = [
        pytest.param(loop, id=name, marks=() if name in LEADS else pytest.mark.slow) for name, loop in loops.items()
    ]
    return pytest.mark.parametrize("loop", rows)


test_clock_recovery_mm = twin(
    "clock_recovery_mm_??", omega=4.5, gain_omega=1e-3, mu=0.25, gain_mu=0.1, omega_relative_limit=0.01
).has_stocks_interface(refuses={"omega": 0, "mu": 2, "gain_mu": -1})
BANK = {"sps": 4.3, "taps": matched(4.3), "init_phase": 3}
REFUSED = {"sps": 0.5, "taps": [0, 0, 0], "osps": 0}
test_pfb_clock_sync_ccf = twin("pfb_clock_sync_ccf", loop_bw=0.06, **BANK).has_stocks_interface(refuses=REFUSED)
test_pfb_clock_sync_fff = twin("pfb_clock_sync_fff", gain=0.06, **BANK).has_stocks_interface(refuses=REFUSED)
test_symbol_sync = twin(
    "symbol_sync_??", detector_type=digital.TED_GARDNER, sps=4.5, loop_bw=0.045, damping_factor=0.7, ted_gain=0.3
).has_stocks_interface(refuses={"detector_type": digital.TED_NONE, "sps": 1, "ted_gain": 0, "osps": 0})


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"detector_type": digital.TED_ZERO_CROSSING}, "slicer must be a constellation for TED_ZERO_CROSSING"),
        ({"slicer": digital.constellation_calcdist([1, 1, -1, -1], [], 1, 2)}, "slicer must have one dimension"),
        ({"interp_type": digital.IR_PFB_NO_MF, "n_filters": 1}, "n_filters must be at least 2, got 1"),
        ({"interp_type": digital.IR_PFB_MF, "taps": [1, 2]}, "the length of taps must be at least n_filters"),
    ],
)
def test_symbol_sync_names_what_it_lacks(arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        gocuda.symbol_sync_cc(**{"detector_type": digital.TED_GARDNER, "sps": 4, "loop_bw": 0.01, **arguments})


DETECTORS = [name.removeprefix("TED_") for name in digital.ted_type.__members__ if name != "TED_NONE"]


@pytest.mark.parametrize("detector", DETECTORS)
@pytest.mark.parametrize("suffix", ["cc", slow("ff")])
def test_each_detector_gives_stocks_errors(suffix, detector):
    loop = sync(suffix, detector, sps=4.25)
    ours, theirs = loop.compare(outputs=4, change=OPEN)
    for actual, expected in zip(ours, theirs, strict=True):
        assert_close(actual.samples[: expected.count], expected.samples, Tolerance(3e-6, why="products cancel"))
    loop.compare(x=loop.signal[:1000])


@pytest.mark.parametrize("name", LOOPS | FURTHER)
def test_samples_are_stocks(name):
    (LOOPS | FURTHER)[name].compare()


@each(LOOPS)
def test_further_outputs_are_stocks(loop):
    ours, theirs = loop.compare(outputs=loop.outputs)
    for actual, expected in zip(ours[1:], theirs[1:], strict=True):
        error = np.abs(actual.samples[: expected.count] - expected.samples)
        assert np.median(error) < 0.01 * expected.samples.std()


def tags(count):
    return [Tag(at, "at", k, "feed") for k, at in enumerate([0, 0, 1, *range(50, count - 300, 131)])]


def once(found):
    """Stock repeats a tag that lies near the end of a call."""
    return [tag for k, tag in enumerate(found) if tag[1:] not in [earlier[1:] for earlier in found[:k]]]


@each(LOOPS | FURTHER)
def test_neither_calls_nor_layout_change_a_stream(loop):
    options = {"outputs": loop.outputs, "tags": tags(len(loop.signal))}
    expected = loop.graph(gocuda, **options).run()
    assert len(expected.captures[0].tags) == len(options["tags"])
    assert_same(loop.graph(gocuda, pieces=[1, 2, 1, 3, 7, 64, 5, 257, 1021], **options).run(), expected)
    assert_same(loop.graph(gocuda, change=call("set_max_noutput_items", 7), **options).run(), expected)
    with debug("wide"):
        assert_same(loop.graph(gocuda, **options).run(), expected)


@each(LOOPS)
def test_between_twins_only_the_ends_cross(loop):
    graph, copy = Graph(), gocuda.multiply_const_cc if loop.dtype is np.complex64 else gocuda.multiply_const_ff
    out = graph.capture(graph.feed(loop.signal), copy(1), loop.make(gocuda), copy(1), dtype=loop.dtype)
    graph.run()
    assert (graph.counted("bytes_up"), graph.counted("bytes_down")) == (loop.signal.nbytes, out.samples.nbytes)
    assert_close(out.samples, through(loop.signal, loop.make(gocuda), dtype=loop.dtype))


@each(LOOPS)
def test_a_short_stream_ends_and_a_second_run_locks_again(loop):
    for count in 0, 1, 11:
        assert loop.graph(gocuda, loop.signal[:count]).run().captures[0].count <= count / loop.period + 1
    graph = loop.graph(gocuda).run()
    first = graph.captures[0].samples
    both = graph.run_again().captures[0].samples
    assert len(both) == pytest.approx(2 * len(first), rel=1e-3), "a loop may slip a few symbols as it locks"
    assert_close(both[-500:], first[-500:], Tolerance(atol=0.1, why="it locked from another phase"))


@pytest.mark.parametrize("name", ["mm_cc", "mm_ff", "pfb_fff"])
def test_a_tag_goes_to_the_first_symbol_from_its_item_on(name):
    # Silence leaves the period as it was set.
    loop = {"mm_cc": mm("cc", 4), "mm_ff": mm("ff", 4), "pfb_fff": pfb("fff", 4)}[name]
    out = loop.graph(gocuda, np.zeros(2000, loop.dtype), tags=tags(2000)).run().captures[0]
    assert [tag.offset for tag in out.tags] == [-(-tag.offset // 4) for tag in tags(2000)]


@pytest.mark.parametrize("name", ["pfb_ccf", "pfb with two outputs", *SYNCS])
def test_tags_are_stocks(name):
    # A closed loop would let rounding move a tag that lies half way between two outputs.
    options = {"change": OPEN} if name in SYNCS else {}
    ours, theirs = (LOOPS | FURTHER)[name].compare(tags=tags(12_000), **options)
    assert ours[0].tags == once(theirs[0].tags)


def test_a_tag_sets_the_phase_of_a_bank():
    marks = [Tag(at, "time_est", at % 19 / 10 - 0.9, "feed") for at in range(300, 11_000, 1013)]
    ours, theirs = LOOPS["pfb_ccf"].compare(tags=marks)
    assert ours[0].tags == theirs[0].tags


@pytest.mark.parametrize("name", SYNCS)
def test_tags_restart_the_clock(name):
    loop, marks = (LOOPS | FURTHER)[name], []
    for k, at in enumerate(range(300, 11_000, 503)):
        time = at % 97 / 50 - 0.97
        marks += [Tag(at, "time_est", time, "feed")] if k % 3 else []
        # Stock reads the place of a time_est from the tag that follows it.
        marks += [Tag(at, "clock_est", (time, loop.period + 0.01), "feed") if k % 3 < 2 else Tag(at, "z", k, "feed")]
    ours, theirs = loop.compare(tags=marks, outputs=4, change=OPEN)
    assert [capture.tags for capture in ours] == [once(capture.tags) for capture in theirs]
    for actual, expected in zip(ours[1:], theirs[1:], strict=True):
        assert_close(actual.samples[: expected.count], expected.samples, Tolerance(3e-6, why="products cancel"))


CHANGES = {
    "sync_cc": [
        call("set_loop_bandwidth", 0.02),
        call("set_damping_factor", 2),
        call("set_ted_gain", 3),
        call("set_alpha", 0.05),
        call("set_beta", 0),
    ],
    "mm_cc": [call("set_omega", 4.001), call("set_mu", 0.1), call("set_gain_mu", 0.05), call("set_gain_omega", 0)],
    "pfb_ccf": [
        call("set_loop_bandwidth", 0.01),
        call("set_damping_factor", 1),
        call("set_alpha", 0.3),
        call("set_beta", 1e-4),
        call("set_max_rate_deviation", 1e-3),
        call("update_taps", np.multiply(matched(4), 0.5)),
    ],
}


@pytest.mark.parametrize(
    ("name", "change"), [pytest.param(name, c, id=f"{name}-{c.__name__}") for name in CHANGES for c in CHANGES[name]]
)
def test_a_setter_does_what_stocks_does(name, change):
    LOOPS[name].compare(change=change)


def changed_half_way(loop, change):
    """Returns the flowgraph, and how many items it gave before the change."""
    half = len(loop.signal) // 2
    before = loop.graph(gocuda, loop.signal[:half]).run().captures[0].count
    graph = loop.graph(gocuda, gate=half).start()
    until(lambda: graph.captures[0].count == before)
    change(graph.block)
    return graph.finish(), before


def test_longer_taps_take_over_in_mid_stream():
    graph, before = changed_half_way(LOOPS["pfb_ccf"], call("update_taps", matched(4, span=40)))
    y = graph.captures[0].samples
    assert_close(y[:before], LOOPS["pfb_ccf"].graph(gocuda).run().captures[0].samples[:before])
    assert np.abs(y[before:].real).std() < 0.05


def test_a_new_sps_takes_over_in_mid_stream():
    graph, before = changed_half_way(LOOPS["sync_cc"], call("set_sps", 100))
    assert graph.captures[0].count - before == pytest.approx(60, abs=2)
    assert graph.block.sps() == 100


def test_a_new_omega_takes_over_in_mid_stream():
    graph, before = changed_half_way(LOOPS["mm_cc"], call("set_omega", 100))
    assert graph.captures[0].count - before == pytest.approx(60, abs=2)
    assert graph.block.omega() == pytest.approx(100, rel=0.005)
    with pytest.raises(ValueError, match="omega is too far from the constructor's"):
        graph.block.set_omega(0.5)


@each(LOOPS)
@pytest.mark.parametrize("bad_sample", [0, np.nan, slow(np.inf), 1e12, slow(3e38)])
def test_a_loop_locks_again_after_what_is_no_signal(loop, bad_sample):
    x = loop.signal.copy()
    x[2000:2300] = bad_sample
    y, clean = (through(signal, loop.make(gocuda), dtype=loop.dtype) for signal in (x, loop.signal))
    assert_close(y[:300], clean[:300])
    assert np.isfinite(y[-1000:]).all()
    assert len(y) == pytest.approx(len(clean), rel=0.15)
    if bad_sample != 1e12:
        assert np.abs(y[-300:].real).std() < 0.15


@each(LOOPS)
@pytest.mark.usefixtures("each_layout")
def test_zeros_into_an_agc_into_a_loop(loop):
    # Without a limit, the gain overflows, and zero times that is NaN.
    agc = (gocuda.agc_cc if loop.dtype is np.complex64 else gocuda.agc_ff)(1, 1e38)
    agc.set_max_gain(0)
    x = np.concatenate([np.zeros(1000, loop.dtype), loop.signal])
    y = through(x, agc, loop.make(gocuda), dtype=loop.dtype)
    assert np.isnan(y).any()
    assert len(y) == pytest.approx(len(x) / loop.period, rel=0.01)


@each(LOOPS)
def test_many_signals_share_launches(loop):
    graph = Graph()
    feed = graph.feed(loop.signal)
    with debug("wide"):
        for _ in range(8):
            graph.capture(feed, loop.make(gocuda), dtype=loop.dtype)
        graph.run()
    expected = through(loop.signal, loop.make(gocuda), dtype=loop.dtype)
    for capture in graph.captures:
        assert len(capture.samples) == len(expected)
        loop.assert_follows(capture.samples, expected)
