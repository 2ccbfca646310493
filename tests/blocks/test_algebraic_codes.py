"""The BCH and Reed-Solomon decoders, on the codewords of stock's encoders."""

import ctypes

import numpy as np
import pytest
from gnuradio import blocks, dtv, fec, gocuda

from harness import Graph, Tag, slow, through

NORMAL, MEDIUM, SHORT = dtv.FECFRAME_NORMAL, dtv.FECFRAME_MEDIUM, dtv.FECFRAME_SHORT
FAILED = -1


def spoilt(words, counts, most, seed=1):
    """Returns the rows with so many errors in each, of values up to `most`. Every other row has some at its ends."""
    random, words = np.random.default_rng(seed), words.copy()
    for row, (word, count) in enumerate(zip(words, counts, strict=True)):
        inner = 1 + random.permutation(len(word) - 2)
        places = np.r_[len(word) - 1, 0, inner] if row % 2 else inner
        word[places[:count]] ^= random.integers(1, most + 1, count, dtype=np.uint8)
    return words


def decode(decoder, words, **feeding):
    """Returns a row of data and a count of errors for each frame."""
    graph = Graph()
    out = graph.capture(graph.feed(words.ravel(), **feeding), decoder, dtype=np.uint8)
    graph.run()
    data = out.samples.reshape(len(words), -1)
    assert [(tag.offset, tag.key) for tag in out.tags] == [(n, "corrected") for n in range(0, data.size, data.shape[1])]
    return data, [tag.value for tag in out.tags]


def assert_corrects(decoder, words, size, limit, most, **feeding):
    """Row k gets k errors, up to a few beyond the limit."""
    counts = np.arange(len(words)) % (limit + 4)
    received = spoilt(words, counts, most)
    data, found = decode(decoder, received, **feeding)
    assert found == np.where(counts <= limit, counts, FAILED).tolist()
    assert np.array_equal(data, np.where(counts[:, None] <= limit, words, received)[:, :size])


def bch_words(framesize, rate, count):
    """Returns codewords, and how many of their bits are data."""
    size = dtv.dvb_bbscrambler_bb(dtv.STANDARD_DVBS2, framesize, rate).output_multiple()
    data = np.random.default_rng(2).integers(0, 2, count * size, dtype=np.uint8)
    return through(data, dtv.dvb_bch_bb(dtv.STANDARD_DVBS2, framesize, rate), dtype=np.uint8).reshape(count, -1), size


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize(
    ("framesize", "rate", "limit"),
    [
        (SHORT, dtv.C1_2, 12),
        (NORMAL, dtv.C9_10, 8),
        pytest.param(NORMAL, dtv.C1_2, 12, marks=pytest.mark.slow),
        pytest.param(NORMAL, dtv.C2_3, 10, marks=pytest.mark.slow),
        pytest.param(MEDIUM, dtv.C1_5_MEDIUM, 12, marks=pytest.mark.slow),
        pytest.param(SHORT, dtv.C1_5_VLSNR_SF2, 12, marks=pytest.mark.slow),
    ],
)
def test_bch_corrects_up_to_its_limit_and_leaves_worse_frames_alone(framesize, rate, limit):
    words, size = bch_words(framesize, rate, 2 * (limit + 4))
    assert_corrects(gocuda.dvb_bch_decoder(framesize, rate), words, size, limit, 1)


def test_bch_takes_any_pieces_and_fails_on_noise():
    words, size = bch_words(SHORT, dtv.C1_2, 16)
    assert_corrects(gocuda.dvb_bch_decoder(SHORT, dtv.C1_2), words, size, 12, 1, pieces=[1, 7199, 9001, 333])
    noise = np.random.default_rng(3).integers(0, 256, words.shape, dtype=np.uint8)
    data, found = decode(gocuda.dvb_bch_decoder(SHORT, dtv.C1_2), noise)
    assert found == [FAILED] * 16
    assert np.array_equal(data, noise[:, :size] & 1)


def dual_basis():
    """Returns each byte in the dual basis, by the matrix of CCSDS 131.0-B, annex F."""
    rows = np.array([0x8D, 0xEF, 0xEC, 0x86, 0xFA, 0x99, 0xAF, 0x7B], np.uint8)
    return np.bitwise_xor.reduce(np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1) * rows, axis=1)


