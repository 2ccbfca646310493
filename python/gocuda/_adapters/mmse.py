"""Blocks that interpolate with GNU Radio's table of minimum mean square error filters."""

from typing import Any

import numpy as np

from .._core import loader
from .._core.twin import Twin


class Interpolating(Twin):
    """Gives the engine the table, which the native module took from GNU Radio's header when it was built."""

    def __init__(self, device: str | None, /, **arguments: Any) -> None:
        table = np.frombuffer(loader.native().interpolator_taps(), np.float32)
        super().__init__(device, interpolator_taps=table, **arguments)
