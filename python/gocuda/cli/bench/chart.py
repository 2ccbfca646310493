"""Draws the speed of the twins against stock's. Only this module needs Matplotlib."""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from .report import figure


def draw(path: Path | str, rates: dict[str, tuple[float, float]], cores: int, device: str) -> None:
    """Writes an SVG with two bars for each workload. `rates` has (stock, gocuda), in millions of items a second."""
    rows = np.arange(len(rates))
    stock, ours = np.reshape(list(rates.values()), (-1, 2)).T
    chart = Figure(figsize=(7.5, 1.4 + 0.32 * len(rates)), layout="constrained")
    axes = chart.subplots()
    axes.barh(rows - 0.2, stock, 0.4, color="#aaaaaa", label=f"stock GNU Radio on {cores} cores")
    bars = axes.barh(rows + 0.2, ours, 0.4, color="#2e8b3d", label=f"gocuda on {device}")
    axes.bar_label(bars, [f"{figure(rate)} ({figure(rate / base)}×)" for base, rate in rates.values()], padding=4)
    axes.set(xscale="log", xlabel="Millions of input items a second, from host memory to host memory")
    axes.set_xlim(min([*stock, *ours, 1]) / 2, max([*stock, *ours, 1]) * 8)  # with room for the labels
    axes.set_yticks(rows, list(rates))
    axes.invert_yaxis()
    axes.margins(y=0.01)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False)
    # Labels stay text, and the same figures give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "gocuda"}):
        chart.savefig(path, format="svg", metadata={"Date": None})
