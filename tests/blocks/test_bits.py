"""The twins that regroup bits."""

import numpy as np
import pytest
from gnuradio import blocks, gocuda, gr

from harness import Graph, Tag, assert_close, noise, same_as_stock, slow, through, twin, until

MSB, LSB = gr.GR_MSB_FIRST, gr.GR_LSB_FIRST


def in_whole_items(stock_block):
    """If a call of stock's ends inside an input item, that item's tags come after their outputs have left."""
    stock_block.set_output_multiple(int(stock_block.relative_rate()))
    return stock_block


test_pack_k_bits = twin("pack_k_bits_bb", k=5).follows_stock(items=10_005, refuses={"k": 0})
test_pack_too_many_bits = twin("pack_k_bits_bb", k=11).follows_stock(items=11_000, brief=True)
test_unpack_k_bits = twin("unpack_k_bits_bb", k=5).follows_stock(refuses={"k": 0})
test_unpack_too_many_bits = twin("unpack_k_bits_bb", k=11).follows_stock(brief=True)
test_packed_to_unpacked = twin("packed_to_unpacked_??", bits_per_chunk=2, endianness=LSB).follows_stock(
    inputs=2, outputs=2, refuses={"bits_per_chunk": 33, "endianness": 2}, like=in_whole_items
)
test_repack_bits = twin("repack_bits_bb", k=6, l=2).follows_stock(refuses={"k": 9, "l": 0})
test_unpacked_to_packed = twin("unpacked_to_packed_??", bits_per_chunk=4, endianness=LSB).follows_stock(
    inputs=2, outputs=2, items=10_000
)


def bits_of(x, count):
    """Returns the lowest bits of each byte, the lowest first."""
    return np.unpackbits(x[:, None], axis=1, count=count, bitorder="little").ravel()


def bytes_of(bits, count):
    """Undoes bits_of, for as many whole bytes as there are."""
    return np.packbits(bits[: len(bits) // count * count].reshape(-1, count), axis=1, bitorder="little").ravel()


def packets(lengths):
    """Returns the length tags of packets that follow each other."""
    return [Tag(int(end - length), "length", length) for length, end in zip(lengths, np.cumsum(lengths), strict=True)]


@pytest.mark.parametrize("endianness", [MSB, LSB])
@pytest.mark.parametrize("family", ["packed_to_unpacked", "unpacked_to_packed"])
@pytest.mark.parametrize(
    ("suffix", "dtype", "bits"),
    [
        ("bb", np.uint8, 3),
        ("ii", np.int32, 31),
        slow("bb", np.uint8, 1),
        slow("ss", np.int16, 11),
        slow("ii", np.int32, 5),
    ],
)
def test_chunks_straddle_items_as_in_stock(family, suffix, dtype, bits, endianness):
    x, graph, offsets = noise(10_007, dtype), Graph(), [0, 1, 2, 3, 500, 9000]
    ours, theirs = (getattr(module, f"{family}_{suffix}")(bits, endianness) for module in (gocuda, blocks))
    feed = graph.feed(x, tags=[Tag(offset, "key", 1) for offset in offsets], pieces=[1, 2, 3, 1021])
    out = graph.capture(feed, ours, dtype=dtype)
    graph.run()
    assert_close(out.samples, through(x, theirs, dtype=dtype))
    assert [tag.offset for tag in out.tags] == [int(offset * theirs.relative_rate() + 0.5) for offset in offsets]


@pytest.mark.parametrize("endianness", [MSB, LSB])
def test_repack_bits_between_all_sizes(endianness):
    x = noise(1001, np.uint8)
    for k, l in np.ndindex(8, 8):
        rows = (module.repack_bits_bb(k + 1, l + 1, endianness=endianness) for module in (gocuda, blocks))
        assert_close(*(through(x, block, dtype=np.uint8) for block in rows))


@pytest.mark.parametrize(("k", "after"), [(5, (5, 3)), (5, (5, 8)), (3, (7, 2))])
def test_repack_bits_loses_no_bit_at_a_change(k, after):
    # At the change, 1001 bytes have filled some outputs of 3 bits, and have begun another if k is 5.
    x, graph, block = noise(3000, np.uint8), Graph(), gocuda.repack_bits_bb(k, 3)
    feed = graph.feed(x, gate=1001, tags=[Tag(2001, "key", 1)])
    out = graph.capture(feed, gocuda.not_bb(), block, dtype=np.uint8)
    graph.start()
    given = 1001 * k // 3
    until(lambda: out.count == given)
    block.set_k_and_l(*after)
    graph.finish()
    bits = np.concatenate([bits_of(~x[:1001], k), bits_of(~x[1001:], after[0])])
    assert_close(out.samples, np.concatenate([bytes_of(bits[: 3 * given], 3), bytes_of(bits[3 * given :], after[1])]))
    assert [tag.offset for tag in out.tags] == [given + int((1001 * k - 3 * given + 1000 * after[0]) / after[1] + 0.5)]


@pytest.mark.parametrize("endianness", [MSB, LSB])
@pytest.mark.parametrize(("k", "l", "aligned"), [(8, 3, False), (3, 8, False), (1, 8, True)])
def test_packets_are_those_of_stock(k, l, aligned, endianness):
    # With align_output, stock starts a packet at its first bit only if k is 1. The last packet is cut short.
    lengths = [100, 1, 7, 8, 9, 3001, 2, 64] * 3

    def build(graph, namespace):
        feed = graph.feed(noise(sum(lengths) - 1, np.uint8), tags=packets(lengths), pieces=[1, 5, 300, 4099])
        graph.capture(feed, namespace.repack_bits_bb(k, l, "length", aligned, endianness), dtype=np.uint8)

    same_as_stock(build)


def test_packets_come_back_whole_with_their_tags():
    lengths = [2, 1, 300_001, 5, 4] * 2
    marks = [Tag(tag.offset + tag.value - 1, "last", 1) for tag in packets(lengths)]
    x, graph = noise(sum(lengths), np.uint8), Graph()
    there, back = gocuda.repack_bits_bb(8, 3, "length"), gocuda.repack_bits_bb(3, 8, "length", True)
    out = graph.capture(graph.feed(x, tags=packets(lengths) + marks), there, back, dtype=np.uint8)
    graph.run().run_again()
    assert_close(out.samples, np.tile(x, 2))
    assert [tag for tag in out.tags if tag.key == "length"] == packets(lengths * 2)
    assert [tag for tag in out.tags if tag.key == "last"][: len(marks)] == marks


def test_new_sizes_hold_for_the_packets_that_have_yet_to_arrive_in_full():
    x, graph, block = noise(30, np.uint8), Graph(), gocuda.repack_bits_bb(8, 4, "length")
    out = graph.capture(graph.feed(x, tags=packets([10, 10, 10]), gate=15), block, dtype=np.uint8)
    graph.start()
    until(lambda: block.nitems_read(0) == 15)
    block.set_k_and_l(4, 8)
    graph.finish()
    assert_close(out.samples, np.concatenate([bytes_of(bits_of(x[:10], 8), 4), bytes_of(bits_of(x[10:], 4), 8)]))
    assert out.tags == packets([20, 5, 5])
