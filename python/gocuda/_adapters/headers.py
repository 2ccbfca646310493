"""The blocks that write and read packets' headers."""

from typing import Any

from gnuradio import digital

from .._core import loader
from .._core.release import before
from .._core.twin import Twin


class PayloadFinder(Twin):
    """Takes its code as a string, and gives it as a number."""

    def access_code(self) -> int:
        """Returns the code as a number, whose lowest bit is its last."""
        text = self._kept["access_code"].encode(errors="surrogateescape")
        return sum((character & 1) << place for place, character in enumerate(reversed(text)))


class Formatter(Twin):
    """Gives the engine the members of a header format, now and at each start."""

    def __init__(self, device: str | None, /, **arguments: Any) -> None:
        self._scrambles = not before("3.10.8")
        super().__init__(device, **arguments)
        self._watch = loader.native().FormatWatch(self._engine, arguments["format"], self._scrambles)

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        given = arguments["format"]
        members = isinstance(given, digital.header_format_base) and loader.native().header_format(given, self._scrambles)
        if not members:
            raise self._wrong_type("format", "a header_format_default, _counter, _crc or _ofdm", given)
        return dict(zip(("layout", "constant", "number"), members, strict=True), identity=id(given))

    def _set(self, **arguments: Any) -> None:
        super()._set(**arguments)
        self._watch.see(arguments["format"])
