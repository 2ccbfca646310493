"""The resamplers of any ratio.

Stock drops a tail whose length varies, so the harness gets closed forms, and stock is compared as far as it goes.
"""

import math
from fractions import Fraction

import numpy as np
import pytest
from gnuradio import filter, gocuda, gr
from gnuradio.gocuda._core import loader

from harness import Graph, Tag, assert_close, call, message, noise, slow, taps, through, twin, until
from harness.changes import await_messages


def places(start, step, end):
    return start + float(step) * np.arange(max(math.ceil((end - start) / float(step)), 0))


def arbitrary(x, filters, at):
    """Returns the outputs at some places, counted in filters."""
    size, depth = np.shape(filters)
    h, whole = np.transpose(filters).ravel(), at.astype(int)
    slopes = np.append(np.diff(h), 0)
    indices = (whole % size)[:, None] + size * np.arange(depth)
    samples = np.pad(x, (depth, 0))[(whole // size)[:, None] + depth - np.arange(depth)]
    return np.sum((h[indices] + (at % 1)[:, None] * slopes[indices]) * samples, axis=1)


def interpolated(x, at):
    """Returns the outputs at some places, counted in inputs."""
    table = np.frombuffer(loader.native().interpolator_taps(), np.float32).reshape(129, 8).astype(float)
    rows = np.rint((at % 1).astype(np.float32) * 128).astype(int)
    return np.sum(table[rows] * x[at.astype(int)[:, None] + 7 - np.arange(8)], axis=1)


class Swept(gr.basic_block):
    """A stock resampler's closed form. Its next output is at `place`, of which an input has `size`."""

    def __init__(self, stock_block, rate):
        self.dtype = {4: np.float32, 8: np.complex64}[stock_block.input_signature().sizeof_stream_item(0)]
        self.stock = stock_block
        super().__init__("swept", [self.dtype], [self.dtype])
        self.set_relative_rate(*rate.as_integer_ratio())

    def __getattr__(self, name):
        return getattr(self.gateway if hasattr(self.gateway, name) else self.stock, name)

    def start(self):
        self.past, self.place = np.zeros(0, self.dtype), self.place % self.size
        return True

    def due(self):
        return places(self.place, self.step, (len(self.past) - self.lead) * self.size)

    def forecast(self, _, inputs):
        return [0 if len(self.due()) else 1]

    def general_work(self, inputs, outputs):
        self.past = np.concatenate([self.past, inputs[0]])
        self.consume_each(len(inputs[0]))
        at = self.due()[: len(outputs[0])]
        outputs[0][: len(at)] = self.outputs(at)
        self.place += len(at) * self.step
        return len(at)


RATE = np.float32(1.3721)


class Arbitrary(Swept):
    lead, size = 0, 8

    def __init__(self, stock_block):
        super().__init__(stock_block, RATE)
        self.step, self.place = stock_block.decimation_rate() + stock_block.fractional_rate(), self.filter()

    def filter(self):
        return round(self.stock.phase() * self.size / (2 * math.pi))

    def outputs(self, at):
        return arbitrary(self.past, self.stock.taps(), at)

    def phase(self):
        return int(self.place) % self.size * 2 * math.pi / self.size

    def set_phase(self, ph):
        self.stock.set_phase(ph)
        self.place += self.filter() - int(self.place) % self.size


class Interpolating(Swept):
    lead, size = 7, 1

    def __init__(self, stock_block):
        self.step, self.place = stock_block.resamp_ratio(), stock_block.mu()
        super().__init__(stock_block, 1 / Fraction(self.step))

    def outputs(self, at):
        return interpolated(self.past, at)

    def mu(self):
        return self.place % 1

    def set_mu(self, mu):
        self.place = math.floor(self.place) + mu


test_arb_resampler = twin("pfb_arb_resampler_???", rate=RATE, taps=taps(120), filter_size=8).follows_stock(
    items=5003,
    changes=[call("set_taps", taps(120, seed=2)), call("set_phase", 4.0)],
    refuses={"rate": 0, "taps": [], "filter_size": 0},
    lead="ccf",
    like=Arbitrary,
)
test_mmse_resampler = twin("mmse_resampler_??", phase_shift=0.3, resamp_ratio=1.123).follows_stock(
    changes=[call("set_mu", 0.625)], refuses={"phase_shift": 1.5, "resamp_ratio": 0}, like=Interpolating
)


def response(count):
    return noise(count, np.float32, seed=1) / np.float32(math.sqrt(count))


def assert_starts_as_stock(make, items, tail):
    """The twin gives stock's samples and tags, and then at most a tail more."""
    tags, graphs = [Tag(offset, "mark", offset) for offset in (0, 5, items // 3, items // 2)], []
    for namespace in gocuda, filter:
        graphs.append(Graph(late_tags=True))
        graphs[-1].capture(graphs[-1].feed(noise(items), tags=tags), make(namespace))
    ours, stocks = (graph.run().captures[0] for graph in graphs)
    # Stock may also take a last step beyond its input.
    assert -1 <= ours.count - stocks.count <= tail
    assert_close(ours.samples[: stocks.count - 1], stocks.samples[:-1])
    assert ours.tags == stocks.tags
    assert len(ours.tags) == len(tags)


@pytest.mark.parametrize(
    ("rate", "count", "size"), [(0.75, 1001, 32), (2.4321, 300, 32), (0.013, 7, 10), slow(31, 99, 32)]
)
@pytest.mark.usefixtures("each_layout")
def test_the_arb_resampler_gives_stocks_samples(rate, count, size):
    def make(namespace):
        resampler = namespace.pfb_arb_resampler_ccf(rate, response(count), size)
        resampler.declare_sample_delay(9)
        return resampler

    assert_starts_as_stock(make, 4000, tail=size + 2 * rate)
    ours, stocks = ([block.group_delay(), block.phase_offset(211, 5000)] for block in map(make, (gocuda, filter)))
    assert ours == pytest.approx(stocks, rel=1e-5)


@pytest.mark.parametrize(("shift", "ratio"), [(0, 1.123), (1, 0.31), (0.1, 37.7), (0.5, 1 + 1 / 256)])
@pytest.mark.usefixtures("each_layout")
def test_the_mmse_resampler_gives_stocks_samples(shift, ratio):
    assert_starts_as_stock(lambda namespace: namespace.mmse_resampler_cc(shift, ratio), 4000, tail=2 + 2 / ratio)


def change_half_way(block, x, given, change):
    """Returns a capture of the block, changed once the first half of the input has given so many outputs."""
    graph = Graph()
    out = graph.capture(graph.feed(x, tags=[Tag(len(x) * 3 // 4, "mark", 0)], gate=len(x) // 2), block)
    graph.start()
    until(lambda: out.count == given)
    change(block)
    await_messages(block)
    graph.finish()
    return out


def two_rates(start, steps, half, end):
    before = places(start, steps[0], half)
    return len(before), np.concatenate([before, places(before[-1] + float(steps[0]), steps[1], end)])


@pytest.mark.parametrize("rates", [(0.01, 3.3), (3.3, 0.4)])
def test_a_new_rate_goes_on_from_the_next_output_and_takes_tags_along(rates):
    x, resampler = noise(8000), gocuda.pfb_arb_resampler_ccf(rates[0], response(64), 8)
    given, at = two_rates(0, 8 / np.float32(rates), 8 * 4000, 8 * 8000)
    out = change_half_way(resampler, x, given, call("set_rate", rates[1]))
    assert_close(out.samples, arbitrary(x, resampler.taps(), at))
    assert abs(out.tags[0].offset - np.searchsorted(at, 8 * 6000)) <= max(rates[1], 1)


@pytest.mark.parametrize("change", [call("set_resamp_ratio", 0.4), message("msg_in", {"resamp_ratio": 0.4})])
def test_so_does_a_new_ratio(change):
    x, (given, at) = noise(8000), two_rates(0.25, np.float32([17.3, 0.4]), 4000 - 7, 8000 - 7)
    out = change_half_way(gocuda.mmse_resampler_cc(0.25, 17.3), x, given, change)
    assert_close(out.samples, interpolated(x, at))
    assert abs(out.tags[0].offset - np.searchsorted(at, 6000)) <= 3


def test_a_tag_whose_output_has_left_goes_on_the_next():
    # Input 3 maps to output 2.2, but the first three inputs already give three outputs.
    graph = Graph()
    feed = graph.feed(noise(100), tags=[Tag(3, "mark", 0)], gate=3)
    out = graph.capture(feed, gocuda.pfb_arb_resampler_ccf(0.73, response(16), 8))
    graph.start()
    until(lambda: out.count == 3)
    graph.finish()
    assert out.tags == [Tag(3, "mark", 0)]


@pytest.mark.slow
def test_the_place_is_exact_beyond_two_to_the_32_outputs():
    x, ratio, every = noise(100_000, np.float32), float(np.float32(1.7e-5)), 5_000_011
    y = through(x, gocuda.mmse_resampler_ff(0.25, ratio), gocuda.keep_one_in_n(4, every), dtype=np.float32)
    assert len(y) * every > 1 << 32
    assert_close(y, interpolated(x, places(0.25 + (every - 1) * ratio, every * ratio, len(x) - 7)))


def test_a_message_sets_mu():
    x, resampler = noise(100), gocuda.mmse_resampler_cc(0, 1)
    message("msg_in", {"mu": 0.75})(resampler)
    assert_close(through(x, resampler), interpolated(x, np.arange(93) + 0.75))


def test_a_phase_must_lie_within_a_turn():
    for wrong in -0.1, 2 * math.pi:
        with pytest.raises(ValueError, match="ph must be at least 0 and below 2π"):
            gocuda.pfb_arb_resampler_fff(1, [1]).set_phase(wrong)


@pytest.mark.parametrize(("name", "dtype"), [("mmse_resampler_cc", np.complex64), ("mmse_resampler_ff", np.float32)])
@pytest.mark.usefixtures("each_layout")
def test_a_second_input_steers_the_ratio(name, dtype):
    x, ratios, outputs = noise(9000, dtype), np.float32(1.3 + np.sin(np.arange(9000) / 300)), []
    for ns in gocuda, filter:
        graph, resampler = Graph(), getattr(ns, name)(0.25, 2.5)
        out = graph.capture(graph.feed(x), resampler, dtype=dtype)
        graph.row(graph.feed(ratios), (resampler, 1))
        # Stock reads past its input if a call has many outputs.
        resampler.set_max_noutput_items(1 if ns is filter else 1000)
        graph.run()
        outputs.append(out.samples)
    ours, stocks = outputs
    assert len(stocks) <= len(ours) <= len(stocks) + 4
    assert_close(ours[: len(stocks)], stocks)
