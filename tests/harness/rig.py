"""Wires the block of a case between feeds and captures."""

import numpy as np
from gnuradio import blocks, gocuda

from .ends import Tag
from .graph import Graph
from .signals import noise, resolve

# Prime, and longer than a default buffer of complex items and than a few of a GPU's tiles.
ELEMENTS = 10_007
SUFFIXES = {"complex64": "cc", "float32": "ff", "int32": "ii", "int16": "ss", "uint8": "bb"}


class Rig(Graph):
    """The case's `block`, from stock or from gocuda, with tagged inputs.

    `items` cuts the streams short. `neighbours` puts a block from the same namespace on each of its ports.
    Other options go to the feeds.
    """

    def __init__(self, case, namespace, items=None, neighbours=False, **options):
        super().__init__(late_tags=namespace is not gocuda)
        self.block, self.lengths, self.input_bytes = case.make(namespace), [], 0

        def beside(dtype, item_bytes):
            return [_neighbour(namespace, np.dtype(dtype), item_bytes)] if neighbours else []

        for port in range(case.inputs):
            item_bytes = self.block.input_signature().sizeof_stream_item(port)
            rows = _input(case, port, item_bytes)
            feed = self.feed(rows[:items], tags=_tags(port, len(rows)), **options)
            self.row(feed, *beside(case.types.input, item_bytes), (self.block, port))
            self.lengths.append(len(rows))
            self.input_bytes += rows[:items].nbytes
        for port in range(case.outputs):
            item_bytes = self.block.output_signature().sizeof_stream_item(port)
            end = [] if case.inputs else [blocks.head(item_bytes, (case.items or ELEMENTS) if items is None else items)]
            self.capture((self.block, port), *beside(case.types.output, item_bytes), *end, dtype=case.types.output)


def _input(case, port, item_bytes):
    width = item_bytes // np.dtype(case.types.input).itemsize
    if case.signal is None:
        return noise((case.items or max(ELEMENTS // width, 67), width), case.types.input, seed=100 + port)
    return np.asarray(resolve(case.signal, case.types), case.types.input).reshape(-1, width)


def _tags(port, count):
    """Tags the first items, where alias tags ride and a decimation rounds either way, and some up to the last."""
    offsets = [0, 0, 1, 2, 3, 5, count // 3, count // 2 + port, count - 2, count - 1]
    return [Tag(offset, f"input {port}", index, "feed") for index, offset in enumerate(offsets)]


def _neighbour(namespace, dtype, item_bytes):
    """Adds a constant, so that a fused block which takes its history from before the stream's start goes wrong."""
    k = 3 if dtype.kind in "iu" else 0.25
    return getattr(namespace, f"add_const_v{SUFFIXES[dtype.name]}")([k] * (item_bytes // dtype.itemsize))
