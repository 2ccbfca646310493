"""The blocks that put packets on the air and find them again: headers, access codes and ramps."""

import numpy as np
import pytest
from gnuradio import digital, gocuda, gr

from harness import Graph, Tag, assert_close, call, debug, noise, same_as_stock, slow, taps, twin, until

MIB = 1 << 20
CODE = digital.packet_utils.default_access_code
CARRIERS = [list(range(-24, 24)), list(range(1, 41))]
FORMATS = {
    "default": lambda _=None: digital.header_format_default(CODE, 0),
    "odd code": lambda _=None: digital.header_format_default("1011001110101", 0),
    "counter": lambda _=None: digital.header_format_counter(CODE[:24], 0, 259),
    "crc": lambda _=None: digital.header_format_crc(),
    "ofdm": lambda _=None: digital.header_format_ofdm(CARRIERS, 1),
    "scrambled": lambda _=None: digital.header_format_ofdm(CARRIERS, 2, bits_per_header_sym=8, scramble_header=True),
}


def packets(lengths):
    return [Tag(int(at), "frame", int(n)) for at, n in zip(np.cumsum([0, *lengths]), lengths, strict=False)]


def bits(text):
    return np.array(list(text), np.uint8)


def sent(size, code=CODE, again=None):
    """Returns the bits of a packet of so many bytes, whose header may be spoilt."""
    return np.concatenate([bits(f"{code}{size:016b}{again or size:016b}"), noise(8 * size, np.uint8, seed=size) & 1])


def traffic(types):
    """Returns packets that touch, have gaps, hold other packets, have wrong bits, are empty or have bad headers."""
    nested, blurred, lost = sent(30), sent(4), sent(6)
    nested[100:212] = sent(2)
    blurred[[0, 63]] ^= 1
    lost[[1, 20, 40]] ^= 1
    parts = [
        sent(1),
        sent(5),
        bits("10101"),
        nested,
        blurred,
        lost,
        sent(0),
        sent(2),
        sent(3, again=9),
        bits(CODE),
        sent(7),
    ]
    # Behind a neighbour that adds an odd number, bytes show only the inverted packet.
    x = np.concatenate([1 - sent(250), *[*parts, sent(3, CODE[:20])] * 5, sent(40)[:-100]])
    if types.input is np.uint8:
        return x | noise(len(x), np.uint8) & 0xF8
    return (2.0 * x - 1) * (0.3 + abs(noise(len(x), np.float32)))


def finds_payloads(letter):
    return twin(
        f"correlate_access_code_{2 * letter}_ts", access_code=CODE, threshold=2, tag_name="length"
    ).follows_stock(
        traffic,
        types=letter,
        changes=[call("set_access_code", CODE[:20])],
        refuses={"access_code": "1" * 65, "threshold": -1},
    )


test_payloads_of_bytes, test_payloads_of_floats = finds_payloads("b"), finds_payloads("f")
test_align = twin("tagged_stream_align", itemsize=8, lengthtagname="frame").follows_stock(
    types="c", refuses={"itemsize": 0, "lengthtagname": ""}
)
test_ramps = twin("burst_shaper_??", taps=taps(9), pre_padding=3, length_tag_name="frame").follows_stock(
    refuses={"pre_padding": -1, "post_padding": -1, "length_tag_name": ""}
)
test_phasing = twin(
    "burst_shaper_??", taps=taps(6), pre_padding=2, post_padding=5, insert_phasing=True, length_tag_name="frame"
).follows_stock(brief=True)
test_formatter = twin("protocol_formatter_bb", format=FORMATS["counter"], len_tag_key="frame").follows_stock(
    refuses={"len_tag_key": "", "format": digital.header_format_ofdm([[1, 2, 3]], 1)}
)


@pytest.mark.parametrize(("code", "threshold"), [("1", 0), ("0000", 0), ("101010", 1), (CODE, 20), (CODE, 1000)])
@pytest.mark.usefixtures("each_layout")
def test_codes_that_overlap_are_taken_in_stocks_order(code, threshold):
    # Sparse ones make many headers good, and many payloads short or empty.
    x = np.concatenate([sent(k % 3, code) for k in range(50)] + [(noise(30_000, np.uint8) < 9).astype(np.uint8)])

    def build(graph, ns):
        feed = graph.feed(np.append(x, sent(4095, code)).astype(np.float32) - 0.5, pieces=[5000, 1, 70, 33])
        graph.capture(feed, ns.correlate_access_code_ff_ts(code, threshold, "length"), dtype=np.float32)

    assert same_as_stock(build).captures[0].count > 0


def test_a_payload_of_bytes_may_have_any_length_of_16_bits():
    parts, graph = [sent(size) for size in (4095, 4096, 65_535, 1)], Graph()
    finder = gocuda.correlate_access_code_bb_ts(CODE, 0, "frame")
    out = graph.capture(graph.feed(np.concatenate(parts)), finder, dtype=np.uint8)
    graph.run()
    assert_close(out.samples, np.concatenate([part[96:] for part in parts]))
    assert out.tags == [tag._replace(source=finder.alias()) for tag in packets([len(part) - 96 for part in parts])]


