"""Polar codes: their encoders, and their decoders with and without a list."""

import functools
import itertools

import numpy as np
import pytest
from gnuradio import gocuda

from harness import Graph, Tag, debug, noise, slow
from harness.codes import (
    PIECES,
    STOCK,
    assert_as_stock,
    assert_makes_stocks_object,
    bits,
    decoded,
    encoded,
    length_tags,
    received,
    run,
    tests,
)


def code(size, information, values=True):
    """Returns the arguments of a code. It freezes the places with the largest Bhattacharyya parameters."""
    z = np.array([0.45])
    while len(z) < size:
        z = np.stack([2 * z - z * z, z * z], 1).ravel()
    frozen = sorted(np.argsort(z, kind="stable")[information:].tolist())
    return size, information, frozen, *[bits(len(frozen), 3).tolist()] * values


def makers(kind, size, information):
    """Returns the functions that make a kind's encoder and its decoder. A number is the size of a list."""
    arguments = code(size, information, kind != "systematic")
    encoder = gocuda.polar_encoder_systematic if kind == "systematic" else gocuda.polar_encoder
    decoder = {"sc": gocuda.polar_decoder_sc, "systematic": gocuda.polar_decoder_sc_systematic}.get(kind)
    return (
        lambda: encoder.make(*arguments),
        lambda: decoder.make(*arguments) if decoder else gocuda.polar_decoder_sc_list.make(kind, *arguments),
    )


@tests("polar_encoder", "polar_encoder_systematic", *(f"polar_decoder_sc{it}" for it in ("", "_systematic", "_list")))
def test_codes_are_stocks_objects():
    for name in "polar_encoder", "polar_decoder_sc":
        assert_makes_stocks_object(name, *code(16, 8))
        assert_makes_stocks_object(f"{name}_systematic", *code(16, 8, False))
    assert_makes_stocks_object("polar_decoder_sc_list", 4, *code(16, 8))


@pytest.mark.parametrize("kind", ["sc", "systematic"])
@pytest.mark.parametrize("shape", [(512, 256), slow((64, 63)), slow((32768, 5000))], ids=str)
def test_encoder(kind, shape):
    make = makers(kind, *shape)[0]
    assert_as_stock(lambda ns: ns.encoder(make(), 1, 1), noise(11_000, np.uint8))


@pytest.mark.parametrize("size", [8, 16])
def test_a_short_encoder_multiplies_by_arikans_matrix(size):
    """Below 32 symbols, some of VOLK's kernels do not."""
    _, information, frozen, values = arguments = code(size, 3)
    data, u = bits(50 * information), np.zeros((50, size), int)
    u[:, frozen], u[:, np.setdiff1d(range(size), frozen)] = values, data.reshape(50, -1)
    matrix = functools.reduce(np.kron, [[[1, 0], [1, 1]]] * (size.bit_length() - 1))
    reverse = np.arange(size).reshape([2] * (size.bit_length() - 1)).T.ravel()
    words = encoded(data, gocuda.polar_encoder.make(*arguments), gocuda)
    assert np.array_equal(words.reshape(50, size), u @ matrix[reverse] % 2)


def test_packed_encoder():
    def make(namespace):
        return namespace.extended_encoder(gocuda.polar_encoder.make(*code(256, 104), True), None, "11")

    data = bits(104 * 30)
    unpacked = encoded(data, gocuda.polar_encoder.make(*code(256, 104)))
    assert np.array_equal(assert_as_stock(make, data), np.tile(unpacked, 2))


