"""The block that takes one of stock's packet_header objects."""

import numbers
from typing import Any

from gnuradio import digital

from .._core import loader
from .._core.twin import RefusedValueError, wrong_type
from .following import Following
from .overloads import Overloaded

LONGEST = 1 << 20


def header_layout(twin: str, formatter: Any) -> dict[str, Any]:
    """Returns the hidden parameters that describe a formatter."""
    known = isinstance(formatter, digital.packet_header_default)
    if known and not 1 <= (length := formatter.header_len()) <= LONGEST:
        raise RefusedValueError(f"gocuda.{twin}: header_len must be from 1 to {LONGEST}, got {length}")
    if not known or (layout := loader.native().packet_header(formatter)) is None:
        raise wrong_type(twin, "header_formatter", "a packet_header_default or a packet_header_ofdm", formatter)
    return dict(layout)


class HeaderGenerator(Following, Overloaded):
    """Takes a formatter, or the length of a default one."""

    _holder = "header_formatter"

    @staticmethod
    def _is_second(args: tuple[Any, ...], keywords: dict[str, Any]) -> bool:
        return "header_len" in keywords or any(isinstance(first, numbers.Integral) for first in args[:1])

    @staticmethod
    def _from_second(header_len: int, len_tag_key: str = "packet_len") -> dict[str, Any]:  # type: ignore[override]
        return {"header_formatter": digital.packet_header_default(header_len), "len_tag_key": len_tag_key}

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return header_layout(twin, arguments["header_formatter"])
