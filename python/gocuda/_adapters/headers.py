"""The blocks that write and read packets' headers."""

import numbers
from typing import Any

from gnuradio import digital

from .._core import loader
from .._core.release import before
from .._core.twin import RefusedValueError, Twin, wrong_type
from .following import Following
from .overloads import Overloaded

LONGEST = 1 << 20


def checked_length(twin: str, length: int) -> int:
    """Returns a header's length, if a twin can take it."""
    if not 1 <= length <= LONGEST:
        raise RefusedValueError(f"gocuda.{twin}: header_len must be from 1 to {LONGEST}, got {length}")
    return length


def default_header(length: int) -> Any:
    """Returns the formatter that a generator makes for itself."""
    return digital.packet_header_default(checked_length("packet_headergenerator_bb", length))


def header_layout(twin: str, formatter: Any) -> dict[str, Any]:
    """Returns the hidden parameters that describe a formatter."""
    known = isinstance(formatter, digital.packet_header_default)
    if known:
        checked_length(twin, formatter.header_len())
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
    def _from_second(header_len: int, len_tag_key: str = "packet_len") -> dict[str, Any]:
        return {"header_formatter": default_header(header_len), "len_tag_key": len_tag_key}

    def _set(self, **arguments: Any) -> None:
        # Companion's block for a default header passes its length.
        if self._is_second(tuple(arguments.values()), {}):
            arguments = {self._holder: default_header(arguments[self._holder])}
        super()._set(**arguments)

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        return header_layout(twin, arguments["header_formatter"]) | {"identity": id(arguments["header_formatter"])}


class Formatter(Following):
    """Gives the engine the members of a header format."""

    _holder = "format"

    @classmethod
    def _read(cls, twin: str, arguments: dict[str, Any]) -> dict[str, Any]:
        given, scrambles = arguments["format"], not before("3.10.8")
        members = isinstance(given, digital.header_format_base) and loader.native().header_format(given, scrambles)
        if not members:
            wanted = "stock's header_format_default, _counter, _crc or _ofdm, and of no derived C++ class"
            raise wrong_type(twin, "format", wanted, given)
        return dict(zip(("layout", "constant", "number"), members, strict=True), identity=id(given))


class PayloadFinder(Twin):
    """Takes its code as a string, and gives it as a number."""

    def access_code(self) -> int:
        """Returns the code as a number, whose lowest bit is its last."""
        text = self._kept["access_code"].encode(errors="surrogateescape")
        return sum((character & 1) << place for place, character in enumerate(reversed(text)))
