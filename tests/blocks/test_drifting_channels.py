"""The channels whose offsets and delays move, against closed forms and against stock's statistics."""

import math

import numpy as np
import pmt
import pytest
from gnuradio import blocks, channels, filter, gocuda, gr
from gnuradio.gocuda._core import loader

from harness import Graph, Tag, Tolerance, assert_close, call, ideal, noise, through, twin, until

RATE, LONGEST = 48e3, 30_000
# An offset counts in units of the sample rate / ONE.
ONE = 2**58


def walk(seed, deviations, bounds, column=0, width=1):
    """Returns a clipped random walk, as integers. Each step has its own standard deviation and bound."""
    words = ideal.philox(seed, np.arange(column, width * len(bounds), width, dtype=np.uint64), stream=1)
    draws = sum((words >> np.uint64(shift) & np.uint64(255)).sum(0).astype(int) for shift in (0, 8, 16, 24)) - 2040
    steps = draws * np.rint(np.minimum(deviations, 2.0**57) / math.sqrt(16 * (256**2 - 1) / 12)).astype(int)
    places = [0]
    for step, bound in zip(steps.tolist(), np.minimum(bounds, 2.0**57).astype(int).tolist(), strict=True):
        places.append(min(max(places[-1] + step, -bound), bound))
    return np.array(places[1:])


def offsets(count, sample_rate_hz, std_dev_hz, max_dev_hz, noise_seed):
    per_hertz = np.full(count, ONE) / sample_rate_hz
    return walk(noise_seed, std_dev_hz * per_hertz, max_dev_hz * per_hertz)


def carrier(count, **arguments):
    return np.exp(2j * np.pi * (np.cumsum(offsets(count, **arguments)) % ONE) / ONE)


def resampled(x, **arguments):
    """Returns the outputs, and the oldest input of each."""
    steps = (ONE - offsets(len(x), **arguments)[7:]).tolist()
    clock, due = 0, []
    for n, step in enumerate(steps):
        due += [(n, math.floor(128 * (wait >> 34) / (step >> 34) + 0.5)) for wait in range(-clock % ONE, step, ONE)]
        clock += step
    inputs, rows = np.transpose(due)
    table = np.frombuffer(loader.native().interpolator_taps(), np.float32).reshape(129, 8).astype(float)
    return np.sum(table[rows] * x[inputs[:, None] + 7 - np.arange(8)], axis=1), inputs


class Varying(gr.sync_block):
    """A filter with a row of taps for each sample."""

    def __init__(self, rows):
        super().__init__("varying", [np.complex64], [np.complex64])
        self.rows, self.done = rows.reshape(len(rows), -1), 0
        self.set_history(self.rows.shape[1])

    def work(self, inputs, outputs):
        count, depth = len(outputs[0]), self.rows.shape[1]
        windows = np.lib.stride_tricks.sliding_window_view(inputs[0], depth)[:count, ::-1]
        with np.errstate(invalid="ignore"):
            outputs[0][:] = (windows * self.rows[self.done : self.done + count]).sum(1)
        self.done += count
        return count


class Row(gr.hier_block2):
    def __init__(self, *parts):
        super().__init__("row", gr.io_signature(1, 1, 8), gr.io_signature(1, 1, 8))
        self.parts = parts
        self.connect(self, *parts, self)


OFFSET = {"sample_rate_hz": RATE, "std_dev_hz": 20, "max_dev_hz": 500, "noise_seed": 3}
STEADY = {**OFFSET, "std_dev_hz": 0}
BAD_OFFSETS = {"sample_rate_hz": 0, "std_dev_hz": -1, "max_dev_hz": math.nan, "noise_seed": math.inf}

test_cfo_model = twin("cfo_model", **OFFSET).follows_stock(
    types="cc", refuses=BAD_OFFSETS, like=lambda _: Varying(carrier(LONGEST, **OFFSET))
)
test_sro_model = twin("sro_model", **STEADY).follows_stock(
    types="cc", refuses=BAD_OFFSETS, like=lambda _: gocuda.mmse_resampler_cc(0, 1)
)
test_a_wandering_sro_model = twin("sro_model", **OFFSET).has_stocks_interface(types="cc")