def test_a_payload_of_floats_has_a_length_of_12_bits():
    x = np.concatenate([sent(size) for size in (4095, 4096, 4099, 1)])

    def build(graph, ns):
        feed = graph.feed(np.where(x, -0.0, np.nan).astype(np.float32))
        graph.capture(feed, ns.correlate_access_code_ff_ts(CODE, 0, "length"), dtype=np.float32)

    assert [tag.value for tag in same_as_stock(build).captures[0].tags] == [8 * 4095, 0, 24, 8]


@pytest.mark.parametrize("cut", [30, 64, 70, 96, 100, 136])
def test_a_packet_goes_on_from_one_run_to_the_next(cut):
    def build(graph, ns):
        feed = graph.feed(np.roll(np.concatenate([sent(3), sent(5)]), cut - 136))
        graph.capture(feed, ns.correlate_access_code_bb_ts(CODE, 0, "length"), dtype=np.uint8)

    assert same_as_stock(build, drive=lambda graph: graph.run().run_again()).captures[0].count > 0


@pytest.mark.parametrize("cut", [63, 64, 65, 95, 96])
def test_a_code_that_has_ended_outlasts_a_change(cut):
    def build(graph, ns):
        feed = graph.feed(np.concatenate([sent(1), sent(2), sent(3, CODE[::-1])]), gate=104 + cut)
        graph.capture(feed, ns.correlate_access_code_bb_ts(CODE, 0, "length"), dtype=np.uint8)

    def drive(graph):
        block = graph.start().blocks[1]
        until(lambda: graph.captures[0].count == 8 and block.nitems_read(0) == 104 + cut)
        block.set_access_code(CODE[::-1])
        graph.finish()

    assert same_as_stock(build, drive=drive).captures[0].count == (32 if cut < 64 else 48)


@pytest.mark.parametrize("first", [0, 1, 70_001, None])
def test_alignment_drops_all_before_the_first_length_tag(first):
    tags = [Tag(at, "note", at, "feed") for at in (0, 1, 70_000, 70_001, 99_999)]
    tags += [] if first is None else [Tag(first, "frame", 5, "feed"), Tag(first + 9, "frame", "any")]

    def build(graph, ns):
        feed = graph.feed(noise((100_000, 3), np.uint8), tags=tags)
        graph.capture(feed, ns.tagged_stream_align(3, "frame"), dtype=np.uint8)

    assert same_as_stock(build).captures[0].count == (0 if first is None else 100_000 - first)