def rs_words(code, count, size=0):
    """Returns codewords that stock has encoded, shortened to `size` bytes of data."""
    whole = 188 if code == "dvb" else 223
    data = np.random.default_rng(4).integers(0, 256, (count, whole), dtype=np.uint8)
    data[:, : whole - (size or whole)] = 0
    if code == "dvb":
        words = through(data, dtv.dvbt_reed_solomon_enc(2, 8, 0x11D, 255, 239, 8, 51, 1), dtype=np.uint8)
        return words.reshape(count, -1)[:, whole - (size or whole) :]
    words, encode = np.pad(data, [(0, 0), (0, 32)]), ctypes.CDLL(fec.fec_python.__file__).encode_rs_8
    for word in words:
        encode(ctypes.c_void_p(word.ctypes.data), ctypes.c_void_p(word[whole:].ctypes.data))
    words = words[:, whole - (size or whole) :]
    return dual_basis()[words] if code == "ccsds" else words


def interleaved(words, depth):
    return words.reshape(-1, depth, words.shape[1]).transpose(0, 2, 1).reshape(-1, depth * words.shape[1])


@pytest.mark.usefixtures("each_layout")
@pytest.mark.parametrize(
    ("code", "size", "limit"),
    [
        ("ccsds", 0, 16),
        ("dvb", 0, 8),
        pytest.param("ccsds_conventional", 0, 16, marks=pytest.mark.slow),
        pytest.param("ccsds_conventional", 1, 16, marks=pytest.mark.slow),
        pytest.param("dvb", 100, 8, marks=pytest.mark.slow),
    ],
)
def test_reed_solomon_corrects_up_to_its_limit_and_leaves_worse_frames_alone(code, size, limit):
    words = rs_words(code, 2001, size)
    assert_corrects(gocuda.reed_solomon_decoder(code, size), words, words.shape[1] - 2 * limit, limit, 255)


@pytest.mark.parametrize(
    ("code", "size", "depth"),
    [("ccsds", 200, 5), ("dvb", 188, 1), pytest.param("ccsds_conventional", 223, 2, marks=pytest.mark.slow)],
)
def test_reed_solomon_encodes_as_stock_does(code, size, depth):
    frames = interleaved(rs_words(code, 70, size), depth)
    made = through(frames[:, : depth * size].ravel(), gocuda.reed_solomon_encoder(code, size, depth), dtype=np.uint8)
    assert np.array_equal(made, frames.ravel())


def test_interleaved_codewords_share_a_burst_and_a_tag():
    frames = interleaved(rs_words("ccsds", 15, 200), 5)
    received = frames.copy()
    received[0, 100:180] ^= 0x55
    received[2, 100:181] ^= 0x55
    data, found = decode(gocuda.reed_solomon_decoder(data_bytes=200, depth=5), received, pieces=[1, 1160, 777])
    frames[2, 100:181:5] ^= 0x55
    assert found == [80, 0, FAILED]
    assert np.array_equal(data, frames[:, :1000])


def test_tags_pass_through_other_twins_and_a_second_run_starts_afresh():
    words, counts = rs_words("dvb", 9), range(9)
    graph = Graph()
    feed = graph.feed(np.r_[spoilt(words, counts, 255).ravel(), words[0, :50]], tags=[Tag(2 * 204, "mark", 1)])
    out = graph.capture(feed, gocuda.reed_solomon_decoder("dvb"), gocuda.not_bb(), dtype=np.uint8)
    graph.run().run_again()
    assert np.array_equal(~out.samples, np.tile(words[:, :188].ravel(), 2))
    assert [tag.value for tag in out.tags if tag.key == "corrected"] == 2 * list(counts)
    assert next(tag.offset for tag in out.tags if tag.key == "mark") == 2 * 188


@slow
def test_a_reader_may_stop_inside_a_codeword():
    words = rs_words("dvb", 100)
    row = gocuda.reed_solomon_encoder("dvb"), gocuda.skiphead(1, 1000), gocuda.head(1, 9001), blocks.copy(1)
    assert np.array_equal(through(words[:, :188].ravel(), *row, dtype=np.uint8), words.ravel()[1000:10_001])


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("dvb_bch_decoder", (SHORT, dtv.C9_10), "rate must be one that FECFRAME_SHORT has, got C9_10"),
        ("dvb_bch_decoder", (3, dtv.C1_2), "framesize must be a member of dtv.dvb_framesize_t, got 3"),
        ("reed_solomon_decoder", ("cd",), 'code must be one of ccsds, ccsds_conventional, dvb, got "cd"'),
        ("reed_solomon_decoder", ("ccsds", 224), "data_bytes must be at most 223, got 224"),
        ("reed_solomon_encoder", ("dvb", 0, 0), "depth must be at least 1, got 0"),
    ],
)
def test_refuses(name, arguments, message):
    with pytest.raises(ValueError, match=f"gocuda.{name}: {message}"):
        getattr(gocuda, name)(*arguments)
