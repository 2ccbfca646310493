"""What was replaced in a program, and which stock blocks split its islands."""

import functools
import json
import os
import sys
import textwrap
from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Any

from gnuradio import gr

from . import _loader
from ._picture import Wiring

# These bound what is remembered of a program that builds flowgraphs for ever.
MAX_FLOWGRAPHS = 256
MAX_REASONS = 100

Edge = tuple[str, str]


class Tally:
    """Counts blocks by stock's name for them."""

    def __init__(self) -> None:
        self.replaced: Counter[str] = Counter()
        self.kept: Counter[str] = Counter()
        self.wirings: deque[Wiring] = deque(maxlen=MAX_FLOWGRAPHS)
        self._refused: Counter[str] = Counter()
        self._reasons: dict[tuple[str, str], None] = {}
        self._owner = os.getpid()

    def refuse(self, name: str, reason: str) -> None:
        """Counts a call that got the stock block. Each reason is logged once."""
        self._refused[name] += 1
        if (name, reason) not in self._reasons and len(self._reasons) < MAX_REASONS:
            self._reasons[name, reason] = None
            _loader.warn(f"{name} stays stock: {reason}")

    def watch_flowgraphs(self) -> None:
        """Notes the connections of each flowgraph that starts from now on."""

        def watched(method: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(method)
            def call(top: Any, /, *args: Any, **keywords: Any) -> Any:
                result = method(top, *args, **keywords)
                self.wirings.append(Wiring.of(top))
                return result

            return call

        gr.top_block.start, gr.top_block.unlock = watched(gr.top_block.start), watched(gr.top_block.unlock)

    def print(self) -> None:
        if os.getpid() == self._owner:
            print(self.text(), file=sys.stderr)

    def text(self) -> str:
        lines = [_counted("replaced", self.replaced) if self.replaced else "gocuda: replaced no blocks"]
        if self.kept:
            lines.append(_counted("kept, as asked,", self.kept))
        if self._refused:
            lines.append(_counted("could not replace", self._refused))
            lines += [f"  {name}: {reason}" for name, reason in self._reasons]
        if self.replaced:
            islands = json.loads(_loader.native().plans())
            splitters = sorted({name for wiring in self.wirings for name in _splitters(wiring, islands)})
            none = "gocuda: no stock block splits an island"
            lines.append(_listed("stock blocks that split islands", splitters) if splitters else none)
        return "\n".join(lines)


def _counted(verb: str, counts: Counter[str]) -> str:
    total = sum(counts.values())
    names = [name if count == 1 else f"{name}({count})" for name, count in sorted(counts.items())]
    return _listed(f"{verb} {total} block{'s' * (total != 1)}", names)


def _listed(heading: str, names: Iterable[str]) -> str:
    return textwrap.fill(f"gocuda: {heading}: {', '.join(names)}", 120, subsequent_indent="  ")


def _splitters(wiring: Wiring, islands: list[Any]) -> set[str]:
    """Returns the stock blocks through which samples pass between a download and an upload."""

    def crossed(way: str) -> set[str]:
        return {port["block"] for island in islands for crossing in island[way] for port in crossing["ports"]}

    edges = [(writer, reader) for (writer, _), (reader, _) in wiring.streams]
    twins = {alias for island in islands for alias in island["blocks"]}
    after = _reached(crossed("downloads"), edges, twins)
    before = _reached(crossed("uploads"), [(reader, writer) for writer, reader in edges], twins)
    return after & before


def _reached(starts: set[str], edges: list[Edge], walls: set[str]) -> set[str]:
    reached: set[str] = set()
    while starts := {to for origin, to in edges if origin in starts} - walls - reached:
        reached |= starts
    return reached
