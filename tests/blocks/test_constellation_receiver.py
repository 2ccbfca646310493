"""The constellation receiver."""

import math

import numpy as np
import pmt
import pytest
from gnuradio import blocks, digital, gocuda, gr

from harness import Graph, Tag, assert_close, call, debug, message, noise, psk, python, same_as_stock, slow, twin
from harness.loops import BAD_SAMPLES, GAINS, LOOP, STATES, serial_fraction, vs_stock, with_bad_sample, with_buffers

PORTS = [np.uint8, np.float32, np.float32, np.float32, np.complex64]
SQUARE = [complex(re, im) for re in (-3, -1, 1, 3) for im in (-3, -1, 1, 3)]
# Each with the order of its symmetry.
CONSTELLATIONS = {
    "bpsk": (digital.constellation_bpsk(), 2),
    "qpsk": (digital.constellation_qpsk(), 4),
    "8psk": (digital.constellation_8psk(), 8),
    "16qam": (digital.constellation_16qam(), 4),
    "16psk": (digital.psk_constellation(16), 16),
    "64qam": (digital.qam_constellation(64), 4),
    "triangle": (digital.constellation_calcdist(np.exp(2j * np.pi * np.arange(3) / 3).tolist(), [], 1, 1), 3),
    "lopsided": (digital.constellation_calcdist([1, 1j, -0.5 - 0.5j], [], 4, 1), 1),
    "square in an oblong grid": (digital.constellation_rect(SQUARE, [], 4, 4, 4, 1.8, 2.2), 2),
}
PAIRS = digital.constellation_calcdist([1, 1, -1, -1], [], 1, 2)
BPSK, QPSK, PSK8 = (CONSTELLATIONS[name][0] for name in ("bpsk", "qpsk", "8psk"))


def sent(constellation, count):
    """Returns random points, well above their noise, on a carrier that is a little off."""
    points = np.take(constellation.points(), noise(count, np.uint16) % constellation.arity())
    return ((points + 0.01 * noise(count, seed=1)) * np.exp(0.03j + 2e-4j * np.arange(count))).astype(np.complex64)


def receiver(constellation):
    return lambda ns: ns.constellation_receiver_cb(constellation, 0.06, -0.25, 0.25)


class WithTagsOf(gr.sync_block):
    """Gives its first input, with the tags of its second."""

    def __init__(self):
        super().__init__("with tags of", [np.uint8, np.complex64], [np.uint8])

    def work(self, inputs, outputs):
        outputs[0][:] = inputs[0]
        return len(outputs[0])


class TagsAround(gr.hier_block2):
    """Stock's receiver, with the tags led around it. It steps its loop up to each tag in sight, and then again."""

    def __init__(self, stock_block):
        super().__init__("around", stock_block.input_signature(), gr.io_signature(1, 1, 1))
        self._parts = blocks.tag_gate(gr.sizeof_gr_complex), stock_block, WithTagsOf()
        self.connect(self, *self._parts, self)
        self.connect(self, (self._parts[-1], 1))
        for name in [*vars(blocks.control_loop), "phase_error_tracking"]:
            if not name.startswith("_"):
                setattr(self, name, getattr(stock_block, name))


test_constellation_receiver = twin(
    "constellation_receiver_cb", constellation=QPSK, loop_bw=0.06, fmin=-0.25, fmax=0.3
).follows_stock(
    psk(10_007, 4),
    changes=[*GAINS, *STATES, call("phase_error_tracking", 0.5), call("set_min_freq", -0.002)],
    refuses={"loop_bw": -1, "fmin": math.nan, "constellation": PAIRS},
    gauges=["get_frequency", "get_phase"],
    like=TagsAround,
    rtol=5e-5,
    why="seams agree to 2e-5, and feedback carries rounding along",
)


def with_outputs(graph, block, x, outputs=5, **options):
    graph.row(*with_buffers(len(x) + 1, graph.feed(x, **options), block))
    return [graph.capture((block, port), dtype=PORTS[port]) for port in range(outputs)]


@pytest.mark.parametrize("name", [name if name in ("8psk", "16qam") else slow(name) for name in CONSTELLATIONS])
def test_further_outputs_are_stocks(name):
    constellation, _ = CONSTELLATIONS[name]
    graphs = Graph(), Graph()
    ours, theirs = (
        with_outputs(graph, receiver(constellation)(ns), sent(constellation, 5000))
        for graph, ns in zip(graphs, (gocuda, digital), strict=True)
    )
    for graph in graphs:
        graph.run()
    assert np.array_equal(ours[0].samples, theirs[0].samples)
    # All are angles, or of the size of a point.
    assert_close(*(np.stack([port.samples for port in ports[1:]]) for ports in (ours, theirs)), LOOP)


@pytest.mark.parametrize("outputs", [2, slow(3), slow(4)])
@pytest.mark.usefixtures("each_layout")
def test_each_connected_output_is_filled(outputs):
    x, graph, whole = psk(20_000, 4), Graph(), Graph()
    ours = with_outputs(graph, receiver(QPSK)(gocuda), x, outputs)
    theirs = with_outputs(whole, receiver(QPSK)(digital), x)
    graph.run()
    whole.run()
    for actual, expected in zip(ours, theirs[:outputs], strict=True):
        assert_close(actual.samples, expected.samples, LOOP)


