"""The blocks that keep their place in a stream, and can be sent back to its start."""

from collections.abc import Iterable
from typing import Any

import pmt
from gnuradio import gr

from .._core.twin import Twin


class Head(Twin):
    def reset(self) -> None:
        """Starts the count again."""
        self._set(reset=True)


class VectorInsert(Twin):
    def rewind(self) -> None:
        """Starts a new period."""
        self._set(rewind=True)


class VectorSource(Twin):
    """Passes the engine each tag as an offset and a serialized body."""

    def __init__(self, device: str | None, /, *, tags: Any, **arguments: Any) -> None:
        # Serializing a tag may need the native block, so the tags are set once that exists.
        super().__init__(device, tags=(), **arguments)
        self._set(tags=tags)

    def rewind(self) -> None:
        """Goes back to the start of the list."""
        self._set(rewind=True)

    def _translate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if "tags" not in arguments:
            return {}
        given = arguments["tags"]
        tags: list[Any] = list(given) if isinstance(given, Iterable) else [None]
        if not all(isinstance(tag, gr.tag_t) for tag in tags):
            raise self._wrong_type("tags", "a list of gr.tag_t", given)
        return {"tag_offsets": [tag.offset for tag in tags], "tag_bodies": [self._serialize(tag) for tag in tags]}

    def _serialize(self, tag: gr.tag_t) -> bytes:
        parts = pmt.make_tuple(tag.key, tag.value, tag.srcid)
        try:
            return bytes(pmt.serialize_str(parts))
        except (RuntimeError, ValueError):  # it holds a C++ object
            return bytes(pmt.serialize_str(pmt.from_long(self._engine.hold_tag(parts))))
