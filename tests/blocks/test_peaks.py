"""The peak detectors."""

import numpy as np
import pytest
from gnuradio import blocks, gocuda, gr

from harness import Graph, Tag, assert_close, call, noise, same_as_stock, through, twin, until

HORIZON = 4095


def pulses(types):
    """Pulses on a floor. It is short enough for one call of stock's, and is quiet wherever the checks cut it."""
    x = 100 + 3 * noise(3000, float)
    for start in 200, 420, 470, 900, 1200, 1700, 1790, 2100, 2500, 2800:
        x[start : start + 9] += 900 + 200 * noise(9, float, seed=start)
    x[:12] = 0
    return x.astype(types.input)


test_peak_detector = twin(
    "peak_detector_?b", threshold_factor_rise=2.5, threshold_factor_fall=1.5, look_ahead=7, alpha=0.05
).follows_stock(
    pulses,
    changes=[
        call("set_threshold_factor_rise", 8.0),
        call("set_threshold_factor_fall", 4.0),
        call("set_look_ahead", 3),
        call("set_alpha", 0.4),
    ],
    refuses={"alpha": np.nan},
)
test_peak_detector2 = twin("peak_detector2_fb", threshold_factor_rise=2.0, look_ahead=60, alpha=0.02).follows_stock(
    pulses,
    changes=[call("set_threshold_factor_rise", 7.5), call("set_look_ahead", 4), call("set_alpha", 0.3)],
    refuses={"look_ahead": 0},
)


def excursion_peaks(x, rise, fall, alpha, horizon=HORIZON):
    """What stock gives if the whole stream is one call."""
    y, mean, top = np.zeros(len(x), np.uint8), 0.0, None
    for n, level in enumerate(x := x.tolist()):
        if top is not None and level <= x[top] and level <= mean * fall:
            y[top], top = n - top <= horizon, None
        if level > (mean * rise if top is None else x[top]):
            top = n
        mean += alpha * (level - mean)
    return y


def in_pieces(x, detector, pieces):
    graph = Graph()
    out = graph.capture(graph.feed(x, pieces=pieces), detector, dtype=np.uint8)
    graph.run()
    return out.samples


@pytest.mark.parametrize("pieces", [None, [1, 2, 700, 4099]])
@pytest.mark.parametrize(("letter", "dtype"), [("f", np.float32), ("i", np.int32), ("s", np.int16)])
@pytest.mark.usefixtures("each_layout")
def test_finds_the_peaks_of_noise_in_any_pieces(letter, dtype, pieces):
    x = noise(30_000, dtype)
    expected = excursion_peaks(x, 0.25, 0.4, 0.001)
    assert expected.sum() > 5000
    assert_close(in_pieces(x, getattr(gocuda, f"peak_detector_{letter}b")(), pieces), expected)


def test_agrees_with_stock_on_noise_in_one_call():
    x = np.append(noise(3000, np.float32), np.float32(-9))
    assert_close(*(through(x, ns.peak_detector_fb(), dtype=np.uint8) for ns in (gocuda, blocks)))


@pytest.mark.parametrize("tail", [HORIZON - 1, HORIZON, 3 * HORIZON])
def test_dense_peaks_follow_a_long_excursion(tail):
    x = np.concatenate([[0, 9], np.full(tail, 5), np.tile([-9, 9], 5000)]).astype(np.float32)
    actual = in_pieces(x, gocuda.peak_detector_fb(), [1000])
    assert actual[1] == (tail < HORIZON)
    assert_close(actual, excursion_peaks(x, 0.25, 0.4, 0.001))


def test_tells_large_integers_apart():
    x = np.int32([0, 2**31 - 3, 2**31 - 1, 2**31 - 2, 0, 0])
    assert through(x, gocuda.peak_detector_ib(), dtype=np.uint8).tolist() == [0, 0, 1, 0, 0, 0]


