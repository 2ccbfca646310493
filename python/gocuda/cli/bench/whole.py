"""Times whole programs on stock and on the twins, each run in a process of its own, and compares their results."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import rules
from .flowgraph import Stalled
from .programs._common import Figures

SHORT = 0.02
"""The scale at which a run is mostly its start and its stop. Shorter ones leave too little to check."""


@dataclass(frozen=True)
class Options:
    """Each program's length as a multiple of the usual, the number of runs, and the seconds that a process may take."""

    scale: float = 1.0
    repeats: int = 1
    limit: float = 60.0

    def __post_init__(self) -> None:
        if not SHORT <= self.scale <= 100:
            raise ValueError(f"--scale must be from {SHORT} to 100, got {self.scale:g}")
        if self.repeats < 1:
            raise ValueError(f"--repeats must be at least 1, got {self.repeats}")
        if not 0 < self.limit <= 86400:
            raise ValueError(f"--limit must be above 0 and at most 86400, got {self.limit:g}")


@dataclass(frozen=True)
class Run:
    """What one process spent inside top_block.run(), its program's result, and its gocuda.stats()."""

    seconds: float
    cpu_seconds: float
    figures: Figures
    stats: dict[str, int]


@dataclass(frozen=True)
class Time:
    """Seconds inside top_block.run(), over several runs, and the median of their CPU seconds."""

    median: float
    low: float
    high: float
    cpu: float

    @classmethod
    def of(cls, runs: list[Run]) -> "Time":
        seconds, cpu = [run.seconds for run in runs], [run.cpu_seconds for run in runs]
        return cls(statistics.median(seconds), min(seconds), max(seconds), statistics.median(cpu))


@dataclass(frozen=True)
class Program:
    """One program at the scale asked for, and at SHORT. Only `cold` has an empty kernel cache."""

    stock: Time
    gocuda: Time
    speedup: float
    cold: Time
    short_stock: Time
    short_gocuda: Time
    stats: dict[str, int]
    """The counters of the twins' last run. It and stock's gave the figures."""
    stock_figures: Figures
    gocuda_figures: Figures
    differences: list[str]
    """How any of the twins' runs differed from stock's of the same length."""


@dataclass(frozen=True)
class Programs:
    """The programs that ran to their end, with the geometric mean of their speedups, and the name of the worst."""

    options: Options
    results: dict[str, Program]
    geometric_mean: float
    worst: str

    @classmethod
    def of(cls, options: Options, results: dict[str, Program]) -> "Programs":
        speedups = {name: result.speedup for name, result in results.items()}
        return cls(
            options, results, statistics.geometric_mean(speedups.values()), min(speedups, key=speedups.__getitem__)
        )


def measure(name: str, options: Options) -> Program:
    """Raises Stalled if a process fails or passes the limit."""

    def once() -> tuple[Run, ...]:
        with tempfile.TemporaryDirectory(prefix="gocuda-bench-") as cache:

            def both(scale: float) -> list[Run]:
                return [run(name, side, scale, cache, options.limit) for side in ("stock", "gocuda")]

            cold, short = run(name, "gocuda", SHORT, cache, options.limit), both(SHORT)
            return cold, *short, *(short if options.scale == SHORT else both(options.scale))

    cold, short_stock, short, stock, ours = map(list, zip(*(once() for _ in range(options.repeats)), strict=True))
    pairs = zip(ours + short + cold, stock + short_stock + short_stock, strict=True)
    differences = [text for got, expected in pairs for text in rules.differences(name, got.figures, expected.figures)]
    return Program(
        stock=Time.of(stock),
        gocuda=Time.of(ours),
        speedup=Time.of(stock).median / Time.of(ours).median,
        cold=Time.of(cold),
        short_stock=Time.of(short_stock),
        short_gocuda=Time.of(short),
        stats=ours[-1].stats,
        stock_figures=stock[-1].figures,
        gocuda_figures=ours[-1].figures,
        differences=list(dict.fromkeys(differences)),
    )


def run(name: str, side: str, scale: float, cache: str, limit: float) -> Run:
    """Runs a program on "stock" or "gocuda". The folder `cache` holds its kernels and its temporary files."""
    result = Path(cache, "result")
    command = [sys.executable, "-m", f"{__package__}.programs", name, side, str(scale), str(result)]
    environment = os.environ | {"XDG_CACHE_HOME": cache, "TMPDIR": cache}
    try:
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=limit, check=False)
    except subprocess.TimeoutExpired:
        raise Stalled(f"on {side}, at scale {scale:g}, it did not end within the --limit of {limit:g} s") from None
    if done.returncode:
        raise Stalled(
            f"on {side}, at scale {scale:g}, it ended with status {done.returncode}: {done.stderr.strip()[-300:]}"
        )
    return Run(**json.loads(result.read_text()))
