"""Polyphase filter banks, which show their taps filter by filter."""

import math
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .._core.twin import Twin, as_numbers


def _prototype(taps: Any, size: int) -> Any:
    """Interleaves the taps of `size` polyphase filters, as ``taps()`` returns them. Any other value is returned as is.

    A synthesizer with twox has twice as many rows, whose halves add up to the filters.
    """
    if (
        not isinstance(taps, list | tuple | np.ndarray)
        or getattr(taps, "ndim", 2) != 2
        or len(taps) not in (size, 2 * size)
    ):
        return taps
    rows = [row for row in map(as_numbers, taps) if row is not None and row.ndim == 1]
    if len(rows) < len(taps) or len(set(map(len, rows))) != 1:
        return taps
    return np.reshape(rows, (len(rows) // size, size, len(rows[0]))).sum(0).T.ravel()


def print_filters(filters: list[list[Any]]) -> None:
    for index, taps in enumerate(filters):
        print(f"filter[{index}]: [{''.join(f' {tap:.4e}' for tap in taps)}]")


class Polyphase(Twin):
    """A block whose taps are a prototype, split into polyphase filters."""

    _size: ClassVar[str]
    """The parameter that counts the filters."""

    def _set(self, **arguments: Any) -> None:
        if "taps" in arguments:
            arguments["taps"] = _prototype(arguments["taps"], self._get(self._size, int))
        super()._set(**arguments)

    def _filters(self, name: str = "taps") -> NDArray[Any]:
        size, taps = self._get(self._size, int), np.array(self._get_list(name, complex))
        taps = taps if self._name.endswith("c") else taps.real
        return np.pad(taps, (0, -len(taps) % size)).reshape(-1, size).T

    def taps(self) -> list[list[Any]]:
        """Returns the taps of each filter. The setter takes them in this form too."""
        return list(self._filters().tolist())


class Bank(Polyphase):
    def print_taps(self) -> None:
        """Prints the taps of each filter."""
        print_filters(self.taps())


class Channelizer(Bank):
    _size = "numchans"


class Decimator(Bank):
    _size = "decim"


class Interpolator(Bank):
    _size = "interp"


class Synthesizer(Channelizer):
    def _filters(self, name: str = "taps") -> NDArray[Any]:
        filters = super()._filters(name)
        odd = np.arange(filters.shape[1]) % 2
        return np.vstack([filters * odd, filters * (1 - odd)]) if self._get("twox", bool) else filters


class Resampler(Bank):
    """Adds the getters that stock derives from the rate, rounded to single precision as there."""

    _size = "filter_size"

    def __init__(self, device: str | None, /, **arguments: Any) -> None:
        super().__init__(device, **arguments)
        size, first = self.interpolation_rate(), len(arguments["taps"]) // 2 % self.interpolation_rate()
        self._delay = math.floor(np.float32(self._get("rate", float) * (self.taps_per_filter() - 1) / 2) + 0.5)
        fraction, carried = math.modf(np.float32(self._delay * self.fractional_rate()))
        self._filters_passed = (first + self._delay * self.decimation_rate() + carried) % size + fraction - first

    def _step(self) -> float:
        return float(np.float32(self.interpolation_rate() / self._get("rate", float)))

    def taps_per_filter(self) -> int:
        """Returns the length of each filter."""
        return self.history()

    def interpolation_rate(self) -> int:
        """Returns the number of filters."""
        return self._get(self._size, int)

    def decimation_rate(self) -> int:
        """Returns the whole part of the step from one output's filter to the next's."""
        return int(self._step())

    def fractional_rate(self) -> float:
        """Returns the fractional part of that step."""
        return self._step() % 1

    def group_delay(self) -> int:
        """Returns the delay in outputs, for the constructor's rate and taps."""
        return self._delay

    def phase_offset(self, freq: float, fs: float) -> float:
        """Returns the phase in radians that a tone gains beyond the group delay. fs is the input's sample rate."""
        return 2 * math.pi * freq / fs / self.interpolation_rate() * self._filters_passed
