"""The blocks that OFDM modems are made of. test_ofdm_modem.py has those modems."""

import numpy as np
import pmt
import pytest
from gnuradio import digital, gocuda

from harness import Graph, Tag, Tolerance, assert_close, call, noise, same_as_stock, through, twin

SIZE = 16
OCCUPIED = ((-5, -4, -2, 1, 2, 4, 5), (3, -3, 1), (6, 12))
PILOTS, PILOT_VALUES = ((-1, 3), (2,)), ((1, -1j), (2j,), (-1, 1), (0.5,))
WORD1 = [0, 0, 0, 1, 0, -1, 0, 1j, 0, -1, 0, -1, 0, 1, 0, 0]
WORD2 = [0, 0, 0, 1, -1, 1j, 1, -1, 0, 1, 1, -1j, -1, 1, 0, 0]
DIVISIONS = Tolerance(rtol=1e-5, why="each output is a quotient of earlier quotients, and stock's phase is a float32")


def packets(lengths, key="frame"):
    return [Tag(int(at), key, int(length)) for at, length in zip(np.cumsum([0, *lengths]), lengths, strict=False)]


test_allocator = twin(
    "ofdm_carrier_allocator_cvc",
    fft_len=SIZE,
    occupied_carriers=OCCUPIED,
    pilot_carriers=PILOTS,
    pilot_symbols=PILOT_VALUES,
    sync_words=[WORD1, WORD2],
    len_tag_key="frame",
).follows_stock(
    types="c",
    items=3001,
    refuses={"occupied_carriers": [[1, 1]], "pilot_carriers": [[16]], "pilot_symbols": [[1]], "sync_words": [[1]]},
)
test_allocator_without_shift_or_pilots = twin(
    "ofdm_carrier_allocator_cvc",
    fft_len=7,
    occupied_carriers=[[0, -1, 3]],
    pilot_carriers=[[]],
    pilot_symbols=[[]],
    sync_words=[],
    len_tag_key="frame",
    output_is_shifted=False,
).follows_stock(types="c", items=3001, brief=True, refuses={"occupied_carriers": [[]]})

test_serializer = twin(
    "ofdm_serializer_vcc", fft_len=SIZE, occupied_carriers=[[-5, 1, 2], [3]], len_tag_key="frame", symbols_skipped=3
).follows_stock(types="c", refuses={"occupied_carriers": [], "symbols_skipped": -1})


@pytest.mark.usefixtures("each_layout")
def test_the_serializer_follows_each_packets_offset_and_bound():
    tags = packets([5, 1, 30, 4] * 10)
    bounds = [Tag(tag.offset, "items", [8, 0, 10, 1000][k % 4]) for k, tag in enumerate(tags)]
    offsets = [Tag(tag.offset, "offset", k % 5 - 2) for k, tag in enumerate(tags)]
    notes = [Tag(offset, "note", offset, "feed") for offset in range(397)]

    def build(graph, ns):
        feed = graph.feed(noise((400, SIZE)), tags=tags + bounds + offsets + notes)
        graph.capture(
            feed, ns.ofdm_serializer_vcc(SIZE, ((-5, -4, -2, 1, 2, 4, 5), (3, -3, 1)), "frame", "items", 0, "offset")
        )

    same_as_stock(build)


def test_the_serializer_takes_a_stream_without_packets():
    x = noise((1001, SIZE))
    y = through(x, gocuda.ofdm_serializer_vcc(SIZE, OCCUPIED, "", "", 1, "", False))
    assert_close(y, np.concatenate([symbol[list(OCCUPIED[(k + 1) % 3])] for k, symbol in enumerate(x)]))


@pytest.mark.parametrize("namespace", [gocuda, digital])
def test_the_serializer_undoes_the_allocator_that_it_is_made_from(namespace):
    x, graph = noise(120), Graph()
    allocator = namespace.ofdm_carrier_allocator_cvc(SIZE, OCCUPIED, [[0]], [[1]], [], "frame")
    out = graph.capture(graph.feed(x, tags=packets([24, 96])), allocator, gocuda.ofdm_serializer_vcc(allocator))
    graph.run()
    assert_close(out.samples, x)


def frames(words, data=2, count=200):
    """Returns sync words and data behind a channel, with an offset of −2, 0 or 2 carriers."""
    sent = noise((count, len(words) + data, SIZE))
    sent[:, : len(words)] = words
    channel = 1 + 0.2 * noise((count, 1, SIZE), seed=1)
    moved = [np.roll(frame, 2 * (k % 3 - 1), axis=1) for k, frame in enumerate(sent * channel)]
    return (np.concatenate(moved) + 0.01 * noise((count * sent.shape[1], SIZE), seed=2)).astype(np.complex64)


test_estimator = twin("ofdm_chanest_vcvc", sync_symbol1=WORD1, sync_symbol2=WORD2, n_data_symbols=2).follows_stock(
    frames([WORD1, WORD2]), types="c", outputs=2, refuses={"sync_symbol2": [1], "n_data_symbols": 0}
)
test_estimator_of_one_word = twin(
    "ofdm_chanest_vcvc", sync_symbol1=WORD1, sync_symbol2=[], n_data_symbols=1
).follows_stock(frames([WORD1], 1), types="c", brief=True, refuses={"sync_symbol1": [0, 0]})
test_estimator_forced_to_one_word = twin(
    "ofdm_chanest_vcvc",
    sync_symbol1=WORD1,
    sync_symbol2=WORD2,
    n_data_symbols=3,
    max_carr_offset=1,
    force_one_sync_symbol=True,
).follows_stock(frames([WORD1], 3), types="c", brief=True)


