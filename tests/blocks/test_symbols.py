"""The twins that turn numbers into symbols, and symbols into numbers."""

import numpy as np
import pmt
import pytest
from gnuradio import digital, gocuda

from harness import (
    Graph,
    Tag,
    Tolerance,
    assert_close,
    call,
    message,
    noise,
    same_as_stock,
    through,
    twin,
    until,
)

SQUARE = [complex(re, im) for re in (-3, -1, 1, 3) for im in (-3, -1, 1, 3)]
CROSS = [complex(re, im) for re in range(-5, 6, 2) for im in range(-5, 6, 2) if abs(re * im) < 25]
CONSTELLATIONS = {
    "bpsk": digital.constellation_bpsk,
    "qpsk": digital.constellation_qpsk,
    "dqpsk": digital.constellation_dqpsk,
    "8psk": digital.constellation_8psk,
    "8psk_natural": digital.constellation_8psk_natural,
    "16qam": digital.constellation_16qam,
    "32psk": lambda: digital.psk_constellation(32),
    "256qam": lambda: digital.qam_constellation(256),
    "coarse_psk": lambda: digital.constellation_psk([1, 1j, -1, -1j], [], 7),
    "cross": lambda: digital.constellation_rect(CROSS, [], 4, 6, 6, 2, 2),
    "uneven_rect": lambda: digital.constellation_rect(SQUARE, [], 4, 7, 3, 1.3, 2.9),
    "explicit": lambda: digital.constellation_expl_rect(SQUARE, [], 4, 5, 4, 1, 2, (noise(20, np.uint8) % 16).tolist()),
    "scattered": lambda: digital.constellation_calcdist(noise(8).tolist(), [3, 1, 0, 2, 7, 6, 4, 5], 1, 1),
}
each_constellation = pytest.mark.parametrize("name", CONSTELLATIONS)
LOGARITHMS = dict(rtol=2e-6, atol=1e-6, why="stock takes the difference of two float32 logarithms")


def table(count, seed=1):
    return lambda types: noise(count, types.output, seed).tolist()


def table_vector(dtype, seed):
    return (pmt.init_c32vector if dtype == np.complex64 else pmt.init_f32vector)(24, noise(24, dtype, seed).tolist())


# The harness may add 3 to these, so the tables have 8 symbols.
CHUNKS = noise(10_007, np.uint8) % 5

test_map = twin("map_bb", map=[7, -1, 300, *range(100, 0, -1)]).follows_stock(
    changes=[call("set_map", list(range(300, 0, -1))), call("set_map", [])]
)
test_chunks_to_symbols = twin("chunks_to_symbols_?c", symbol_table=table(24), D=3).follows_stock(
    CHUNKS,
    changes=[call("set_symbol_table", table(27, seed=2)), message("set_symbol_table", table_vector(np.complex64, 3))],
    refuses={"D": 0},
)
test_chunks_to_floats = twin("chunks_to_symbols_?f", symbol_table=table(8)).follows_stock(
    CHUNKS, inputs=2, outputs=2, brief=True
)
test_binary_slicer = twin("binary_slicer_fb").follows_stock(
    np.append(np.round(noise(5000, np.float32)), np.nan), brief=True
)
test_diff_decoder = twin("diff_decoder_bb", modulus=8).follows_stock(refuses={"modulus": 0, "nrzi": 2})
test_nrzi_decoder = twin("diff_decoder_bb", modulus=2, nrzi=digital.DIFF_NRZI).follows_stock(
    brief=True, refuses={"modulus": 4}
)
test_diff_phasor = twin("diff_phasor_cc").follows_stock()

test_constellation_decoder = twin("constellation_decoder_cb", constellation=CONSTELLATIONS["cross"]()).follows_stock()
test_decoder_of_pairs = twin(
    "constellation_decoder_cb", constellation=digital.constellation_calcdist(noise(16).tolist(), [], 1, 2)
).follows_stock(items=10_000, brief=True)
test_soft_decoder = twin("constellation_soft_decoder_cf", constellation=digital.constellation_8psk()).follows_stock(
    **LOGARITHMS
)


@pytest.mark.parametrize("dimension", [1, 3])
def test_a_tag_replaces_the_symbol_table_from_its_item(dimension):
    tables = {offset: noise(15, seed=offset) for offset in (0, 1, 700, 701, 9000)}
    tags = [Tag(offset, "set_symbol_table", symbols) for offset, symbols in tables.items()]
    graph = Graph()
    block = gocuda.chunks_to_symbols_bc([], dimension)
    out = graph.capture(graph.feed(CHUNKS, tags=tags, pieces=[1, 699, 4099]), block)
    graph.run()
    parts = np.split(CHUNKS, list(tables)[1:])
    expected = [symbols.reshape(-1, dimension)[part] for symbols, part in zip(tables.values(), parts, strict=True)]
    assert_close(out.samples, np.concatenate(expected).ravel())
    assert [tag.offset for tag in out.tags] == [offset * dimension for offset in tables]


