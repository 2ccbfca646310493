"""Turns a stock constellation's rule for hard decisions into numbers.

A constellation decides on the nearest point, or by a grid whose cells each hold a symbol. The grid is one of real and
imaginary parts, or of angles. Stock does not expose its grids, so they are measured through ``decision_maker``.
"""

import cmath
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from gnuradio import digital

from .._core.twin import wrong_type
from .following import Following

BY_ANGLE = (digital.constellation_psk, digital.constellation_8psk, digital.constellation_8psk_natural)
# The probes along each axis among the points, and how many times as far out as the points the last one lies.
PROBES = 257
FAR = 1024


class Decoder(Following):
    """Takes a constellation, and gives the engine its slicer."""

    _holder = "constellation"

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return slicer(checked(twin, arguments["constellation"]))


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
    """Returns the hidden parameters of a block that decides as the constellation does.

    An edge is the last float32 of a cell. The second coordinate of a polar grid only tells zero from other samples.
    """
    first: list[float] = []
    second: list[float] = []
    cells: list[int] = []
    points, decide, polar = constellation.points(), constellation.decision_maker, isinstance(constellation, BY_ANGLE)
    if polar:
        first = _edges(lambda angle: decide(cmath.rect(1, angle)), _spread(math.pi, max(PROBES, 4 * len(points))))
        second = [0.0]
        cells = [decide(x) for angle in _middles(first, math.pi) for x in (0j, cmath.rect(1, angle))]
    elif not isinstance(constellation, digital.constellation_calcdist):
        extent = max(map(abs, points)) or 1
        first, second = _grid(decide, extent)
        reals, imaginaries = (_middles(edges, FAR * extent) for edges in (first, second))
        cells = [decide(complex(re, im)) for re in reals for im in imaginaries]
    return {
        "points": points,
        "dimensionality": constellation.dimensionality(),
        "first_edges": first,
        "second_edges": second,
        "cells": cells,
        "polar": polar,
    }


def _grid(decide: Callable[[complex], int], extent: float) -> tuple[list[float], list[float]]:
    """Finds the edges along each axis, by crossing every row and every column of the cells found so far."""
    far = _float32(FAR * extent)
    probes = [-far, *_spread(2 * extent, PROBES), far]
    edges: tuple[list[float], list[float]] = [], []
    # The first lines pass through the points, and beside the axes, where ties are broken.
    lines = [[*_spread(extent, 8), -far, far] for _ in edges]
    while any(lines):
        for axis, (along, across) in enumerate([(1, 1j), (1j, 1)]):
            known = len(edges[axis])
            for line in lines[axis]:
                found = _edges(lambda x: decide(x * along + line * across), sorted(probes + _sides(edges[axis])))  # noqa: B023
                edges[axis][:] = sorted({*edges[axis], *found})
            lines[axis] = []
            if len(edges[axis]) > known:
                lines[1 - axis] += _middles(edges[axis], far)
    return edges


def _edges(decide: Callable[[float], int], probes: list[float]) -> list[float]:
    """Returns each float32 after which the decision changes, by bisection between sorted probes."""

    def between(low: float, below: int, high: float, above: int) -> Iterator[float]:
        if below == above:
            return
        middle = _float32((low + high) / 2)
        if middle in (low, high):
            yield low
        else:
            there = decide(middle)
            yield from between(low, below, middle, there)
            yield from between(middle, there, high, above)

    decided = [(probe, decide(probe)) for probe in probes]
    return [edge for low, high in itertools.pairwise(decided) for edge in between(*low, *high)]


def _sides(edges: list[float]) -> list[float]:
    """Returns each edge and the next float32. With both among the probes, a known edge needs no bisection."""
    return edges + [float(np.nextafter(np.float32(edge), np.float32(np.inf))) for edge in edges]


def _middles(edges: list[float], end: float) -> list[float]:
    """Returns a number inside each cell. A cell that is one float32 wide holds only its edge."""
    pairs = itertools.pairwise([-end, *edges, end])
    return [middle if (middle := _float32((low + high) / 2)) > low else high for low, high in pairs]


def _spread(end: float, count: int) -> list[float]:
    return [_float32(x) for x in np.linspace(-end, end, count)]


def _float32(x: float) -> float:
    return float(np.float32(x))
