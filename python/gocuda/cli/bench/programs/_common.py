"""What the programs share."""

import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
from gnuradio import blocks, gr
from numpy.typing import NDArray

Run = Callable[[gr.top_block], None]
Figures = dict[str, Any]

_files: list[Any] = []


def noise(rng: np.random.Generator, count: int) -> NDArray[Any]:
    return np.asarray(rng.standard_normal(count) + 1j * rng.standard_normal(count))


def recording(tb: gr.top_block, samples: NDArray[Any], count: float) -> Any:
    """Returns a block that gives `count` items from a file of `samples`, which repeats."""
    _files.append(tempfile.NamedTemporaryFile())  # noqa: SIM115 (it lasts as long as the process)
    samples.tofile(_files[-1].name)
    head = blocks.head(samples.itemsize, int(count))
    tb.connect(blocks.file_source(samples.itemsize, _files[-1].name, True), head)
    return head