def test_a_number_beyond_the_table_gives_zeros():
    x = np.int32([0, 1, 2, -1, 2**31 - 1, -(2**31)])
    assert_close(through(x, gocuda.chunks_to_symbols_if([1, 2, 3], 2), dtype=np.float32), [1, 2, 3] + [0] * 9)


@pytest.mark.parametrize("modulus", [3, 10, 255])
def test_diff_decoder_undoes_the_encoder_for_any_modulus(modulus):
    x = noise(1000, np.uint8) % modulus
    assert_close(through(x, digital.diff_encoder_bb(modulus), gocuda.diff_decoder_bb(modulus), dtype=np.uint8), x)


@each_constellation
def test_hard_decisions_are_those_of_stock(name):
    constellation = CONSTELLATIONS[name]().base()
    x = np.concatenate([noise(3000, seed=1) * size for size in (1e-6, 0.5, 1, 100)] + [constellation.points(), [0]])

    def build(graph, namespace):
        graph.capture(graph.feed(np.complex64(x)), namespace.constellation_decoder_cb(constellation), dtype=np.uint8)

    same_as_stock(build)


@each_constellation
def test_any_sample_gives_a_symbol_and_spoils_no_other(name):
    constellation = CONSTELLATIONS[name]()
    x = np.complex64([np.nan, np.inf, -1e38j, complex(0, np.nan), 0.3 + 0.2j])
    symbols = through(x, gocuda.constellation_decoder_cb(constellation), dtype=np.uint8)
    assert symbols.max() < constellation.arity()
    assert symbols[-1] == constellation.decision_maker(0.3 + 0.2j)


@pytest.mark.parametrize("precision", [None, 4])
@pytest.mark.parametrize("name", ["bpsk", "qpsk", "dqpsk", "16qam", "cross", "scattered"])
def test_soft_decisions_are_those_of_stock(name, precision):
    constellation = CONSTELLATIONS[name]()
    if precision:
        constellation.gen_soft_dec_lut(precision, 0.5)
    elif hasattr(constellation, "set_npwr"):  # 3.10.12 has it
        constellation.set_npwr(0.7)

    def build(graph, namespace):
        graph.capture(graph.feed(noise(2000)), namespace.constellation_soft_decoder_cf(constellation), dtype=np.float32)

    same_as_stock(build, Tolerance(**LOGARITHMS))


def test_soft_decisions_follow_the_noise_power_and_never_overflow():
    constellation, x = digital.constellation_bpsk(), noise(100)
    ratios = np.array([constellation.calc_soft_dec(complex(sample), 1)[0] for sample in x])
    block = gocuda.constellation_soft_decoder_cf(constellation, 0.5)
    assert_close(through(x, block, dtype=np.float32), 2 * ratios, Tolerance(**LOGARITHMS))
    block.set_npwr(1e-4)
    assert_close(through(x, block, dtype=np.float32), 1e4 * ratios, Tolerance(**LOGARITHMS))


@pytest.mark.parametrize(
    ("name", "dtype", "tolerance"),
    [("constellation_decoder_cb", np.uint8, {}), ("constellation_soft_decoder_cf", np.float32, LOGARITHMS)],
)
def test_a_new_constellation_holds_from_the_next_symbol(name, dtype, tolerance):
    x, constellations = noise((2, 500)), (digital.constellation_qpsk(), CONSTELLATIONS["scattered"]())
    first, second = (
        through(part, getattr(digital, name)(constellation), dtype=dtype)
        for part, constellation in zip(x, constellations, strict=True)
    )
    graph, block = Graph(), getattr(gocuda, name)(constellations[0])
    out = graph.capture(graph.feed(x.ravel(), gate=500, tags=[Tag(600, "key", 1)]), block, dtype=dtype)
    graph.start()
    until(lambda: out.count == len(first))
    block.set_constellation(constellations[1])
    graph.finish()
    assert_close(out.samples, np.concatenate([first, second]), Tolerance(**tolerance))
    assert [tag.offset for tag in out.tags] == [len(first) + len(second) // 5]


def test_a_constellation_that_does_not_suit_is_refused():
    pairs, short = digital.constellation_calcdist(SQUARE, [], 1, 2), digital.constellation_qpsk()
    short.set_soft_dec_lut([[0, 1]] * 5, 2)
    with pytest.raises(ValueError, match="dimensionality of constellation must stay 2, got 1"):
        gocuda.constellation_decoder_cb(pairs).set_constellation(short)
    for constellation in pairs, short:
        with pytest.raises(ValueError, match=r"^gocuda\.constellation_soft_decoder_cf: constellation must .* got "):
            gocuda.constellation_soft_decoder_cf(constellation)
