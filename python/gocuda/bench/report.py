"""The results of a run, as a table or as JSON."""

import json
from dataclasses import asdict, dataclass, field

from .measure import WINDOWS, Agreement, Rate


@dataclass(frozen=True)
class Result:
    """One workload's rates: its source alone, stock at its best, and the twins untuned."""

    source: Rate
    stock: Rate
    gocuda: Rate
    speedup: float
    share_of_source: float
    check: Agreement


@dataclass
class Report:
    """Results by workload, and what they were measured on."""

    device: str
    device_name: str
    cores: int
    gnuradio: str
    seconds: float
    workloads: dict[str, Result] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    """Workloads that faulted or stalled, each with the reason."""
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """Workloads that were not run, each with the blocks that have no twin."""

    @property
    def ok(self) -> bool:
        return not self.failed and all(result.check.ok for result in self.workloads.values())

    def json(self) -> str:
        return json.dumps(asdict(self), indent=2)

    def table(self) -> str:
        rows = [["workload", "source", "stock", "buffers", "gocuda", "vs stock", "of source", "output"]]
        rows += [_cells(name, result) for name, result in self.workloads.items()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            f"{self.device} ({self.device_name}), {self.cores} cores, GNU Radio {self.gnuradio}",
            f"Millions of input items a second: the median of {WINDOWS} windows of {self.seconds / WINDOWS:g} s,"
            " ± half their range",
            "",
        ]
        for name, *figures, verdict in rows:
            lines.append("  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), verdict]))
        lines += [f"{name} FAILED: {reason}" for name, reason in self.failed.items()]
        if self.left_out:
            lines += ["", f"Left out for want of twins: {', '.join(self.left_out)}"]
        return "\n".join(lines)


def _cells(name: str, result: Result) -> list[str]:
    buffers = result.stock.buffer_bytes
    return [
        name,
        _rate(result.source),
        _rate(result.stock),
        f"{buffers >> 20} MiB" if buffers else "default",
        _rate(result.gocuda),
        f"{_figure(result.speedup)}x",
        f"{result.share_of_source:.0%}",
        _verdict(result.check),
    ]


def _figure(value: float) -> str:
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def _rate(rate: Rate) -> str:
    return f"{_figure(rate.median / 1e6)} ±{(rate.high - rate.low) / 2 / rate.median:3.0%}"


def _verdict(check: Agreement) -> str:
    error = "not finite" if check.error is None else f"{check.error:.1g}"
    if check.ok:
        return f"as stock (error {error})"
    return f"DIFFERS (error {error}, at most {check.tolerance:g}; {check.extra_items:+} items)"
