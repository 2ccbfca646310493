"""What is known of a recording before its samples are read."""

from dataclasses import dataclass
from pathlib import Path

from band import Encoding


@dataclass(frozen=True)
class Contents:
    """Where a file's samples lie, in bytes, and how they were taken. None stands for unknown."""

    path: Path
    start: int = 0
    size: int | None = None
    encoding: Encoding | None = None
    rates: tuple[float, ...] = ()
    """Each sample rate that the file could mean. Only an ambiguous name gives more than one."""
    centers: tuple[float, ...] = ()
    """The same for the centre frequency."""
    metadata: Path | None = None
    warnings: tuple[str, ...] = ()
    """What is amiss but does not prevent reading, as words to follow the file's name."""


def known(value: float | None) -> tuple[float, ...]:
    """Makes a header's field into `rates` or `centers`. Headers hold 0 for unknown."""
    return (value,) if value else ()
