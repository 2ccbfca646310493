"""Seeded flowgraphs of twins and stock blocks, and what stock says that they must give.

Each stream is worked out by running its block alone, from stock, on whole arrays. The flowgraph's feeds never end,
since in GNU Radio one finished reader cuts its siblings short.
"""

import random
import re
import time
from dataclasses import dataclass, field

import numpy as np
from gnuradio import gocuda, gr
from gnuradio.gocuda import stock

from . import catalogue
from .compare import Tolerance, assert_close
from .ends import Tag
from .graph import Graph
from .modes import debug
from .signals import noise, resolve

# These end their stream by themselves, or their stock block drops a tail or is right only on the input of its own test.
LEFT_OUT = re.compile(
    r"divide_[is]|head|stream_mux|clock_|symbol_sync|linear_eq|.*ccsds|.*scrambler|.*puncture|multiply_by_tag"
)
# Stock's blocks of these names let items out before their tags, or give a tail only at the end of the stream.
ONLY_AS_TWINS = re.compile(r"deinterleave|interleave$|selector|.*pack|pfb_|pwr_squelch|keep_m|logpwrfft|delay")
LONGEST, UNEVEN = 120_000, 100
WATCHDOG = 30


@dataclass(eq=False)
class Stream:
    """Items as rows, and the same after the rounding errors that the blocks before them may make."""

    rows: np.ndarray
    tags: list
    disturbed: np.ndarray

    @property
    def exact(self):
        return self.disturbed is self.rows


@dataclass(eq=False)
class Node:
    case: object
    inputs: list
    outputs: list
    device: str | None  # "stock", or a twin's
    call: int | None
    hier: bool
    tapped: bool

    def __repr__(self):
        streams = [" ".join(f"{id(stream) % 9973}" for stream in side) for side in (self.inputs, self.outputs)]
        return f"{streams[0]} > {self.case.name} {self.device, self.call, self.hier, self.tapped} > {streams[1]}"


@dataclass
class Design:
    nodes: list = field(default_factory=list)
    flags: list = field(default_factory=list)
    pieces: list | None = None


def design(seed, devices=(None, None, None, None, None, "stock", "cpu:1")):
    """Returns a flowgraph of 2 to 30 blocks."""
    chance = random.Random(seed)
    made = Design([], chance.choice([[], [], [], ["wide"], ["nofuse"]]), chance.choice([None, [1, 700, 3, 4099]]))
    families = [family for family in catalogue.cases() if _usable(family[0])]
    streams, size = [], round(2 * 15 ** chance.random())
    while len(made.nodes) < size:
        case = chance.choice(chance.choice(families))
        inputs = _inputs(chance, case, streams)
        if outputs := inputs and _outputs(case, inputs):
            device = chance.choice(devices)
            device = None if device == "stock" and ONLY_AS_TWINS.match(case.name) else device
            call, hier, tapped = chance.choice([None, None, 61, 1000]), chance.random() < 0.1, chance.random() < 0.15
            made.nodes.append(Node(case, inputs, outputs, device, call, hier, tapped))
            streams += [stream for stream in inputs + outputs if stream not in streams]
    return made


def _usable(case):
    left_out = case.like or LEFT_OUT.match(case.name) or case.arguments.get("oversample_rate", 1) != 1
    return case.inputs and case.outputs and not left_out


