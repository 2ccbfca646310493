"""Checks a stock constellation, and gives the engine its rule for hard decisions."""

from typing import Any

import numpy as np
from gnuradio import digital

from .._core import loader
from .._core.twin import wrong_type
from .following import Following


class Decoder(Following):
    """Takes a constellation, and gives the engine its slicer."""

    _holder = "constellation"

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return slicer(checked(twin, arguments["constellation"]))


class Encoder(Following):
    """Takes a constellation, and gives the engine its points."""

    _holder = "constellation"

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        constellation = checked(twin, arguments["constellation"])
        return {"points": constellation.points(), "dimensionality": constellation.dimensionality()}


def checked(twin: str, constellation: Any, name: str = "constellation") -> Any:
    """Returns a twin's argument if it is a constellation, and raises otherwise."""
    if not isinstance(constellation, digital.constellation):
        raise wrong_type(twin, name, "one of digital's constellations", constellation)
    points = constellation.points()
    if not points or not np.isfinite(points).all():
        raise ValueError(f"gocuda.{twin}: {name} must have finite points, got {points!r:.80}")
    return constellation


def single_slicer(twin: str, name: str, constellation: Any) -> dict[str, Any]:
    """Returns `slicer` of a constellation, which must have one dimension."""
    if (dimensions := checked(twin, constellation, name).dimensionality()) != 1:
        raise ValueError(f"gocuda.{twin}: {name} must have one dimension, got {dimensions}")
    return slicer(constellation)


def slicer(constellation: Any) -> dict[str, Any]:
    """Returns the hidden parameters of a block that decides as the constellation does."""
    return dict(loader.native().slicer(constellation))
