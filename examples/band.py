"""A stretch of spectrum, as a recording or a radio delivers it."""

from dataclasses import dataclass
from enum import Enum

import hertz


class InputError(Exception):
    """Something that the user can put right. Its message is one line."""


class Encoding(Enum):
    """How a sample is stored: I then Q, little-endian. The value is the NumPy type of each half."""

    cu8 = "u1"
    cs8 = "i1"
    cs16 = "i2"
    cf32 = "f4"

    @property
    def sample_size(self) -> int:
        """Bytes in a sample."""
        return 2 * int(self.value[1])

    @property
    def item_size(self) -> int:
        """Bytes in a stream item: a whole sample, except for cu8, whose converter takes I and Q one at a time."""
        return 1 if self is Encoding.cu8 else self.sample_size


@dataclass(frozen=True)
class Band:
    """The spectrum within half the sample rate of a centre frequency, which may be unknown."""

    encoding: Encoding
    rate: float
    center: float | None = None

    def __str__(self) -> str:
        around = "" if self.center is None else f" around {hertz.show(self.center)}Hz"
        return f"{self.encoding.name} at {hertz.show(self.rate)}S/s{around}"

    def offset(self, station: float) -> float:
        """Returns a station's distance from the centre. It may be given as that distance, or as its frequency."""
        reach = self.rate / 2
        if self.center is not None and abs(station - self.center) < reach:
            return station - self.center
        if abs(station) < reach:
            return station
        outside = f"station {hertz.show(station)} is outside the band, {self.label(-reach)} to {self.label(reach)}"
        if self.center is None:
            raise InputError(f"{outside} from the centre; to name a station by its frequency, give --center")
        raise InputError(outside)

    def label(self, offset: float) -> str:
        """Names a station by its frequency, or by its offset where the centre is unknown."""
        return hertz.show(offset, signed=True) if self.center is None else hertz.show(self.center + offset)
