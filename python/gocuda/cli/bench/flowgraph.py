"""Runs a workload between a stock file source and stock sinks."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from gnuradio import blocks, gr

from .workloads import Builder

TIMEOUT = 120.0
"""Seconds to wait for a flowgraph to move, which covers compiling its kernels."""


class Stalled(Exception):
    """A flowgraph ended or stood still when it should have been running."""


class Flowgraph:
    """A file source and a workload. `buffer_bytes` enlarges the output buffer of each block."""

    def __init__(self, build: Builder, ns: Any, source: Any, buffer_bytes: int | None = None) -> None:
        self._tb = gr.top_block("bench")
        self._buffer_bytes = buffer_bytes
        self._finished = threading.Event()
        self._ports = build(self._connect, ns, source)

    def drain(self, ns: Any = blocks) -> list[Any]:
        """Ends each output in a null sink of `ns`, and returns the sinks."""
        sinks = [ns.null_sink(_item_size(*port)) for port in self._ports]
        for port, sink in zip(self._ports, sinks, strict=True):
            self._connect(port, sink)
        return sinks

    def record(self, folder: Path) -> list[Path]:
        """Runs to the end of the input, and returns a file for each output."""
        paths = [folder / f"output{index}" for index in range(len(self._ports))]
        sinks = [blocks.file_sink(_item_size(*port), str(path)) for port, path in zip(self._ports, paths, strict=True)]
        for port, sink in zip(self._ports, sinks, strict=True):
            self._connect(port, sink)
        with self.running():
            if not self._finished.wait(TIMEOUT):
                raise Stalled(f"the flowgraph did not finish in {TIMEOUT:.0f} s")
        return paths

    @contextmanager
    def running(self) -> Iterator[None]:
        """Keeps the flowgraph running for the length of a `with` block."""

        def wait() -> None:
            self._tb.wait()
            self._finished.set()

        self._tb.start()
        threading.Thread(target=wait, daemon=True).start()
        try:
            yield
        finally:
            self._tb.stop()
            self._finished.wait(TIMEOUT)

    def wait_until(self, condition: Callable[[], bool]) -> None:
        """Polls a condition while the flowgraph runs."""
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            if self._finished.wait(0.0005):
                raise Stalled("the flowgraph ended early")
            if time.monotonic() > deadline:
                raise Stalled(f"the flowgraph stood still for {TIMEOUT:.0f} s")

    def _connect(self, *points: Any) -> None:
        self._tb.connect(*points)
        if self._buffer_bytes:
            for point in points[:-1]:
                block, port = point if isinstance(point, tuple) else (point, 0)
                block.set_min_output_buffer(port, self._buffer_bytes // _item_size(block, port))


def _item_size(block: Any, port: int) -> int:
    return int(block.to_basic_block().output_signature().sizeof_stream_item(port))


def debugging(word: str) -> AbstractContextManager[Any]:
    """Returns a context in which flowgraphs start with a word added to GOCUDA_DEBUG."""
    return mock.patch.dict(os.environ, GOCUDA_DEBUG=f"{os.environ.get('GOCUDA_DEBUG', '')},{word}")
