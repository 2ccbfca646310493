"""Converts on the host the sample formats for which GNU Radio has no block."""

from typing import Any

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray

from band import Encoding


class Decoder(gr.sync_block):
    """Takes a stored sample for each item, and gives it as a complex number with a full scale of 1."""

    def __init__(self, encoding: Encoding) -> None:
        super().__init__("decoder", [(np.uint8, encoding.sample_size)], [np.complex64])
        self._encoding = encoding

    def work(self, inputs: list[NDArray[Any]], outputs: list[NDArray[Any]]) -> int:
        encoding, count = self._encoding, len(outputs[0])
        stored = inputs[0][:count].reshape(2 * count, -1)
        if encoding.kind == "i3":  # NumPy has no such type. Only the top byte has a sign.
            low, middle, top = stored.T if encoding.order == "<" else stored.T[::-1]
            halves = top.view(np.int8) * 65536.0 + middle * 256.0 + low
        else:
            halves = stored.view(encoding.order + encoding.kind).ravel().astype(float)
        outputs[0].view(np.float32)[:] = halves / encoding.full_scale - encoding.kind.startswith("u")
        return count
