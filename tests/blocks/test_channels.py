"""The channel models, against stock's samples and against theory."""

import math

import numpy as np
import pytest
from gnuradio import channels, filter, gocuda, gr

from harness import Graph, Plan, Tag, Tolerance, assert_close, call, noise, through, twin, until

ECHOES = [1, 0.2j, 0.1]


class WholeChannel(gr.hier_block2):
    """Stock's channel without noise or offset, behind the resampler that keeps its tail."""

    def __init__(self, block):
        super().__init__("channel", block.input_signature(), block.output_signature())
        clock, multipath = gocuda.mmse_resampler_cc(0, block.timing_offset()), filter.fir_filter_ccc(1, block.taps())
        self.connect(self, clock, multipath, self)
        self.noise_voltage, self.frequency_offset = block.noise_voltage, block.frequency_offset
        self.timing_offset, self.set_timing_offset = clock.resamp_ratio, clock.set_resamp_ratio
        self.taps, self.set_taps = multipath.taps, multipath.set_taps


test_channel_model = twin("channel_model", noise_voltage=0, epsilon=1.01, taps=ECHOES).follows_stock(
    types="cc",
    changes=[call("set_taps", [0.5, 1j, 2]), call("set_timing_offset", 1.02)],
    refuses={"noise_voltage": math.inf, "frequency_offset": math.nan, "epsilon": 0, "noise_seed": math.nan},
    like=WholeChannel,
)


@pytest.mark.parametrize(("offset", "epsilon", "taps"), [(0, 1, [1]), (-1 / 64, 1.125, ECHOES), (0.001, 0.75, [2j])])
@pytest.mark.usefixtures("each_layout")
def test_without_noise_the_channel_is_stocks(offset, epsilon, taps):
    x = noise(10_000)
    ours, stocks = (through(x, ns.channel_model(0, offset, epsilon, taps)) for ns in (gocuda, channels))
    assert 0 <= len(ours) - len(stocks) <= 16
    assert_close(ours[: len(stocks)], stocks, Tolerance(rtol=3e-5, why="stock's oscillator has 32 bits and a table"))


@pytest.mark.usefixtures("each_layout")
def test_the_channels_noise_is_white_gaussian_and_seeded():
    count = 200_000
    y, again, other = (
        through(np.zeros(count, np.complex64), gocuda.channel_model(0.3, noise_seed=s)) for s in (7, 7, 8)
    )
    assert_close(again, y)
    y, other, sigma = y / 0.3, other / 0.3, count**-0.5
    assert np.mean(np.abs(y) ** 2) == pytest.approx(1, abs=4 * sigma)
    assert np.mean(np.abs(y) ** 4) == pytest.approx(2, abs=18 * sigma)
    for product in y, y * y, y[1:] * y[:-1].conj(), y * other.conj():
        assert abs(product.mean()) < 4 * sigma


def test_the_channels_setters_show_as_stocks():
    ours, stocks = gocuda.channel_model(), channels.channel_model()
    for name, value in {"noise_voltage": 0.3, "frequency_offset": 0.75, "timing_offset": 1.1, "taps": [2j]}.items():
        for block in ours, stocks:
            getattr(block, f"set_{name}")(value)
        assert getattr(ours, name)() == pytest.approx(getattr(stocks, name)())
    with pytest.raises(ValueError, match=r"^gocuda\.channel_model: epsilon must be at least"):
        ours.set_timing_offset(-1)


@pytest.mark.parametrize("blocked", [False, True])
def test_the_channel_may_block_tags(blocked):
    graph = Graph()
    out = graph.capture(graph.feed(noise(100), tags=[Tag(40, "a", 1)]), gocuda.channel_model(block_tags=blocked))
    graph.run()
    assert [tag.offset for tag in out.tags] == ([] if blocked else [40])


FADING = {"N": 8, "fDTs": 1e-4, "LOS": True, "K": 2, "seed": 5}
PROFILE = {"delays": [0, 0.9, 1.7], "mags": [1, 0.6, 0.3], "ntaps": 8}


class OurFades(gr.sync_block):
    """Multiplies by gains that a twin has given in one call, on the CPU."""

    def __init__(self, _):
        super().__init__("fades", [np.complex64], [np.complex64])
        self.gains, self.done = gains(30_000, **FADING, device="cpu"), 0

    def work(self, inputs, outputs):
        count = len(outputs[0])
        outputs[0][:] = inputs[0][:count] * self.gains[self.done : self.done + count]
        self.done += count
        return count


