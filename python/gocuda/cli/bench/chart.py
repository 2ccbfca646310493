"""Draws the speed of the twins against stock's. Only this module needs Matplotlib."""

from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from .report import Report, figure

Rows = dict[str, tuple[float, float, float]]
"""By name: stock's bar, the twins' bar, and the speedup."""


def draw(path: Path | str, report: Report) -> None:
    """Writes an SVG with two bars for each whole program, and below them two for each workload."""
    programs = report.programs.results if report.programs else {}
    times = {name: (it.stock.median, it.gocuda.median, it.speedup) for name, it in programs.items()}
    rates = {name: (it.stock.median / 1e6, it.gocuda.median / 1e6, it.speedup) for name, it in report.workloads.items()}
    panels = {
        "Seconds for a whole program, unchanged: shorter is faster": times,
        "Millions of input items a second, from host memory to host memory": rates,
    }
    panels = {label: rows for label, rows in panels.items() if rows}
    if not panels:
        raise ValueError("--chart has nothing to draw: it shows the parts programs and host")
    heights = [0.32 * len(rows) for rows in panels.values()]
    chart = Figure(figsize=(7.5, 0.7 + 0.7 * len(panels) + sum(heights)), layout="constrained")
    grid = chart.add_gridspec(len(panels), height_ratios=heights)
    for place, (label, rows) in enumerate(panels.items()):
        _panel(chart.add_subplot(grid[place]), label, rows)
    sides = [f"stock GNU Radio on {report.cores} cores", f"gocuda on {report.device_name}"]
    chart.axes[0].legend(chart.axes[0].containers, sides, loc="lower left", bbox_to_anchor=(0, 1), frameon=False)
    # Labels stay text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "gocuda"}):
        chart.savefig(path, format="svg", metadata={"Date": None})


def _panel(axes: Any, label: str, rows: Rows) -> None:
    places = np.arange(len(rows))
    stock, ours, _ = zip(*rows.values(), strict=True)
    axes.barh(places - 0.2, stock, 0.4, color="#aaaaaa")
    bars = axes.barh(places + 0.2, ours, 0.4, color="#2e8b3d")
    axes.bar_label(bars, [f"{figure(value)} ({figure(speedup)}×)" for _, value, speedup in rows.values()], padding=4)
    axes.set(xscale="log", xlabel=label)
    axes.set_xlim(min(*stock, *ours, 1) / 2, max(*stock, *ours, 1) * 8)  # with room for the labels
    axes.set_yticks(places, list(rows))
    axes.invert_yaxis()
    axes.margins(y=0.01)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
