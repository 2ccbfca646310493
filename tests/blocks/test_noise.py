"""The noise sources. Their samples are not stock's, so these tests hold them to Philox and to the distributions."""

import math

import numpy as np
import pytest
from gnuradio import analog, blocks, gocuda

from harness import Graph, assert_close, debug, interface, until
from harness.ideal import philox

UNIFORM, GAUSSIAN, LAPLACIAN, IMPULSE = analog.GR_UNIFORM, analog.GR_GAUSSIAN, analog.GR_LAPLACIAN, analog.GR_IMPULSE
DTYPES = {"c": np.complex64, "f": np.float32, "i": np.int32, "s": np.int16}
NAMES = [f"{family}_{letter}" for family in ("noise_source", "fastnoise_source") for letter in DTYPES]

# The chance that a sample of amplitude 1 is above x ≥ 0.
ABOVE = {
    UNIFORM: lambda x: max(1 - x, 0) / 2,
    GAUSSIAN: lambda x: math.erfc(x / math.sqrt(2)) / 2,
    LAPLACIAN: lambda x: math.exp(-x) / 2,
    IMPULSE: lambda x: math.exp(-max(x, 9) / math.sqrt(2)),
}


def take(count, source, *after):
    dtype = DTYPES[type(source).__name__[-1]]
    graph = Graph()
    out = graph.capture(source, *after, blocks.head(np.dtype(dtype).itemsize, count), dtype=dtype)
    graph.run()
    return out.samples


def assert_count(count, total, chance, spread=1):
    """A binomial count lies within 4.5 deviations, and is exact where the outcome is sure."""
    assert abs(count - total * chance) <= 4.5 * spread * math.sqrt(total * chance * (1 - chance)), (
        count,
        total * chance,
    )


