"""The report at exit: which blocks were replaced, and which stock blocks split islands."""

import json
import os
import sys
import textwrap
from collections import Counter

from .._core import loader
from .._core.units import in_bytes
from .._core.wiring import Wiring
from . import splits
from .reasons import Reasons

# Bounds the memory of a program that builds flowgraphs for ever.
MAX_REASONS = 100
# The most entries in a list of reasons, splits or aliases.
SHOWN = 6


class Report:
    """Counts blocks by stock's name for them."""

    def __init__(self, reasons: Reasons) -> None:
        self.replaced: Counter[str] = Counter()
        self.kept: Counter[str] = Counter()
        self.reasons = reasons
        self._refused: Counter[str] = Counter()
        self._refusals: dict[tuple[str, str], None] = {}
        self._pid = os.getpid()

    def refuse(self, name: str, reason: str) -> None:
        """Counts a call that got the stock block. Each reason is logged once."""
        self._refused[name] += 1
        if (name, reason) not in self._refusals and len(self._refusals) < MAX_REASONS:
            self._refusals[name, reason] = None
            loader.warn(f"{name} stays stock: {reason}")

    def print(self) -> None:
        if os.getpid() != self._pid:  # a forked child
            return
        lines = [_counted("replaced", self.replaced) if self.replaced else "gocuda: replaced no blocks"]
        if self.kept:
            lines.append(_counted("kept, as asked,", self.kept))
        if self._refused:
            lines.append(_counted("could not replace", self._refused))
            lines += [f"  {line}" for line in _first([f"{name}: {reason}" for name, reason in self._refusals])]
        if self.replaced:
            lines += self._ranking(splits.find(Wiring.recorded(), json.loads(loader.native().plans())))
        print("\n".join(lines), file=sys.stderr)

    def _ranking(self, found: list[splits.Split]) -> list[str]:
        """Ranks the splits by their bytes. Those of the same kinds of block, for the same reasons, count as one."""
        if not found:
            return ["gocuda: no stock block splits an island"]
        alike: dict[tuple[tuple[str, str], ...], list[splits.Split]] = {}
        for split in found:
            kinds = sorted((block.interface, self.reasons.of(block)) for block in split.blocks)
            alike.setdefault(tuple(kinds), []).append(split)
        groups = sorted(alike.values(), key=_crossing, reverse=True)
        lines = ["gocuda: stock blocks that split islands, by the bytes that come down to them and go up from them:"]
        for group in groups[:SHOWN]:
            texts = [f"in {len(group)} places, such as"] * (len(group) > 1) + self._explained(group[0])
            for row, text in enumerate(texts):
                margin = f"{in_bytes(_crossing(group)) if row == 0 else '':>9}  "
                lines.append(textwrap.fill(text, 120, initial_indent=margin, subsequent_indent=" " * 13))
        if rest := [split for group in groups[SHOWN:] for split in group]:
            lines.append(f"{in_bytes(_crossing(rest)):>9}  in {len(rest)} more place{'s' * (len(rest) != 1)}")
        return lines

    def _explained(self, split: splits.Split) -> list[str]:
        aliases: dict[str, list[str]] = {}
        for block in split.blocks:
            aliases.setdefault(self.reasons.of(block), []).append(block.alias)
        return _first([f"{', '.join(_first(names))}: {reason}" for reason, names in aliases.items()])


def _crossing(group: list[splits.Split]) -> int:
    return sum(split.crossing for split in group)


def _first(entries: list[str]) -> list[str]:
    return entries if len(entries) <= SHOWN else [*entries[:SHOWN], f"and {len(entries) - SHOWN} more"]


def _counted(verb: str, counts: Counter[str]) -> str:
    total = sum(counts.values())
    names = ", ".join(name if count == 1 else f"{name}({count})" for name, count in sorted(counts.items()))
    return textwrap.fill(f"gocuda: {verb} {total} block{'s' * (total != 1)}: {names}", 120, subsequent_indent="  ")