class OurEcho(gr.hier_block2):
    """OurFades behind the sinc of ONE_PATH."""

    def __init__(self, stock_block):
        super().__init__("echo", stock_block.input_signature(), stock_block.output_signature())
        self.fades = OurFades(stock_block)
        self.connect(self, filter.fir_filter_ccf(1, 0.7 * np.sinc(np.arange(6) - 2.3)), self.fades, self)


ONE_PATH = {"delays": [2.3], "mags": [0.7], "ntaps": 6}
test_fading_model = twin("fading_model", **FADING).follows_stock(
    types="cc", refuses={"N": 0, "fDTs": -1, "K": -1}, like=OurFades
)
test_selective_fading_model = twin("selective_fading_model", **FADING, **ONE_PATH).follows_stock(
    types="cc", refuses={"mags": [1, 2], "ntaps": 0}, like=OurEcho
)


@pytest.mark.parametrize(("name", "profile"), [("fading_model", {}), ("selective_fading_model", PROFILE)])
def test_the_faders_setters_show_as_stocks(name, profile):
    blocks = [getattr(ns, name)(**FADING, **profile) for ns in (gocuda, channels)]
    for change in call("set_fDTs", 2e-4), call("set_K", 0.5), call("set_step", -1e-6):
        for block in blocks:
            change(block)
        ours, stocks = ([block.fDTs(), block.K(), block.step()] for block in blocks)
        assert ours == pytest.approx(stocks)


def gains(count, **arguments):
    return through(np.ones(count, np.complex64), gocuda.fading_model(**arguments)).astype(complex)


def bessel_j0(x):
    return np.cos(np.multiply.outer(x, np.sin(np.linspace(0, np.pi, 200, endpoint=False)))).mean(axis=-1)


@pytest.mark.parametrize("rice", [0, 4])
def test_the_envelope_is_rayleighs_or_rices(rice):
    envelope = np.abs(gains(400_000, N=32, fDTs=0.05, LOS=rice > 0, K=rice, seed=1))
    r = np.arange(0.0005, 4, 0.001)
    density = 2 * (rice + 1) * r * np.exp(-rice - (rice + 1) * r**2) * np.i0(2 * r * math.sqrt(rice * (rice + 1)))
    measured = np.searchsorted(np.sort(envelope), r + 0.0005) / len(envelope)
    assert np.mean(envelope**2) == pytest.approx(1, abs=0.02)
    assert np.abs(measured - 0.001 * np.cumsum(density)).max() < 0.02


LAGS = np.arange(0, 100, 5)
FEW_RAYS = Tolerance(atol=0.02, why="the sum is of few rays, and the mean of 2,000 cycles")


def correlation(a, b):
    return np.array([np.vdot(b[: len(b) - lag], a[lag:]) / (len(a) - lag) for lag in LAGS])


def assert_is_clarkes(h, doppler):
    """Each part has half the power and the autocorrelation J0, and at no lag are the two correlated."""
    for part in h.real, h.imag:
        assert_close(2 * correlation(part, part), bessel_j0(2 * np.pi * doppler * LAGS), FEW_RAYS)
    assert np.abs(2 * np.r_[correlation(h.real, h.imag), correlation(h.imag, h.real)]).max() < FEW_RAYS.atol


@pytest.mark.parametrize("count", [8, 13])
def test_every_seed_gives_clarkes_fading(count):
    for seed in [*range(20), -1, 2**31]:
        assert_is_clarkes(gains(100_000, N=count, fDTs=0.018, LOS=False, seed=seed), 0.018)


def test_the_fading_stays_clarkes_all_over_the_sweep():
    fading = gocuda.fading_model(8, 0.018, False)
    fading.set_step(8 * np.pi / 1e6)  # One turn in a million samples.
    for h in through(np.ones(1_200_000, np.complex64), fading).astype(complex).reshape(8, -1):
        assert_is_clarkes(h, 0.018)


def test_every_seed_adds_one_steady_line_of_sight():
    shifts = set()
    for seed in range(20):
        h, scattered = (gains(100_000, N=8, fDTs=0.018, LOS=sight, K=3, seed=seed) for sight in (True, False))
        direct = h - scattered / 2
        shifts.add(shift := np.angle(np.vdot(direct[:-1], direct[1:])))
        assert_close(direct, 0.75**0.5 * np.exp(1j * (np.angle(direct[0]) + shift * np.arange(len(h)))), FEW_RAYS)
        assert abs(shift) < 2 * np.pi * 0.018
        assert np.mean(np.abs(h) ** 2) == pytest.approx(1, abs=FEW_RAYS.atol)
        assert abs(np.mean(h * h)) < FEW_RAYS.atol
    assert len(shifts) == 20


