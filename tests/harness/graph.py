"""Flowgraphs that cannot hang a test."""

import threading
import time

import numpy as np
import pytest
from gnuradio import gocuda, gr
from gnuradio.gocuda import stock

from .compare import TIGHT, assert_same
from .feed_capture import Capture, Feed

DEADLINE = 60

_started = []
# The faults that the present test has asked for.
expected_faults = []


class Graph:
    """A top block whose every call has a deadline. One that a test leaves running is stopped when the test ends."""

    def __init__(self, late_tags=False, seconds=DEADLINE):
        self.top = gr.top_block()
        self.blocks, self.feeds, self.captures = [], [], []
        self._late_tags, self._seconds, self._before = late_tags, seconds, gocuda.stats()
        self.errors_before = len(gocuda.errors())

    def feed(self, items, **options):
        """Returns a new Feed."""
        self.feeds.append(Feed(items, **options))
        return self.feeds[-1]

    def row(self, *points):
        """Connects blocks, or (block, port) pairs, one after another, and returns the last."""
        for block, _ in map(_port, points):
            if not any(block is known for known in self.blocks):
                self.blocks.append(block)
        if len(points) > 1:
            self.top.connect(*points)
        return points[-1]

    def capture(self, *points, dtype=np.complex64, **options):
        """Connects a row, ends it in a new Capture, and returns that."""
        block, port = _port(points[-1])
        item_bytes = block.output_signature().sizeof_stream_item(port)
        self.captures.append(Capture(dtype, item_bytes, late_tags=self._late_tags, **options))
        return self.row(*points, self.captures[-1])

    def counted(self, counter):
        """Returns how far one of gocuda.stats() has risen since this flowgraph was made."""
        return gocuda.stats()[counter] - self._before[counter]

    def faults(self):
        """Returns the faults since this flowgraph was made. They then do not fail the test."""
        found = gocuda.errors()[self.errors_before :]
        expected_faults.extend(found)
        return found

    def start(self):
        _started.append(self)
        self._bounded("start")
        return self

    def wait(self):
        self._bounded("wait")
        return self

    def run(self):
        return self.start().wait()

    def finish(self):
        """Opens every gate, and waits for the end of the streams."""
        for feed in self.feeds:
            feed.open()
        return self.wait()

    def run_again(self):
        for feed in self.feeds:
            feed.rewind()
        return self.run()

    def stop(self):
        self._bounded("stop")
        return self.wait()

    def release(self):
        """Lets a flowgraph that has ended be freed before the test ends."""
        _started[:] = [graph for graph in _started if graph is not self]

    def relock(self, rewire=lambda: None):
        """Locks the flowgraph, rewires it and unlocks it."""
        self._bounded("lock")
        rewire()
        self._bounded("unlock")

    def _bounded(self, method):
        __tracebackhide__ = True
        raised = []

        def attempt():
            try:
                getattr(self.top, method)()
            except Exception as error:
                raised.append(error)

        # A thread that never ends keeps the top block alive, whose destructor would hang too.
        thread = threading.Thread(target=attempt, daemon=True)
        thread.start()
        thread.join(self._seconds)
        if thread.is_alive():
            self.release()
            threading.Thread(target=self.top.stop, daemon=True).start()
            counts = [feed.sent for feed in self.feeds], [capture.count for capture in self.captures]
            pytest.fail("{}() hung, with {} items sent and {} received".format(method, *counts))
        if raised:
            raise raised[0]


def _port(point):
    return point if isinstance(point, tuple) else (point, 0)


def end_all():
    """Stops and releases every flowgraph that was started."""
    while _started:
        _started.pop().stop()


def until(condition):
    """Waits for a condition, and fails if it does not come, or if a fault has ended a flowgraph."""
    __tracebackhide__ = True
    end = time.monotonic() + DEADLINE
    while not condition():
        if _started and (faults := gocuda.errors()[_started[0].errors_before :]):
            pytest.fail(faults[0])
        if time.monotonic() > end:
            pytest.fail(f"still waiting after {DEADLINE} s")
        time.sleep(0.001)


def through(items, *blocks, dtype=np.complex64):
    """Returns what a row of blocks makes of an array. The feed's buffer is large, so that batches can be."""
    graph = Graph()
    feed = graph.feed(items)
    feed.set_min_output_buffer(0, min(len(items) + 1, 1 << 20))
    capture = graph.capture(feed, *blocks, dtype=dtype)
    graph.run()
    return capture.samples


def same_as_stock(build, tolerance=TIGHT, drive=Graph.run):
    """Checks that `build(graph, namespace)` gives the same streams with twins as with stock blocks.

    Returns the flowgraph of twins, after `drive` has run it.
    """
    __tracebackhide__ = True
    graphs = Graph(), Graph(late_tags=True)
    for graph, namespace in zip(graphs, (gocuda, stock.namespace), strict=True):
        build(graph, namespace)
        drive(graph)
    assert_same(*graphs, tolerance)
    return graphs[0]