@pytest.mark.parametrize("name", ["peak_detector_fb", "peak_detector2_fb"])
def test_holds_back_only_what_is_undecided_and_tags_keep_their_items(name):
    x, graph = np.zeros(3000, np.float32), Graph()
    x[100:104] = 1, 3, 2, 1
    tags = [Tag(offset, "mark", offset) for offset in (99, 101, 102, 110, 2999)]
    feed = graph.feed(x, tags=tags, gate=104)
    out = graph.capture(feed, getattr(gocuda, name)(), dtype=np.uint8)
    graph.start()
    until(lambda: out.count == 101)
    graph.finish()
    assert np.flatnonzero(out.samples).tolist() == [101]
    assert [(tag.offset, tag.value) for tag in out.tags] == [(tag.offset, tag.value) for tag in tags]


@pytest.mark.parametrize("name", ["peak_detector_fb", "peak_detector2_fb"])
def test_a_lock_loses_only_the_items_that_wait(name):
    x, graph = np.zeros(3000, np.float32), Graph()
    x[[100, 101, 102, 103, 1500]] = 1, 3, 2, 1, 9
    out = graph.capture(graph.feed(x, gate=104), getattr(gocuda, name)(), dtype=np.uint8)
    graph.start()
    until(lambda: out.count == 101)
    graph.relock()
    graph.finish()
    assert (out.count, np.flatnonzero(out.samples).tolist()) == (2997, [1497])


@pytest.mark.parametrize("multiple", [1, 4096])
def test_a_stock_branch_may_join_it_again(multiple):
    x, graph = np.ones(25 * 4096, np.complex64), Graph()
    feed = graph.row(graph.feed(x.reshape(-1, multiple)), blocks.vector_to_stream(8, multiple))
    hold = blocks.burst_tagger(8)
    graph.row(feed, blocks.complex_to_real(), gocuda.peak_detector_fb(), blocks.char_to_short(), (hold, 1))
    out = graph.capture(feed, hold)
    graph.run()
    assert_close(out.samples, x)


def joined(x, detector, *, before=(), beside=(), room=None):
    """Returns the peaks among the maxima of some vectors, which a block reads in step with those vectors."""
    graph = Graph()
    feed = graph.feed(x)
    if room:
        feed.set_max_output_buffer(0, room)
    join = blocks.burst_tagger(x[0].nbytes)
    graph.row(feed, blocks.max_ff(x.shape[1]), *before, detector, blocks.char_to_short(), (join, 1))
    out, peaks = graph.capture(feed, *beside, join, dtype=np.float32), graph.capture(detector, dtype=np.uint8)
    graph.run()
    assert_close(out.samples, x)
    return peaks.samples


def excursions(width):
    """Returns vectors whose maxima have excursions of many lengths, and then one that lasts."""
    levels = [np.r_[-9, 9, np.full(tail, 5)] for tail in (0, 1, 2, 6, 7, 30, 31, 510, 511, 1200, 0, 4000)]
    return np.repeat(np.float32(np.resize(np.concatenate(levels), (6144, 1))), width, 1)


@pytest.mark.parametrize(("width", "room"), [(16, None), (1024, None), (16, 64), (1024, 4)])
def test_a_branch_of_wide_items_may_join_it_and_sets_no_limit(width, room):
    x = excursions(width)
    assert_close(joined(x, gocuda.peak_detector_fb(), room=room), excursion_peaks(x[:, 0], 0.25, 0.4, 0.001))


def test_it_holds_back_less_where_the_room_would_pass_256_mib():
    x, graph, join = excursions(1)[:, 0], Graph(), blocks.burst_tagger(1 << 18)
    feed, detector = graph.feed(x), gocuda.peak_detector_fb()
    graph.row(feed, detector, blocks.char_to_short(), (join, 1))
    graph.row(feed, blocks.repeat(4, 1 << 16), blocks.stream_to_vector(4, 1 << 16), join, blocks.null_sink(1 << 18))
    out = graph.capture(detector, dtype=np.uint8)
    graph.run()
    assert_close(out.samples, excursion_peaks(x, 0.25, 0.4, 0.001, 1024))


