"""``gocuda bench``: times the reference workloads with twins and with stock blocks, in one run.

Each part (measure, device, worth, live) builds flowgraphs from `workloads`, and puts its figures into one Report.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from gnuradio import gocuda, gr

from ..output import refuse, stdout_to_stderr
from . import device, live, worth
from .flowgraph import Stalled
from .measure import Bench, Rate
from .report import Report, Result
from .workloads import WORKLOADS, Workload, source_only

PARTS = ("host", "device", "worth", "live")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(WORKLOADS)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=f"any of {names} (default: all)")
    parser.add_argument("--seconds", type=float, default=2.0, help="time for each measurement (default: %(default)s)")
    parser.add_argument(
        "--parts",
        help="any of host (to host, beside stock), device (kernels alone), worth (of fusion, links and the file twin) "
        "and live (latency, CPU, start-up, memory), joined by commas (default: all, or host if workloads are named)",
    )
    parser.add_argument("--chart", type=Path, metavar="FILE.svg", help="draw the host part, with Matplotlib")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def run(args: argparse.Namespace) -> int:
    """Returns the exit status: 1 if a workload failed or differed from stock, 2 for a bad argument or device."""
    if args.chart:
        try:
            from . import chart
        except ImportError as error:
            return refuse("bench", f"--chart needs Matplotlib: {error}")
    gr.logging().set_default_level(gr.log_levels.warn)  # Stock announces every buffer that a hier block enlarges.
    parts = args.parts.split(",") if args.parts else PARTS[:1] if args.workloads else PARTS
    try:
        with stdout_to_stderr():
            report = benchmark(gocuda, args.workloads, args.seconds, parts)
        print(report.json() if args.json else report.table())
        if args.chart:
            rates = {name: (it.stock.median / 1e6, it.gocuda.median / 1e6) for name, it in report.workloads.items()}
            chart.draw(args.chart, rates, report.cores, report.device_name)
    except (OSError, RuntimeError, ValueError) as error:
        return refuse("bench", error)
    return 0 if report.ok else 1


def benchmark(twins: Any, names: Sequence[str], seconds: float, parts: Sequence[str] = PARTS[:1]) -> Report:
    """Measures the named workloads, or else all, with the blocks of the namespace `twins`."""
    if not 0 < seconds <= 3600:
        raise ValueError(f"--seconds must be above 0 and at most 3600, got {seconds:g}")
    if unknown := set(parts) - set(PARTS):
        raise ValueError(f"no part is called {min(unknown)}; choose from {', '.join(PARTS)}")
    if unknown := set(names) - set(WORKLOADS):
        raise ValueError(f"no workload is called {min(unknown)}; choose from {', '.join(WORKLOADS)}")
    chosen = [WORKLOADS[name] for name in dict.fromkeys(names or WORKLOADS)]
    cores = len(os.sched_getaffinity(0))
    report = Report(twins.stats()["device"], twins.device_name(), cores, gr.version(), seconds)

    @contextmanager
    def measuring(name: str) -> Iterator[None]:
        print(f"measuring {name}", file=sys.stderr, flush=True)
        known = len(twins.errors())
        try:
            yield
        except Stalled as stall:
            report.failed[name] = str(stall)
        if faults := twins.errors()[known:]:
            report.failed[name] = "; ".join(faults)

    sources: dict[int, Rate] = {}
    with tempfile.TemporaryDirectory(prefix="gocuda-bench-") as folder:
        bench = Bench(Path(folder), seconds)
        for workload in chosen if "host" in parts else []:
            with measuring(workload.name):
                if workload.item_size not in sources:
                    sources[workload.item_size] = bench.stock_rates(replace(workload, build=source_only))[1]
                report.workloads[workload.name] = _measure(bench, workload, twins, sources[workload.item_size])
        if "worth" in parts:
            with measuring("worth"):
                report.worth = worth.measure(bench, twins)
    if "live" in parts:
        with measuring("live"):
            report.live = live.measure(seconds)
    if "device" in parts:
        with measuring("device"):
            report.kernels = device.measure(chosen, twins)
    return report


def _measure(bench: Bench, workload: Workload, twins: Any, source: Rate) -> Result:
    check = bench.agreement(workload, twins)
    (default, stock), ours = bench.stock_rates(workload), bench.rate(workload, twins)
    return Result(source, default, stock, ours, ours.median / stock.median, ours.median / source.median, check)