@pytest.mark.parametrize("name", CONSTELLATIONS)
def test_the_symmetry_is_that_of_the_points_and_the_rule(name):
    constellation, order = CONSTELLATIONS[name]
    assert receiver(constellation)(gocuda)._get("symmetry", int) == order


@pytest.mark.parametrize("name", ["bpsk", "qpsk", slow("8psk"), slow("16psk"), slow("triangle")])
def test_across_time_it_gives_stocks_symbols(name):
    constellation, _ = CONSTELLATIONS[name]
    with debug("wide"):
        assert serial_fraction(vs_stock(receiver(constellation), sent(constellation, 100_000), dtype=np.uint8)) < 0.2


@pytest.mark.parametrize("name", ["16qam", slow("64qam"), "lopsided", slow("square in an oblong grid")])
def test_a_chunk_that_locks_falsely_is_redone(name):
    constellation, _ = CONSTELLATIONS[name]
    with debug("wide"):
        vs_stock(receiver(constellation), sent(constellation, 60_000), dtype=np.uint8)


ORDERS = [
    ("rotate_phase", pmt.from_double(math.pi / 2)),
    ("set_constellation", BPSK.as_pmt()),
    ("rotate_phase", pmt.from_double(-3.0)),
    ("set_constellation", PSK8.as_pmt()),
    ("rotate_phase", pmt.from_double(-3.0)),
    ("set_constellation", QPSK.as_pmt()),
]


@pytest.mark.parametrize(("port", "content"), ORDERS[:2], ids=lambda it: it if isinstance(it, str) else "")
def test_a_message_does_what_it_does_in_stock(port, content):
    def build(graph, ns):
        block = receiver(QPSK)(ns)
        message(port, content)(block)
        graph.capture(graph.feed(psk(3000, 2)), block, dtype=np.uint8)

    same_as_stock(build)


@pytest.mark.usefixtures("each_layout")
def test_tags_act_as_messages_at_their_items():
    # Two opposite points lock to each of these constellations.
    length, theirs, expected = 5003, receiver(QPSK)(digital), []
    x = psk(length * (len(ORDERS) + 1), 2)
    for k, part in enumerate(np.split(x, len(ORDERS) + 1)):
        if k > 0:
            message(*ORDERS[k - 1])(theirs)
        graph = Graph()
        expected.append(graph.capture(graph.feed(part), theirs, dtype=np.uint8))
        graph.run()
    graph, tags = Graph(), [Tag(length * (k + 1), *order) for k, order in enumerate(ORDERS)]
    (out,) = with_outputs(graph, receiver(QPSK)(gocuda), x, 1, tags=tags)
    graph.run()
    assert np.array_equal(out.samples, np.concatenate([capture.samples for capture in expected]))
    assert [tag[:2] for tag in out.tags] == [tag[:2] for tag in tags]


def test_no_chunk_is_turned_by_a_symmetry_that_has_ended():
    # The loop is wide, so that the shortest warm-up is enough. A chunk may lock a quarter turn away only under QPSK.
    x, found = psk(60_000, 2, offset=0.01), []
    tags = [Tag(5003 * k, "set_constellation", (QPSK, BPSK)[k % 2].as_pmt()) for k in range(1, 12)]
    for flags in [], ["wide"]:
        with debug(*flags):
            graph = Graph()
            found += with_outputs(graph, gocuda.constellation_receiver_cb(QPSK, 0.2, -1, 1), x, 1, tags=tags)
            graph.run()
    assert serial_fraction(graph) < 0.5
    assert np.array_equal(found[1].samples, found[0].samples)


@pytest.mark.slow
def test_a_message_that_it_cannot_follow_is_logged():
    logged = python("""
        import pmt
        from gnuradio import digital
        block = gocuda.constellation_receiver_cb(digital.constellation_bpsk(), 0.1, -1, 1)
        pairs = digital.constellation_calcdist([1, 1, -1, -1], [], 1, 2)
        for content in pmt.to_pmt([1.0] * 20), pairs.as_pmt():
            block.to_basic_block()._post(pmt.intern("set_constellation"), content)
        top, sink = gr.top_block(), blocks.vector_sink_b()
        top.connect(blocks.vector_source_c([1, -1]), block, sink)
        top.run()
        print("symbols", sink.data())
    """)
    assert "on port set_constellation" in logged
    assert "constellation must have one dimension, got 2" in logged
    assert "symbols [1, 0]" in logged


@pytest.mark.parametrize("bad_sample", [0, *BAD_SAMPLES])
@pytest.mark.usefixtures("each_layout")
def test_it_stays_locked_through_what_is_no_signal(bad_sample):
    x = psk(20_000, 4)
    y, clean = (with_bad_sample(receiver(QPSK), x, sample, dtype=np.uint8) for sample in (bad_sample, x[9000]))
    assert np.array_equal(y[9001:], clean[9001:])
