"""The scrambler, whose mask and seed have more bits than the engine's numbers."""

import numbers
from typing import Any

from .._twin import Twin


class Scrambler(Twin):
    """Hands the engine its mask and seed in halves."""

    def mask(self) -> int:
        """Returns ``mask``. The register's taps."""
        return self._mask

    def seed(self) -> int:
        """Returns ``seed``. The register at the start, and after each reset."""
        return self._seed

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        for name in "mask", "seed":
            if not isinstance(arguments[name], numbers.Integral):
                raise self._wrong_type(name, "a whole number", arguments[name])
            if not 0 <= arguments[name] < 1 << 64:
                raise ValueError(f"gocuda.{self._name}: {name} must fit 64 bits without a sign, got {arguments[name]}")
        self._mask, self._seed = int(arguments["mask"]), int(arguments["seed"])
        return {"halves": [word >> shift & 0xFFFFFFFF for word in (self._mask, self._seed) for shift in (0, 32)]}
