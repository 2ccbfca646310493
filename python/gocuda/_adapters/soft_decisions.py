"""Turns a stock constellation's rule for soft decisions into numbers.

Releases of GNU Radio differ in that rule, and a constellation exposes only part of it. So each rule that is known is
tried against the constellation's own answers.
"""

import math
import numbers
from typing import Any

import numpy as np
from gnuradio import digital

from .following import Following
from .slicing import checked


class SoftDecoder(Following):
    """Takes a constellation and a noise power."""

    _holder = "constellation"

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        given = self._kept | arguments
        constellation = checked(self._name, given["constellation"])
        if _is_power(arguments.get("npwr")) and hasattr(constellation, "set_npwr"):
            constellation.set_npwr(arguments["npwr"])
        return self._read(self._name, given)

    def _keep(self, arguments: dict[str, Any]) -> None:
        self._kept.update(arguments)

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        constellation, npwr = checked(twin, arguments["constellation"]), arguments["npwr"]
        points, dimensions = constellation.points(), constellation.dimensionality()
        if len(points) < 2 or dimensions != 1:
            raise _refusal(twin, "have two points or more in one dimension", f"{len(points)} in {dimensions}")
        coded = constellation.apply_pre_diff_code() and constellation.pre_diff_code()
        labels = coded or list(range(len(points)))
        if constellation.has_soft_dec_lut():
            return {"points": points, "labels": labels, **_table(twin, constellation)}
        # Where a constellation has set_npwr, its own noise power counts, since the program may have changed it.
        if not _is_power(npwr) or hasattr(constellation, "set_npwr"):
            npwr = _noise_power(constellation, npwr if _is_power(npwr) else 1.0)
        return {"points": points, "labels": labels, "table": [], "side": 0, "weight": 1 / npwr, "squared": _squares()}


def _is_power(npwr: object) -> bool:
    return isinstance(npwr, numbers.Real) and 0 < float(npwr) < math.inf


def _table(twin: str, constellation: Any) -> dict[str, Any]:
    rows, bits = constellation.soft_dec_lut(), constellation.bits_per_symbol()
    side = math.isqrt(len(rows))
    if side < 2 or side * side != len(rows) or any(len(row) != bits for row in rows):
        raise _refusal(twin, f"have a square table of {bits} ratios to an entry", f"{len(rows)} entries")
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
        raise _refusal(twin, "have a table that is laid out as in GNU Radio 3.10.5 or 3.10.12", "another")
    return {"table": table.ravel(), "side": side, "limit": limit, "extent": extent, "border": border}


def _refusal(twin: str, wanted: str, got: str) -> ValueError:
    return ValueError(f"gocuda.{twin}: constellation must {wanted}, got {got}")


def _squares() -> bool:
    """Returns whether stock squares distances. On a point of BPSK, the LLR is then 4, and otherwise 2."""
    return bool(digital.constellation_bpsk().calc_soft_dec(1, 1)[0] > 3)


def _noise_power(constellation: Any, guess: float) -> float:
    """Finds the constellation's noise power, which has no getter, by bisection on the LLRs of its first point."""

    def llr_sum(*npwr: float) -> float:
        return float(sum(map(abs, constellation.calc_soft_dec(point, *npwr))))

    point = constellation.points()[0]
    own, low, high = llr_sum(), 2.0**-60, 2.0**60
    while (found := llr_sum(guess)) != own and high / low > 1 + 1e-8:
        low, high = (guess, high) if found > own else (low, guess)
        guess = math.sqrt(low * high)
    return guess
