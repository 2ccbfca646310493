"""The sample format, sample rate and centre frequency of a recording or a radio."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from . import hertz


class InputError(Exception):
    """Something that the user can put right. Its message is one line."""


class Encoding(Enum):
    """How I and Q are stored: their byte order and type, in NumPy's notation, and their full scale."""

    cu8 = "<", "u1", 2**7
    cs8 = "<", "i1", 2**7
    cu16 = "<", "u2", 2**15
    cs16 = "<", "i2", 2**15
    cs24 = "<", "i3", 2**23
    cu32 = "<", "u4", 2**31
    cs32 = "<", "i4", 2**31
    cf32 = "<", "f4", 1
    cf64 = "<", "f8", 1
    cu16_be = ">", "u2", 2**15
    cs16_be = ">", "i2", 2**15
    cs24_be = ">", "i3", 2**23
    cu32_be = ">", "u4", 2**31
    cs32_be = ">", "i4", 2**31
    cf32_be = ">", "f4", 1
    cf64_be = ">", "f8", 1
    cs24_in_32 = "<", "i4", 2**23

    def __init__(self, order: str, kind: str, full_scale: int) -> None:
        self.order, self.kind, self.full_scale = order, kind, full_scale

    @classmethod
    def of(cls, order: str, kind: str) -> "Encoding":
        """Returns the encoding that uses a NumPy type's whole range. The order of a single byte is ignored."""
        return next(each for each in cls if each.kind == kind and (each.order == order or each.sample_size == 2))

    @property
    def sample_size(self) -> int:
        """Bytes in a sample."""
        return 2 * int(self.kind[1])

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
        """Returns a station's offset from the centre, given either that offset or its frequency."""
        edge = self.rate / 2
        if self.center is not None and abs(station - self.center) < edge:
            return station - self.center
        if abs(station) < edge:
            return station
        outside = f"station {hertz.show(station)} is outside the band, {self.label(-edge)} to {self.label(edge)}"
        if self.center is None:
            raise InputError(f"{outside} from the centre; to name a station by its frequency, give --center")
        raise InputError(outside)

    def offsets(self, stations: Iterable[float]) -> dict[str, float]:
        """Returns each station's offset by its label, so one that is given twice counts once."""
        return {self.label(offset): offset for offset in map(self.offset, stations)}

    def label(self, offset: float) -> str:
        """Names a station by its frequency, or by its offset where the centre is unknown."""
        return hertz.show(offset, signed=True) if self.center is None else hertz.show(self.center + offset)