def test_neighbouring_seeds_fade_independently():
    runs = [gains(100_000, N=8, fDTs=0.018, LOS=False, seed=seed) for seed in range(4)]
    assert np.abs(np.corrcoef(runs) - np.eye(4)).max() < 0.05


@pytest.mark.parametrize("seed", range(5))
def test_each_path_has_its_delay_its_power_and_fades_of_its_own(seed):
    x, profile = np.zeros((100_000, 4), np.complex64), {"delays": [0, 2, 3], "mags": [1, 0.5, 0.1], "ntaps": 4}
    x[:, 0] = 1
    h = through(x.ravel(), gocuda.selective_fading_model(8, 0.018 / 4, False, 0, seed, **profile)).reshape(-1, 4)
    assert np.abs(h[:, 1]).max() < 1e-6
    paths = (h[:, profile["delays"]].astype(complex) / profile["mags"]).T
    for path in paths:
        assert_is_clarkes(path, 0.018)
    assert np.abs(np.corrcoef(paths) - np.eye(3)).max() < 0.05


def test_only_the_first_path_has_the_line_of_sight():
    x, profile = np.tile(np.complex64([1, 0]), 5000), {"delays": [0, 1], "mags": [1, 1], "ntaps": 2}
    rice, rayleigh = (through(x, gocuda.selective_fading_model(8, 0.01, los, 3, 1, **profile)) for los in (1, 0))
    assert_close(np.abs(rice - rayleigh / 2)[::2], np.full(5000, 0.75**0.5))
    assert_close(rice[1::2], rayleigh[1::2])


@pytest.mark.usefixtures("each_layout")
def test_new_settings_hold_from_the_next_sample():
    graph, fading = Graph(), gocuda.fading_model(8, 1e-3, True, 0)
    out = graph.capture(graph.feed(np.ones(2000, np.complex64), gate=1000), fading)
    graph.start()
    until(lambda: out.count == 1000)
    fading.set_K(3)
    fading.set_fDTs(0)
    graph.finish()
    before, after = (gains(1001, N=8, fDTs=1e-3, K=rice) for rice in (0, 3))
    assert_close(out.samples, np.r_[before[:1000], np.full(1000, after[1000])])


@pytest.mark.parametrize("doppler", [0, 1e-8])
def test_the_slowest_fading_moves_at_its_doppler_shift(doppler):
    h = gains(500_000, N=64, fDTs=doppler, LOS=False)
    assert 0.1 * 2 * np.pi * doppler <= abs(h[-1] - h[0]) / len(h) <= 2 * 2 * np.pi * doppler


@pytest.mark.parametrize("change", [call("set_fDTs", 5e-4), call("set_step", 0), call("set_step", 1e3)])
@pytest.mark.usefixtures("each_layout")
def test_the_gain_jumps_neither_between_laps_nor_at_a_change(change):
    graph, fading = Graph(), gocuda.fading_model(8, 1e-3, False)
    fading.set_step(0.01)
    out = graph.capture(graph.feed(np.ones(20_000, np.complex64), gate=9001), fading)
    graph.start()
    until(lambda: out.count == 9001)
    change(fading)
    graph.finish()
    assert 0 < np.abs(np.diff(out.samples)).max() < 4 * 2 * np.pi * 1e-3


@pytest.mark.parametrize(
    "make", [lambda: gocuda.channel_model(0.1, 0.01, 1.01, ECHOES), lambda: gocuda.fading_model(8)]
)
@pytest.mark.usefixtures("each_layout")
def test_a_channel_is_one_stage_with_the_block_after_it(make):
    after = gocuda.conjugate_cc()
    through(noise(100), make(), after)
    assert len(Plan(after).stages) == 1


def test_any_true_flag_gives_one_line_of_sight():
    x = noise(1000)
    assert_close(through(x, gocuda.fading_model(8, 0.01, 200)), through(x, gocuda.fading_model(8, 0.01, True)))


@pytest.mark.usefixtures("each_layout")
def test_a_flat_fade_is_one_stage_with_the_filter_before_it():
    x, fade = noise(5000), gocuda.fading_model(8)
    expected = through(through(x, gocuda.fir_filter_ccf(1, [0.5, 0.25])), gocuda.fading_model(8))
    assert_close(through(x, gocuda.fir_filter_ccf(1, [0.5, 0.25]), fade), expected)
    assert len(Plan(fade).stages) == 1
