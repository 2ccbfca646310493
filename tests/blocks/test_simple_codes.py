"""The repetition, dummy and CCSDS codes, and block codes in tagged streams."""

import numpy as np
import pytest
from gnuradio import fec, gocuda

from harness import Graph, Tag, noise
from harness.codes import assert_as_stock, assert_makes_stocks_object, bits, length_tags, run, tests

SIZES = [80, 1500, 1, 44, 2100, 600]


def soft_with_ties(count):
    return np.float32([-1, 0, 1, 0.5, np.nan, -0.0, np.inf])[noise(count, np.uint8) % 7]


@tests("repetition_encoder", "repetition_decoder", "dummy_encoder", "dummy_decoder", "ccsds_encoder")
def test_codes_are_stocks_objects():
    for name, *arguments in [
        ("repetition_encoder", 80, 3),
        ("repetition_decoder", 80, 3),
        ("dummy_encoder", 80),
        ("dummy_decoder", 80),
        ("ccsds_encoder", 80),
    ]:
        assert_makes_stocks_object(name, *arguments)


@pytest.mark.parametrize("code", [("repetition_encoder", 2000, 3), ("dummy_encoder", 2000)], ids=lambda it: it[0])
def test_encoders(code):
    def made():
        return getattr(gocuda, code[0]).make(*code[1:])

    data = noise(sum(SIZES), np.uint8)
    assert_as_stock(lambda ns: ns.encoder(made(), 1, 1), data)
    assert_as_stock(lambda ns: ns.tagged_encoder(made(), 1, 1), data, [*length_tags(SIZES), Tag(33, "mark", 2)])


@pytest.mark.parametrize(("rep", "share"), [(1, None), (3, 0.5), (4, 0.5), (5, 0.2)])
def test_decoders(rep, share):
    def made():
        return gocuda.repetition_decoder.make(2000, rep, share) if share else gocuda.dummy_decoder.make(2000)

    symbols = soft_with_ties(rep * sum(SIZES))
    assert_as_stock(lambda ns: ns.decoder(made(), 4, 1), symbols)
    tags = [*length_tags([rep * size for size in SIZES]), Tag(33, "mark", 2)]
    assert_as_stock(lambda ns: ns.extended_tagged_decoder(made(), lentagname="packet_len"), symbols, tags)


@pytest.mark.parametrize("mode", [fec.CC_STREAMING, fec.CC_TERMINATED, fec.CC_TRUNCATED, fec.CC_TAILBITING])
def test_ccsds_encoder(mode):
    assert_as_stock(lambda ns: ns.extended_encoder(gocuda.ccsds_encoder.make(104, 0xA5, mode), None, "11"), bits(2080))


def test_ccsds_encoder_has_the_frame_size_that_was_set():
    def make(ns):
        code = gocuda.ccsds_encoder.make(104, 0, fec.CC_TERMINATED)
        code.set_frame_size(40)
        return ns.extended_encoder(code, None, "11")

    assert_as_stock(make, bits(2080))


def test_capillary_threading_takes_any_number_of_codes():
    def make(ns):
        return ns.extended_encoder([gocuda.repetition_encoder.make(8, 3)] * 3, "capillary")

    assert np.array_equal(run(gocuda, make, bits(48)).samples, bits(48).repeat(3))


def test_the_wrapper_packs_and_unpacks_for_the_dummy():
    assert_as_stock(lambda ns: ns.extended_encoder(gocuda.dummy_encoder.make(10, True, True), None, "11"), bits(2000))


def test_a_packet_that_ends_inside_a_word_is_a_fault():
    graph, decoder = Graph(), gocuda.tagged_decoder(gocuda.repetition_decoder.make(80, 3), 4, 1)
    out = graph.capture(graph.feed(np.ones(100, np.float32), tags=length_tags([30, 70])), decoder, dtype=np.uint8)
    (fault,) = graph.run().faults()
    assert fault.endswith("the packet at item 30 must be whole words of 3 items, got 70")
    assert out.samples.tolist() == [1] * 10


def test_few_launches_serve_many_packets():
    data, before = bits(100 * sum(SIZES)), gocuda.stats()["launches"]
    code = gocuda.repetition_encoder.make(3000, 3)
    capture = run(gocuda, lambda ns: ns.tagged_encoder(code, 1, 1), data, length_tags(SIZES * 100))
    assert np.array_equal(capture.samples, data.repeat(3))
    assert gocuda.stats()["launches"] - before < 120
    assert gocuda.tagged_encoder(code, 1, 1).calculate_output_stream_length([50]) == 150


def test_refuses_bad_arguments():
    code = gocuda.dummy_decoder.make(80)
    for make, words in [
        (lambda: gocuda.decoder(code, 1, 1), "decoder: input_item_size must be 4 for this code, got 1"),
        (lambda: gocuda.encoder(gocuda.repetition_encoder.make(80, 0), 1, 1), "encoder: rep must be at least 1, got 0"),
        (lambda: gocuda.encoder(gocuda.ccsds_encoder.make(81), 1, 1), "encoder: frame_size must be a multiple of 8"),
        (lambda: gocuda.extended_decoder(code, None, puncpat="110"), "extended_decoder: puncpat must be '11' for a"),
    ]:
        with pytest.raises(ValueError, match=rf"^gocuda\.{words}"):
            make()