def equalizer(kind, **options):
    carriers = ((-5, -4, -2, -1, 1, 2, 3, 4, 5),), PILOTS, PILOT_VALUES
    if kind == "static":
        return digital.ofdm_equalizer_static(SIZE, *carriers, **options)
    return digital.ofdm_equalizer_simpledfe(SIZE, digital.constellation_qpsk(), *carriers, **options)


def symbols(count):
    """Returns QPSK and pilots, a little off."""
    x = np.array(digital.constellation_qpsk().points())[noise((count, SIZE), np.uint8) % 4]
    return (x * 1.1 * np.exp(0.1j) + 0.05 * noise((count, SIZE), seed=1)).astype(np.complex64)


test_equalizer = twin(
    "ofdm_frame_equalizer_vcvc", equalizer=lambda _: equalizer("static", symbols_skipped=1), cp_len=4, tsb_key="frame"
).follows_stock(symbols(600), types="c", refuses={"cp_len": -1, "tsb_key": ""})


@pytest.mark.parametrize(
    ("kind", "options"),
    [("static", {}), ("dfe", {"alpha": 0.7, "symbols_skipped": 3}), ("dfe", {"enable_soft_output": True})],
)
@pytest.mark.parametrize(("key", "fixed"), [("frame", 0), ("", 5), ("frame", 5)])
@pytest.mark.usefixtures("each_layout")
def test_frames_start_from_their_own_taps_or_from_the_last_frames(kind, options, key, fixed):
    tags, x = packets([fixed] * 60 if fixed else [3, 1, 9, 7] * 15), symbols(300)
    for k, frame in enumerate(tags[:]):
        if k % 5 in (1, 2):
            taps = 1 + 0.05 * noise(SIZE, seed=k)
            tags.append(Tag(frame.offset, "ofdm_sync_chan_taps", pmt.init_c32vector(SIZE, taps.tolist())))
        if offset := [0, 0, 2, -1][k % 4]:
            # The frame comes moved, and turned by what the offset does to each prefix.
            part = x[frame.offset :][: frame.value]
            part[:] = np.roll(part, offset) * np.exp(2j * np.pi * offset / 4 * np.arange(1, len(part) + 1))[:, None]
            tags += [
                Tag(frame.offset, "ofdm_sync_carr_offset", offset),
                Tag(frame.offset + frame.value - 1, "note", k, "feed"),
            ]
            tags.append(Tag(frame.offset + frame.value, "ofdm_sync_chan_taps", pmt.init_c32vector(SIZE, [1] * SIZE)))

    def build(graph, ns):
        feed = graph.feed(x, tags=tags, pieces=[100, 1, 7, 40])
        graph.capture(feed, ns.ofdm_frame_equalizer_vcvc(equalizer(kind, **options), 4, key, True, fixed))

    same_as_stock(build, DIVISIONS)


@pytest.mark.parametrize(
    ("key", "value", "complaint"),
    [
        ("ofdm_sync_chan_taps", pmt.init_c32vector(2, [1, 1]), "16 numbers, got 2"),
        ("ofdm_sync_carr_offset", 0.5, "whole"),
    ],
)
def test_an_estimate_that_does_not_fit_is_a_named_fault(key, value, complaint):
    graph, block = Graph(), gocuda.ofdm_frame_equalizer_vcvc(equalizer("dfe"), 4, "", False, 5)
    out = graph.capture(graph.feed(symbols(20), tags=[Tag(10, key, value)]), block)
    (fault,) = graph.run().faults()
    assert f'the "{key}" tag on item 10 must hold' in fault
    assert complaint in fault
    assert out.count == 10


def formatter(bits=1):
    return digital.packet_header_ofdm([list(range(20)), list(range(28))], 2, "a", "b", "c", bits, 1, True)


test_header = twin(
    "packet_headergenerator_bb", header_formatter=lambda _: formatter(), len_tag_key="frame"
).follows_stock(changes=[call("set_header_formatter", lambda _: formatter(3))], refuses={"len_tag_key": ""})


@pytest.mark.parametrize(("length", "bits"), [(32, 1), (5, 1), (13, 2), (9, 5), (7, 6), (10, 8)])
def test_headers_of_each_width_count_round(length, bits):
    def build(graph, ns):
        header = digital.packet_header_default(length, "a", "b", bits)
        feed = graph.feed(noise(5800, np.uint8), tags=packets([5000, *[1, 7] * 100]))
        graph.capture(feed, ns.packet_headergenerator_bb(header, "frame"), dtype=np.uint8)
        header.set_header_num(4000)

    same_as_stock(build)


def test_the_same_formatter_given_again_counts_on():
    def build(graph, ns):
        header = formatter()
        generator = ns.packet_headergenerator_bb(header, "frame")
        graph.capture(graph.feed(noise(10, np.uint8), tags=packets([4, 6])), generator, dtype=np.uint8)
        graph.run()
        generator.set_header_formatter(header)

    same_as_stock(build, drive=Graph.run_again)


def test_a_header_length_stands_for_a_default_formatter():
    def build(graph, ns):
        feed = graph.feed(noise(10, np.uint8), tags=packets([4, 6], "packet_len"))
        graph.capture(feed, ns.packet_headergenerator_bb(32), dtype=np.uint8)
        graph.capture(feed, ns.packet_headergenerator_bb(header_len=12, len_tag_key="packet_len"), dtype=np.uint8)

    same_as_stock(build)
