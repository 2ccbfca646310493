"""The twins that look back over a window, or smooth with one pole."""

import numpy as np
import pytest
from gnuradio import analog, gocuda

from harness import Graph, assert_close, call, constant, ideal, noise, slow, through, twin, until

RUNNING_SUM = {"rtol": 1e-5, "why": "stock's running sum gathers rounding"}


def window_sums(x, length):
    """Returns the sum of the last `length` rows, in double precision."""
    totals = np.cumsum(x, axis=0, dtype=np.result_type(x, np.float64))
    return totals - np.concatenate([np.zeros_like(totals[:length]), totals[:-length]])


test_moving_average = twin("moving_average_[cf]?", length=100, scale=constant()).follows_stock(
    changes=[call("set_scale", constant(2)), call("set_length_and_scale", 100, constant(3)), call("set_length", 100)],
    refuses={"length": 0, "max_iter": 0},
    **RUNNING_SUM,
)
test_moving_average_of_integers = twin("moving_average_[is]?", length=100, scale=constant()).follows_stock(brief=True)
test_moving_average_of_vectors = twin("moving_average_[is]?", length=7, scale=3, max_iter=50, vlen=19).follows_stock(
    refuses={"length": 1 << 25}
)


@pytest.mark.parametrize("vlen", [1, 37, slow(3), slow(16)])
@pytest.mark.usefixtures("each_layout")
def test_moving_average_of_any_length(vlen):
    x = noise((200_000 // vlen, vlen), np.int32)
    for length in 1, 2, 7, 8, 63, 112, 253, 449, 1791, 1792, 1793, 4032, 5377, 12_097, 150_000:
        actual = through(x, gocuda.moving_average_ii(length, 1, vlen=vlen), dtype=np.int32)
        assert_close(actual.reshape(x.shape), window_sums(x, length).astype(np.int64).astype(np.int32))


@pytest.mark.parametrize("length", [48, 100_000])
@pytest.mark.usefixtures("each_layout")
def test_moving_average_does_not_drift(length):
    x = noise(1_000_000) + 100
    assert_close(through(x, gocuda.moving_average_cc(length, 1)), window_sums(x, length))


@pytest.mark.usefixtures("each_layout")
def test_moving_average_forgets_a_burst_and_a_nan():
    x = np.zeros(9000, np.float32)
    x[1000:2000], x[5000] = 1e9 * noise(1000, np.float32), np.nan
    y = through(x, gocuda.moving_average_ff(64, 1), dtype=np.float32)
    assert list(np.flatnonzero(y)) == [*range(1000, 2063), *range(5000, 5064)]


@pytest.mark.usefixtures("each_layout")
def test_a_new_length_keeps_the_stream_in_place():
    step, lengths = 70_000, [10, 20_000, 3, 100_000, 100_000]
    x, graph, average = noise(5 * step, np.int32), Graph(), gocuda.moving_average_ii(lengths[0], 1)
    feed = graph.feed(x, gate=step)
    out = graph.capture(feed, average, dtype=np.int32)
    graph.start()
    for length in lengths[1:]:
        until(lambda: out.count == feed.gate)
        compiled = gocuda.stats()["compiles"]
        average.set_length(length)
        feed.gate += step
    graph.finish()
    known = np.where(np.arange(len(x)) < 3 * step - 65_536, 0, x)
    sums = [window_sums(known if k >= 3 else x, length).reshape(5, -1)[k] for k, length in enumerate(lengths)]
    assert_close(out.samples, np.concatenate(sums).astype(np.int64).astype(np.int32))
    assert gocuda.stats()["compiles"] == compiled


@pytest.mark.usefixtures("each_layout")
def test_windows_of_different_lengths_share_a_launch():
    x, graph, lengths = noise(60_000, np.int32), Graph(), [5, 30_000]
    feed = graph.feed(x)
    outs = [graph.capture(feed, gocuda.moving_average_ii(length, 1), dtype=np.int32) for length in lengths]
    graph.run()
    for out, length in zip(outs, lengths, strict=True):
        assert_close(out.samples, window_sums(x, length).astype(np.int64).astype(np.int32))


@pytest.mark.usefixtures("each_layout")
def test_vectors_may_be_read_in_parts():
    x = noise((700, 37), np.float32)
    for block, expected in [
        (gocuda.moving_average_ff(300, 1, vlen=37), window_sums(x, 300)),
        (gocuda.single_pole_iir_filter_ff(0.05, 37), smoothed(x, 0.05)),
    ]:
        copy = gocuda.multiply_const_ff(1)
        copy.set_max_noutput_items(101)
        assert_close(through(x, block, gocuda.vector_to_stream(4, 37), copy, dtype=np.float32), expected.ravel())


test_dc_blocker = twin("dc_blocker_??", D=32, long_form=True).follows_stock(refuses={"D": 0}, **RUNNING_SUM)
test_dc_blocker_short_form = twin("dc_blocker_??", D=5, long_form=False).follows_stock(brief=True, **RUNNING_SUM)


@pytest.mark.parametrize("length", [1, 20_000])
def test_dc_blocker_does_not_drift(length):
    x = noise(500_000, np.float32) + 1
    mean = x
    for _ in range(4):
        mean = window_sums(mean, length) / length
    delayed = np.concatenate([np.zeros(2 * length - 2), x])[: len(x)]
    actual = through(x, gocuda.dc_blocker_ff(length), dtype=np.float32)
    assert_close(actual + mean, delayed)


def test_dc_blocker_recovers_from_a_nan():
    x = noise(3000, np.float32)
    x[1000] = np.nan
    y = through(x, gocuda.dc_blocker_ff(32), dtype=np.float32)
    assert list(np.flatnonzero(np.isnan(y))) == list(range(1000, 1000 + 4 * 31 + 1))


test_feedforward_agc = twin("feedforward_agc_cc", nsamples=50, reference=2).follows_stock(refuses={"nsamples": 0})


@pytest.mark.parametrize("length", [1, 6000])
@pytest.mark.usefixtures("each_layout")
def test_feedforward_agc_through_fades_silence_and_nan(length):
    x = (noise(30_000) * np.exp(3 * np.sin(np.arange(30_000) / 2000))).astype(np.complex64)
    x[10_000:18_000], x[25_000] = 0, complex(np.nan, np.nan)
    assert_close(*(through(x, ns.feedforward_agc_cc(length, 1)) for ns in (gocuda, analog)))


def smoothed(x, alpha):
    response = alpha * (1 - alpha) ** np.arange(len(x))
    return np.stack([ideal.fir(column, response) for column in x.T], axis=1)


test_single_pole = twin("single_pole_iir_filter_??", alpha=0.125).follows_stock(
    changes=[call("set_taps", 0.5)], refuses={"alpha": 1.5}
)
test_single_pole_of_vectors = twin("single_pole_iir_filter_??", alpha=0.125, vlen=19).follows_stock(
    changes=[call("set_taps", 1)], lead="ff"
)


@pytest.mark.parametrize("vlen", [1, 21, slow(2), slow(1024)])
@pytest.mark.usefixtures("each_layout")
def test_single_pole_with_a_long_memory(vlen):
    x = noise((600_000 // vlen, vlen), np.float32) + 1
    actual = through(x, gocuda.single_pole_iir_filter_ff(1e-5, vlen), dtype=np.float32)
    assert_close(actual.reshape(x.shape), smoothed(x, 1e-5))


test_rms = twin("rms_?f", alpha=1e-3).follows_stock(changes=[call("set_alpha", 0.1)])