def gaussians(seed, count):
    words = philox(seed, np.arange(count, dtype=np.uint64)).astype(float)
    u = (words[0] // 2 + (words[1] // 2 + 0.5) / 2**31) / 2**31
    return np.sqrt(-np.log(u)) * np.exp(2j * np.pi * words[2] / 2**32)


@pytest.mark.parametrize("name", NAMES)
def test_interface(name):
    ours, theirs = (getattr(namespace, name)(GAUSSIAN, 30) for namespace in (gocuda, analog))
    assert interface.parameters(type(ours)) == interface.parameters(type(theirs))
    assert interface.ports(ours) == interface.ports(theirs)
    for method in interface.methods(theirs):
        assert interface.parameters(getattr(ours, method)) == interface.parameters(getattr(theirs, method))
    for getter in interface.getters(theirs):
        assert type(getattr(ours, getter)()) is type(getattr(theirs, getter)())
    for block in ours, theirs:
        block.set_type(UNIFORM)
        block.set_amplitude(7)
    assert (ours.type(), ours.amplitude()) == (theirs.type(), theirs.amplitude())
    with pytest.raises(ValueError, match=rf"^gocuda\.{name}: ampl must be finite, got NaN"):
        ours.set_amplitude(math.nan)


test_interface.twins = NAMES


def test_the_model_of_philox_gives_its_authors_known_answer():
    assert philox(0, np.zeros(1, np.uint64)).ravel().tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize(("seed", "calls"), [(0, 1 << 20), (-5, 61), (2**40 + 3, 1 << 20), (2**62 + 3, 1 << 20)])
def test_a_seed_gives_one_stream_whatever_the_calls_and_the_device(seed, calls):
    source = gocuda.noise_source_c(GAUSSIAN, 1, seed)
    source.set_max_noutput_items(calls)
    x, expected = take(20_000, source), gaussians(seed % 2**64, 20_000)
    # The smallest radii are the root of a rounded logarithm, so powers are what agrees to rounding.
    assert_close(x * abs(x), expected * abs(expected))


@pytest.mark.parametrize("flags", [[], ["nofuse"]])
def test_two_sources_fuse_into_a_filter_that_computes_its_history_again(flags):
    def sources():
        return gocuda.noise_source_f(LAPLACIAN, 1, 1), gocuda.fastnoise_source_f(UNIFORM, 1, 2)

    graph, add = Graph(), gocuda.add_ff()
    for port, source in enumerate(sources()):
        graph.row(source, (add, port))
    out = graph.capture(add, gocuda.fir_filter_fff(1, [0] * 30 + [1]), blocks.head(4, 50_030), dtype=np.float32)
    with debug(*flags):
        graph.run()
    assert_close(out.samples[30:], sum(take(50_000, source) for source in sources()))


@pytest.mark.parametrize("kind", ABOVE, ids=lambda kind: kind.name)
@pytest.mark.parametrize("name", ["noise_source_f", "noise_source_c", "fastnoise_source_f", "fastnoise_source_c"])
@pytest.mark.slow
def test_distribution_and_tails(name, kind):
    fast, count = name.startswith("fast"), 1 << 21
    x = take(count, getattr(gocuda, name)(kind, 3, 42, *[count] * fast)) / 3
    parts = [x.real * np.float32(math.sqrt(2)), x.imag * np.float32(math.sqrt(2))] if np.iscomplexobj(x) else [x]
    # Picking from a pool of as many samples doubles the variance of a count.
    spread = math.sqrt(1 + fast)
    for part in parts:
        for level in 0.001, 0.3, 0.7, 0.999, 1.001, 2, 3, 4, 4.5, 7, 8.99, 10, 12, 15:
            chance = ABOVE[kind](level)
            if chance == 0 or count * chance > 5:
                assert_count((part > level).sum(), count, chance, spread)
                assert_count((part < -level).sum(), count, 0 if kind == IMPULSE else chance, spread)
    # Neighbouring samples, and I and Q, are uncorrelated in value and in magnitude.
    for a, b in (parts[0][1:], parts[0][:-1]), (parts[0][2:], parts[0][:-2]), *[parts] * (len(parts) - 1):
        for measure in np.asarray, np.abs:
            assert abs(np.corrcoef(measure(a), measure(b))[0, 1]) < 4.5 * spread / math.sqrt(count)


@pytest.mark.slow
def test_the_gaussian_tail_beyond_five_deviations():
    x = take(1 << 26, gocuda.noise_source_f(GAUSSIAN, 1, 7))
    for level in 4.5, 5, 5.25:
        assert_count((abs(x) > level).sum(), len(x), 2 * ABOVE[GAUSSIAN](level))


@pytest.mark.parametrize("kind", ABOVE, ids=lambda kind: kind.name)
def test_the_power_is_stocks(kind):
    ours, theirs = (take(1 << 20, ns.noise_source_f(kind, 2, 1)).astype(float) ** 2 for ns in (gocuda, analog))
    assert abs(ours.mean() - theirs.mean()) < 4.5 * math.sqrt((ours.var() + theirs.var()) / len(ours))


@pytest.mark.parametrize("family", ["noise_source", "fastnoise_source"])
@pytest.mark.parametrize(("letter", "ampl", "limit"), [("s", 2e4, 32767), ("i", 1e9, 2**31 - 128)])
def test_integers_are_the_floats_cut_short(family, letter, ampl, limit):
    whole, real = (take(9000, getattr(gocuda, f"{family}_{kind}")(GAUSSIAN, ampl, 3)) for kind in (letter, "f"))
    real = np.clip(real.astype(float), -limit, limit)
    assert abs(whole).max() == limit
    assert np.all(abs(whole - real) <= 1 + 1e-6 * ampl)


def test_a_change_and_a_restart_go_on_with_the_stream():
    graph, source = Graph(), gocuda.noise_source_c(GAUSSIAN, 1, 9)
    out = graph.capture(source, stalled=True)
    graph.start()
    until(lambda: source.nitems_written(0) > 0)
    source.set_amplitude(4)
    out.stalled = False
    until(lambda: out.count > 30_000)
    graph.stop()
    # The stop also loses the items that were still waiting on the device for room in the buffer.
    written, x, later = source.nitems_written(0), out.samples[:30_000], take(100, source) / 4
    expected = gaussians(9, 2 * written + 100)
    drawn = written + np.argmin(abs(expected[written:] - later[0]))
    changed = np.argmax(abs(x / expected[:30_000]) > 2)
    assert changed > 0
    x = np.concatenate([x[:changed], x[changed:] / 4, later])
    expected = np.concatenate([expected[:30_000], expected[drawn : drawn + 100]])
    assert_close(x * abs(x), expected * abs(expected))


@pytest.mark.usefixtures("each_layout")
def test_fastnoise_picks_evenly_from_the_pool_that_it_shows():
    source = gocuda.fastnoise_source_c(UNIFORM, 1, 2**63, 100)
    source.set_type(GAUSSIAN)
    pool = np.array(source.samples(), np.complex64)
    picks = philox(2**63, np.arange(10_000, dtype=np.uint64))[0] * np.uint64(100) >> np.uint64(32)
    assert np.array_equal(take(10_000, source), pool[picks])
    assert {source.sample() for _ in range(3000)} == set(pool.tolist())
    signed = {complex(re * z.real, im * z.imag) for z in pool.tolist() for re in (-1, 1) for im in (-1, 1)}
    assert {source.sample_unbiased() for _ in range(10_000)} == signed
    source.set_amplitude(0)
    assert source.sample() == 0


@pytest.mark.parametrize("name", ["noise_source_f", "fastnoise_source_f"])
def test_neighbouring_seeds_from_a_clock_give_different_noise(name):
    sources = (getattr(gocuda, name)(GAUSSIAN, 1, 1_700_000_000 * 10**9 + i) for i in range(2))
    assert abs(np.corrcoef(*(take(10_000, source) for source in sources))[0, 1]) < 0.05
