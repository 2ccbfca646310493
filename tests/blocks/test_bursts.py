"""burst_extractor, against its description in NumPy."""

import re

import numpy as np
import pytest
from gnuradio import blocks, gocuda

from harness import Graph, Tag, assert_close, debug, noise, slow, until


def ideal(trigger, min_length=1, max_length=1 << 16, before=0, after=0, length=0):
    """Returns the first index and the length of each burst."""
    runs = [run.span() for run in re.finditer(b"\1{%d,}" % min_length, (trigger != 0).tobytes())]
    if length:
        starts = np.array([start for start, _ in runs])
        return [(start - before, length) for start in starts[np.diff(starts, prepend=-length) >= length]]
    claimed = np.zeros(len(trigger), bool)
    for start, end in runs:
        claimed[max(start - before, 0) : end + after] = True
    spans = [run.span() for run in re.finditer(b"\1+", claimed.tobytes())]
    return [(at, min(max_length, end - at)) for start, end in spans for at in range(start, end, max_length)]


def assert_cut(capture, x, bursts):
    margin = np.zeros((5000, *x.shape[1:]), x.dtype)
    padded = np.concatenate([margin, x, margin])
    assert_close(capture.samples, np.concatenate([x[:0], *(padded[5000 + at :][:count] for at, count in bursts)]))
    tags, offset = [], 0
    for at, count in bursts:
        tags += [Tag(offset, "burst_offset", at), Tag(offset, "packet_len", count)]
        offset += count
    assert capture.tags == tags


def flicker(count):
    """Returns runs and gaps of 1 to 300 items, with a run at each end."""
    lengths = np.exp(np.random.default_rng(count).uniform(0, 5.7, count)).astype(int)
    trigger = np.repeat(np.resize(np.uint8([1, 0, 128, 0]), count), lengths)[:count]
    trigger[:40] = trigger[-40:] = 255
    return trigger


def wire(graph, x, trigger, extractor, *, pieces=None, **options):
    graph.row(graph.feed(x, tags=[Tag(0, "packet_len", 3)], pieces=pieces, **options), extractor)
    graph.row(graph.feed(trigger, pieces=pieces and pieces[::-1], **options), (extractor, 1))
    return extractor


SETTINGS = [
    {},
    {"min_length": 30, "before": 17, "after": 5},
    {"max_length": 50, "after": 3},
    {"min_length": 250, "before": 4000, "max_length": 3000},
    {"length": 100, "before": 20, "min_length": 8},
    {"length": 2},
    {"length": 10, "before": 50},
]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
@pytest.mark.parametrize("pieces", [slow(None), [1, 2, 700, 3, 64, 4099]])
@pytest.mark.usefixtures("each_layout")
def test_cuts_and_tags_the_bursts(settings, pieces):
    x, trigger, graph = noise(30_011), flicker(30_011), Graph()
    out = graph.capture(wire(graph, x, trigger, gocuda.burst_extractor(8, **settings), pieces=pieces))
    graph.run()
    assert len(out.tags) >= 8
    assert_cut(out, x, ideal(trigger, **settings))


@pytest.mark.parametrize(("dtype", "shape"), [(np.uint8, ()), (np.int16, (3,)), (np.complex64, (32,))])
def test_items_of_any_size(dtype, shape):
    x, trigger, graph = noise((3000, *shape), dtype), flicker(3000), Graph()
    out = graph.capture(wire(graph, x, trigger, gocuda.burst_extractor(x[0].nbytes, 5, before=3)), dtype=dtype)
    graph.run()
    assert_cut(out, x, ideal(trigger, 5, before=3))


@pytest.mark.parametrize(("samples", "flags"), [(0, 0), (1, 1), (0, 9), (500, 300), (300, 500), (300, 301)])
def test_the_shorter_input_ends_the_last_burst_in_each_run(samples, flags):
    x, graph, count = noise(samples), Graph(), min(samples, flags)
    out = graph.capture(wire(graph, x, np.ones(flags, np.uint8), gocuda.burst_extractor(8, before=20, after=7)))
    graph.run()
    assert_cut(out, x, [(0, count)] * (count > 0))
    graph.run_again()
    assert_cut(out, x, [(0, count)] * 2 * (count > 0))


def test_a_burst_goes_out_as_soon_as_its_length_is_known():
    x, trigger, graph = noise(1000), np.repeat(np.uint8([0, 1, 0, 1]), [10, 30, 60, 900]), Graph()
    out = graph.capture(wire(graph, x, trigger, gocuda.burst_extractor(8, max_length=200), gate=41))
    graph.start()
    until(lambda: out.count == 30)
    for feed in graph.feeds:
        feed.gate = 300
    until(lambda: out.count == 230)
    graph.finish()
    assert_cut(out, x, ideal(trigger, max_length=200))