def spikes(tail):
    x = np.zeros(96_000, np.complex64)
    for at in range(100, 88_000, 2000):
        x[at : at + tail], x[at] = 4, 9
    return x


def rejoin(graph, feed, *row, join=None):
    """Has a block read a complex stream in step with what some blocks, which end in a detector, make of it."""
    join = join or blocks.burst_tagger(8)
    graph.row(feed, blocks.complex_to_real(), *row, blocks.char_to_short(), (join, 1))
    graph.row(feed, join, blocks.null_sink(8))
    return graph.capture(row[-1], dtype=np.uint8)


@pytest.mark.parametrize("writer", [None, "stock", "twin", "capped twin"])
@pytest.mark.parametrize(("items", "tail"), [(8000, 150), (6000, 600)])
def test_it_finds_stocks_peaks_where_its_branch_takes_up_all_of_stocks_room(items, tail, writer):
    def build(graph, ns):
        source = graph.feed(spikes(tail))
        if writer:
            source = graph.row(source, (blocks if writer == "stock" else ns).multiply_const_cc(1))
        if writer == "capped twin":
            source.set_max_output_buffer(0, 8192)
        vectors = blocks.stream_to_vector(4, items), blocks.vector_to_stream(4, items)
        rejoin(graph, source, *vectors, ns.peak_detector_fb())

    assert same_as_stock(build).captures[0].samples.sum() == 44


@pytest.mark.parametrize("locks", [0, 3])
@pytest.mark.parametrize("detectors", [1, 3])
@pytest.mark.parametrize(("skipped", "twins"), [(4200, False), (4500, True), (8000, False)])
def test_a_flowgraph_that_ends_on_stock_ends_however_much_is_held_back(skipped, twins, detectors, locks):
    def count(ns):
        graph, others = Graph(), ns if twins else blocks
        row = [others.skiphead(4, skipped), ns.peak_detector_fb()]
        for _ in range(detectors - 1):
            row += [others.char_to_float(), others.add_const_ff(1), ns.peak_detector_fb()]
        feed = graph.row(graph.feed(np.ones(24_000, np.complex64), gate=0), others.multiply_const_cc(1))
        out = rejoin(graph, feed, *row, join=others.burst_tagger(8))
        graph.start()
        for _ in range(locks):
            graph.relock()
        graph.finish()
        return out.count

    assert count(gocuda) == count(blocks) == 24_000 - skipped


def test_detectors_on_both_branches_may_hold_back_at_different_times():
    def build(graph, ns):
        feed, join = graph.feed(np.ones(200_000, np.float32)), blocks.and_bb()
        graph.row(feed, blocks.skiphead(4, 97_000), ns.peak_detector_fb(), join)
        graph.row(feed, blocks.multiply_const_ff(0), ns.peak_detector_fb(), (join, 1))
        graph.capture(join, dtype=np.uint8)

    same_as_stock(build)


class Join(gr.basic_block):
    """Takes two inputs in step, and notes the most that it is shown of the first."""

    def __init__(self):
        super().__init__("join", [np.complex64, np.int16], [np.complex64])
        self.most = 0

    def general_work(self, inputs, outputs):
        self.most, count = max(self.most, len(inputs[0])), min(map(len, [*inputs, *outputs]))
        self.consume_each(count)
        return count


@pytest.mark.parametrize(("cap", "most"), [(None, 8191), (512, 511)])
def test_the_joining_block_is_shown_no_more_than_in_stock(cap, most):
    graph, join = Graph(), Join()
    feed = graph.feed(np.ones(50_000, np.complex64))
    if cap:
        feed.set_max_output_buffer(0, cap)
    rejoin(graph, feed, blocks.skiphead(4, most - 100), gocuda.peak_detector_fb(), join=join)
    graph.run()
    assert (join.most, join.nitems_read(0)) == (most, 50_100 - most)


