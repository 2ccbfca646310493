"""Passes the engine the taps of a bank, one filter after another."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._core.twin import RefusedValueError, Twin, as_numbers
from .banks import print_filters


class Filterbank(Twin):
    def taps(self) -> list[list[float]]:
        """Returns the taps of each filter."""
        return list(np.reshape(self._get_list("entries", float), (self._get("filters", int), -1)).tolist())

    def print_taps(self) -> None:
        """Prints the taps of each filter."""
        print_filters(self.taps())

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        given = arguments["taps"]
        found = [as_numbers(row) for row in given] if isinstance(given, Iterable) else [None]
        rows = [row for row in found if row is not None and row.ndim == 1 and not row.imag.any()]
        if len(rows) < len(found):
            raise self._wrong_type("taps", "a list of lists of real numbers", given)
        lengths = sorted({len(row) for row in rows})
        if len(lengths) != 1 or lengths == [0]:
            raise RefusedValueError(
                f"gocuda.{self._name}: taps must be one or more lists of one length above 0, "
                f"got {len(rows)} of lengths {lengths!r:.80}"
            )
        return {"entries": np.concatenate(rows).real, "filters": len(rows)}
