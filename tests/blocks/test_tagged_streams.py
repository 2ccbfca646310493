"""What all twins of tagged streams share, and the simplest of them: tagged_stream_mux and crc32."""

import zlib

import numpy as np
import pytest
from gnuradio import blocks, fec, gocuda

from harness import Graph, Tag, assert_close, debug, noise, same_as_stock, slow, twin, until

MIB = 1 << 20


def packets(lengths, key="frame"):
    return [Tag(int(at), key, int(length)) for at, length in zip(np.cumsum([0, *lengths]), lengths, strict=False)]


def with_crc(x, lengths):
    pieces = np.split(x, np.cumsum(lengths)[:-1])
    return np.frombuffer(b"".join(p.tobytes() + zlib.crc32(p).to_bytes(4, "little") for p in pieces), np.uint8)


test_mux = twin("tagged_stream_mux", itemsize=8, lengthtagname="frame", tag_preserve_head_pos=1).follows_stock(
    types="c", inputs=3, refuses={"itemsize": 0, "lengthtagname": ""}
)
test_crc = twin("crc32_bb", check=False, lengthtagname="frame").follows_stock(refuses={"lengthtagname": ""})
test_crc_of_bits = twin("crc32_bb", check=False, lengthtagname="frame", packed=False).follows_stock(brief=True)
test_repack_packets = twin("repack_bits_bb", k=8, l=8, tsb_tag_key="frame").follows_stock(brief=True)


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.usefixtures("each_layout")
def test_packets_that_fail_the_check_are_dropped_with_their_tags(packed):
    lengths, crc = [1, 100, 31, 4099, 8, 500, 7] * 4, 4 if packed else 32
    graph = Graph()
    x = noise(sum(lengths), np.uint8) & (255 if packed else 1)
    sent = graph.capture(graph.feed(x, tags=packets(lengths)), gocuda.crc32_bb(False, "frame", packed), dtype=np.uint8)
    graph.run()
    received, tags = np.append(sent.samples, np.zeros(crc, np.uint8)), packets([*(n + crc for n in lengths), crc])
    for k, tag in enumerate(tags[::3]):
        received[tag.offset + [0, tag.value - 1, tag.value // 2][k % 3]] ^= 1
    tags += [Tag(tag.offset + at, "note", at, "feed") for tag in tags[:-1] for at in (0, tag.value - 1)]

    def build(graph, ns):
        feed = graph.feed(received, tags=tags, pieces=[5000, 1, 70])
        graph.capture(feed, ns.crc32_bb(True, "frame", packed), dtype=np.uint8)

    assert len(same_as_stock(build).captures[0].tags) == 3 * 18


@pytest.mark.parametrize("lengths", [[1] * 3000, [MIB, 1, MIB - 1, 70_001]], ids=["a byte", "a MiB"])
@pytest.mark.usefixtures("each_layout")
def test_packets_of_any_length_go_through_branches_that_meet_again(lengths):
    x, graph, mux = noise(sum(lengths), np.uint8), Graph(), gocuda.tagged_stream_mux(1, "frame")
    signed = graph.row(graph.feed(x, tags=packets(lengths)), gocuda.crc32_bb(False, "frame"))
    there, back = gocuda.repack_bits_bb(8, 3, "frame"), gocuda.repack_bits_bb(3, 8, "frame", True)
    graph.row(signed, there, back, gocuda.crc32_bb(True, "frame"), (mux, 1))
    out = graph.capture(signed, mux, dtype=np.uint8)
    graph.run()
    pieces = np.split(x, np.cumsum(lengths)[:-1])
    assert_close(out.samples, np.concatenate([part for p in pieces for part in (with_crc(p, [len(p)]), p)]))
    assert out.tags == packets([2 * n + 4 for n in lengths])


def code():
    return gocuda.cc_decoder.make(80, 7, 2, [79, 109], 0, -1, fec.CC_TRUNCATED)


READERS = {
    "crc32_bb": lambda: gocuda.crc32_bb(False, "frame"),
    "repack_bits_bb": lambda: gocuda.repack_bits_bb(8, 2, "frame"),
    "tagged_stream_mux": lambda: gocuda.tagged_stream_mux(1, "frame"),
    "tagged_decoder": lambda: gocuda.tagged_decoder(code(), 1, 1, "frame"),
    "ofdm_cyclic_prefixer": lambda: gocuda.ofdm_cyclic_prefixer(4, 5, 0, "frame"),
}


@pytest.mark.parametrize(
    ("length", "complaint"),
    [
        (None, 'item 20 of input 0 should begin a packet, but has no "frame" tag'),
        (0, "must hold a length from 1 to"),
        (-7, "got -7"),
        (1 << 40, f"got {1 << 40}"),
        (2.5, "must hold a whole number"),
        ("text", 'the "frame" tag on item 20 of input 0 must hold a whole number'),
    ],
)
@pytest.mark.parametrize("name", READERS)
def test_a_bad_length_is_a_named_fault_after_the_packets_before_it(name, length, complaint):
    captures = []
    for count in 20, 100_000:
        graph, block = Graph(), READERS[name]()
        x = noise((100_000, 4)) if name.startswith("ofdm") else noise(100_000, np.uint8)
        tags = packets([12, 8]) + [Tag(20, "frame", length)] * (length is not None)
        captures.append(
            graph.capture(graph.feed(x[:count], tags=tags), block, gocuda.copy(x.itemsize), dtype=x.dtype.type)
        )
        graph.run()
    (fault,) = graph.faults()
    assert fault.startswith(f"gocuda.{name}: {block.alias()}: ")
    assert complaint in fault
    assert_close(captures[1].samples, captures[0].samples)
    assert captures[1].tags == captures[0].tags != []


def test_the_last_of_several_length_tags_holds():
    def build(graph, ns):
        tags = [Tag(0, "frame", 0), Tag(0, "frame", 5), Tag(5, "frame", 9), Tag(5, "frame", 2), Tag(6, "frame", 50)]
        graph.capture(graph.feed(noise(7, np.uint8), tags=tags), ns.crc32_bb(False, "frame"), dtype=np.uint8)

    assert same_as_stock(build).captures[0].count == 15


def test_a_lone_packet_on_a_quiet_line_comes_out_at_once():
    x, graph = noise(300, np.uint8), Graph()
    feed = graph.feed(x, tags=packets([100, 200]), gate=100)
    out = graph.capture(feed, gocuda.crc32_bb(False, "frame"), gocuda.crc32_bb(True, "frame"), dtype=np.uint8)
    graph.start()
    until(lambda: out.count == 100)
    graph.finish()
    assert_close(out.samples, x)


def test_after_unlock_the_rest_of_a_packet_is_skipped():
    x, graph, block = noise(300, np.uint8), Graph(), gocuda.crc32_bb(False, "frame")
    out = graph.capture(graph.feed(x, tags=packets([100] * 3), gate=150), block, dtype=np.uint8)
    graph.start()
    until(lambda: out.count == 104 and block.nitems_read(0) == 150)
    graph.relock()
    graph.finish()
    assert_close(out.samples, with_crc(np.concatenate([x[:100], x[200:]]), [100, 100]))


@pytest.mark.parametrize("flags", [[], slow(["wide"])])
def test_launches_and_read_backs_do_not_grow_with_the_packets_in_a_batch(flags):
    def counts(length):
        x, graph = noise(6000, np.uint8), Graph()
        feed = graph.feed(x)
        feed.set_min_output_buffer(0, 2 * len(x))
        row = [
            gocuda.stream_to_tagged_stream(1, 1, length, "frame"),
            gocuda.crc32_bb(False, "frame"),
            gocuda.additive_scrambler_bb(0x8A, 0x7F, 7, 0, 8, "frame"),
            gocuda.additive_scrambler_bb(0x8A, 0x7F, 7, 0, 8, "frame"),
            gocuda.crc32_bb(True, "frame"),
        ]
        out = graph.capture(feed, *row, dtype=np.uint8)
        with debug(*flags):
            graph.run()
        assert_close(out.samples, x)
        return graph.counted("launches"), graph.counted("read_backs")

    assert counts(20) == counts(3000)


def test_a_stock_reader_gets_whole_packets():
    lengths, graph, sink = [3000, 1, 20_000, 77] * 5, Graph(), blocks.tsb_vector_sink_b(tsb_key="frame")
    x = noise(sum(lengths), np.uint8)
    graph.row(graph.feed(x, tags=packets(lengths)), gocuda.crc32_bb(False, "frame"), sink)
    graph.run()
    assert [len(packet) - 4 for packet in sink.data()] == lengths