def _inputs(chance, case, streams):
    """Takes streams that there are, the latest most often, or now and then fresh ones."""
    dtype, signature = np.dtype(case.types.input), case.make(stock.namespace).input_signature()
    width = signature.sizeof_stream_item(0) // dtype.itemsize
    if streams and (case.signal is not None or chance.random() < 0.97) and chance.random() < 0.97:
        # A decision on a rounded number may go either way.
        decides = np.dtype(case.types.output).kind in "iu" or case.name.startswith(("agc", "feedforward"))
        fit = [s for s in streams if (s.rows.dtype, s.rows.shape[1]) == (dtype, width) and (s.exact or not decides)]
        if not fit or case.signal is not None:
            return None
        first = chance.choice(fit[-2:] if chance.random() < 0.6 else fit)
        alike = [stream for stream in fit if abs(len(stream.rows) - len(first.rows)) < UNEVEN / width]
        return [first, *chance.choices(alike, k=case.inputs - 1)]
    count = max(chance.choice([300, 5000, 20_000]) // width, 67)
    return [_fresh(chance, case, count, width) for _ in range(case.inputs)]


def _fresh(chance, case, count, width):
    if case.signal is None:
        rows = noise((count, width), case.types.input, seed=chance.randrange(1 << 30))
    else:
        rows = np.asarray(resolve(case.signal, case.types), case.types.input).reshape(-1, width)
    offsets = [0, *chance.sample(range(len(rows)), min(len(rows), 4))]
    return Stream(rows, [Tag(offset, "mark", chance.randrange(1000)) for offset in sorted(offsets)], rows)


def _alone(case, arrays, tags):
    graph, block = Graph(late_tags=True), case.make(stock.namespace)
    count = min(map(len, arrays))
    for port, (rows, marks) in enumerate(zip(arrays, tags, strict=True)):
        graph.row(graph.feed(rows[:count], tags=marks), (block, port))
    for port in range(case.outputs):
        graph.capture((block, port), dtype=case.types.output)
    graph.run().stop()
    return [(c.samples.reshape(c.count, -1) if c.count else c.samples, _unsigned(c.tags)) for c in graph.captures]


def _unsigned(tags):
    return sorted((tag._replace(source=False) for tag in tags), key=lambda tag: (tag.offset, repr(tag)))


def _outputs(case, inputs):
    """Returns what stock gives, or None if that is too little, too much, or too sensitive to rounding."""
    tags, outputs = [stream.tags for stream in inputs], []
    true = _alone(case, [stream.rows for stream in inputs], tags)
    exact = all(stream.exact for stream in inputs)
    near = true if exact else _alone(case, [stream.disturbed for stream in inputs], tags)
    for (rows, marks), (disturbed, other_marks) in zip(true, near, strict=True):
        if (
            not 30 < len(rows) < LONGEST / rows.shape[-1]
            or len(marks) > 2000
            or (len(disturbed), other_marks) != (len(rows), marks)
        ):
            return None
        if rows.dtype.kind in "fc":
            with np.errstate(all="ignore"):
                bound = case.tolerance.bound(rows, exact=False)
                disturbed = disturbed + (bound * np.sign(noise(rows.shape, np.float32))).astype(rows.dtype)
                if not np.abs(disturbed - rows).max() < 5e-3 * np.abs(rows).max() < 1e12:
                    return None
        elif case.tolerance.atol or not exact:
            return None
        outputs.append(Stream(rows, marks, disturbed))
    return outputs


class _Wrapped(gr.hier_block2):
    def __init__(self, block, case):
        sides = (block.input_signature(), case.inputs), (block.output_signature(), case.outputs)
        signatures = [gr.io_signaturev(n, n, [side.sizeof_stream_item(k) for k in range(n)]) for side, n in sides]
        super().__init__("wrapped", *signatures)
        self.block = block
        for port in range(case.inputs):
            self.connect((self, port), (block, port))
        for port in range(case.outputs):
            self.connect((block, port), (self, port))


def check(made, twins=gocuda):
    """Runs a design, and raises AssertionError unless its counts, samples and tags are stock's."""
    graph, ports, watched = Graph(), {}, []
    read = [stream for node in made.nodes for stream in node.inputs]
    for node in made.nodes:
        block = node.case.make(stock.namespace) if node.device == "stock" else node.case.make(twins, device=node.device)
        if node.call and not isinstance(block, gr.hier_block2):
            block.set_max_noutput_items(node.call * block.output_multiple())
        block = _Wrapped(block, node.case) if node.hier else block
        for port, stream in enumerate(node.inputs):
            if stream not in ports:
                ports[stream] = graph.feed(stream.rows, tags=stream.tags, gate=len(stream.rows), pieces=made.pieces)
            graph.row(ports[stream], (block, port))
        for port, stream in enumerate(node.outputs):
            ports[stream] = block, port
            if node.tapped or stream not in read:
                watched.append((node, stream, graph.capture((block, port), dtype=stream.rows.dtype.type)))
    with debug(*made.flags):
        graph.start()
        _await(graph, watched)
    graph.stop()
    assert gocuda.errors()[graph.errors_before :] == []
    for node, stream, capture in watched:
        try:
            error = 0 if stream.exact else 4 * float(np.abs(stream.disturbed - stream.rows).max())
            tolerance = Tolerance(0, error, "the errors of the blocks before it, carried through")
            assert_close(capture.samples.reshape(-1, stream.rows.shape[1]), stream.rows, tolerance)
            assert _unsigned(capture.tags) == [tag for tag in stream.tags if tag.offset < len(stream.rows)]
        except AssertionError as failure:
            raise AssertionError(f"after {node}: {failure}") from None


def _await(graph, watched):
    """Waits for every item that is due, until nothing has moved for too long."""
    counts, since = None, time.monotonic()
    while any(capture.count < len(stream.rows) for _, stream, capture in watched):
        if counts != (counts := [capture.count for _, _, capture in watched]):
            since = time.monotonic()
        if time.monotonic() - since > WATCHDOG or gocuda.errors()[graph.errors_before :]:
            return
        time.sleep(0.002)


def failure(made, twins=gocuda):
    try:
        check(made, twins)
    except AssertionError as error:
        return str(error)
    return None


def shrink(made, twins=gocuda):
    """Drops each block of a failing design that the failure does not need. A feed takes the place of its outputs."""
    for node in made.nodes[::-1]:
        smaller = Design([other for other in made.nodes if other is not node], made.flags, made.pieces)
        if smaller.nodes and failure(smaller, twins):
            made = smaller
    return made
