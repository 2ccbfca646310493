"""The polyphase filter banks, and their wrappers."""

import inspect
import itertools
import math

import numpy as np
import pytest
from gnuradio import filter, gocuda, gr

from harness import (
    Graph,
    Plan,
    assert_close,
    call,
    debug,
    ideal,
    noise,
    python,
    same_as_stock,
    slow,
    taps,
    twin,
    until,
)
from harness import interface as reading

NEW_TAPS = call("set_taps", taps(31, seed=2))

test_channelizer = twin("pfb_channelizer_ccf", numchans=4, taps=taps(31), oversample_rate=1).follows_stock(
    inputs=4,
    outputs=4,
    items=3001,
    changes=[NEW_TAPS, call("set_channel_map", [3, 0, 0, 1]), call("set_channel_map", [])],
    refuses={"numchans": 0, "taps": [], "oversample_rate": 1.5},
)
# Stock drops its last group of four items unless another item follows, so no stream here ends on a whole group.
test_oversampling = twin("pfb_channelizer_ccf", numchans=5, taps=taps(31), oversample_rate=1.25).follows_stock(
    inputs=5, outputs=5, items=3003, changes=[NEW_TAPS], brief=True
)


def with_true_rate(decimator):
    decimator.set_relative_rate(1, 1)
    return decimator


test_decimator = twin("pfb_decimator_ccf", decim=3, taps=taps(31), channel=1, use_fft_filters=False).follows_stock(
    inputs=3, changes=[NEW_TAPS, call("set_channel", 2)], refuses={"decim": 0, "channel": -1}, like=with_true_rate
)
test_interpolator = twin("pfb_interpolator_ccf", interp=3, taps=taps(31)).follows_stock(
    changes=[NEW_TAPS], refuses={"interp": 0, "taps": []}
)


def dying_away(inputs):
    """Gives each input noise of its own that ends in silence, so that stock carries nothing into a second run."""
    signals = itertools.cycle([np.pad(noise(3001, seed=port), (0, 20)) for port in range(inputs)])
    return {"inputs": inputs, "signal": lambda _: next(signals)}


test_synthesizer = twin("pfb_synthesizer_ccf", numchans=5, taps=taps(31)).follows_stock(
    **dying_away(3), changes=[NEW_TAPS, call("set_channel_map", [4, 1, 4])], refuses={"numchans": 0, "taps": []}
)
test_synthesizer_twice_as_wide = twin("pfb_synthesizer_ccf", numchans=4, taps=taps(31), twox=True).follows_stock(
    **dying_away(4), changes=[NEW_TAPS, call("set_channel_map", [7, 0, 2, 5])], refuses={"numchans": 3}, brief=True
)


def response(count, seed=1):
    return noise(count, np.float32, seed) / np.float32(math.sqrt(count))


def channel(x, h, size, stride, c):
    mixed = x * np.exp(-2j * np.pi * (c * (np.arange(len(x)) + stride + 1) % size) / size)
    return ideal.fir(mixed, h)[stride - 1 :: stride]


def split(graph, x, bank, size, **options):
    """Deinterleaves a stream into a bank's inputs."""
    dealer = graph.row(graph.feed(x, **options), gocuda.stream_to_streams(gr.sizeof_gr_complex, size))
    for port in range(size):
        graph.row((dealer, port), (bank, port))