@pytest.mark.parametrize("name", ["cfo_model", "sro_model"])
def test_without_a_walk_the_samples_and_tags_are_stocks(name):
    graph = Graph()
    ours, stocks = (
        graph.capture(graph.feed(noise(5000), tags=[Tag(0, "a", 1), Tag(3000, "b", 2)]), getattr(ns, name)(RATE, 0, 0))
        for ns in (gocuda, channels)
    )
    graph.run()
    assert 0 <= ours.count - stocks.count <= 2
    assert_close(ours.samples[: stocks.count], stocks.samples)
    assert ours.tags == stocks.tags


WALKS = [{}, {"std_dev_hz": 0.01}, {"std_dev_hz": 1e9, "max_dev_hz": 1e9}, {"max_dev_hz": 0}]


@pytest.mark.parametrize("changed", WALKS)
@pytest.mark.usefixtures("each_layout")
def test_the_carrier_is_the_sum_of_the_walk(changed):
    x, arguments = noise(200_000), OFFSET | changed
    assert_close(through(x, gocuda.cfo_model(**arguments)), x * carrier(len(x), **arguments))


@pytest.mark.parametrize("changed", WALKS)
@pytest.mark.usefixtures("each_layout")
def test_the_outputs_lie_where_the_clock_passes_whole_numbers(changed):
    x, arguments = noise(40_000), OFFSET | changed
    assert_close(through(x, gocuda.sro_model(**arguments)), resampled(x, **arguments)[0])


@pytest.mark.usefixtures("each_layout")
def test_in_any_pieces_tags_stay_beside_their_samples():
    x, arguments, graph = noise(9000), OFFSET | {"std_dev_hz": 300, "max_dev_hz": 9000}, Graph()
    feed = graph.feed(x, tags=[Tag(at, "mark", 0) for at in (0, 4000, 8000)], pieces=[1, 2, 7, 64, 1021])
    out = graph.capture(feed, gocuda.sro_model(**arguments))
    graph.run()
    expected, inputs = resampled(x, **arguments)
    assert_close(out.samples, expected)
    assert [tag.offset for tag in out.tags] == np.searchsorted(inputs, [0, 4000, 8000]).tolist()


@pytest.mark.parametrize(
    ("setter", "name", "value"),
    [("std_dev", "std_dev_hz", 3.0), ("max_dev", "max_dev_hz", 40.0), ("samp_rate", "sample_rate_hz", 8e3)],
)
@pytest.mark.parametrize("model", ["cfo_model", "sro_model"])
@pytest.mark.usefixtures("each_layout")
def test_the_walk_goes_on_through_a_change(model, setter, name, value):
    def expected(count):
        arguments = OFFSET | {name: np.where(np.arange(count) < 3001, OFFSET[name], value)}
        return x[:count] * carrier(count, **arguments) if model == "cfo_model" else resampled(x[:count], **arguments)[0]

    x, graph, block = noise(9000), Graph(), getattr(gocuda, model)(**OFFSET)
    out, before = graph.capture(graph.feed(x, gate=3001), block), len(expected(3001))
    assert getattr(block, setter)() == OFFSET[name]
    graph.start()
    until(lambda: out.count == before)
    getattr(block, f"set_{setter}")(value)
    graph.finish()
    assert_close(out.samples, expected(len(x)))
    assert getattr(block, setter)() == value


def hertz(y):
    return np.angle(y[1:] * y[:-1].conj()) * RATE / math.tau


@pytest.mark.parametrize("ns", [gocuda, channels])
def test_the_offsets_statistics_are_stocks(ns):
    x = np.ones(400_000, np.complex64)
    free, bounded = (hertz(through(x, ns.cfo_model(RATE, step, most, 1))) for step, most in ((50, 23e3), (100, 1e3)))
    steps = np.diff(free)
    assert steps.std() == pytest.approx(50, rel=0.03)
    assert np.mean(steps**4) / steps.var() ** 2 == pytest.approx(3, abs=0.15)
    assert abs(np.corrcoef(steps[1:], steps[:-1])[0, 1]) < 0.01
    assert [bounded.min(), bounded.max()] == pytest.approx([-1e3, 1e3], rel=0.01)
    assert bounded.std() == pytest.approx(1.06e3 / 3**0.5, rel=0.05)


@pytest.mark.parametrize("ns", [gocuda, channels])
def test_a_tone_shows_the_sample_rate_offset(ns):
    tone = np.exp(0.5j * np.arange(400_000)).astype(np.complex64)
    y = through(tone, ns.sro_model(RATE, 30, 1e3, 1))
    offset = RATE * (np.diff(np.unwrap(np.angle(y))[::10]) / 5 - 1)
    assert np.abs(offset).max() == pytest.approx(1e3, rel=0.06)
    assert offset.std() == pytest.approx(1e3 / 3**0.5, rel=0.12)


