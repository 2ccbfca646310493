"""Timing loops in chunks: on a GPU's lanes, and on a CPU's cores.

Rounding tips such a loop to a neighbouring filter. So the measure of agreement is how far stock differs from itself
when its input changes by a unit in the last place.
"""

import functools
import os

import numpy as np
import pytest
from gnuradio import digital, filter, gocuda
from gnuradio.gocuda import stock

from harness import Graph, Tag, debug, noise, slow
from harness.links import ROLLOFF, SPS, Link, worst_rms
from harness.loops import serial_fraction

COUNT, BATCH, STRETCH = 1 << 20, 1 << 18, 1000
MATCHED = filter.firdes.root_raised_cosine(32, 32 * SPS, 1, ROLLOFF, 32 * SPS * 8)
LOOPS = {
    "gardner": lambda ns: ns.symbol_sync_cc(digital.TED_GARDNER, SPS, 0.045, 1.0, 1.0, 1.5, 1),
    "narrow gardner": lambda ns: ns.symbol_sync_cc(digital.TED_GARDNER, SPS, 0.01, 1.0, 0.35, 0.1, 1),
    "bounded gardner": lambda ns: ns.symbol_sync_cc(digital.TED_GARDNER, SPS, 0.045, 1.0, 1.0, 0.02, 1),
    "mm": lambda ns: ns.clock_recovery_mm_cc(SPS, 0.25 * 0.05**2, 0.5, 0.05, 0.005),
    "narrow mm": lambda ns: ns.clock_recovery_mm_cc(SPS, 0.25 * 0.02**2, 0.5, 0.02, 0.005),
    "msk": lambda ns: ns.msk_timing_recovery_cc(SPS, 0.02, 0.01, 1),
    "pfb": lambda ns: ns.pfb_clock_sync_ccf(SPS, 0.0628, MATCHED, 32, 16, 1.5, 1),
}
MAIN = ["gardner", slow("mm"), slow("pfb")]
link = functools.lru_cache(1)(Link)


def signal(name, decibels=10, ppm=100):
    sent = link(COUNT, decibels, ppm)
    return sent.on_air.copy() if name == "pfb" else sent.filtered()


