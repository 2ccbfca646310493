"""The twins of gnuradio.fft."""

import numpy as np
import pytest
from gnuradio import fft, gocuda

from harness import Graph, Plan, Tolerance, assert_close, call, debug, noise, same_as_stock, slow, taps, through, twin

test_fft = twin("fft_vcc", fft_size=64, forward=True, window=taps(64), shift=True).follows_stock(
    types="ccf",
    changes=[*(call("set_window", window) for window in (taps(64, seed=2), [], [1.0] * 3)), call("set_nthreads", 2)],
    refuses={"fft_size": 0, "window": [1.0] * 3},
)
test_fft_reverse = twin("fft_vcc", fft_size=15, forward=False, window=taps(15), shift=True).follows_stock(
    types="ccf", brief=True
)
test_fft_by_direction = twin("fft_vcc_???", fft_size=64, window=taps(64), shift=True).follows_stock(
    types="ccf", brief=True
)
test_fft_plain = twin("fft_vcc", fft_size=15, forward=True, window=[]).follows_stock(types="c", brief=True)
test_real_fft = twin("fft_vfc", fft_size=15, forward=True, window=taps(15), shift=True).follows_stock(
    types="fcf", changes=[call("set_window", [])], refuses={"fft_size": 0, "window": [1.0] * 3}
)
test_real_fft_by_direction = twin("fft_vfc_???", fft_size=64, window=taps(64), shift=True).follows_stock(
    types="fcf", brief=True
)


@pytest.mark.parametrize(("name", "dtype"), [("fft_vcc", np.complex64), ("fft_vfc", np.float32)])
@pytest.mark.parametrize(
    "size", [1, 512, 1009, *map(slow, [2, 3, 16, 32, 128, 256, 1000, 4096, 16_384, 65_537, 1 << 20])]
)
@pytest.mark.parametrize("forward", [True, False])
def test_any_size(name, dtype, size, forward):
    x, window = noise((5, size), dtype), noise(size, np.float32, seed=1)
    weighed = x.astype(complex) * window
    if forward:
        expected = np.fft.fftshift(np.fft.fft(weighed), axes=1)
    else:
        expected = size * np.fft.ifft(np.fft.ifftshift(weighed, axes=1))
    assert_close(through(x, getattr(gocuda, name)(size, forward, window, True)).reshape(-1, size), expected)


def test_nan_spoils_only_its_own_vector():
    x = noise((40, 64))
    x[[0, 17], [63, 0]] = complex(np.nan, np.nan)
    assert_close(through(x, gocuda.fft_vcc(64, True, [], True)), through(x, fft.fft_vcc(64, True, [], True)))


SPECTRA = {"sample_rate": 48e3, "fft_size": 32, "ref_scale": 3, "frame_rate": 500, "avg_alpha": 0.25, "average": True}
DECIBELS = {
    "rtol": 0,
    "atol": 1e-3,
    "why": "a weak bin has the rounding of the strongest, which its logarithm magnifies",
}
test_logpwrfft = twin("logpwrfft_c", **SPECTRA).follows_stock(
    types="cf",
    changes=[call("set_avg_alpha", 0.5), call("set_average", False)],
    refuses={"fft_size": 0, "frame_rate": 0, "ref_scale": 0, "avg_alpha": 2},
    **DECIBELS,
)
test_real_logpwrfft = twin("logpwrfft_f", **SPECTRA, shift=True).follows_stock(brief=True, **DECIBELS)


@pytest.mark.parametrize(
    ("setter", "value"), [("set_sample_rate", 1e5), ("set_vec_rate", 1e4), ("set_decimation", 4.6)]
)
def test_logpwrfft_changes_its_rate(setter, value):
    rates = []

    def build(graph, ns):
        spectra = ns.logpwrfft_c(**{**SPECTRA, "fft_size": 31}, win=fft.window.hamming)
        getattr(spectra, setter)(value)
        rates.append((spectra.sample_rate(), spectra.frame_rate(), spectra.decimation()))
        graph.capture(graph.feed(noise(10_007)), spectra, dtype=np.float32)

    graph = same_as_stock(build, Tolerance(**DECIBELS))
    assert rates[0] == rates[1]
    assert graph.captures[0].count == 10_007 // 31 // rates[0][2]


@pytest.mark.parametrize("size", [32, 64, 128, 256, 512, 1024, 2048, 4096])
@pytest.mark.parametrize("forward", [True, False])
@pytest.mark.slow
def test_the_usual_sizes_fuse_with_both_neighbours_on_a_gpu(size, forward):
    x, graph = noise((11, size)), Graph()
    row = [
        gocuda.multiply_const_cc(2, size),
        gocuda.fft_vcc(size, forward, [], True),
        gocuda.vector_to_stream(8, size),
        gocuda.conjugate_cc(),
    ]
    # Its calls end inside vectors.
    row[-1].set_max_noutput_items(size * 3 - 7)
    out = graph.capture(graph.feed(x), *row)
    with debug("wide"):
        graph.run()
    assert_close(out.samples, through(2 * x, fft.fft_vcc(size, forward, [], True)).ravel().conj())
    assert len(Plan(row[1]).stages) == 1


@pytest.mark.parametrize("size", [48, 64])
def test_a_polyphase_spectrometer(size):
    """The delays end inside a vector, and on the CPU the weights and delays have a path of their own once they have."""
    x = noise(3000 * size)

    def build(graph, ns):
        feed, total = graph.feed(x), ns.add_vcc(size)
        for k in range(3):
            weights = ns.multiply_const_vcc(noise(size, seed=k + 1))
            graph.row(feed, ns.delay(8, 20_011 * k), ns.stream_to_vector(8, size), weights, (total, k))
        graph.capture(total, ns.fft_vcc(size, True, np.hanning(size), True), ns.multiply_const_vcc(noise(size, seed=4)))

    same_as_stock(build)
