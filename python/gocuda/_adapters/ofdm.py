"""The OFDM blocks whose constructors take one argument in two ways."""

from typing import Any

from .._core.twin import Twin, as_numbers


class CyclicPrefixer(Twin):
    """Takes a symbol's whole length, or a list of prefix lengths."""

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        given = arguments["output_size"]
        size, lengths = as_numbers(arguments["input_size"]), as_numbers(given)
        if lengths is None or (lengths != lengths.real.round()).any():
            raise self._wrong_type("output_size", "a whole number or a list of them", given)
        if lengths.ndim == 0 and size is not None and size.ndim == 0:
            lengths = lengths - size.real.round()
        return {"prefixes": lengths.reshape(-1)}
