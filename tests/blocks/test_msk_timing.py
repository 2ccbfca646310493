"""The timing loop for MSK. Stock drops a tail whose length varies, so it is compared as far as it goes."""

import numpy as np
import pytest
from gnuradio import digital, gocuda

from harness import Graph, Tag, Tolerance, assert_close, assert_same, call, debug, noise, slow, through, twin, until

pytestmark = pytest.mark.usefixtures("serial_loops")

COUNT = 12_000
# The loop is all but open, so rounding changes no choice of a filter.
OPEN = 1e-20
CANCELLING = Tolerance(rtol=1e-5, why="the error is a difference of fourth powers")

test_msk_timing_recovery = twin("msk_timing_recovery_cc", sps=4.5, gain=0.05, limit=0.1, osps=1).has_stocks_interface(
    refuses={"sps": 0, "gain": 0, "limit": -1, "osps": 3}
)


def msk(sps):
    """Returns MSK whose clock is 200 ppm off, on a carrier that is a little off."""
    bits = np.sign(noise(COUNT, np.float32))
    phase = np.interp(np.arange(COUNT) / sps / 1.0002, np.arange(COUNT), np.pi / 2 * np.cumsum(bits))
    return (np.exp(1j * (phase + 1e-3 * np.arange(COUNT))) + 0.01 * noise(COUNT, seed=1)).astype(np.complex64)


def flowgraph(ns, sps=4.25, gain=0.05, osps=1, x=None, change=lambda block: None, **options):
    graph = Graph()
    feed = graph.feed(msk(sps) if x is None else x, **options)
    feed.set_min_output_buffer(4 * COUNT)
    graph.block = graph.row(feed, ns.msk_timing_recovery_cc(sps, gain, 0.1, osps))
    change(graph.block)
    for port in range(3):
        graph.capture((graph.block, port), dtype=np.float32 if port else np.complex64)
    return graph


def beside_stock(**options):
    """Returns the twin's samples and stock's, for each output."""
    ours, theirs = (flowgraph(ns, **options).run().captures for ns in (gocuda, digital))
    assert 0 <= ours[0].count - theirs[0].count <= 16
    return [(actual.samples[: expected.count], expected.samples) for actual, expected in zip(ours, theirs, strict=True)]


def assert_follows(sps=4.25, **options):
    """Most samples come from the same filter, and all from that or from one near it."""
    (actual, expected), *others = beside_stock(sps=sps, **options)
    step = np.abs(np.diff(msk(sps))).max() / 128
    assert_close(actual, expected, Tolerance(atol=3 * step, why="rounding tips the choice of a filter"))
    assert np.median(np.abs(actual - expected)) < 1e-6
    for actual, expected in others:
        assert np.median(np.abs(actual - expected)) < 0.01 * expected.std()


FURTHER = [pytest.param(*size, marks=pytest.mark.slow) for size in [(2, 1), (5, 2), (40.5, 1)]]
SIZES = pytest.mark.parametrize(("sps", "osps"), [(4.25, 1), (2, 2), *FURTHER])


@SIZES
def test_each_output_is_stocks(sps, osps):
    assert_follows(sps, osps=osps)
    for actual, expected in beside_stock(sps=sps, osps=osps, gain=OPEN):
        assert_close(actual, expected, CANCELLING)


@pytest.mark.parametrize("change", [call("set_gain", 0.02), call("set_limit", 1e-4), call("set_sps", 4.252)])
def test_a_setter_does_what_stocks_does(change):
    assert_follows(change=change)


def restarts():
    """Returns time_est tags, some of which are out of range."""
    times = [0.25, -0.5, 1.0, 0.0, -0.875, np.nan, 0.75]
    return [Tag(at, "time_est", times[k % 7], "feed") for k, at in enumerate(range(300, COUNT - 500, 503))]


@SIZES
def test_tags_restart_the_clock(sps, osps):
    for actual, expected in beside_stock(sps=sps, osps=osps, gain=OPEN, tags=restarts()):
        assert_close(actual, expected, CANCELLING)


@SIZES
def test_neither_calls_nor_layout_change_a_stream(sps, osps):
    options = {"sps": sps, "osps": osps, "tags": [tag for tag in restarts() if abs(tag.value) < 1]}
    expected = flowgraph(gocuda, **options).run()
    assert len(expected.captures[0].tags) == len(options["tags"])
    assert_same(flowgraph(gocuda, pieces=[1, 2, 1, 3, 7, 64, 5, 257, 1021], **options).run(), expected)
    with debug("wide"):
        assert_same(flowgraph(gocuda, **options).run(), expected)


def test_a_tag_goes_to_the_first_symbol_from_its_item_on():
    # Silence leaves the period as it was set.
    tags = [Tag(at, "at", at, "feed") for at in (0, 1, *range(50, 1700, 131))]
    out = flowgraph(gocuda, 4, x=np.zeros(2000, np.complex64), tags=tags).run().captures[0]
    assert [tag.offset for tag in out.tags] == [-(-tag.offset // 4) for tag in tags]


def test_a_new_sps_takes_over_in_mid_stream():
    before = flowgraph(gocuda, x=msk(4.25)[: COUNT // 2]).run().captures[0].count
    graph = flowgraph(gocuda, gate=COUNT // 2).start()
    until(lambda: graph.captures[0].count == before)
    graph.block.set_sps(100)
    assert graph.finish().captures[0].count - before == pytest.approx(60, abs=2)
    assert graph.block.get_sps() == 50


def test_a_short_stream_ends_and_a_second_run_locks_again():
    for count in 0, 1, 11:
        assert flowgraph(gocuda, x=msk(4.25)[:count]).run().captures[0].count <= count / 4.25 + 1
    graph = flowgraph(gocuda).run()
    first = graph.captures[0].samples
    both = graph.run_again().captures[0].samples
    assert_close(both[-500:], first[-500:], Tolerance(atol=0.1, why="it locked from another phase"))


@pytest.mark.parametrize("bad_sample", [0, np.nan, slow(np.inf), 1e6, slow(3e38)])
def test_it_locks_again_after_what_is_no_signal(bad_sample):
    x = msk(4.25)
    x[2000:2300] = bad_sample
    y, clean = (through(signal, gocuda.msk_timing_recovery_cc(4.25, 0.05, 0.1, 1)) for signal in (x, msk(4.25)))
    assert_close(y[:400], clean[:400])
    assert_close(y[-500:], clean[-500:], Tolerance(atol=0.1, why="it locked from another phase"))


@pytest.mark.parametrize("osps", [1, 2])
def test_a_wild_loop_ends(osps):
    y = through(1e3 * noise(COUNT), gocuda.msk_timing_recovery_cc(2, 1e18, 1e30, osps))
    assert len(y) > 0
    assert np.isfinite(y).all()
