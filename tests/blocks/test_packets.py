"""The twins that obey the tags of packets, and those that find packets and tag them."""

import numpy as np
import pmt
import pytest
from gnuradio import digital, gocuda, gr

from harness import Graph, Tag, assert_close, call, noise, same_as_stock, twin

PIECES = [1, 2, 700, 3, 64, 1021]


def at_once(graph, items, **options):
    """Returns a feed whose first call gives all."""
    feed = graph.feed(items, **options)
    feed.set_min_output_buffer(0, 2 * len(items) + 2)
    return feed


def lengths_as_tags(lengths, key="length"):
    return [Tag(int(at), key, int(length)) for at, length in zip(np.cumsum([0, *lengths]), lengths, strict=False)]


test_multiply_by_tag_value = twin("multiply_by_tag_value_cc", tag_name="input 0", vlen=3).follows_stock(
    refuses={"vlen": 0}
)


@pytest.mark.usefixtures("each_layout")
def test_one_launch_scales_many_packets_of_unequal_length():
    starts = np.cumsum(np.random.default_rng(0).integers(1, 40, 300))
    tags = [Tag(int(at), "gain", [complex(k, -1), k / 2, k][k % 3]) for k, at in enumerate(starts)]
    tags.append(Tag(1000, "gain", "no number"))

    def build(graph, ns):
        graph.capture(at_once(graph, noise(7000), tags=tags), ns.multiply_by_tag_value_cc("gain"))

    graph = same_as_stock(build)
    assert graph.counted("launches") <= 3
    assert graph.blocks[1].k() == tags[-2].value


@pytest.mark.parametrize("made_by_twin", [0, 1])
def test_of_two_factors_that_meet_on_an_item_the_later_inputs_holds(made_by_twin):
    def build(graph, ns):
        add = ns.add_cc()
        for port in range(2):
            scale = [ns.tagged_stream_multiply_length(8, "gain", 2)] if port == made_by_twin else []
            graph.row(graph.feed(noise(900, seed=port), tags=[Tag(222, "gain", 5 - 2 * port)]), *scale, (add, port))
        graph.capture(add, ns.multiply_by_tag_value_cc("gain"))

    assert same_as_stock(build).blocks[-2].k() == [3, 6][made_by_twin]


test_correlate_access_code_tag = twin(
    "correlate_access_code_tag_??", access_code="1011001110001", threshold=2, tag_name="sync"
).follows_stock(
    changes=[call("set_access_code", "0001101"), call("set_threshold", 3), call("set_tagname", "other")],
    refuses={"access_code": "1" * 65, "threshold": -1},
)


@pytest.mark.parametrize("bits", [1, 8, 9, 63, 64])
def test_access_codes_of_each_length_from_the_first_item_on(bits):
    code = noise(bits, np.uint8) & 1
    x = np.concatenate([code, noise(500, np.uint8, seed=1), code, code ^ (np.arange(bits) == 0), [0]]).astype(np.uint8)

    def build(graph, ns):
        finder = ns.correlate_access_code_tag_bb("".join(map(str, code)), int(bits > 9), "sync")
        graph.capture(graph.feed(x, pieces=PIECES), finder, dtype=np.uint8)

    assert same_as_stock(build).captures[0].tags[0].offset == bits


def test_an_access_code_that_is_too_long_is_not_taken():
    assert gocuda.correlate_access_code_tag_bb("1", 0, "sync").set_access_code("1" * 65) is False


@pytest.mark.usefixtures("each_layout")
def test_only_the_access_codes_come_back():
    x, code, graph = noise(200_000, np.uint8) & 1, noise(48, np.uint8, seed=1) & 1, Graph()
    places = range(1000, len(x), 9973)
    for at in places:
        x[at - len(code) : at] = code
    finder = gocuda.correlate_access_code_tag_bb("".join(map(str, code)), 0, "sync")
    graph.row(graph.feed(x), finder, gocuda.null_sink(1))
    graph.run()
    assert (graph.counted("bytes_down"), graph.counted("bytes_found")) == (0, 12 * len(places))


class Signed(gr.sync_block):
    """Passes samples on, and the tags that have a source."""

    def __init__(self):
        super().__init__("signed", [np.complex64], [np.complex64])
        self.set_tag_propagation_policy(gr.TPP_DONT)

    def work(self, inputs, outputs):
        outputs[0][:] = inputs[0]
        for tag in self.get_tags_in_window(0, 0, len(inputs[0])):
            if pmt.is_symbol(tag.srcid):
                self.add_item_tag(0, tag)
        return len(inputs[0])


class TaggingOnce(gr.hier_block2):
    """Stock's prefixer, without the second copy that it makes of each tag."""

    def __init__(self, prefixer):
        super().__init__("once", prefixer.input_signature(), prefixer.output_signature())
        self._parts = prefixer, Signed()
        self.connect(self, *self._parts, self)


test_prefixer = twin("ofdm_cyclic_prefixer", input_size=64, output_size=80).follows_stock(
    types="c", like=TaggingOnce, refuses={"input_size": 0, "output_size": 63, "rolloff_len": 17}
)
test_prefixer_with_rolloff = twin("ofdm_cyclic_prefixer", input_size=20, output_size=[7], rolloff_len=5).follows_stock(
    types="c", like=TaggingOnce, refuses={"output_size": [21]}
)


@pytest.mark.parametrize("rolloff", [0, 1, 4])
def test_prefixes_take_turns_through_a_restart_and_tags_go_to_their_symbols(rolloff):
    x, prefixes, graphs = noise((101, 16)), [9, 4, 16, 5, 5], (Graph(), Graph())
    for graph, ns in zip(graphs, (gocuda, digital), strict=True):
        feed = graph.feed(x, tags=[Tag(k, "symbol", k, "feed") for k in range(101)], pieces=[1, 7, 30])
        graph.capture(feed, ns.ofdm_cyclic_prefixer(16, prefixes, rolloff))
        graph.run().run_again()
    ours, theirs = (graph.captures[0] for graph in graphs)
    assert_close(ours.samples, theirs.samples)
    starts = np.cumsum([0, *(16 + np.resize(prefixes, 201))])
    assert ours.tags == [Tag(at, "symbol", k % 101, "feed") for k, at in enumerate(starts)]


@pytest.mark.parametrize(("prefixes", "rolloff"), [(20, 0), (20, 4), ([5, 3, 8], 3), ([16, 16], 0)])
@pytest.mark.parametrize("pieces", [None, [1, 2, 30, 5]])
@pytest.mark.usefixtures("each_layout")
def test_one_launch_prefixes_many_packets_of_unequal_length(prefixes, rolloff, pieces):
    lengths = np.random.default_rng(0).integers(1, 6, 100)
    tags = lengths_as_tags(lengths)
    tags += [Tag(tag.offset + (tag.value - 1) * (prefixes == 20), "note", 1) for tag in tags]

    def build(graph, ns):
        # The last packet lacks a symbol.
        feed = at_once(
            graph, noise((lengths.sum() + 2, 16)), tags=[*tags, Tag(lengths.sum(), "length", 3)], pieces=pieces
        )
        graph.capture(feed, ns.ofdm_cyclic_prefixer(16, prefixes, rolloff, "length"))

    graph = same_as_stock(build)
    assert len(graph.captures[0].tags) == 200
    assert pieces or graph.counted("launches") <= 3
