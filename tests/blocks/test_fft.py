"""The twins of gnuradio.fft."""

import numpy as np
import pytest
from gnuradio import fft, gocuda

from harness import assert_close, call, noise, slow, taps, through, twin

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


@pytest.mark.parametrize("size", [1, 1009, slow(2), slow(3), slow(1000), slow(4096), slow(65_537), slow(1 << 20)])
@pytest.mark.parametrize("forward", [True, False])
def test_any_size(size, forward):
    x, window = noise((5, size)), noise(size, np.float32, seed=1)
    weighed = x.astype(complex) * window
    if forward:
        expected = np.fft.fftshift(np.fft.fft(weighed), axes=1)
    else:
        expected = size * np.fft.ifft(np.fft.ifftshift(weighed, axes=1))
    assert_close(through(x, gocuda.fft_vcc(size, forward, window, True)).reshape(-1, size), expected)


def test_nan_spoils_only_its_own_vector():
    x = noise((40, 64))
    x[[0, 17], [63, 0]] = complex(np.nan, np.nan)
    assert_close(through(x, gocuda.fft_vcc(64, True, [], True)), through(x, fft.fft_vcc(64, True, [], True)))