@pytest.mark.parametrize(
    ("size", "stride", "count"),
    [
        (1, 1, 20),
        (22, 11, 7),
        (64, 64, 1027),
        (105, 10, 700),
        slow(2, 1, 300),
        slow(36, 25, 500),
        slow(64, 1, 200),
        slow(64, 32, 3000),
        slow(97, 97, 500),
        slow(512, 256, 4500),
    ],
)
@pytest.mark.usefixtures("each_layout", "many_buffers")
@pytest.mark.slow
def test_some_channels_of_any_size(size, stride, count):
    x, h = noise(300 * math.lcm(size, stride)), response(count)
    chosen = [size - 1, size // 3, 0][:size]
    graph, bank = Graph(), gocuda.pfb_channelizer_ccf(size, h, size / stride)
    bank.set_channel_map(chosen)
    bank.set_tag_propagation_policy(gr.TPP_DONT)
    split(graph, x, bank, size)
    captures = [graph.capture((bank, port)) for port in range(len(chosen))]
    graph.run()
    for c, capture in zip(chosen, captures, strict=True):
        assert_close(capture.samples, channel(x, h, size, stride, c))


@pytest.mark.usefixtures("each_layout")
def test_all_channels_are_one_stage():
    x, h = noise(16 * 2000), response(200)
    graph, bank = Graph(), gocuda.pfb_channelizer_ccf(16, h, 1)
    split(graph, x, bank, 16)
    captures = [graph.capture((bank, port)) for port in range(16)]
    graph.run()
    assert len(Plan(bank).stages) == 1
    assert graph.counted("bytes_up") == graph.counted("bytes_down") == x.nbytes
    assert_close([capture.samples for capture in captures], [channel(x, h, 16, 16, c) for c in range(16)])


@pytest.mark.parametrize("flags", [[], ["wide"], slow(["nofuse"])])
def test_channels_can_be_joined_again(flags):
    def build(graph, ns):
        bank, joiner = ns.pfb.channelizer_ccf(4, response(40)), ns.pfb_synthesizer_ccf(4, response(50), True)
        graph.row(graph.feed(noise(8000)), ns.add_const_cc(0.5), bank)
        for port in range(4):
            graph.row((bank, port), (joiner, port))
        graph.capture(joiner)

    with debug(*flags):
        same_as_stock(build)


@pytest.mark.usefixtures("each_layout")
def test_longer_taps_start_on_the_past_and_a_nan_stays_within_them():
    x, responses = noise(24_000), [response(8), response(400)]
    expected = [channel(x, h, 4, 4, 1).reshape(2, -1)[half] for half, h in enumerate(responses)]
    x[1001], expected[0][250:252] = np.nan, np.nan
    graph, bank = Graph(), gocuda.pfb_channelizer_ccf(4, responses[0], 1)
    split(graph, x, bank, 4, gate=12_000)
    out = [graph.capture((bank, port)) for port in range(4)][1]
    graph.start()
    until(lambda: out.count == 3000)
    bank.set_taps(responses[1])
    graph.finish()
    assert_close(out.samples, np.concatenate(expected))


@pytest.mark.parametrize(
    "bank", [lambda: gocuda.pfb_channelizer_ccf(4, [1], 1), lambda: gocuda.pfb_synthesizer_ccf(4, [1])]
)
def test_a_map_must_name_channels(bank):
    bank = bank()
    for wrong in 4, -1:
        with pytest.raises(ValueError, match=rf"map\[1\] must be a channel from 0 to 3, got {wrong}"):
            bank.set_channel_map([0, wrong])
    assert bank.channel_map() == [0, 1, 2, 3]


def test_the_taps_are_printed_by_filter(capsys):
    gocuda.pfb_interpolator_ccf(2, [1, 2, -0.5]).print_taps()
    assert capsys.readouterr().out == "filter[0]: [ 1.0000e+00 -5.0000e-01]\nfilter[1]: [ 2.0000e+00 0.0000e+00]\n"


WRAPPERS = {
    "channelizer_ccf": (3, call("set_channel_map", [2, 0, 1])),
    "decimator_ccf": (3, call("set_channel", 2)),
    "interpolator_ccf": (3, call("set_taps", response(31))),
    "arb_resampler_ccc": (1.3, call("set_rate", 1.25)),
    "arb_resampler_ccf": (0.7, call("set_rate", 0.6)),
    "arb_resampler_fff": (2.1, call("declare_sample_delay", 3)),
}


@pytest.mark.parametrize("name", WRAPPERS)
def test_a_wrapper_has_stocks_interface(name):
    ours, stocks = (getattr(pfb, name) for pfb in (gocuda.pfb, filter.pfb))
    for method in (method for method in vars(stocks) if inspect.isfunction(vars(stocks)[method])):
        assert reading.parameters(getattr(ours, method)) == reading.parameters(getattr(stocks, method))
    first = WRAPPERS[name][0]
    assert reading.ports(ours(first, [1])) == reading.ports(stocks(first, [1]))
    assert {attribute for attribute in vars(stocks(first, [1])) if attribute[0] != "_"} <= set(vars(ours(first, [1])))
    with pytest.raises(ValueError, match=rf"^gocuda\.pfb\.{name}: \w+ must be .* got 0"):
        ours(0)


@pytest.mark.parametrize("name", WRAPPERS)
def test_a_wrapper_designs_stocks_filter(name):
    (first, change), dtype, streams = WRAPPERS[name], np.float32 if name.endswith("fff") else np.complex64, []
    for pfb in gocuda.pfb, filter.pfb:
        graph, block = Graph(), getattr(pfb, name)(first, atten=60)
        change(block)
        graph.row(graph.feed(noise(3000, dtype)), block)
        for port in range(block.output_signature().max_streams()):
            graph.capture((block, port), dtype=dtype)
        streams.append([capture.samples[:800] for capture in graph.run().captures])
    assert np.shape(streams[0])[1] == 800
    assert_close(*streams)


def test_a_design_that_is_too_long_or_that_crashes_stock_is_refused():
    printed = python("""
        import contextlib, pytest
        for name, size in ("arb_resampler_ccf", 1e-6), ("interpolator_ccf", 100_000):
            print(pytest.raises(ValueError, getattr(gocuda.pfb, name), size).value)
        with contextlib.suppress(ValueError):  # Later releases can design this.
            gocuda.pfb.channelizer_ccf(128)
    """)
    assert printed.count("taps must be given where a design would have over") == 2
