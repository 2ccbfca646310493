"""A twin takes its constellation as that is at each start."""

import gc
import weakref

import numpy as np
import pytest
from gnuradio import digital, gocuda

from harness import Graph, Tolerance, assert_close, noise, psk, python, through, until

LOGARITHMS = Tolerance(rtol=1e-5, why="stock takes logarithms of sums in float32")
X = noise(2000)
later = pytest.mark.skipif(
    not hasattr(digital.constellation, "normalize"), reason="no method moves points before 3.10.8"
)


def coded():
    return digital.constellation_calcdist([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j], [0, 1, 3, 2], 4, 1)


CHANGES = {
    "table": lambda constellation: constellation.gen_soft_dec_lut(4, 0.5),
    "own table": lambda constellation: constellation.set_soft_dec_lut(noise((64, 2), np.float32).tolist(), 3),
    "labels": lambda constellation: constellation.set_pre_diff_code(False),
}
if hasattr(digital.constellation, "set_npwr"):
    CHANGES["noise power"] = lambda constellation: constellation.set_npwr(0.7)


def soft(constellation):
    return through(X, digital.constellation_soft_decoder_cf(constellation), dtype=np.float32)


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_holds_from_the_next_run(change):
    constellation, graph = coded(), Graph()
    out = graph.capture(graph.feed(X), gocuda.constellation_soft_decoder_cf(constellation), dtype=np.float32)
    graph.run()
    before = soft(constellation)
    CHANGES[change](constellation)
    graph.run_again()
    assert not np.allclose(before, soft(constellation))
    assert_close(out.samples, np.concatenate([before, soft(constellation)]), LOGARITHMS)


def test_a_change_holds_from_unlock():
    constellation, graph = coded(), Graph()
    feed = graph.feed(X, gate=0)
    out = graph.capture(feed, gocuda.constellation_soft_decoder_cf(constellation), dtype=np.float32)
    graph.start()
    graph.top.lock()
    CHANGES["table"](constellation)
    graph.top.unlock()
    feed.gate = len(X)
    until(lambda: out.count == 2 * len(X))
    assert_close(out.samples, soft(constellation), LOGARITHMS)


def test_the_constellation_that_was_set_last_is_followed():
    first, second = coded(), coded()
    decoder = gocuda.constellation_soft_decoder_cf(first)
    decoder.set_constellation(second)
    CHANGES["table"](first)
    CHANGES["labels"](second)
    assert_close(through(X, decoder, dtype=np.float32), soft(second), LOGARITHMS)


def test_a_flowgraph_that_alone_holds_the_block_follows_too():
    printed = python("""
        import gc
        from gnuradio import blocks, digital, gr
        constellation, top, sink = digital.constellation_bpsk(), gr.top_block(), blocks.vector_sink_f()
        top.connect(blocks.vector_source_c([0.5]), gocuda.constellation_soft_decoder_cf(constellation), sink)
        gc.collect()
        gocuda.constellation_decoder_cb(constellation)
        constellation.set_soft_dec_lut([[7.0]] * 16, 2)
        top.run()
        print("ratios", sink.data())
    """)
    assert "ratios [7.0]" in printed


def test_a_twin_that_is_dropped_lets_go_of_its_constellation():
    constellation = coded()
    twin, held = weakref.ref(gocuda.constellation_decoder_cb(constellation)), weakref.ref(constellation)
    assert twin() is None
    del constellation
    gocuda.constellation_decoder_cb(coded())
    gc.collect()
    assert held() is None


def test_a_change_that_does_not_suit_is_refused_at_the_start():
    constellation, graph = coded(), Graph()
    graph.capture(graph.feed(X), gocuda.constellation_soft_decoder_cf(constellation), dtype=np.float32)
    constellation.set_soft_dec_lut([[0, 1]] * 5, 2)
    with pytest.raises(ValueError, match=r"^gocuda\.constellation_soft_decoder_cf: constellation must .* got 5"):
        graph.top.start()


DECIDERS = {
    "decoder": gocuda.constellation_decoder_cb,
    "equalizer": lambda points: gocuda.linear_equalizer(5, 2, digital.adaptive_algorithm_lms(points, 0.004).base()),
    "synchronizer": lambda points: gocuda.symbol_sync_cc(digital.TED_MUELLER_AND_MULLER, 2, 0.01, slicer=points),
}


def far_out():
    points = [9 * complex(re, im) for re in (-3, -1, 1, 3) for im in (-3, -1, 1, 3)]
    return digital.constellation_calcdist(points, [], 4, 1, digital.constellation.NO_NORMALIZATION).base()


@pytest.mark.parametrize("name", DECIDERS)
def test_a_block_that_decides_reads_again_without_losing_its_state(name):
    make, dtype = DECIDERS[name], np.uint8 if name == "decoder" else np.complex64
    x, runs = np.repeat(psk(500, 4, offset=0), 2), []
    for changed in False, True:
        constellation, graph = coded().base(), Graph()
        runs.append(graph.capture(graph.feed(x), make(constellation), dtype=dtype))
        graph.run()
        constellation.set_pre_diff_code(not changed)
        graph.run_again()
    assert runs[0].samples.any()
    assert np.array_equal(runs[0].samples, runs[1].samples)


@later
@pytest.mark.parametrize("name", DECIDERS)
def test_points_that_have_moved_decide(name):
    make, dtype = DECIDERS[name], np.uint8 if name == "decoder" else np.complex64
    x, constellation = np.repeat(psk(500, 4, offset=0), 2), far_out()
    block, unmoved = make(constellation), through(x, make(far_out()), dtype=dtype)
    constellation.normalize(digital.constellation.POWER_NORMALIZATION)
    moved = through(x, make(constellation), dtype=dtype)
    assert not np.array_equal(moved, unmoved)
    assert np.array_equal(through(x, block, dtype=dtype), moved)
