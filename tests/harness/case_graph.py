"""Wires the block of a case between feeds and captures."""

import itertools

import numpy as np
from gnuradio import blocks, gocuda

from .feed_capture import Tag
from .graph import Graph
from .signals import noise, resolve

# Prime, and longer than a default buffer of complex items and than a few of a GPU's tiles.
ELEMENTS = 10_007
FRAMES = [6, 1, 76, 3, 40, 17, 2, 33]
SUFFIXES = {"complex64": "cc", "float32": "ff", "int32": "ii", "int16": "ss", "uint8": "bb"}


class CaseGraph(Graph):
    """The case's `block`, from stock or from gocuda, with tagged inputs.

    `items` cuts the streams short. `neighbours` puts a block that adds a constant on each of its ports.
    Other options go to the feeds.
    """

    def __init__(self, case, namespace, items=None, neighbours=False, **options):
        super().__init__(late_tags=namespace is not gocuda)
        self.block, self.lengths, self.input_bytes = case.make_to_run(namespace), [], 0
        for port in range(case.inputs):
            item_bytes = self.block.input_signature().sizeof_stream_item(port)
            rows = input_rows(case, port, item_bytes)
            tags = _tags(port, len(rows), case.tag_source) + frames(case, len(rows), port)
            feed = self.feed(rows[:items], tags=tags, **options)
            before = [_neighbour(namespace, rows.dtype, item_bytes)] if neighbours else []
            self.row(feed, *before, (self.block, port))
            self.lengths.append(len(rows))
            self.input_bytes += rows[:items].nbytes
        for port in range(case.outputs):
            dtype, item_bytes = case.types.output, self.block.output_signature().sizeof_stream_item(port)
            after, plus = [], 0
            if neighbours and namespace is gocuda:
                after.append(_neighbour(gocuda, dtype, item_bytes))
            elif neighbours:
                # A stock neighbour would miss the tags that come late, so the capture does its sum.
                plus = _constant(dtype)
            if not case.inputs:
                after.append(blocks.head(item_bytes, (case.items or ELEMENTS) if items is None else items))
            self.capture((self.block, port), *after, dtype=dtype, plus=plus)


def input_rows(case, port, item_bytes):
    """Returns the case's signal, a row an item."""
    if port in case.controls:
        return case.controls[port].reshape(-1, 1)
    width = item_bytes // np.dtype(case.types.input).itemsize
    if case.signal is None:
        return noise((case.items or max(ELEMENTS // width, 67), width), case.types.input, seed=100 + port)
    return np.asarray(resolve(case.signal, case.types), case.types.input).reshape(-1, width)


def takes_packets(case):
    """Returns whether a case's inputs are tagged streams. It says so by naming the key "frame"."""
    return "frame" in (value for value in case.arguments.values() if isinstance(value, str))


def frames(case, count, port=0):
    """Returns the length tags that a case needs."""
    lengths = itertools.cycle(FRAMES[port % len(FRAMES) :] + FRAMES[: port % len(FRAMES)])
    tags, offset = [], 0
    while takes_packets(case) and offset < count:
        tags.append(Tag(offset, "frame", min(next(lengths), count - offset)))
        offset += tags[-1].value
    return tags


def _tags(port, count, source):
    """Tags the first items, where twins put their own tags and a decimator rounds offsets, and some up to the last."""
    offsets = [0, 0, 1, 2, 3, 5, count // 3, count // 2 + port, count - 2, count - 1]
    return [Tag(offset, f"input {port}", index, source) for index, offset in enumerate(offsets)]


def _neighbour(namespace, dtype, item_bytes):
    """Adds a constant, so that a fused block which takes its history from before the stream's start goes wrong."""
    dtype = np.dtype(dtype)
    return getattr(namespace, f"add_const_v{SUFFIXES[dtype.name]}")([_constant(dtype)] * (item_bytes // dtype.itemsize))


def _constant(dtype):
    return 3 if np.dtype(dtype).kind in "iu" else 0.25
