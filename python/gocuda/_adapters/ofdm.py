"""The OFDM blocks, which take lists of lists, and stock's equalizers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gnuradio import digital

from .._core import loader
from .._core.twin import Twin, as_numbers, refuse_enormous, wrong_type
from .following import Following
from .headers import header_layout
from .overloads import Overloaded
from .slicing import single_slicer


def flattened(twin: str, name: str, lists: Any) -> dict[str, Any]:
    """Returns the hidden parameters that stand for a list of lists."""
    rows = [as_numbers(row) for row in lists] if isinstance(lists, Sequence | np.ndarray) else [None]
    found = [row for row in rows if row is not None and row.ndim == 1]
    if len(found) < len(rows):
        raise wrong_type(twin, name, "a list of lists of numbers", lists)
    elements = np.concatenate([np.zeros(0), *found])
    refuse_enormous(twin, [(name, elements)])
    return {f"{name}_elements": elements, f"{name}_sizes": [len(row) for row in found]}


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


class CarrierAllocator(Twin):
    def occupied_carriers(self) -> list[list[int]]:
        """Returns ``occupied_carriers`` as bins of the output."""
        size = self._get("fft_len", int)
        shift = size // 2 * self._get("output_is_shifted", int)
        return [[(int(carrier) + shift) % size for carrier in row] for row in self._kept["occupied_carriers"]]

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return {k: v for name in self._objects for k, v in flattened(self._name, name, arguments[name]).items()}


class Serializer(Overloaded):
    """Takes its carriers as lists, or from an allocator."""

    @staticmethod
    def _is_second(args: tuple[Any, ...], keywords: dict[str, Any]) -> bool:
        return "allocator" in keywords or any(hasattr(first, "occupied_carriers") for first in args[:1])

    @staticmethod
    def _from_second(
        allocator: Any,
        packet_len_tag_key: str = "",
        symbols_skipped: int = 0,
        carr_offset_key: str = "",
        input_is_shifted: bool = True,
    ) -> dict[str, Any]:
        return {
            "fft_len": allocator.fft_len(),
            "occupied_carriers": allocator.occupied_carriers(),
            "len_tag_key": allocator.len_tag_key(),
            "packet_len_tag_key": packet_len_tag_key,
            "symbols_skipped": symbols_skipped,
            "carr_offset_key": carr_offset_key,
            "input_is_shifted": not input_is_shifted,  # the allocator has shifted its lists already
        }

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return flattened(self._name, "occupied_carriers", arguments["occupied_carriers"])


class FrameEqualizer(Following):
    """Gives the engine the arguments that its equalizer was made with."""

    _holder = "equalizer"

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        equalizer = arguments["equalizer"]
        known = isinstance(equalizer, digital.ofdm_equalizer_base)
        if not known or (made := loader.native().ofdm_equalizer(equalizer)) is None:
            raise wrong_type(twin, "equalizer", "an ofdm_equalizer_simpledfe or an ofdm_equalizer_static", equalizer)
        constellation = made.pop("constellation") if made["decides"] else digital.constellation_bpsk()
        made.pop("constellation", None)
        return dict(made) | single_slicer(twin, "the constellation of equalizer", constellation)

    @classmethod
    def _watched(cls, held: Any) -> Any:
        return loader.native().ofdm_equalizer(held)["constellation"]


class Payloads(Twin):
    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        layout = header_layout(self._name, arguments["header_formatter"])
        del layout["number"]
        return layout | flattened(self._name, "occupied_carriers", arguments["occupied_carriers"])