def test_the_room_goes_with_the_detector():
    graph, join, detector = Graph(), blocks.burst_tagger(8), gocuda.peak_detector_fb()
    source, real, short = blocks.null_source(8), blocks.complex_to_real(), blocks.char_to_short()
    other = gocuda.float_to_char()
    graph.row(source, real, detector, short, (join, 1))
    graph.capture(source, join, stalled=True)
    graph.start()
    until(lambda: source.nitems_written(0) - join.nitems_read(0) >= 8191 + HORIZON)
    graph.relock(lambda: (graph.top.disconnect(real, detector, short), graph.row(real, other, short)))
    until(lambda: source.nitems_written(0) >= 2 * 8191)
    assert source.nitems_written(0) == 2 * 8191


@pytest.mark.parametrize("namespace", [blocks, gocuda])
def test_the_joining_branch_may_have_blocks_and_its_own_may_gather_items(namespace):
    before = namespace.stream_to_vector(4, 96), namespace.vector_to_stream(4, 96)
    beside = [namespace.multiply_const_ff(1, 256)]
    assert joined(excursions(256), gocuda.peak_detector_fb(), before=before, beside=beside).sum() >= 4


class Decimate(gr.basic_block):
    """Keeps one item in 64, and declares no rate."""

    def __init__(self):
        super().__init__("decimate", [np.float32], [np.float32])

    def forecast(self, outputs, inputs):
        return [64 * outputs]

    def general_work(self, inputs, outputs):
        count = min(len(inputs[0]) // 64, len(outputs[0]))
        outputs[0][:count] = inputs[0][: 64 * count : 64]
        self.consume_each(64 * count)
        return count


@pytest.mark.parametrize("declared", [True, False])
def test_a_branch_may_join_it_across_a_change_of_rate(declared):
    x, graph, join = np.ones(64 * 5000, np.float32), Graph(), blocks.burst_tagger(4)
    feed, decimator = graph.feed(x), blocks.integrate_ff(64) if declared else Decimate()
    peaks = graph.row(feed, decimator, gocuda.peak_detector_fb())
    graph.row(peaks, blocks.char_to_short(), blocks.repeat(2, 64), (join, 1))
    out = graph.capture(feed, join, dtype=np.float32)
    graph.run()
    assert_close(out.samples, x)


class Repeat(gr.basic_block):
    """Gives each vector four times, and declares no rate."""

    def __init__(self, dtype, width):
        super().__init__("repeat", *[[(dtype, (width,))]] * 2)
        self.set_output_multiple(4)

    def forecast(self, outputs, inputs):
        return [outputs // 4]

    def general_work(self, inputs, outputs):
        count = min(len(inputs[0]), len(outputs[0]) // 4)
        outputs[0][: 4 * count] = np.repeat(inputs[0][:count], 4, 0)
        self.consume_each(count)
        return 4 * count


@pytest.mark.parametrize(
    "repeat", [Repeat, lambda dtype, width: blocks.repeat(np.dtype(dtype).itemsize * width, 4)], ids=["own", "stock"]
)
def test_both_branches_may_interpolate_without_declaring_it(repeat):
    x = excursions(64)
    graph, join, detector = Graph(), blocks.burst_tagger(x[0].nbytes), gocuda.peak_detector_fb()
    feed = graph.feed(x)
    graph.row(feed, blocks.max_ff(64), detector, blocks.char_to_short(), repeat(np.int16, 1), (join, 1))
    out = graph.capture(feed, repeat(np.float32, 64), join, dtype=np.float32)
    peaks = graph.capture(detector, dtype=np.uint8)
    graph.run()
    assert_close(out.samples, np.repeat(x, 4, 0))
    assert_close(peaks.samples, excursion_peaks(x[:, 0], 0.25, 0.4, 0.001))


def test_branches_may_meet_through_another_source():
    x, graph = np.ones((5000, 256), np.float32), Graph()
    first, second, join, add = graph.feed(x), graph.feed(x), blocks.burst_tagger(1024), blocks.add_ff(256)
    graph.row(first, blocks.max_ff(256), gocuda.peak_detector_fb(), blocks.char_to_short(), (join, 1))
    graph.row(second, (add, 1))
    outs = graph.capture(second, join, dtype=np.float32), graph.capture(first, add, dtype=np.float32)
    graph.run()
    assert min(len(out.samples) for out in outs) > 4800


def test_a_branch_that_does_not_join_it_sets_no_limit():
    x, graph = excursions(256), Graph()
    feed = graph.feed(x)
    graph.row(feed, blocks.null_sink(1024))
    out = graph.capture(feed, blocks.max_ff(256), gocuda.peak_detector_fb(), dtype=np.uint8)
    graph.run()
    assert_close(out.samples, excursion_peaks(x[:, 0], 0.25, 0.4, 0.001))


def test_a_branch_that_has_room_for_stocks_window_may_join_it():
    x = np.zeros((3000, 256), np.float32)
    x[10:2900:70] = 1
    assert_close(*(joined(x, ns.peak_detector2_fb(1, 63, 0.001)) for ns in (gocuda, blocks)))


@pytest.mark.parametrize("make", [gocuda.peak_detector_fb, lambda: gocuda.peak_detector2_fb(1, 901)], ids=["1", "2"])
@pytest.mark.usefixtures("each_layout")
def test_decided_items_leave_at_once_and_so_outlast_a_lock(make):
    x, graph = np.zeros(3000, np.float32), Graph()
    x[100:1000], x[[100, 1500]] = 2, 9
    out = graph.capture(graph.feed(x, gate=1001), make(), dtype=np.uint8)
    graph.start()
    until(lambda: out.count == 1001)
    graph.relock()
    graph.finish()
    assert (out.count, np.flatnonzero(out.samples).tolist()) == (3000, [100, 1500])


@pytest.mark.parametrize("name", ["peak_detector_fb", "peak_detector2_fb"])
def test_it_is_in_step_with_a_joining_branch_after_a_lock(name):
    x, graph, join = np.zeros(3000, np.float32), Graph(), blocks.multiply_ff()
    x[[100, 101, 102, 103, 1500]] = 1, 3, 2, 1, 9
    feed = graph.feed(x, gate=104)
    graph.row(feed, getattr(gocuda, name)(), blocks.char_to_float(), (join, 1))
    out = graph.capture(feed, join, dtype=np.float32)
    graph.start()
    until(lambda: out.count > 80 and feed.nitems_written(0) == 104)
    graph.relock()
    graph.finish()
    assert out.samples[out.samples != 0].tolist() == [9]


@pytest.mark.parametrize("window", [1, 2, 37, 3000])
@pytest.mark.usefixtures("each_layout")
def test_windows_and_means_are_stocks(window):
    x = np.concatenate([np.abs(noise(20_000, np.float32)), np.zeros(window, np.float32)])

    def build(graph, namespace):
        detector = graph.row(graph.feed(x, pieces=[3, 1000]), namespace.peak_detector2_fb(1.5, window, 0.125))
        graph.capture((detector, 0), dtype=np.uint8)
        graph.capture((detector, 1), dtype=np.float32)

    assert same_as_stock(build).captures[0].samples.sum() > 5


def test_the_last_window_ends_with_the_stream():
    x = np.float32([0, 0, 5, 7, 6])
    assert through(x, gocuda.peak_detector2_fb(), dtype=np.uint8).tolist() == [0, 0, 0, 1, 0]


def test_a_shorter_window_follows_the_open_one():
    x, graph, detector = np.zeros(400, np.float32), Graph(), gocuda.peak_detector2_fb(1, 100, 0.001)
    x[[10, 108, 110, 300]] = 5, 9, 3, 4
    out = graph.capture(graph.feed(x, gate=20), detector, dtype=np.uint8)
    graph.start()
    until(lambda: out.count == 10)
    detector.set_look_ahead(2)
    graph.finish()
    assert np.flatnonzero(out.samples).tolist() == [108, 110, 300]