def pause_at(graph, extractor, gate, start=0):
    """Lets the feeds go up to a gate, in a run that began at start, and waits until the extractor has read that."""
    for feed in graph.feeds:
        feed.gate = gate
    until(lambda: extractor.nitems_read(0) == extractor.nitems_read(1) == gate - start)


RAMP = 999_983
LOCKED = [
    ({}, [0, 0, 0, 0, 200, 200, 300, 300]),
    ({"min_length": 30, "before": 17, "after": 5}, [0, 0, 0, 0, 0, 222, 344, 344]),
    ({"max_length": 60, "before": 150}, [0, 60, 60, 300, 300, 300, 550, 550]),
    ({"length": 120, "before": 20, "min_length": 8}, [0, 0, 0, 120, 120, 120, 240, 240]),
]


@pytest.mark.parametrize(("settings", "counts"), LOCKED, ids=str)
@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.usefixtures("each_layout")
def test_locks_with_nothing_in_flight_change_no_sample(settings, counts, linked):
    x, trigger = noise(1500), np.repeat(np.uint8([0, 1, 0, 1, 0]), [100, 200, 400, 100, 700])
    graph, extractor, start = Graph(), gocuda.burst_extractor(8, **settings), 0
    graph.row(graph.feed(x, gate=0), *[gocuda.multiply_const_cc(1)] * linked, extractor)
    graph.row(graph.feed(trigger, gate=0), (extractor, 1))
    out = graph.capture(extractor)
    graph.start()
    for gate, count in zip([95, 104, 104, 300, 302, 690, 1000, 1001], counts, strict=True):
        pause_at(graph, extractor, gate, start)
        until(lambda count=count: out.count == count)
        start = gate
        graph.relock()
    graph.finish()
    bursts = ideal(trigger, **settings)
    assert_close(out.samples, np.concatenate([x[at:][:count] for at, count in bursts]))
    assert [tag.value for tag in out.tags if tag.key == "packet_len"] == [count for _, count in bursts]


@pytest.mark.parametrize("settings", [{}, {"length": 100}], ids=str)
@pytest.mark.parametrize("locks", [True, False])
def test_an_open_burst_has_a_negative_offset_after_a_lock_and_is_lost_at_a_stop(settings, locks):
    x, trigger, graph = noise(1000), np.repeat(np.uint8([0, 1, 0, 1, 0]), [450, 100, 150, 100, 200]), Graph()
    extractor = wire(graph, x, trigger, gocuda.burst_extractor(8, **settings), gate=0)
    out = graph.capture(extractor)
    graph.start()
    pause_at(graph, extractor, 500)
    graph.relock() if locks else graph.stop().start()
    graph.finish()
    first = x[450:550] if locks else x[500:][: settings.get("length", 50)]
    assert_close(out.samples, np.r_[first, x[700:800]])
    assert [tag.value for tag in out.tags if tag.key == "burst_offset"] == [-50 if locks else 0, 200]


@pytest.mark.parametrize("settings", [{"before": 3, "after": 2}, {"length": 40, "before": 10}], ids=str)
def test_locks_in_full_flow_leave_no_gap_in_a_burst_and_no_burst_open(settings):
    graph, extractor = Graph(), gocuda.burst_extractor(4, **settings)
    graph.row(blocks.vector_source_f(range(RAMP), True), gocuda.add_const_ff(1), extractor)
    graph.row(blocks.vector_source_b([0] * 50 + [1] * 30, True), (extractor, 1))
    out = graph.capture(extractor, blocks.throttle(4, 1e6), dtype=np.float32)
    graph.start()
    for _ in range(10):
        until(lambda seen=out.count: out.count > seen + 100)
        graph.relock()
    graph.stop()
    bursts = np.split(out.samples, [tag.offset for tag in out.tags if tag.key == "packet_len"])
    for burst in bursts:
        assert (np.diff(np.trim_zeros(burst) if "length" in settings else burst) % RAMP == 1).all()
    assert sum(not burst.all() for burst in bursts) <= 21
    assert max(tag.value for tag in out.tags if tag.key == "packet_len") <= 80


def relock_at(graph, extractor, gates):
    """Locks once each feed has come to a gate of its own, and the extractor has read what both have sent."""
    graph.feeds[0].gate, graph.feeds[1].gate = gates
    until(lambda: tuple(feed.sent for feed in graph.feeds) == gates)
    until(lambda: min(map(extractor.nitems_read, (0, 1))) == min(gates))
    graph.relock()


def packets(capture):
    starts = [tag.offset for tag in capture.tags if tag.key == "packet_len"]
    return [burst.tolist() for burst in np.split(capture.samples, starts)[1:]]


