"""Turns a stock constellation's rule for soft decisions into numbers.

Releases of GNU Radio differ in that rule, and a constellation shows only part of it. So each rule that is known is
tried against the constellation's own answers.
"""

import math
import numbers
from typing import Any

import numpy as np
from gnuradio import digital

from .._twin import Twin
from .slicing import checked


class SoftDecoder(Twin):
    """Takes a constellation and a noise power."""

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        constellation = checked(self, {**self._kept, **arguments}["constellation"])
        npwr = arguments["npwr"] if "npwr" in arguments else self._get("npwr", float)
        given = isinstance(npwr, numbers.Real) and 0 < float(npwr) < math.inf
        points, dimensions = constellation.points(), constellation.dimensionality()
        if len(points) < 2 or dimensions != 1:
            raise self._refusal("have two points or more in one dimension", f"{len(points)} in {dimensions}")
        if given and hasattr(constellation, "set_npwr"):
            constellation.set_npwr(npwr)
        coded = constellation.apply_pre_diff_code() and constellation.pre_diff_code()
        labels = coded or list(range(len(points)))
        if constellation.has_soft_dec_lut():
            return {"points": points, "labels": labels, **self._table(constellation)}
        weight = 1 / (npwr if given else _noise_power(constellation))
        return {"points": points, "labels": labels, "table": [], "side": 0, "weight": weight, "squared": _squares()}

    def _table(self, constellation: Any) -> dict[str, Any]:
        rows, bits = constellation.soft_dec_lut(), constellation.bits_per_symbol()
        side = math.isqrt(len(rows))
        if side < 2 or side * side != len(rows) or any(len(row) != bits for row in rows):
            raise self._refusal(f"have a square table of {bits} ratios to an entry", f"{len(rows)} entries")
        table = np.array(rows, np.float32)
        largest = float(np.abs(np.complex64(constellation.points()).view(np.float32)).max())
        layouts = [(0.99, 1.0, 0), (2 * largest - 1 / side, 2 * largest, 1), (2 - 1 / side, 2.0, 1)]
        probes = np.random.default_rng(0).uniform(-2, 2, (200, 2)) * max(largest, 1)
        answers = [constellation.soft_decision_maker(complex(*probe)) for probe in probes]

        def agreement(layout: tuple[float, float, int]) -> float:
            limit, extent, border = layout
            cells = ((1 + np.clip(probes, -limit, limit) / extent) * (side // 2 - border)).astype(int) + border
            return float(np.isclose(table[np.clip(cells, 0, side - 1) @ (1, side)], answers, equal_nan=True).mean())

        limit, extent, border = best = max(layouts, key=agreement)
        # A probe on the edge of a cell may fall either way.
        if agreement(best) < 0.98:
            raise self._refusal("have a table that is laid out as in GNU Radio 3.10.5 or 3.10.12", "another")
        return {"table": table.ravel(), "side": side, "limit": limit, "extent": extent, "border": border}

    def _refusal(self, wanted: str, got: str) -> ValueError:
        return ValueError(f"gocuda.{self._name}: constellation must {wanted}, got {got}")


def _squares() -> bool:
    """Returns whether stock squares distances. On a point of BPSK, the ratio is then 4, and otherwise 2."""
    return bool(digital.constellation_bpsk().calc_soft_dec(1, 1)[0] > 3)


def _noise_power(constellation: Any) -> float:
    """Returns the constellation's own, which is the one that makes it as sure of one of its points."""

    def certainty(*npwr: float) -> float:
        return float(sum(map(abs, constellation.calc_soft_dec(point, *npwr))))

    point = constellation.points()[0]
    own, low, high = certainty(), 2.0**-60, 2.0**60
    # The first guess is 1, which is the default.
    while (found := certainty(middle := math.sqrt(low * high))) != own and high / low > 1 + 1e-8:
        low, high = (middle, high) if found > own else (low, middle)
    return middle
