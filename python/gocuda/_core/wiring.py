"""The blocks and connections of flowgraphs that have started, and the islands that belong to each."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import loader

Port = tuple[str, str]
Edge = tuple[Port, Port]


class Block(NamedTuple):
    unique_id: int
    alias: str
    cpp_class: str

    @property
    def is_twin(self) -> bool:
        return self.cpp_class.startswith("gocuda::")

    @property
    def interface(self) -> str:
        """The C++ class that Python sees. GNU Radio calls the class behind it the same, with _impl."""
        return re.sub(r"_impl\b", "", self.cpp_class)


class Wiring(NamedTuple):
    """The connections of a flowgraph that has started, with its hier blocks flattened. A port is (alias, port)."""

    streams: list[Edge]
    messages: list[Edge]
    blocks: dict[str, Block]
    """By alias. Only a recorded wiring has them."""

    @classmethod
    def of(cls, top: Any) -> "Wiring":
        def edges(text: str, port: str) -> list[Edge]:
            found = re.findall(rf"(.+?):({port})->(.+?):({port})\n", text, re.DOTALL)
            return [(ends[:2], ends[2:]) for ends in found]

        return cls(edges(top._impl.edge_list(), r"\d+"), edges(top._impl.msg_edge_list(), r"[^:\n]*?"), {})

    @classmethod
    def recorded(cls) -> list["Wiring"]:
        """Returns, oldest first, what the twins of each recent start could reach: see swig/wiring.h."""
        wirings = []
        for streams, messages, identities in loader.native().recorded_wirings() if loader.loaded() else []:
            blocks = {alias: Block(unique_id, alias, name) for alias, (unique_id, name) in identities.items()}
            wirings.append(cls(sorted(streams), sorted(messages), blocks))
        return [wiring for wiring in wirings if wiring.streams]

    def newest(self, islands: list[Any]) -> list[Any]:
        """Returns the newest islands of these blocks. Older ones may be of dead blocks that had the same names."""
        unplaced, found = {alias for edge in self.streams for alias, _ in edge}, []
        for island in reversed(islands):
            if unplaced.issuperset(island["blocks"]):
                unplaced.difference_update(island["blocks"])
                found.append(island)
        return found[::-1]


def ports(transfer: Any) -> Iterator[Port]:
    """Returns the twins' ports at an upload or a download of a plan."""
    return ((port["block"], str(port["port"])) for port in transfer["ports"])
