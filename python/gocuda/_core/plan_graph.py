"""Draws a flowgraph's islands, stages and transfers with Graphviz."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from gnuradio import gr

from . import loader
from .units import in_bytes, in_seconds
from .wiring import Port, Wiring, ports

FORMATS = ("svg", "png", "pdf", "dot")
LONGEST_NAME = 100
HEAD = """digraph plan {
  graph [fontname=Helvetica, fontsize=12, ranksep=0.3, style="filled,rounded", color="#76a83b", fillcolor="#f0f7e6"]
  node [fontname=Helvetica, fontsize=11, shape=box, style=filled, fillcolor="#e8e8e8", color="#707070"]
  edge [color="#505050"]
"""
ON_DEVICE, TRANSFER = 'fillcolor="#c9e6a5"', 'fillcolor="#ffd9a0", style="filled,rounded"'


def time_stages(on: bool = True) -> None:
    """Has the flowgraphs that start from now on time their stages and transfers, for draw_plan.

    That slows them, since they wait for the device after each launch and copy.
    """
    loader.native().time_stages(bool(on))


def draw_plan(path: str | os.PathLike[str], top_block: Any = None) -> None:
    """Draws islands, stages and transfers, with their bytes so far, and their times after time_stages().

    Args:
        path: A file that ends in .svg, .png or .pdf, for which Graphviz must be installed, or in .dot.
        top_block: A flowgraph that is running or has ended by itself, to draw with its stock blocks. Without one, the
            picture has all the islands started so far.
    """
    if not isinstance(top_block, gr.top_block | None):
        raise TypeError(f"gocuda.draw_plan: top_block must be a gr.top_block, got {top_block!r:.80}")
    wiring = None if top_block is None else Wiring.of(top_block)
    if wiring is not None and not any(wiring):
        raise ValueError("gocuda.draw_plan: a top_block knows its connections only after start(), and until stop()")
    draw(Path(path), wiring)


def check(path: Path) -> None:
    """Raises if the path has an unknown format or no folder, or needs Graphviz and that is missing."""
    if path.suffix[1:].lower() not in FORMATS:
        raise ValueError(f"the picture of a plan must end in .{', .'.join(FORMATS)}, got {str(path)!r}")
    if not path.parent.is_dir():
        raise ValueError(f"the picture of a plan needs a folder that exists, got {str(path)!r}")
    if path.suffix.lower() != ".dot" and not shutil.which("dot"):
        raise RuntimeError(f"drawing {path.name} needs Graphviz's dot: install graphviz, or ask for a .dot file")


def draw(path: Path, wiring: Wiring | None) -> None:
    check(path)
    islands = json.loads(loader.native().plans())
    graph = _Graph(islands if wiring is None else wiring.newest(islands), wiring or Wiring([], [], {}))
    content, kind = graph.text().encode(), path.suffix[1:].lower()
    if kind != "dot":
        done = subprocess.run(["dot", f"-T{kind}"], input=content, capture_output=True, check=False)
        if done.returncode:
            raise RuntimeError(f"Graphviz could not draw {path.name}: {done.stderr.decode(errors='replace').strip()}")
        content = done.stdout
    path.write_bytes(content)


class _Graph:
    """Builds the dot source. Nodes are named by numbers, since an alias may hold any character."""

    def __init__(self, islands: list[Any], wiring: Wiring) -> None:
        self._lines: list[str] = []
        self._arrows: dict[tuple[str, str, str], None] = {}
        # The node of each block, which for a twin is its last stage, and the transfer at each port that has one.
        self._nodes: dict[str, str] = {}
        self._uploads: dict[Port, str] = {}
        self._downloads: dict[Port, str] = {}
        self._staged: set[str] = set()
        for island in islands:
            self._island(island)
        twins = set(self._nodes)
        for writer, reader in wiring.streams:
            if reader in self._uploads or reader[0] not in twins:
                tail = self._downloads.get(writer) or self._node_of(writer)
                self._arrow(tail, self._uploads.get(reader) or self._node_of(reader))
            elif reader[0] not in self._staged:
                self._arrow(self._node_of(writer), self._node_of(reader))
        for writer, reader in wiring.messages:
            self._arrow(self._node_of(writer), self._node_of(reader), "style=dashed")

    def text(self) -> str:
        arrows = [f"  {tail} -> {head} [{style}]" for tail, head, style in self._arrows]
        return HEAD + "\n".join([*self._lines, *arrows, "}\n"])

    def _island(self, island: Any) -> None:
        title = _label(f"island {island['number']} on {island['device']}", island["model"])
        self._lines.append(f"  subgraph cluster{island['number']} {{ label={title}; labeljust=l")
        producers = []
        for up in island["uploads"]:
            producers.append(self._add_node(TRANSFER, "up", _meter_text(up["meter"], "copy", "copies")))
            self._uploads |= dict.fromkeys(ports(up), producers[-1])
        for number, stage in enumerate(island["stages"], 1):
            meter = _meter_text(stage["meter"], "batch", "batches")
            producers.append(self._add_node(ON_DEVICE, f"stage {number}", *stage["blocks"], *stage["notes"], meter))
            self._nodes |= dict.fromkeys(stage["blocks"], producers[-1])
            self._staged.update(stage["blocks"])
            for read in stage["reads"]:
                self._arrow(producers[read], producers[-1])
        for down in island["downloads"]:
            node = self._add_node(TRANSFER, "down", _meter_text(down["meter"], "copy", "copies"))
            self._downloads |= dict.fromkeys(ports(down), node)
            self._arrow(producers[down["from"]], node)
        for alias in island["blocks"]:
            if alias not in self._staged:  # such as a null sink, which computes nothing
                self._nodes[alias] = self._add_node(ON_DEVICE, alias)
        self._lines.append("  }")

    def _add_node(self, style: str, *label: str) -> str:
        name = f"n{len(self._lines)}"
        self._lines.append(f"  {name} [label={_label(*label)} {style}]")
        return name

    def _node_of(self, port: Port) -> str:
        alias, _ = port
        if alias not in self._nodes:
            self._nodes[alias] = self._add_node("", alias)
        return self._nodes[alias]

    def _arrow(self, tail: str, head: str, style: str = "") -> None:
        self._arrows[tail, head, style] = None


def _label(*lines: str) -> str:
    """Returns a quoted label that shows each line literally. In dot, a backslash or an ampersand starts an escape."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    shown = ("".join(letter if letter.isprintable() else " " for letter in line[:LONGEST_NAME]) for line in lines)
    return '"' + "\\n".join(line.translate(escapes) for line in shown) + '"'


def _meter_text(meter: dict[str, int], one: str, many: str) -> str:
    text = f"{in_bytes(meter['bytes'])} in {meter['calls']} {one if meter['calls'] == 1 else many}"
    return f"{text}, {in_seconds(meter['nanoseconds'])}" if meter["nanoseconds"] else text
