"""The report at exit: which blocks were replaced, and which stock blocks split islands."""

import json
import os
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable
from typing import Any

from .._core import loader
from .._core.plan_graph import Wiring

# Bounds the memory of a program that builds flowgraphs for ever.
MAX_REASONS = 100

Edge = tuple[str, str]


class Report:
    """Counts blocks by stock's name for them."""

    def __init__(self) -> None:
        self.replaced: Counter[str] = Counter()
        self.kept: Counter[str] = Counter()
        self._refused: Counter[str] = Counter()
        self._reasons: dict[tuple[str, str], None] = {}
        self._pid = os.getpid()

    def refuse(self, name: str, reason: str) -> None:
        """Counts a call that got the stock block. Each reason is logged once."""
        self._refused[name] += 1
        if (name, reason) not in self._reasons and len(self._reasons) < MAX_REASONS:
            self._reasons[name, reason] = None
            loader.warn(f"{name} stays stock: {reason}")

    def print(self) -> None:
        if os.getpid() != self._pid:  # a forked child
            return
        lines = [_counted("replaced", self.replaced) if self.replaced else "gocuda: replaced no blocks"]
        if self.kept:
            lines.append(_counted("kept, as asked,", self.kept))
        if self._refused:
            lines.append(_counted("could not replace", self._refused))
            lines += [f"  {name}: {reason}" for name, reason in self._reasons]
        if self.replaced:
            islands = json.loads(loader.native().plans())
            splitters = sorted({name for wiring in Wiring.recorded() for name in _splitters(wiring, islands)})
            none = "gocuda: no stock block splits an island"
            lines.append(_listed("stock blocks that split islands", splitters) if splitters else none)
        print("\n".join(lines), file=sys.stderr)


def _counted(verb: str, counts: Counter[str]) -> str:
    total = sum(counts.values())
    names = [name if count == 1 else f"{name}({count})" for name, count in sorted(counts.items())]
    return _listed(f"{verb} {total} block{'s' * (total != 1)}", names)


def _listed(heading: str, names: Iterable[str]) -> str:
    return textwrap.fill(f"gocuda: {heading}: {', '.join(names)}", 120, subsequent_indent="  ")


def _splitters(wiring: Wiring, islands: list[Any]) -> set[str]:
    """Returns the stock blocks through which samples pass between a download and an upload."""

    def blocks_at(direction: str) -> set[str]:
        return {port["block"] for island in islands for copy in island[direction] for port in copy["ports"]}

    edges = [(writer, reader) for (writer, _), (reader, _) in wiring.streams]
    twins = {alias for island in islands for alias in island["blocks"]}
    after = _reached(blocks_at("downloads"), edges, twins)
    before = _reached(blocks_at("uploads"), [(reader, writer) for writer, reader in edges], twins)
    return after & before


def _reached(starts: set[str], edges: list[Edge], twins: set[str]) -> set[str]:
    """Returns the blocks that the edges lead to from `starts`, without entering a twin."""
    reached: set[str] = set()
    while starts := {to for origin, to in edges if origin in starts} - twins - reached:
        reached |= starts
    return reached