def receive(make, namespace, x, **options):
    """Returns the flowgraph, after its run. A twin gets large batches from the start."""
    graph = Graph(late_tags=namespace is not gocuda)
    feed = graph.feed(x, **options)
    feed.set_min_output_buffer(0, 2 * BATCH)
    loop = make(namespace)
    if namespace is gocuda:
        loop.set_min_output_buffer(0, BATCH // SPS)
    else:
        loop.set_max_noutput_items(200)  # in long calls, stock's banks read beyond their input
    graph.capture(feed, loop)
    return graph.run()


def serially(make, x, **options):
    with debug("serial"):
        return receive(make, gocuda, x, **options).captures[0]


def in_whole_batches(make, x, channels=1, **place):
    """Returns the flowgraph of some loops between twins, which keep the batches full however busy the machine is."""
    graph, source = Graph(), gocuda.vector_source_c(x, **place)
    source.set_min_output_buffer(0, BATCH)
    for loop in (make(gocuda) for _ in range(channels)):
        loop.set_min_output_buffer(0, BATCH // SPS)
        graph.row(source, loop, gocuda.null_sink(8, **place))
    return graph.run()


def assert_follows_stock(name, x, y):
    """Checks the RMS difference, in all and in the worst stretch. Returns stock's symbols."""
    # Rounding tips one of a detector's decisions in a million, which kicks the clock. More runs include such a kick.
    nudges = [
        1,
        *(1 + np.sign(noise(len(x), np.float32, seed)) * 2**-23 for seed in range(12 if name.endswith("mm") else 2)),
    ]
    expected, *nudged = (receive(LOOPS[name], stock.namespace, x * by).captures[0].samples for by in nudges)
    count = min(map(len, [expected, *nudged]))
    gaps, own = y[:count] - expected[:count], [other[:count] - expected[:count] for other in nudged]
    assert np.linalg.norm(gaps) <= 3 * max(map(np.linalg.norm, own))
    assert worst_rms(gaps, STRETCH) <= 3 * max(worst_rms(other, STRETCH) for other in own)
    return expected


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize("name", [*MAIN, slow("narrow gardner")])
@pytest.mark.parametrize(
    ("decibels", "ppm"), [slow(20, 100), slow(20, -100), slow(10, 100), (10, -100), slow(4, 100), slow(4, -100)]
)
def test_a_loop_follows_stock_as_closely_as_stock_does(name, decibels, ppm):
    # At 4 dB the wider loop slips, and one rounding then changes the number of stock's own symbols.
    name = "narrow mm" if (name, decibels) == ("mm", 4) else name
    x, sent = signal(name, decibels, ppm), link(COUNT, decibels, ppm)
    y = receive(LOOPS[name], gocuda, x).captures[0].samples
    # Stock drops a tail, and a symbol that was doubled or dropped before that would shift all the rest.
    assert len(y) == serially(LOOPS[name], x).count
    expected = assert_follows_stock(name, x, y)
    # The two decide differently only on bits that lie at the threshold, where either is as likely to be right.
    tipped = np.count_nonzero((y[: len(expected)].view(np.float32) > 0) != (expected.view(np.float32) > 0))
    assert abs(sent.bit_errors(y[: len(expected)]) - sent.bit_errors(expected)) <= 4 * np.sqrt(tipped)


@pytest.mark.parametrize("name", MAIN)
def test_a_locked_loop_leaves_few_steps_to_the_cpu(name):
    with debug("wide"):
        assert serial_fraction(in_whole_batches(LOOPS[name], np.tile(signal(name), 2))) < 0.1


@pytest.mark.slow
def test_the_loop_for_msk_runs_across_time():
    times = np.arange(COUNT)
    phase = np.interp(times / SPS / 1.0001, times, np.pi / 2 * np.cumsum(np.sign(noise(COUNT, np.float32))))
    x = (np.exp(1j * phase) + 0.05 * noise(COUNT, seed=1)).astype(np.complex64)
    with debug("wide"):
        assert serial_fraction(in_whole_batches(LOOPS["msk"], x)) < 0.2
        graph = receive(LOOPS["msk"], gocuda, x)
    assert graph.captures[0].count == serially(LOOPS["msk"], x).count
    assert_follows_stock("msk", x, graph.captures[0].samples)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_a_cpu_runs_a_loop_on_several_cores():
    def make(namespace):
        return namespace.symbol_sync_cc(digital.TED_GARDNER, SPS, 0.045, device="cpu")

    assert serial_fraction(in_whole_batches(make, np.tile(signal("gardner"), 3), device="cpu")) < 0.5


@pytest.mark.slow
def test_a_clock_that_falls_on_the_samples_is_no_harder():
    # Each seam then finds the two runs on either side of an input.
    x = Link(COUNT, 40, 0).filtered()
    with debug("wide"):
        assert serial_fraction(in_whole_batches(LOOPS["gardner"], np.tile(x, 2))) < 0.1
        graph = receive(LOOPS["gardner"], gocuda, x)
    assert_follows_stock("gardner", x, graph.captures[0].samples)


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize("name", MAIN)
def test_a_loop_follows_stock_through_a_fade_a_gap_and_a_jump(name):
    x = signal(name, 20)
    x[300_000:340_000] *= 1 - 0.9 * np.hanning(40_000)
    x[500_000:502_000] = 0
    x = np.delete(x, [700_000])
    graph = receive(LOOPS[name], gocuda, x)
    assert graph.captures[0].count == serially(LOOPS[name], x).count
    assert_follows_stock(name, x, graph.captures[0].samples)


@pytest.mark.usefixtures("each_layout")
def test_a_loop_that_forgets_nothing_is_redone():
    # Its clock drifts by far less than a seam's tolerance in a chunk.
    def make(namespace):
        return namespace.symbol_sync_cc(digital.TED_GARDNER, SPS + 1e-6, 0)

    x = noise(COUNT)
    np.testing.assert_allclose(receive(make, gocuda, x).captures[0].samples, serially(make, x).samples, atol=1e-5)


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize("name", ["bounded gardner", *MAIN[1:]])
def test_a_loop_locks_after_noise_alone(name):
    x = signal(name, 20)
    x[200_000:500_000] = 0.7 * noise(300_000, seed=2)
    y, expected = receive(LOOPS[name], gocuda, x).captures[0].samples, serially(LOOPS[name], x).samples
    # On noise a loop is chaotic, so the two may have slipped apart, as far as the limit of its period allows.
    assert len(y) == pytest.approx(len(expected), abs=0.005 * 300_000 / SPS)
    assert worst_rms(y[-50_000:] - expected[-50_000:], STRETCH) < 5e-3


def marks(step):
    return [Tag(at, "at", at, "feed") for at in range(0, COUNT - 100, step)]


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize("name", MAIN)
def test_tags_keep_their_symbols(name):
    x = signal(name, 20)
    ours, expected = (
        receive(LOOPS[name], gocuda, x, tags=marks(501)).captures[0],
        serially(LOOPS[name], x, tags=marks(501)),
    )
    assert [tag[1:] for tag in ours.tags] == [tag[1:] for tag in marks(501)]
    # One that lies within a step of the interpolator from half way between two symbols may go to either.
    moved = np.subtract(*([tag.offset for tag in capture.tags] for capture in (ours, expected)))
    assert np.abs(moved).max() <= 1
    assert np.mean(moved != 0) < 1 / 32 / SPS


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize("name", ["gardner", slow("pfb")])
def test_tags_that_restart_the_clock_do_so_within_a_chunk(name):
    x, tags = signal(name, 20), [Tag(at, "time_est", at % 19 / 10 - 0.9, "feed") for at in range(300, COUNT, 20_011)]
    y, expected = (
        receive(LOOPS[name], gocuda, x, tags=tags).captures[0].samples,
        serially(LOOPS[name], x, tags=tags).samples,
    )
    assert len(y) == len(expected)
    assert worst_rms(y - expected, STRETCH) < 1 / 128


@pytest.mark.parametrize(
    "make", [LOOPS["gardner"], lambda ns: ns.pwr_squelch_cc(0, 0.1, 0, True)], ids=["sync", "squelch"]
)
def test_dense_tags_do_not_end_a_batch(make):
    tags = marks(100)
    graph = receive(make, gocuda, signal("gardner"), tags=tags)
    assert len([tag for tag in graph.captures[0].tags if tag.key == "at"]) == len(tags)
    assert graph.counted("read_backs") < len(tags) / 20


def test_many_channels_across_time_share_their_launches():
    x = signal("gardner")

    def run(channels):
        with debug("wide"):
            graph = in_whole_batches(LOOPS["gardner"], x, channels)
        assert serial_fraction(graph) < 0.1
        return graph.counted("launches")

    assert run(8) < 2 * run(1)
