"""The FIR filters that interpolate."""

import math

import numpy as np
import pytest
from gnuradio import filter, gocuda, gr

from harness import Graph, assert_close, call, ideal, noise, slow, summing, taps, through, twin, until

NEW_TAPS = call("set_taps", taps(31, seed=2))
SHORTS = {"signal": 3000 * noise(10_007, np.float32), "brief": True, "atol": 1}

test_interp_fir_filter = twin("interp_fir_filter_?[cf]?", interpolation=3, taps=taps(31)).follows_stock(
    changes=[NEW_TAPS], refuses={"interpolation": 0, "taps": []}, lead="ccf"
)
test_interp_fir_filter_to_shorts = twin("interp_fir_filter_fsf", interpolation=3, taps=taps(31)).follows_stock(
    **SHORTS, why="stock truncates, with an older VOLK"
)


class Resampler(gr.basic_block):
    """Stock's resampler as it is meant, with the same count in every run. The scheduler moves its tags."""

    def __init__(self, stock_block):
        sizes = [side.sizeof_stream_item(0) for side in (stock_block.input_signature(), stock_block.output_signature())]
        self.types = [{2: np.int16, 4: np.float32, 8: np.complex64}[size] for size in sizes]
        super().__init__("resampler", self.types[:1], self.types[1:])
        self.up, self.down = stock_block.interpolation(), stock_block.decimation()
        self.set_relative_rate(self.up, self.down)
        for method in "taps", "set_taps", "interpolation", "decimation":
            setattr(self, method, getattr(stock_block, method))

    def start(self):
        self.past, self.given = np.zeros(0, self.types[0]), 0
        return True

    def due(self):
        advance = len(self.taps()) - self.up
        return ideal.resampled(self.past, self.taps(), self.up, self.down, advance)[self.given :]

    def forecast(self, _, inputs):
        return [0 if len(self.due()) else 1]

    def general_work(self, inputs, outputs):
        self.past = np.concatenate([self.past, inputs[0]])
        self.consume_each(len(inputs[0]))
        y = self.due()[: len(outputs[0])]
        outputs[0][: len(y)] = np.rint(y) if self.types[1] is np.int16 else y
        self.given += len(y)
        return len(y)


RATIO = {"interpolation": 3, "decimation": 4, "taps": taps(31)}
test_rational_resampler = twin("rational_resampler_?[cf]?", **RATIO).follows_stock(
    changes=[NEW_TAPS], refuses={"interpolation": 0, "decimation": 0}, lead="ccf", like=Resampler
)
test_rational_resampler_to_shorts = twin("rational_resampler_fsf", **RATIO).follows_stock(
    **SHORTS, like=Resampler, why="a float32 sum can round the other way"
)


@pytest.mark.parametrize("arguments", [(147, 160), (6, 4), (1, 5), (5, 2, [], 0.3), (4, 6, noise(50, np.float32))])
def test_the_resampler_has_stocks_taps_and_samples(arguments):
    # Stock reads past the end of what it is offered, so all the input must come at once.
    x, (ours, stocks) = noise(2000), (ns.rational_resampler_ccf(*arguments) for ns in (gocuda, filter))
    assert (ours.interpolation(), ours.decimation()) == (stocks.interpolation(), stocks.decimation())
    assert ours.taps() == stocks.taps()
    y, expected = through(x, ours), through(x, stocks)
    # It may stop a little early, or late.
    assert abs(len(y) - len(expected)) <= 3
    assert_close(y[: len(y) - 3], expected[: len(y) - 3])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [((3, 4, [], 0.5), "fractional_bw must be below"), ((1, 1_000_003), "at most 1048576 taps"), ((2.5, 1), "whole")],
)
def test_a_design_that_cannot_be_made_is_refused(arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        gocuda.rational_resampler_ccf(*arguments)


@pytest.mark.parametrize(
    ("up", "down", "count"),
    [
        (2, 1, 1),
        (5, 1, 3),
        (3, 2, 9001),
        (3, 1000, 4000),
        (147, 160, 100_000),
        (147, 160, 4000),
        (1000, 7, 9000),
        slow(6, 4, 700),
        slow(400, 1333, 44_000),
        slow(1009, 1013, 20_000),
        slow(2, 1, 1 << 20),
    ],
)
@pytest.mark.usefixtures("each_layout")
def test_any_ratio_and_length(up, down, count):
    depth = math.ceil(count / up)
    x = noise(depth + min(20_000 * down // up, 500_000) + 7)
    h = noise(count, np.float32, seed=1) / np.float32(math.sqrt(depth))
    expected = ideal.resampled(x, h, up, down, (depth - 1) * up)
    assert_close(through(x, gocuda.rational_resampler_ccf(up, down, h)), expected, summing(depth))


@pytest.mark.parametrize("count", [500_000, slow(25_000_000)])
def test_400_over_1333_to_the_end_of_a_long_stream(count):
    resampler = gocuda.rational_resampler_ccf(400, 1333)
    advance, x = len(resampler.taps()) - 400, np.resize(noise(1333 * 7), count)
    y = through(x, resampler)
    assert len(y) == math.ceil((count * 400 - advance) / 1333)
    # The input repeats, and so does the output.
    assert_close(y, np.resize(ideal.resampled(x[:20_000], resampler.taps(), 400, 1333, advance)[: 400 * 7], len(y)))


@pytest.mark.usefixtures("each_layout")
def test_taps_of_another_length_keep_the_alignment():
    x, responses = noise(30_000), [noise(count, np.float32, 1) / np.float32(math.sqrt(count)) for count in (31, 12_000)]
    graph, resampler = Graph(), gocuda.rational_resampler_ccf(3, 2, responses[0])
    out = graph.capture(graph.feed(x, gate=15_000), resampler)
    graph.start()
    before = len(ideal.resampled(x[:15_000], responses[0], 3, 2, 30))
    until(lambda: out.count == before)
    resampler.set_taps(responses[1])
    graph.finish()
    old, new = (ideal.resampled(x, h, 3, 2, 30) for h in responses)
    assert_close(out.samples, np.concatenate([old[:before], new[before:]]))