FADING = {"N": 8, "fDTs": 1e-4, "LOS": True, "K": 2, "seed": 5}
PATHS = {"delays": [1, 1.9, 2.5], "delays_std": [0.01, 0.1, 0], "delays_maxdev": [0.5, 2, 1], "mags": [1, 0.6, 0.3]}


def responses(count, ntaps, delays, delays_std, delays_maxdev, mags, **fading):
    """Returns the taps for each sample, with the gains of selective_fading_model."""
    taps, width = 0, len(delays)
    for path, (delay, step, most) in enumerate(np.float32([delays, delays_std, delays_maxdev]).T.astype(float)):
        alone = {"delays": [0] * width, "mags": np.eye(width)[path] * mags, "ntaps": 1, "device": "cpu"}
        gain = through(np.ones(count, np.complex64), gocuda.selective_fading_model(**fading, **alone))
        drift = walk(fading["seed"], step * 2**52 / (most or 1), np.full(count, 2.0**52), path, width) * most / 2**52
        taps = taps + gain[:, None] * np.sinc(np.arange(ntaps) - (delay + drift)[:, None])
    return taps


test_selective_fading_model2 = twin("selective_fading_model2", **FADING, **PATHS, ntaps=6).follows_stock(
    types="cc",
    refuses={"delays_std": [0], "delays_maxdev": [1, 1, -1], "mags": [1, 2], "ntaps": 0},
    like=lambda _: Varying(responses(LONGEST, 6, **FADING, **PATHS)),
)


@pytest.mark.parametrize("change", [call("set_fDTs", 2e-3), call("set_K", 0.5), call("set_step", -1e-3)])
@pytest.mark.usefixtures("each_layout")
def test_paths_that_stay_put_are_those_of_the_first_model(change):
    graph, profile = Graph(), {"delays": [0, 0.5, -0.3, 3], "mags": [1, 0.6, 0.3, 0.2], "ntaps": 5}
    still = {"delays_std": [0, 1, 0, 1], "delays_maxdev": [1, 0, 0, 0]}
    ours, stocks = (ns.selective_fading_model2(**FADING, **profile, **still) for ns in (gocuda, channels))
    models = ours, gocuda.selective_fading_model(**FADING, **profile)
    second, first = (graph.capture(graph.feed(noise(9000), gate=4001), model) for model in models)
    graph.start()
    until(lambda: first.count == second.count == 4001)
    for model in *models, stocks:
        change(model)
    graph.finish()
    assert_close(second.samples, first.samples)
    for getter in "fDTs", "K", "step":
        assert getattr(ours, getter)() == pytest.approx(getattr(stocks, getter)())


@pytest.mark.parametrize("ntaps", [1, 6, 300])
@pytest.mark.usefixtures("each_layout")
def test_the_taps_are_sent_as_pdus(ntaps):
    graph, store = Graph(), blocks.message_debug()
    model = gocuda.selective_fading_model2(**FADING, **PATHS, ntaps=ntaps)
    graph.capture(graph.feed(noise(17_000), pieces=[3, 8191, 100], gate=17_000), model)
    graph.top.msg_connect(model, "taps", store, "store")
    graph.start()
    until(lambda: store.num_messages() == 3)
    graph.finish()
    sent = [store.get_message(index) for index in range(store.num_messages())]
    assert all(pmt.is_null(pmt.car(pdu)) for pdu in sent)
    expected = responses(17_000, ntaps, **FADING, **PATHS)[::8192]
    assert_close([pmt.c32vector_elements(pmt.cdr(pdu)) for pdu in sent], expected)


DYNAMIC = {"samp_rate": RATE, "sro_std_dev": 0, "sro_max_dev": 100, "cfo_std_dev": 20, "cfo_max_dev": 500, "N": 8}
DYNAMIC |= {"doppler_freq": 4.8, "LOS_model": True, "K": 2, "delays": [0.2, 1.9], "mags": [1, 0.5], "ntaps_mpath": 6}
DYNAMIC |= {"noise_amp": 0, "noise_seed": 5}


