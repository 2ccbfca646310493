"""Passes the engine a matrix in row-major order."""

from collections.abc import Iterable
from typing import Any

from .._core.twin import Twin, as_numbers

MAX_STREAMS = 4096


class Matrix(Twin):
    MSG_PORT_NAME_SET_A = "set_A"

    def get_A(self) -> list[list[Any]]:
        """Returns the matrix, as a list of rows."""
        entries: list[Any] = self._get_list("entries", complex if self._name.endswith("c") else float)
        columns = len(entries) // self._get("rows", int)
        return [entries[first : first + columns] for first in range(0, len(entries), columns)]

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        given = arguments["A"]
        found = [as_numbers(row) for row in given] if isinstance(given, Iterable) else [None]
        rows = [row for row in found if row is not None and row.ndim == 1]
        if len(rows) < len(found):
            raise self._wrong_type("A", "a list of rows of numbers", given)
        lengths = sorted({len(row) for row in rows})
        if len(lengths) != 1 or not 1 <= lengths[0] <= MAX_STREAMS or len(rows) > MAX_STREAMS:
            raise ValueError(
                f"gocuda.{self._name}: A must have from 1 to {MAX_STREAMS} rows and columns, and rows of one length, "
                f"got {len(rows)} rows of lengths {lengths}"
            )
        return {"entries": [entry for row in rows for entry in row], "rows": len(rows)}
