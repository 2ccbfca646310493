"""Convolutional codes: their encoders, their Viterbi decoders, and the wrappers of both."""

import functools

import numpy as np
import pytest
from gnuradio import fec, gocuda
from gnuradio.gocuda import stock

from harness import Graph, Tag, debug, noise, through, twin, until
from harness.codes import (
    PIECES,
    STOCK,
    TAGS,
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
from harness.interface import parameters

POLYS = [79, -109]
MODES = {name: getattr(fec, f"CC_{name.upper()}") for name in ("terminated", "truncated", "tailbiting", "streaming")}
every_mode = pytest.mark.parametrize("mode", MODES.values(), ids=MODES)


def encoding(size, mode, start=0, padded=False, polys=POLYS, k=7):
    return gocuda.cc_encoder.make(size, k, len(polys), polys, start, mode, padded)


def decoding(size, mode, start=0, end=-1, padded=False, polys=POLYS):
    return gocuda.cc_decoder.make(size, 7, 2, polys, start, end, mode, padded)


def soft(symbols, decibels=7, **options):
    return np.rint(128 + 48 * received(symbols, decibels, **options)).clip(0, 255).astype(np.uint8)


def sent(size, frames, mode, **options):
    """Returns some frames' bits, and their symbols followed by too few for another frame."""
    data = bits(size * (frames + 1))
    symbols = encoded(data, encoding(size, mode, **options))
    return data[: size * frames], symbols[: len(symbols) // (frames + 1) * frames + min(size, 30)]


@tests("cc_encoder", "cc_decoder")
def test_codes_are_stocks_objects():
    for name in "cc_encoder", "cc_decoder":
        assert_makes_stocks_object(name, 80, 7, 2, POLYS)


@pytest.mark.parametrize("name", ["decoder", "tagged_decoder", "encoder", "tagged_encoder"])
def test_refuses_a_code_that_it_does_not_know(name):
    kind = name.removeprefix("tagged_")
    assert parameters(getattr(gocuda, name)) == parameters(stock.find(name))
    other = (decoding if kind == "encoder" else encoding)(80, fec.CC_STREAMING)
    for code in stock.find(f"cc_{kind}").make(80, 7, 2, POLYS), stock.find(f"dummy_{kind}").make(80), other, "text":
        with pytest.raises(TypeError, match=rf"^gocuda\.{name}: my_{kind} must come from .*\.cc_{kind}\.make, got"):
            getattr(gocuda, name)(code, 1, 1)


def test_refuses_what_it_cannot_decode():
    with pytest.raises(ValueError, match=r"^gocuda\.decoder: my_decoder must .* got 7 and \[79 108\]"):
        gocuda.decoder(decoding(80, fec.CC_STREAMING, polys=[79, 108]), 1, 1)
    with pytest.raises(ValueError, match=r"^gocuda\.decoder: input_item_size must be 1 for this code, got 4"):
        gocuda.decoder(decoding(80, fec.CC_STREAMING), 4, 1)


@tests("encoder")
@every_mode
@pytest.mark.parametrize("code", [{}, {"k": 9, "polys": [0o557, -0o663, 0o711], "start": 0xA7}], ids=["k7", "k9"])
def test_encoder(mode, code):
    def make(namespace):
        return namespace.encoder(encoding(101, mode, **code), 1, 1)

    data = noise(2500, np.uint8)
    ours, theirs = run(gocuda, make, data, TAGS, 2, pieces=PIECES), run(STOCK, make, data, TAGS, 2)
    assert np.array_equal(ours.samples, theirs.samples)
    assert ours.tags == theirs.tags
    for method in "fixed_rate_ninput_to_noutput", "fixed_rate_noutput_to_ninput":
        assert getattr(make(gocuda), method)(1001) == getattr(make(STOCK), method)(1001)


@tests("decoder")
@every_mode
@pytest.mark.parametrize(
    "size", [80, 2048, pytest.param(1237, marks=pytest.mark.slow), pytest.param(100_000, marks=pytest.mark.slow)]
)
def test_decoder(mode, size):
    data, symbols = sent(size, 12_000 // size + 2, mode, start=37)

    def tags(namespace, **options):
        code = decoding(size, mode, start=37)
        capture = run(namespace, lambda namespace: namespace.decoder(code, 1, 1), soft(symbols, 9), TAGS, **options)
        assert np.array_equal(capture.samples, data)
        names = {code.alias(): "code", capture.signer: "block"}
        return {tag._replace(key=names.get(tag.key, tag.key), source=names.get(tag.source)) for tag in capture.tags}

    assert tags(gocuda) == tags(gocuda, pieces=PIECES) == tags(STOCK)


@every_mode
@pytest.mark.parametrize("size", [1, 7, 1237])
def test_any_chunking_and_layout_decode_noise_alike(mode, size):
    def make(namespace):
        return namespace.decoder(decoding(size, mode), 1, 1)

    symbols = noise(9000, np.uint8)
    whole = run(gocuda, make, symbols).samples
    assert whole.any()
    with debug("wide", "poison"):
        assert np.array_equal(run(gocuda, make, symbols, pieces=PIECES).samples, whole)


@every_mode
@pytest.mark.parametrize(("polys", "end"), [(POLYS, 21), ([-91, 121], -1), ([79, -79], 63)])
def test_every_device_takes_the_same_decisions(mode, polys, end):
    """Noise of two or three levels is full of ties, and has the widest spread of costs."""
    levels = noise(12_000, np.uint8)
    symbols = np.concatenate([levels, levels // 128 * 255, np.uint8([0, 128, 255])[levels % 3], levels * 0])
    for size in 3, 100, 513, 2048, 2570:
        ours, cpus = (
            through(symbols, gocuda.decoder(decoding(size, mode, 37, end, polys=polys), 1, 1, **on), dtype=np.uint8)
            for on in ({}, {"device": "cpu"})
        )
        assert cpus.any() and np.array_equal(ours, cpus)


@pytest.mark.parametrize("size", [1, 8, 80, 256, 1237])
def test_frames_make_no_difference_to_a_streaming_code(size):
    """Its bits are those of one long frame, but for a few ties between paths."""
    data, symbols = sent(100_000, 1, fec.CC_STREAMING)
    symbols = soft(symbols, 2)
    whole, framed = (decoded(symbols, decoding(each, fec.CC_STREAMING))[:98_000] for each in (100_000, size))
    assert np.sum(framed != whole) < 0.05 * np.sum(whole != data[:98_000])


def test_frames_make_no_difference_to_a_punctured_stream():
    data, puncpat = bits(120_000), "110110"
    symbols = through(data, gocuda.extended_encoder(encoding(120, fec.CC_STREAMING), None, puncpat), dtype=np.uint8)
    decoders = (gocuda.extended_decoder(decoding(n, fec.CC_STREAMING), None, None, puncpat) for n in (119_880, 120))
    whole, framed = (through(received(symbols, 3, 0.75), decoder, dtype=np.uint8) for decoder in decoders)
    assert np.sum(framed != whole) < 0.05 * np.sum(whole != data[: len(whole)])


@pytest.mark.parametrize("size", [16, 256])
@pytest.mark.usefixtures("each_layout")
def test_a_streaming_code_gives_its_last_frames_in_every_run(size):
    data = bits(1000)
    symbols = 255 * encoded(data, encoding(8, fec.CC_STREAMING))
    for frames, more in (0, 5), (1, 11), (1, 12), (3, 10), (3, 13), (3, 24), (3, 181), (2, 300):
        count = 2 * size * frames + more
        code = decoding(size, fec.CC_STREAMING)
        twice = run(gocuda, lambda ns, code=code: ns.decoder(code, 1, 1), symbols[:count], runs=2).samples
        given = max(count - 12, 0) // (2 * size) * size
        assert np.array_equal(twice, np.tile(data[:given], 2))
        if not 11 <= count % (2 * size) < 24:  # where stock's count depends on its calls
            assert len(decoded(symbols[:count], code, STOCK)) == given


def test_a_streaming_frame_waits_for_180_symbols():
    graph = Graph()
    feed = graph.feed(noise(3000, np.uint8), gate=2 * 512 + 180)
    out = graph.capture(feed, gocuda.decoder(decoding(256, fec.CC_STREAMING), 1, 1), dtype=np.uint8)
    graph.start()
    until(lambda: out.count == 512)
    graph.finish()
    assert out.count == 5 * 256


@pytest.mark.parametrize("end", [-1, 21])
@pytest.mark.parametrize("size", [3, 9, 10, 11])
def test_finds_the_likeliest_terminated_frame(size, end):
    """A frame that fits one window costs the least that any path does."""
    frames = noise((20, 2 * size + 12), np.uint8)
    found = decoded(frames.ravel(), decoding(size, fec.CC_TERMINATED, 21, end)).reshape(20, size)
    for frame, ours in zip(frames, found, strict=True):
        assert cheapest(frame, end, ours) == cheapest(frame, end)


def cheapest(frame, end, forced=()):
    """Returns the least cost of any path through a frame that begins with some bits."""
    registers = np.arange(128)
    signs = np.array([[1 - 2 * ((r & abs(poly)).bit_count() % 2 ^ (poly < 0)) for poly in POLYS] for r in range(128)])
    costs = np.where(np.arange(64) == 21, 0.0, 4 * 255)
    for step, pair in enumerate(2.0 * frame.reshape(-1, 2) - 255):
        through_each = costs[registers >> 1] + signs @ pair
        if step < len(forced):
            through_each[registers % 2 != forced[step]] = np.inf
        costs = through_each.reshape(2, 64).min(axis=0)
    return costs.min() if end < 0 else costs[end]


def test_padding():
    data = bits(800)
    ours, theirs = (
        encoded(data, encoding(80, fec.CC_TERMINATED, padded=True), namespace) for namespace in (gocuda, STOCK)
    )
    assert np.array_equal(ours.reshape(10, 176)[:, :172], theirs.reshape(10, 176)[:, :172])
    assert not ours.reshape(10, 176)[:, 172:].any()
    assert np.array_equal(decoded(soft(ours), decoding(80, fec.CC_TERMINATED, padded=True)), data)


@every_mode
@pytest.mark.parametrize("decibels", [1, 2.5, pytest.param(4, marks=pytest.mark.slow)])
def test_errs_no_more_often_than_stock(mode, decibels):
    """Between 1 and 4 dB, a tenth of a decibel changes the rate of errors by 17% or more."""
    data, symbols = sent(2048, 5000 if decibels == 4 else 300, mode)
    symbols = soft(symbols, decibels)
    ours, theirs = (np.sum(decoded(symbols, decoding(2048, mode), each) != data) for each in (gocuda, STOCK))
    assert 0 < ours < 1.1 * theirs


def test_decodes_between_twins_in_one_launch():
    data, symbols = sent(2048, 50, fec.CC_TERMINATED)
    graph = Graph()
    decoder = gocuda.decoder(decoding(2048, fec.CC_TERMINATED), 1, 1)
    row = gocuda.add_const_bb(100), decoder, gocuda.add_const_bb(3)
    capture = graph.capture(graph.feed(soft(symbols) - np.uint8(100)), *row, dtype=np.uint8)
    graph.run()
    assert np.array_equal(capture.samples, data + 3)
    assert [tag.offset for tag in capture.tags] == list(range(2048, len(data), 2048))
    assert graph.counted("bytes_down") == len(data)


def packets(sizes, mode, key="packet_len"):
    """Returns the bits of some packets, their symbols, and their length tags."""
    data = [bits(size, seed) for seed, size in enumerate(sizes)]
    symbols = [encoded(each, encoding(len(each), mode)) for each in data]
    starts = np.cumsum([0, *map(len, symbols)])
    tags = [Tag(int(start), key, len(each)) for start, each in zip(starts, symbols, strict=False)]
    return np.concatenate(data), np.concatenate(symbols), tags


def tagged(mode, size=2000, **options):
    return lambda namespace: namespace.tagged_decoder(decoding(size, mode), 1, 1, **options)


@tests("tagged_decoder")
@pytest.mark.parametrize("mode", ["terminated", "truncated", "tailbiting"])
def test_tagged_decoder(mode):
    # Before 3.10.12, stock gives bits for a tail unless the packet is as long as the code allows.
    sizes = [2000] * 3 if mode == "terminated" else [80, 1500, 44, 44, 2000, 600]
    data, symbols, tags = packets(sizes, MODES[mode])
    tags += [Tag(0, "mark", 1, "feed"), Tag(33, "mark", 2, "feed")]
    theirs = run(STOCK, tagged(MODES[mode]), soft(symbols, 9), tags)
    for options in {}, {"pieces": PIECES}:
        ours = run(gocuda, tagged(MODES[mode]), soft(symbols, 9), tags, **options)
        assert np.array_equal(ours.samples, data)
        assert np.array_equal(ours.samples, theirs.samples)
        assert ours.tags == theirs.tags


@tests("tagged_encoder", "extended_tagged_encoder")
@every_mode
@pytest.mark.parametrize("puncpat", ["11", "1110"])
def test_tagged_encoder(mode, puncpat):
    def make(namespace):
        return namespace.extended_tagged_encoder(encoding(2000, mode, start=37), puncpat, "length", mtu=300)

    assert parameters(gocuda.extended_tagged_encoder) == parameters(stock.find("extended_tagged_encoder"))
    sizes = [80, 1500, 6, 44, 2100, 600]
    assert_as_stock(make, bits(sum(sizes)), [*length_tags(sizes, "length"), Tag(33, "mark", 2)])


def test_one_launch_serves_many_packets():
    sizes = [1, 700, 33, 1999, 8]
    data, symbols, tags = packets(sizes, fec.CC_TERMINATED)
    tags = [tag._replace(offset=tag.offset + turn * len(symbols)) for turn in range(100) for tag in tags]
    before = gocuda.stats()["launches"]
    capture = run(gocuda, tagged(fec.CC_TERMINATED), soft(np.tile(symbols, 100), 9), tags, runs=2)
    assert np.array_equal(capture.samples, np.tile(data, 200))
    assert [tag.value for tag in capture.tags] == sizes * 200
    assert [tag.offset for tag in capture.tags] == np.cumsum([0, *sizes * 200])[:-1].tolist()
    assert gocuda.stats()["launches"] - before < len(tags) / 5


def test_packets_of_one_stream_lead_up_to_each_other():
    data = bits(3000)
    tags = [Tag(offset, "packet_len", 600) for offset in range(0, 6000, 600)]
    symbols = soft(encoded(data, encoding(300, fec.CC_STREAMING)), 12)
    assert np.array_equal(run(gocuda, tagged(fec.CC_STREAMING), symbols, tags, pieces=PIECES).samples, data)


def test_a_packet_above_the_mtu_is_a_fault():
    data, symbols, tags = packets([80, 161], fec.CC_TERMINATED)
    graph = Graph()
    out = graph.capture(graph.feed(soft(symbols), tags=tags), tagged(fec.CC_TERMINATED, mtu=20)(gocuda), dtype=np.uint8)
    (fault,) = graph.run().faults()
    assert fault.endswith("the packet at item 172 must decode to at most mtu = 20 bytes, got 161 bits")
    assert np.array_equal(out.samples, data[:80])


@tests("extended_encoder", "extended_decoder")
@pytest.mark.parametrize(
    ("mode", "count", "threading", "puncpat"),
    [("terminated", 1, None, "11"), ("tailbiting", 2, "capillary", "110110"), ("truncated", 3, "ordinary", "1110")],
)
def test_extended(mode, count, threading, puncpat):
    def make(name, code, namespace):
        assert parameters(getattr(gocuda, name)) == parameters(stock.find(name))
        return getattr(namespace, name)([code(240, MODES[mode]) for _ in range(count)], threading, puncpat=puncpat)

    data = bits(240 * 12)
    ours, theirs = (through(data, make("extended_encoder", encoding, each), dtype=np.uint8) for each in (gocuda, STOCK))
    assert np.array_equal(ours, theirs)
    for namespace in gocuda, STOCK:
        decoder = make("extended_decoder", decoding, namespace)
        assert np.array_equal(through(received(ours, 12), decoder, dtype=np.uint8), data)


def test_each_of_several_streaming_encoders_has_its_register():
    def encode(namespace):
        codes = [encoding(80, fec.CC_STREAMING) for _ in range(4)]
        return through(bits(960), namespace.extended_encoder(codes, "capillary", "11"), dtype=np.uint8)

    assert np.array_equal(encode(gocuda), encode(STOCK))


@tests("extended_tagged_decoder")
@pytest.mark.parametrize("key", ["length", "None"])
def test_extended_tagged_decoder(key):
    def make(namespace):
        return namespace.extended_tagged_decoder(decoding(240, fec.CC_TAILBITING), lentagname=key)

    assert parameters(gocuda.extended_tagged_decoder) == parameters(stock.find("extended_tagged_decoder"))
    data, symbols, tags = packets([240] * 3 if key == "None" else [240, 56, 120], fec.CC_TAILBITING, "length")
    ours, theirs = (run(namespace, make, received(symbols, 7), tags) for namespace in (gocuda, STOCK))
    assert np.array_equal(ours.samples, data)
    assert [tag for tag in ours.tags if tag.key == "length"] == [tag for tag in theirs.tags if tag.key == "length"]


def test_wrappers_refuse_bad_arguments():
    code = functools.partial(decoding, mode=fec.CC_TERMINATED)
    for arguments, error, words in [
        ({"decoder_obj_list": [[code(80)]]}, TypeError, "decoder_obj_list must come from"),
        ({"decoder_obj_list": [code(80), code(88)]}, ValueError, "decoder_obj_list must be a list of like codes"),
        ({"puncpat": "1x"}, ValueError, "puncpat must be .* got '1x'"),
        ({"ann": "101"}, ValueError, "ann must be None, got '101'"),
    ]:
        with pytest.raises(error, match=rf"^gocuda\.extended_decoder: {words}"):
            gocuda.extended_decoder(**{"decoder_obj_list": code(80), "threading": None, **arguments})


def ccsds_symbols(count, decibels):
    data = noise(count, np.uint8)
    return data, received(through(data, STOCK.encode_ccsds_27_bb(), dtype=np.uint8), decibels)


test_encode_ccsds = twin("encode_ccsds_27_bb").follows_stock(items=2003)
test_puncture = twin("puncture_??", puncsize=8, puncpat=0x5EE, delay=3).follows_stock(refuses={"puncpat": 0})
test_depuncture = twin("depuncture_bb", puncsize=6, puncpat=0b110110, delay=1, symbol=9).follows_stock(
    refuses={"puncsize": 33}
)
test_decode_ccsds = twin("decode_ccsds_27_fb").follows_stock(lambda _: ccsds_symbols(700, 9)[1])


def test_decode_ccsds_errs_as_often_as_stock():
    data, symbols = ccsds_symbols(50_000, 2)
    outputs = (through(symbols, namespace.decode_ccsds_27_fb(), dtype=np.uint8) for namespace in (gocuda, STOCK))
    ours, theirs = (int(np.unpackbits(output[4:] ^ data[:-4]).sum()) for output in outputs)
    assert ours == pytest.approx(theirs, rel=0.1)