def shaped(packet, window, phasing):
    up, down = window[: (len(window) + 1) // 2], window[len(window) // 2 :]
    if phasing:
        signs = (-1) ** np.arange(len(up))
        return np.concatenate([np.zeros(2), up * signs, packet, down * signs, np.zeros(3)])
    ends = min(len(up), len(packet) // 2)
    return np.pad(packet * np.concatenate([up[:ends], np.ones(len(packet) - 2 * ends), down[:ends]]), (2, 3))


@pytest.mark.parametrize("phasing", [False, True])
@pytest.mark.parametrize("count", [0, 1, 5001])
@pytest.mark.usefixtures("each_layout")
def test_bursts_of_any_length_are_shaped_and_gaps_are_dropped(count, phasing):
    spans = [(4, 1), (5, 2), (7, 3), (20, MIB // 4), (MIB // 4 + 21, 5003), (299_999, 1)]
    x, window, graph = noise(300_000, np.float32), noise(count, np.float32, seed=3), Graph()
    tags = [Tag(at, "frame", n) for at, n in spans] + [Tag(7, "frame", 9), Tag(30, "frame", 0), Tag(12, "gap", 0)]
    shaper = gocuda.burst_shaper_ff(window, 2, 3, phasing, "frame")
    out = graph.capture(graph.feed(x, tags=tags, pieces=[1000, 1, 77, 20_000]), shaper, dtype=np.float32)
    graph.run()
    bursts = [shaped(x[at : at + n], window, phasing) for at, n in spans]
    assert_close(out.samples, np.concatenate(bursts))
    assert out.tags == [tag._replace(source="burst_shaper") for tag in packets([len(burst) for burst in bursts])]


@pytest.mark.parametrize(
    ("length", "complaint"),
    [(0, "a length from 1 to"), (-7, "got -7"), (1 << 40, f"got {1 << 40}"), ("text", "a whole number")],
)
@pytest.mark.parametrize("name", ["burst_shaper_ff", "protocol_formatter_bb"])
def test_a_bad_length_is_a_named_fault_after_the_packets_before_it(name, length, complaint):
    if name == "burst_shaper_ff":
        block, dtype, count = gocuda.burst_shaper_ff([], 1, 1, False, "frame"), np.float32, 24
    else:
        block, dtype, count = gocuda.protocol_formatter_bb(FORMATS["crc"](), "frame"), np.uint8, 8
    graph = Graph()
    feed = graph.feed(noise(100_000, dtype), tags=[*packets([12, 8]), Tag(20, "frame", length)])
    out = graph.capture(feed, block, dtype=dtype)
    graph.run()
    (fault,) = graph.faults()
    assert fault.startswith(f'gocuda.{name}: {block.alias()}: the "frame" tag on item 20 ')
    assert complaint in fault
    assert out.count == count


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.usefixtures("each_layout")
def test_headers_are_stocks_while_lengths_and_numbers_wrap(name):
    lengths = [1, 255, 256, 4095, 4097, 20_000] + [2] * 4200

    def build(graph, ns):
        feed = graph.feed(noise(sum(lengths), np.uint8), tags=packets(lengths))
        graph.capture(feed, ns.protocol_formatter_bb(FORMATS[name](), "frame"), dtype=np.uint8)

    assert len(same_as_stock(build).captures[0].tags) == len(lengths)


def test_a_format_is_read_again_at_the_start_and_when_it_is_set():
    def build(graph, ns):
        numbered, coded = FORMATS["crc"](), FORMATS["counter"]()
        for held in numbered, coded:
            feed = graph.feed(noise(60, np.uint8), tags=packets([10] * 6), gate=20)
            graph.capture(feed, ns.protocol_formatter_bb(held, "frame"), dtype=np.uint8)
        numbered.set_header_num(0x1FFE)
        coded.set_access_code(CODE[8:32])
        graph.changes = {graph.blocks[1]: numbered, graph.blocks[4]: FORMATS["crc"]()}

    def drive(graph):
        graph.start()
        until(lambda: [capture.count for capture in graph.captures] == [8, 22])
        for block, held in graph.changes.items():
            block.set_header_format(held)
        graph.finish()

    assert [capture.count for capture in same_as_stock(build, drive=drive).captures] == [24, 38]


def link(graph, x, lengths, **options):
    """Sends packets behind their headers as bits, and captures what is found of them."""
    mux, feed = gocuda.tagged_stream_mux(1, "frame"), graph.feed(x, tags=packets(lengths), **options)
    graph.row(feed, gocuda.protocol_formatter_bb(FORMATS["default"](), "frame"), mux)
    graph.row(feed, (mux, 1))
    row = [
        gocuda.tagged_stream_align(1, "frame"),
        gocuda.repack_bits_bb(8, 1, "frame", False, gr.GR_MSB_FIRST),
        gocuda.char_to_float(),
        gocuda.add_const_ff(-0.5),
        gocuda.burst_shaper_ff([0.5] * 4, 3, 3, False, "frame"),
        gocuda.correlate_access_code_ff_ts(CODE, 0, "found"),
        gocuda.binary_slicer_fb(),
        gocuda.repack_bits_bb(1, 8, "found", False, gr.GR_MSB_FIRST),
    ]
    return graph.capture(mux, *row, dtype=np.uint8)


def test_a_lone_packet_on_a_quiet_line_crosses_a_link_at_once():
    x, graph = noise(4196, np.uint8), Graph()
    out = link(graph, x, [100, 1, 4095], gate=100)
    graph.start()
    until(lambda: out.count == 100)
    graph.finish()
    assert_close(out.samples, x)


def test_a_mebibyte_gets_a_header_with_the_low_bits_of_its_length():
    x, graph, mux = noise(MIB + 258, np.uint8), Graph(), gocuda.tagged_stream_mux(1, "frame")
    feed = graph.feed(x, tags=packets([len(x)]))
    graph.row(feed, gocuda.protocol_formatter_bb(digital.header_format_default("11110000", 0), "frame"), mux)
    graph.row(feed, (mux, 1))
    out = graph.capture(mux, dtype=np.uint8)
    graph.run()
    assert_close(out.samples, np.append([0xF0, 1, 2, 1, 2], x))


@pytest.mark.parametrize("flags", [[], slow(["wide"])])
@pytest.mark.parametrize("name", ["correlator", "shaper", "formatter"])
def test_launches_and_read_backs_do_not_grow_with_the_packets_in_a_batch(name, flags):
    def counts(packet_count):
        graph, length = Graph(), 5200 // packet_count
        x, tags = np.tile(sent((length - 96) // 8), packet_count), packets([length] * packet_count)
        block, dtype = {
            "correlator": lambda: (gocuda.correlate_access_code_bb_ts(CODE, 0, "frame"), np.uint8),
            "shaper": lambda: (gocuda.burst_shaper_ff([1, 2], 1, 1, True, "frame"), np.float32),
            "formatter": lambda: (gocuda.protocol_formatter_bb(FORMATS["crc"](), "frame"), np.uint8),
        }[name]()
        out = graph.capture(graph.feed(x.astype(dtype), tags=tags), block, dtype=dtype)
        with debug(*flags):
            graph.run()
        assert len(out.tags) == packet_count
        return graph.counted("launches"), graph.counted("read_backs")

    assert counts(50) == counts(2)