def dynamic_channel(_):
    paths = {"delays": [0.2, 1.9], "delays_std": [0, 0], "delays_maxdev": [0, 0], "mags": [1, 0.5]}
    turning, fading = carrier(LONGEST, **OFFSET | {"noise_seed": 5}), responses(LONGEST, 6, **FADING, **paths)
    return Row(gocuda.mmse_resampler_cc(0, 1), Varying(turning), Varying(fading))


test_dynamic_channel_model = twin("dynamic_channel_model", **DYNAMIC).follows_stock(
    types="cc",
    refuses={"samp_rate": 0, "sro_std_dev": -1, "cfo_max_dev": -1, "doppler_freq": -1, "mags": [1], "ntaps_mpath": 0},
    like=dynamic_channel,
)


@pytest.mark.usefixtures("each_layout")
def test_each_setter_of_the_dynamic_channel_reaches_its_part():
    settings = {"doppler_freq": 8, "samp_rate": 8e3, "sro_dev_std": 2, "sro_dev_max": 30, "cfo_dev_std": 3}
    settings |= {"cfo_dev_max": 40, "K": 1}
    x, model = noise(9000), gocuda.dynamic_channel_model(**DYNAMIC)
    for name, value in settings.items():
        getattr(model, f"set_{name}")(value)
    model.set_noise_amp(0.1)
    assert {name: getattr(model, name)() for name in settings} == settings
    fading = gocuda.selective_fading_model(8, 1e-4, True, 1, 5, [0.2, 1.9], [1, 0.5], 6)
    for doppler in 8 / RATE, 1e-3:
        fading.set_fDTs(doppler)
    y = through(x, gocuda.sro_model(8e3, 2, 30, 5), gocuda.cfo_model(8e3, 3, 40, 5), fading)
    hiss = through(np.zeros(len(y) + 7, np.complex64), gocuda.channel_model(0.1, noise_seed=5))
    assert_close(through(x, model), y + hiss)


ECHOES = [1, 0.2j, 0.1]


class WholeChannel(gr.hier_block2):
    """Stock's second channel without noise, with twins for the parts that drop a tail or use a table."""

    def __init__(self, block):
        super().__init__("channel", block.input_signature(), block.output_signature())
        clock, multipath = gocuda.mmse_resampler_cc(0, 1), filter.fir_filter_ccc(1, block.taps())
        mixer = gocuda.multiply_cc()
        self.connect(self, clock, multipath, mixer, self)
        self.connect((self, 1), gocuda.vco_c(1, math.tau, 1), (mixer, 1))
        self.connect((self, 2), (clock, 1))


TIME = np.arange(10_007)
# The carrier stops before the last output, since how much more of its input is read is a matter of timing.
STEERING = {1: np.float32(0.01 * np.sin(TIME / 100) * (TIME < 9000)), 2: np.float32(1.1 + 0.1 * np.sin(TIME / 300))}
test_channel_model2 = twin("channel_model2", noise_voltage=0, taps=ECHOES).follows_stock(
    types="cc",
    inputs=3,
    controls=STEERING,
    refuses={"noise_voltage": math.inf, "epsilon": 0, "noise_seed": math.nan},
    like=WholeChannel,
)


@pytest.mark.parametrize("blocked", [False, True])
@pytest.mark.usefixtures("each_layout")
def test_without_noise_the_second_channel_is_stocks(blocked):
    outputs = []
    for ns in gocuda, channels:
        graph, model = Graph(), ns.channel_model2(0.5, 1.5, [1, 1, 1], block_tags=blocked)
        model.set_taps(ECHOES)
        model.set_noise_voltage(0)
        model.set_timing_offset(1)
        assert [model.noise_voltage(), model.timing_offset(), *model.taps()] == pytest.approx([0, 1, *ECHOES])
        for port, x in enumerate([noise(9000), STEERING[1], np.ones(9000, np.float32)]):
            graph.row(graph.feed(x, tags=[Tag(100 * (port + 1), "input", port)]), (model, port))
        outputs.append(graph.capture(model))
        graph.run()
    ours, stocks = outputs
    assert 0 <= ours.count - stocks.count <= 16
    tolerance = Tolerance(rtol=3e-5, why="stock's oscillator has 32 bits and a table")
    assert_close(ours.samples[: stocks.count], stocks.samples, tolerance)
    assert sorted(ours.tags) == sorted(stocks.tags)
    assert len(ours.tags) == (1 if blocked else 3)
