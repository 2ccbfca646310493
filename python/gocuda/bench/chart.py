"""Draws the speed of the twins against stock's, as SVG."""

import math
from html import escape

from .report import Report, figure

WIDTH, LEFT, TOP, ROW = 720, 100, 64, 30
BARS = WIDTH - LEFT - 130


def draw(report: Report) -> str:
    """Returns a pair of bars for each workload, on a logarithmic scale."""
    rates = [rate.median for result in report.workloads.values() for rate in (result.stock, result.gocuda)]
    lowest = math.floor(math.log10(min(rates, default=1e6)))
    decades = max(math.ceil(math.log10(max(rates, default=1e6))) - lowest, 1)
    bottom = TOP + ROW * len(report.workloads)

    def length(rate: float) -> float:
        return (math.log10(rate) - lowest) / decades * BARS

    def text(x: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(words)}</text>'

    parts = [
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(LEFT, 22, "Millions of input items a second, from host memory to host memory", ' font-weight="bold"'),
        text(LEFT, 42, f"Grey: stock GNU Radio on {report.cores} cores. Green: gocuda on {report.device_name}."),
    ]
    for decade in range(decades + 1):
        x = LEFT + decade / decades * BARS
        parts.append(f'<path d="M{x:.0f} {TOP - 6}V{bottom}" stroke="#ddd"/>')
        parts.append(text(x, bottom + 16, f"{10.0 ** (lowest + decade - 6):g}", ' text-anchor="middle"'))
    for row, (name, result) in enumerate(report.workloads.items()):
        y = TOP + row * ROW
        parts.append(text(LEFT - 8, y + 16, name, ' text-anchor="end"'))
        for top, rate, colour in (y, result.stock, "#aaa"), (y + 11, result.gocuda, "#2e8b3d"):
            parts.append(f'<rect x="{LEFT}" y="{top}" width="{length(rate.median):.0f}" height="11" fill="{colour}"/>')
        label = f"{figure(result.gocuda.median / 1e6)} ({figure(result.speedup)}×)"
        parts.append(text(LEFT + length(result.gocuda.median) + 6, y + 21, label))
    size = f'width="{WIDTH}" height="{bottom + 28}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])