@pytest.mark.parametrize("gates", [(520, 500), (501, 500), (500, 520)], ids=str)
@pytest.mark.parametrize("settings", [{"before": 100, "after": 3}, {"length": 80}], ids=str)
@pytest.mark.usefixtures("each_layout")
def test_a_lock_that_loses_input_closes_the_burst(settings, gates):
    x, trigger, graph = np.arange(1000, dtype=np.float32), np.zeros(1000, np.uint8), Graph()
    trigger[450:500] = trigger[gates[1] + 90 :][:10] = 1
    extractor = wire(graph, x, trigger, gocuda.burst_extractor(4, **settings), gate=0)
    out = graph.capture(extractor, dtype=np.float32)
    graph.start()
    relock_at(graph, extractor, gates)
    graph.finish()
    if "after" in settings:
        assert packets(out) == [[*range(350, 500)], [*range(gates[0], gates[0] + 103)]]
    else:
        assert packets(out) == [[*range(450, 500)] + [0] * 30, [*range(gates[0] + 90, gates[0] + 170)]]


def test_a_loss_further_upstream_counts_too_and_zeros_stand_for_what_is_lost():
    x, trigger, graph = np.arange(1000, dtype=np.float32), np.zeros(1000, np.uint8), Graph()
    trigger[485:497] = trigger[520:525] = 1
    extractor = gocuda.burst_extractor(4, before=22, length=30)
    graph.row(graph.feed(x, gate=0), blocks.stream_to_vector(4, 10), blocks.vector_to_stream(4, 10), extractor)
    graph.row(graph.feed(trigger, gate=0), (extractor, 1))
    out = graph.capture(extractor, dtype=np.float32)
    graph.start()
    pause_at(graph, extractor, 500)
    until(lambda: out.count == 30)
    relock_at(graph, extractor, (507, 500))
    graph.finish()
    assert packets(out) == [[*range(463, 493)], [0, 0, *range(507, 535)]]


def test_many_short_runs_keep_no_more_history_than_a_burst_can_need():
    x, trigger, graph = noise(500_000), np.zeros(500_000, np.uint8), Graph()
    trigger[480_001:480_003] = 1
    extractor = wire(graph, x, trigger, gocuda.burst_extractor(8, before=10_000, max_length=20_000), gate=0)
    out, held = graph.capture(extractor), []
    graph.start()
    for gate in range(8000, 480_001, 8000):
        pause_at(graph, extractor, gate, gate - 8000)
        held.append(gocuda.stats()["device_bytes"])
        graph.relock()
    graph.finish()
    assert_close(out.samples, x[470_001:480_003])
    assert min(held[-10:]) < max(held[5:15]) + x.nbytes / 4


def test_a_stock_reader_gets_long_packets_whole():
    x, graph, sink = noise(150_000), Graph(), blocks.tsb_vector_sink_c(tsb_key="size")
    graph.row(wire(graph, x, np.ones(len(x), np.uint8), gocuda.burst_extractor(8, len_tag_key="size")), sink)
    graph.run()
    assert [len(packet) for packet in sink.data()] == [65_536, 65_536, 18_928]


@pytest.mark.parametrize("flags", [[], ["nofuse"], ["wide"]])
def test_between_twins_only_the_bursts_and_the_edges_of_long_runs_come_back(flags):
    trigger, graph, extractor = flicker(200_003), Graph(), gocuda.burst_extractor(8, 200, before=10)
    x = np.where(trigger, 100, 1) * np.exp(1j * np.arange(len(trigger)), dtype=np.complex64)
    x, bursts = x.astype(np.complex64), ideal(trigger, 200, before=10)
    with debug(*flags):
        feed = graph.feed(x)
        graph.row(feed, gocuda.conjugate_cc(), extractor)
        graph.row(feed, gocuda.complex_to_mag(), gocuda.float_to_char(1, 0.1), (extractor, 1))
        out = graph.capture(extractor, gocuda.conjugate_cc())
        graph.run()
    assert_cut(out, x, bursts)
    assert (graph.counted("bytes_up"), graph.counted("bytes_down")) == (x.nbytes, out.samples.nbytes)
    assert graph.counted("bytes_found") == 2 * 12 * len(ideal(trigger, 200))


def test_many_bursts_of_unequal_length_share_their_launches():
    x, trigger, graph = noise(4000), np.uint8(noise(4000, np.float32) > 0), Graph()
    out = graph.capture(wire(graph, x, trigger, gocuda.burst_extractor(8)))
    graph.run()
    assert len(out.tags) > 1000
    assert graph.counted("launches") < 40


@pytest.mark.parametrize(
    ("keyword", "value"), [("min_length", 0), ("max_length", 0), ("before", -1), ("after", 0.5), ("length", 1 << 24)]
)
def test_refuses(keyword, value):
    with pytest.raises(ValueError, match=rf"^gocuda\.burst_extractor: {keyword} must .* got {value}"):
        gocuda.burst_extractor(16, **{keyword: value})
