"""correlator, against NumPy in float64."""

import numpy as np
import pytest
from gnuradio import blocks, gocuda

from harness import Graph, Plan, Tag, assert_close, debug, ideal, noise, slow, summing, until


def antennas(count, vlen, items):
    """Returns noise with a part that all have in common."""
    sky = noise((items, vlen), seed=999)
    return [noise((items, vlen), seed=k) + sky * np.complex64(np.exp(1j * k)) for k in range(count)]


def wire(graph, inputs, length, **options):
    block = gocuda.correlator(len(inputs), inputs[0].shape[1], length)
    for port, rows in enumerate(inputs):
        graph.row(graph.feed(rows, **options), (block, port))
    return block, graph.capture(block)


def correlated(inputs, length, **options):
    graph = Graph()
    _, capture = wire(graph, inputs, length, **options)
    graph.run()
    return capture.samples.reshape(capture.count, -1)


def assert_sums(actual, inputs, length):
    # However long a sum is, none of its pieces has more terms than this.
    assert_close(actual, ideal.baselines(inputs, length), summing(min(length, 512)))


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize(
    ("count", "vlen", "length", "items"),
    [
        (2, 1, 5001, 16_000),
        (6, 130, 100, 350),
        (21, 3, 777, 1600),
        slow(1, 1, 1, 300),
        slow(3, 5, 2, 301),
        slow(2, 1, 100_003, 200_100),
        slow(11, 5, 97, 200),
        slow(13, 16, 64, 200),
        slow(32, 7, 30, 100),
        slow(45, 9, 101, 250),
        slow(64, 32, 512, 1100),
        slow(64, 1, 1000, 3000),
        slow(70, 2, 33, 100),
        slow(100, 3, 50, 120),
        slow(256, 2, 20, 45),
    ],
)
def test_sums(count, vlen, length, items, room_for):
    room_for(count)
    inputs = antennas(count, vlen, items)
    for pieces in None, [1, 7, items // 5, 2]:
        assert_sums(correlated(inputs, length, pieces=pieces), inputs, length)


def test_a_power_is_real():
    sums = correlated(antennas(3, 4, 600), 200).reshape(3, 6, 4)
    assert sums[:, [0, 3, 5]].real.all() and not sums[:, [0, 3, 5]].imag.any()


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_nan_spoils_only_its_own_baselines(bad):
    inputs, length = antennas(6, 130, 350), 100
    clean = correlated(inputs, length).reshape(3, -1, 130)
    for antenna, item in (5, 199), (0, 200):
        inputs[antenna][item, 129] = bad
    sums, (a, b) = correlated(inputs, length).reshape(clean.shape), np.triu_indices(6)
    spoilt = np.zeros(clean.shape, bool)
    spoilt[1, b == 5, 129] = spoilt[2, a == 0, 129] = True
    assert (np.isfinite(sums) != spoilt).all()
    assert (sums == clean)[~spoilt].all()


@pytest.mark.usefixtures("each_layout")
def test_a_loud_input_leaves_the_others_exact():
    inputs, levels = antennas(6, 130, 100), np.array([1e6, 1, 1e-6, 0, 1, 1], np.float32)
    sums = correlated([level * rows for level, rows in zip(levels, inputs, strict=True)], 100).reshape(-1, 130)
    scales = np.outer(levels, levels)[np.triu_indices(6)][:, None]
    errors = abs(sums - scales * ideal.baselines(inputs, 100).reshape(-1, 130))
    assert (errors <= 2e-6 * scales * abs(ideal.baselines(inputs, 100)).max()).all()


@pytest.mark.parametrize(("vlen", "length"), [(1, 1 << 26), slow(1024, 100_000)])
def test_a_long_sum_keeps_its_precision_and_not_its_input(vlen, length):
    period, graph = 1000, Graph()
    inputs, block = antennas(2, vlen, period), gocuda.correlator(2, vlen, length)
    for port, rows in enumerate(inputs):
        source = blocks.vector_source_c(rows.ravel(), True, vlen)
        graph.row(source, blocks.head(8 * vlen, length), (block, port))
    capture, held = graph.capture(block), []
    graph.start()
    until(lambda: held.append(graph.counted("device_bytes")) or capture.count)
    graph.wait()
    whole, rest = divmod(length, period)
    expected = whole * ideal.baselines(inputs, period)[0]
    expected += ideal.baselines(inputs, rest)[0] if rest else 0
    assert_close(capture.samples.ravel(), expected, summing(512))
    assert 0 < max(held) < 2 * 8 * vlen * length / 4


def test_a_sum_may_be_longer_than_any_buffer():
    graph = Graph()
    _, capture = wire(graph, antennas(2, 4096, 100), 2**31 - 1)
    assert graph.run().counted("launches") > 0 and capture.count == 0


def test_an_input_does_not_run_ahead_of_the_others():
    graph, block = Graph(), gocuda.correlator(2, 1, 1 << 30)
    graph.row(gocuda.vector_source_c([1], True), (block, 0))
    graph.row(graph.feed(noise(2000), gate=1000), (block, 1))
    graph.capture(block)
    graph.start()
    until(lambda: block.nitems_read(1) == 1000)
    assert block.nitems_read(0) == 1000
    graph.finish()


@pytest.mark.parametrize("flags", [[], ["nofuse"]])
def test_between_twins_and_with_one_stream_on_two_ports(flags):
    x, y = antennas(2, 4, 1000)
    with debug(*flags):
        graph, block = Graph(), gocuda.correlator(3, 4, 300)
        doubled = graph.row(graph.feed(x), gocuda.multiply_const_cc(2, 4))
        for port, source in enumerate([doubled, doubled, graph.feed(y[:950])]):
            graph.row(source, (block, port))
        capture = graph.capture(block, gocuda.multiply_const_cc(1j, 24))
        graph.run()
    assert_sums(capture.samples.reshape(-1, 24) / 1j, [2 * x, 2 * x, y], 300)
    assert len(Plan(block).islands) == 1 and graph.counted("bytes_down") == capture.samples.nbytes


def test_tags_move_as_through_a_decimator_and_a_second_run_starts_afresh():
    inputs, tags = antennas(2, 1, 1050), [Tag(offset, "key", offset) for offset in (0, 49, 50, 420, 940)]
    graph, stock = Graph(), Graph(late_tags=True)
    _, capture = wire(graph, inputs, 100, tags=tags)
    expected = stock.capture(stock.feed(inputs[0], tags=tags), blocks.integrate_cc(100))
    graph.run()
    stock.run()
    assert sorted(capture.tags) == sorted(2 * expected.tags)
    graph.run_again()
    assert_sums(capture.samples.reshape(-1, 3), [np.tile(rows[:1000], (2, 1)) for rows in inputs], 100)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((0, 1, 1), "inputs must be .* got 0"),
        ((257, 1, 1), "inputs must be .*256, got 257"),
        ((2, 0, 1), "vlen must be .* got 0"),
        ((2, 1, 0), "length must be .* got 0"),
        ((256, 1024, 1), "vlen must be at most 510 for 256 inputs, got 1024"),
    ],
)
def test_refusals(arguments, complaint):
    with pytest.raises(ValueError, match=rf"^gocuda\.correlator: {complaint}"):
        gocuda.correlator(*arguments)


def test_every_input_must_be_connected():
    graph = Graph()
    graph.capture(graph.feed(noise(10)), gocuda.correlator(2, 1, 5))
    with pytest.raises(RuntimeError):
        graph.top.start()