@pytest.mark.parametrize(
    ("kind", "size", "information"),
    [
        ("sc", 512, 256),
        ("systematic", 128, 99),
        *(slow(kind, size, size // 3) for kind in ("sc", "systematic") for size in (32, 1024, 4096, 16384)),
        slow("sc", 8, 3),
        slow(1, 64, 32),
    ],
)
def test_decoder_makes_stocks_very_errors(kind, size, information):
    encoder, decoder = makers(kind, size, information)
    data = bits(max(6000 // information, 2) * information + information // 2)
    symbols = received(encoded(data, encoder()), -0.5, information / size)
    found = assert_as_stock(lambda ns: ns.decoder(decoder(), 4, 1), symbols)
    assert np.any(found[: len(found) // 2] != data[: len(found) // 2])
    with debug("wide", "poison"):
        again = run(gocuda, lambda ns: ns.decoder(decoder(), 4, 1), symbols, runs=2, pieces=PIECES)
    assert np.array_equal(again.samples, found)


def listed(symbols, paths, size, _, frozen, values):
    """Returns the information that a list decoder finds in one frame, taking a bit at a time."""
    given = dict(zip(frozen, values, strict=True))

    def decode(beliefs, costs, first):
        """Returns each surviving path's row of beliefs, its bits of u, its bits of the word, and its cost."""
        if beliefs.shape[1] == 1:
            options = np.array(
                [(row, bit) for row in range(len(costs)) for bit in {given.get(first, it) for it in (0, 1)}]
            )
            rows, chosen = options.T
            costs = costs[rows] + np.maximum((2 * chosen - 1) * beliefs[rows, 0], 0)
            kept = np.argsort(costs)[:paths]
            return rows[kept], chosen[kept, None], chosen[kept, None], costs[kept]
        a, b = beliefs[:, ::2], beliefs[:, 1::2]
        rows, left, sums, costs = decode(np.sign(a * b) * np.minimum(abs(a), abs(b)), costs, first)
        again, right, odd, costs = decode(b[rows] + (1 - 2 * sums) * a[rows], costs, first + a.shape[1])
        word = np.stack([sums[again] ^ odd, odd], 2).reshape(len(costs), -1)
        return rows[again], np.hstack([left[again], right]), word, costs

    return np.delete(decode(-symbols[None].astype(float), np.zeros(1), 0)[1][0], frozen)


@pytest.mark.parametrize(("paths", "size"), [(8, 256), slow(2, 8), slow(5, 64), slow(64, 128), slow(16, 1024)])
def test_list_decoder(paths, size):
    encoder, decoder = makers(paths, size, size // 2)
    data = bits(2048)
    symbols = received(encoded(data, encoder(), gocuda), -0.5)
    wanted = np.concatenate([listed(it, paths, *code(size, size // 2)) for it in symbols.reshape(-1, size)])
    assert np.any(wanted != data)
    assert np.array_equal(decoded(symbols, decoder()), wanted)
    with debug("wide", "poison"):
        again = run(gocuda, lambda ns: ns.decoder(decoder(), 4, 1), symbols, pieces=PIECES)
    assert np.array_equal(again.samples, wanted)


def test_a_list_errs_less_often_than_stocks():
    encoder, decoder = makers(8, 256, 128)
    data = bits(128 * 400)
    symbols = received(encoded(data, encoder()), 1.5)
    ours, theirs = ((decoded(symbols, decoder(), ns) != data).reshape(-1, 128).any(1).sum() for ns in (gocuda, STOCK))
    assert 0 < ours < theirs


@pytest.mark.parametrize("kind", ["sc", slow(8)])
def test_errs_as_often_as_stock_on_hard_decisions(kind):
    """These are full of ties. About 500 frames fail, so the counts agree within 15%."""
    encoder, decoder = makers(kind, 128, 64)
    data = bits(64 * 2000)
    symbols = np.sign(received(encoded(data, encoder()), 3))
    ours, theirs = ((decoded(symbols, decoder(), ns) != data).reshape(-1, 64).any(1).sum() for ns in (gocuda, STOCK))
    assert 100 < ours < 1.15 * theirs


@pytest.mark.parametrize("paths", [slow(19), slow(32)])
def test_a_list_with_room_for_every_word_finds_the_likeliest(paths):
    encoder, decoder = makers(paths, 16, 4)
    messages = np.uint8(list(itertools.product([0, 1], repeat=4)))
    words, frames = encoded(messages.ravel(), encoder(), gocuda), noise((300, 16), np.float32)
    likeliest = messages[np.argmax(frames @ (2.0 * words.reshape(16, 16).T - 1), axis=1)]
    assert np.array_equal(decoded(frames.ravel(), decoder()), likeliest.ravel())


@pytest.mark.parametrize(("kind", "shape"), [("sc", (512, 256)), (8, (256, 128))])
def test_nan_is_an_erasure_and_infinity_a_certainty(kind, shape):
    encoder, decoder = makers(kind, *shape)
    data = bits(shape[1] * 9)
    symbols = np.float32([-np.inf, np.inf])[encoded(data, encoder())]
    symbols[noise(len(symbols), np.uint8) < 25] = np.nan
    assert np.array_equal(decoded(symbols, decoder()), data)


def test_each_packet_is_one_frame():
    encoder, decoder = makers("sc", 64, 40)
    tags = length_tags([40, 40, 55, 40])
    symbols = assert_as_stock(lambda ns: ns.tagged_encoder(encoder(), 1, 1), bits(175), tags)
    tags = [*length_tags([64, 64, 128, 64, 64, 64, 64]), Tag(70, "mark", 1)]
    assert_as_stock(lambda ns: ns.tagged_decoder(decoder(), 4, 1), received(symbols, 2), tags)


def test_decodes_between_twins_and_gives_part_of_a_frame():
    encoder, decoder = makers("sc", 512, 256)
    data, graph = bits(256 * 40), Graph()
    row = gocuda.encoder(encoder(), 1, 1), gocuda.chunks_to_symbols_bf([-1, 1]), gocuda.decoder(decoder(), 4, 1)
    ends = gocuda.add_const_bb(3), gocuda.skiphead(1, 300), gocuda.head(1, 9000)
    capture = graph.capture(graph.feed(data), *row, *ends, dtype=np.uint8)
    graph.run()
    assert np.array_equal(capture.samples, data[300:9300] + 3)
    assert graph.counted("bytes_down") == 9000


def test_refuses_bad_arguments():
    size, information, frozen, values = code(16, 9)
    for make, words in [
        (lambda: gocuda.polar_encoder.make(4, 2, [0, 1], []), "block_size must be from 8 to 32768, got 4"),
        (lambda: gocuda.polar_encoder.make(size, information, frozen[::-1], values), "positions must rise"),
        (lambda: gocuda.polar_decoder_sc.make(size, information, frozen, [0] * 16), "must be at most 7, got 16"),
        (lambda: gocuda.polar_decoder_sc_list.make(65, *code(16, 9)), "max_list_size must be from 1 to 64, got 65"),
        (lambda: gocuda.encoder(gocuda.polar_encoder.make(*code(16, 9), True), 1, 1), "a multiple of 8 .* got 9"),
        (lambda: gocuda.decoder(makers(17, 16384, 9)[1](), 4, 1), "at most 16 for this block_size"),
    ]:
        with pytest.raises(ValueError, match=rf"^gocuda\.[\w.]+: .*{words}"):
            make()
