"""Why each stock block stayed stock."""

from functools import cached_property
from typing import Any

from gnuradio import gr

from .._core import loader
from .._core.wiring import Block
from .registry import Pair

# Bounds the memory of a program that builds flowgraphs for ever.
MAX_BLOCKS = 10_000


class Reasons:
    """Knows the blocks that proxies made by their unique ids, and the others by their C++ classes."""

    def __init__(self, pairs: list[Pair]) -> None:
        self._pairs = pairs
        self._noted: dict[int, str] = {}
        nothing = gr.io_signature(0, 0, 0)
        self._first_id = gr.hier_block2("gocuda", nothing, nothing).unique_id()  # Ids only ever grow.

    def note(self, reason: str, made: Any) -> None:
        if isinstance(made, gr.gr_python.basic_block):  # and not a code, or a hier block written in Python
            self._noted[made.unique_id()] = reason
            if len(self._noted) > MAX_BLOCKS:
                del self._noted[next(iter(self._noted))]

    def of(self, block: Block) -> str:
        if block.unique_id in self._noted:
            return self._noted[block.unique_id]
        if block.interface.endswith("block_gateway"):
            return "written in Python"
        if block.interface not in self._with_twins:
            return "no twin"
        if block.unique_id < self._first_id:
            return "made before gocuda.enable()"
        return "made by C++ code, or through gocuda.stock"

    @cached_property
    def _with_twins(self) -> set[str]:
        return {loader.native().bound_class(pair.stock) for pair in self._pairs}
