"""Runs a design as a flowgraph, compares its streams with the expected ones, and shrinks one that fails."""

import itertools
import math
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from gnuradio import gocuda, gr
from gnuradio.gocuda import stock

from . import block_pool
from .bounds import assert_within
from .case_graph import takes_packets
from .compare import Tolerance, assert_close
from .graph import Graph
from .harmless_calls import calling_meanwhile, harmless_calls
from .modes import debug
from .random_designs import unsigned

# In seconds: how long a flowgraph may stall, the same once its kernels are compiled, and how long `shrink` may take.
WATCHDOG, BRIEF_WATCHDOG, SHRINKING = 30, 4, 120
# The values of corr_est's tags are computed from samples, and so agree to rounding, as in that block's own test.
ESTIMATES = {"corr_start", "corr_est", "phase_est", "time_est"}


class _Wrapped(gr.hier_block2):
    def __init__(self, block, case):
        sides = (block.input_signature(), case.inputs), (block.output_signature(), case.outputs)
        signatures = [gr.io_signaturev(n, n, [*map(side.sizeof_stream_item, range(n))] or [0]) for side, n in sides]
        super().__init__("wrapped", *signatures)
        self.block = block
        for port in range(case.inputs):
            self.connect((self, port), (block, port))
        for port in range(case.outputs):
            self.connect((block, port), (self, port))


class _Captured:
    """The end of a stream that a capture reads."""

    def __init__(self, stream, capture):
        self.stream, self.capture, self.due = stream, capture, len(stream.rows)

    def count(self):
        return self.capture.count

    def compare(self):
        _assert_rows(self.capture.samples, self.stream)
        tags, expected = unsigned(self.capture.tags), [tag for tag in self.stream.tags if tag.offset < self.due]
        for tag, due in itertools.zip_longest(tags, expected):
            if tag and due and due.key in ESTIMATES:
                due = due._replace(value=pytest.approx(due.value, rel=1e-5, abs=1e-5))
            assert tag == due, f"got {tag}, expected {due}"


class _Sunk:
    """The end of the streams that a twin reads, and shows in a file or as a level, or not at all."""

    def __init__(self, streams, block, arguments, filename):
        self.stream, self.block, self.arguments, self.filename = streams[0], block, arguments, filename
        self.ports, self.due = range(len(streams)), min(len(stream.rows) for stream in streams)

    def count(self):
        return min(map(self.block.nitems_read, self.ports))

    def compare(self):
        assert self.count() == self.due
        if self.filename:
            _assert_rows(np.fromfile(self.filename, self.stream.rows.dtype), self.stream)
        elif hasattr(self.block, "unmuted"):
            self._compare_power()
        elif hasattr(self.block, "level"):
            _assert_rows(np.array(self.block.level(), self.stream.rows.dtype), self.stream, -1)

    def _compare_power(self):
        """A sample's error changes its power by up to twice its size times as much."""
        size, alpha = np.abs(self.stream.rows[::-1, 0]).astype(float), self.arguments["alpha"]
        error = 0 if self.stream.exact else self.stream.bound()[::-1, 0]
        weights = alpha * (1 - alpha) ** np.arange(len(size))
        tolerance = Tolerance(1e-6, np.nan_to_num(weights @ (error * (2 * size + error))), "its input has errors")
        assert_close([self.block.level()], [weights @ size**2], tolerance)


def _assert_rows(samples, stream, first=0):
    samples = samples.reshape(-1, stream.rows.shape[1])
    if stream.exact:
        assert_close(samples, stream.rows[first:], Tolerance(rtol=0))
    else:
        assert_within(samples, stream.rows[first:], stream.bound()[first:])


def _build(graph, made, twins):
    """Returns the ends of the flowgraph, each with its node, and the harmless calls to make while it runs."""
    ports, ends, calls, watched = {}, {}, [], made.watched()
    for number, node in enumerate(made.nodes):
        case = node.case
        file = {"filename": str(Path(block_pool.folder().name, str(number)))} if case.name == "file_sink" else {}
        block = case.make(stock.namespace) if node.device == "stock" else case.make(twins, device=node.device, **file)
        # Stock waits for ever for room for a packet that is longer than its cap.
        if node.call and hasattr(block, "output_multiple") and not (node.device == "stock" and takes_packets(case)):
            block.set_max_noutput_items(node.call * block.output_multiple())
        if made.meddled and node.device != "stock":
            calls += harmless_calls(block, case).values()
        if not case.outputs:
            ends[_Sunk(node.inputs, block, case.arguments, file.get("filename"))] = node
        block = _Wrapped(block, case) if node.hier else block
        for port, stream in enumerate(node.inputs):
            if stream not in ports:
                gate = math.inf if stream.ends else len(stream.rows)
                ports[stream] = graph.feed(stream.rows, tags=stream.tags, gate=gate, pieces=made.pieces)
            graph.row(ports[stream], (block, port))
        for port, stream in enumerate(node.outputs):
            ports[stream] = block, port
            if stream in watched:
                ends[_Captured(stream, graph.capture((block, port), dtype=stream.rows.dtype.type))] = node
    return ends, calls


def _await(graph, ends, watchdog):
    """Waits for every item that is due, until nothing has moved for too long."""
    progress, since = None, time.monotonic()
    while any(end.count() < end.due for end in ends):
        if progress != (progress := [graph.counted("compiles"), *(end.count() for end in ends)]):
            since = time.monotonic()
        if time.monotonic() - since > watchdog or gocuda.errors()[graph.errors_before :]:
            return
        time.sleep(0.01)
    if all(feed.gate == math.inf for feed in graph.feeds):
        graph.wait()


def failure(made, twins=gocuda, watchdog=WATCHDOG):
    """Runs a design, and returns what is wrong with its counts, samples or tags, if anything is."""
    graph, place = Graph(), "the flowgraph"
    ends, calls = _build(graph, made, twins)
    try:
        serial = any(block_pool.times_symbols(node.case) for node in made.nodes)
        with debug(*made.flags, *["serial"] * serial), calling_meanwhile(calls):
            graph.start()
            _await(graph, ends, watchdog)
        graph.stop().release()
        assert gocuda.errors()[graph.errors_before :] == []
        for end, node in ends.items():
            place = f"after {node.case.name}"
            end.compare()
    except (AssertionError, pytest.fail.Exception) as complaint:
        return f"{place}: {complaint}"
    return None


def shrink(made, twins=gocuda):
    """Drops each block of a failing design that the failure does not need. A feed takes the place of its outputs."""
    deadline = time.monotonic() + SHRINKING
    # A source's head can go only after the source.
    for node in sorted(made.nodes[::-1], key=lambda node: node.case.name == "head"):
        smaller = replace(made, nodes=[other for other in made.nodes if other is not node])
        if time.monotonic() < deadline and smaller.determined() and smaller.nodes:
            made = smaller if failure(smaller, twins, BRIEF_WATCHDOG) else made
    return made
