"""Lets a program read the results of a running flowgraph as NumPy arrays."""

import queue
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from gnuradio import gr
from numpy.typing import DTypeLike, NDArray

Chunk = NDArray[Any]

BACKLOG = 16
"""How many chunks may wait for the program before the flowgraph waits too."""


class _QueueSink(gr.sync_block):
    def __init__(self, item: DTypeLike) -> None:
        super().__init__("numpy_sink", [item], None)
        self.waiting: queue.Queue[Chunk | None] = queue.Queue(BACKLOG)

    def work(self, inputs: list[Chunk], outputs: list[Chunk]) -> int:
        self.waiting.put(inputs[0].copy())
        return len(inputs[0])

    def stop(self) -> bool:
        self.waiting.put(None)
        return True

    def chunks(self) -> Iterator[Chunk]:
        while (chunk := self.waiting.get()) is not None:
            yield chunk


@contextmanager
def running(tb: Any, last: Any, item: DTypeLike) -> Iterator[Iterator[Chunk]]:
    """Starts the flowgraph, and gives the output of its block `last` in chunks. Leaving the context stops it."""
    sink = _QueueSink(item)
    tb.connect(last, sink)
    tb.start()
    try:
        yield sink.chunks()
    finally:
        tb.stop()
        with suppress(queue.Empty):  # The sink may be waiting for room.
            while True:
                sink.waiting.get_nowait()
        tb.wait()
