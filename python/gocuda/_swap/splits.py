"""Finds the places where stock blocks lie between twins, and the bytes that cross there."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .._core.wiring import Block, Port, Wiring, ports

Neighbours = dict[str, set[str]]


class Split(NamedTuple):
    """Stock blocks that are joined by streams, oldest first, and the bytes downloaded into and uploaded out of them."""

    blocks: list[Block]
    crossing: int


def find(wirings: list[Wiring], islands: list[Any]) -> list[Split]:
    """Returns the splits of each flowgraph's last run, most bytes first."""
    splits: list[Split] = []
    for wiring in reversed(wirings):
        own = wiring.newest(islands)
        splits += _splits(wiring, own)
        numbers = {island["number"] for island in own}
        islands = [island for island in islands if island["number"] not in numbers]
    return sorted(splits, key=lambda split: -split.crossing)


def _splits(wiring: Wiring, islands: list[Any]) -> Iterator[Split]:
    stock = {alias for alias, block in wiring.blocks.items() if not block.is_twin}
    backwards = [(reader, writer) for writer, reader in wiring.streams]
    downloads = _far_ends(islands, "downloads", wiring.streams, stock)
    uploads = _far_ends(islands, "uploads", backwards, stock)
    readers, writers = _neighbours(wiring.streams), _neighbours(backwards)
    after = _reached({alias for aliases, _ in downloads for alias in aliases}, stock, readers)
    between = _reached({alias for aliases, _ in uploads for alias in aliases} & after, after, writers)
    while between:
        joined = _reached({min(between)}, between, readers, writers)
        between -= joined
        crossing = sum(count for aliases, count in downloads + uploads if aliases & joined)
        yield Split(sorted(wiring.blocks[alias] for alias in joined), crossing)


def _far_ends(
    islands: list[Any], direction: str, edges: list[tuple[Port, Port]], stock: set[str]
) -> list[tuple[set[str], int]]:
    """Returns, for each transfer, the stock blocks that the edges lead to from its ports, and its bytes."""
    ends: dict[Port, set[str]] = {}
    for port, (alias, _) in edges:
        ends.setdefault(port, set()).add(alias)
    return [
        ({alias for port in ports(transfer) for alias in ends.get(port, ())} & stock, transfer["meter"]["bytes"])
        for island in islands
        for transfer in island[direction]
    ]


def _neighbours(edges: Iterable[tuple[Port, Port]]) -> Neighbours:
    found: Neighbours = {}
    for (origin, _), (to, _) in edges:
        found.setdefault(origin, set()).add(to)
    return found


def _reached(starts: set[str], within: set[str], *ways: Neighbours) -> set[str]:
    """Returns `starts`, and the blocks that the ways lead to from them without leaving `within`."""
    reached = set(starts)
    while starts := {to for way in ways for origin in starts for to in way.get(origin, ())} & within - reached:
        reached |= starts
    return reached
