"""Times a workload's kernels on input that is on the device already."""

import json
import statistics
from dataclasses import dataclass, replace
from typing import Any

from gnuradio import blocks, gr
from numpy.typing import NDArray

from ..._core.twin import Twin
from . import peers, signals
from .flowgraph import Flowgraph, debugging
from .measure import Rate, source_rate
from .workloads import WORKLOADS, Workload, tuners

# The first rounds size the rings, and let each loop settle on how far to speculate.
WARM_ROUNDS, TIMED_ROUNDS = 4, 5
PATTERN_ITEMS = 1 << 22
TUNER_COUNTS = 1, 8, 64, 512


@dataclass(frozen=True)
class OnDevice:
    """Input items a second, over several rounds."""

    median: float
    low: float
    high: float
    launches: int
    share_of_copy: float
    """The bytes read and written a second, as a fraction of what a plain copy on the device achieves."""
    cupy: float | None
    """The same workload's rate in CuPy."""
    flowgraph: Rate | None = None
    """Its rate in a running flowgraph, between the twins of vector_source and null_sink."""
    flowgraph_share: float | None = None
    """That rate as a fraction of the kernels' own."""


@dataclass(frozen=True)
class Tuners:
    """The rate of so many tuners on one input, on a quarter of the batch: as planned, and with no rewrite."""

    count: int
    planned: OnDevice
    apart: OnDevice


@dataclass(frozen=True)
class Kernels:
    """Each workload's rate on batches of `items`, and two rates to compare them with."""

    items: int
    workloads: dict[str, OnDevice]
    unfused_chain: OnDevice | None
    cufft: float | None
    """The rate of bare 4096-point transforms."""
    tuners: list[Tuners]


def batch_items(twins: Any) -> int:
    return PATTERN_ITEMS if twins.stats()["device"].partition(":")[0] == "cpu" else 1 << 26


def _pattern(workload: Workload, items: int = PATTERN_ITEMS) -> NDArray[Any]:
    return workload.signal(items // workload.frame * workload.frame)


def measure(workloads: list[Workload], twins: Any, seconds: float) -> Kernels:
    kind, _, number = twins.stats()["device"].partition(":")
    items = batch_items(twins)

    def cupy_rate(name: str, signal: signals.Signal) -> float | None:
        return peers.rate(name, signal, items, int(float(number))) if kind == "cuda" else None

    def on_device(workload: Workload) -> OnDevice:
        kernels, rate = time_kernels(workload, twins, items), time_flowgraph(workload, twins, seconds)
        cupy = cupy_rate(workload.name, workload.signal)
        return replace(kernels, cupy=cupy, flowgraph=rate, flowgraph_share=rate.median / kernels.median)

    def bank(count: int) -> Tuners:
        planned = time_kernels(tuners(count), twins, items // 4)
        with debugging("norewrite"):
            apart = time_kernels(tuners(count), twins, items // 4)
        cupy = peers.tuners_rate(count, items // 4, int(float(number))) if kind == "cuda" else None
        return Tuners(count, replace(planned, cupy=cupy), apart)

    results = {workload.name: on_device(workload) for workload in workloads if not workload.framed}
    unfused = time_kernels(WORKLOADS["chain"], twins, items, fuse=False) if "chain" in results else None
    cufft = cupy_rate("cuFFT", signals.complex_noise) if "spectrum" in results else None
    banks = [bank(count) for count in TUNER_COUNTS] if "fm_band" in results else []
    return Kernels(items, results, unfused, cufft, banks)


def time_kernels(workload: Workload, twins: Any, items: int, fuse: bool = True) -> OnDevice:
    """Starts the workload behind a slow source, and has the engine time its plan on one large batch."""
    connected: list[Any] = []

    def build(connect: Any, ns: Any, source: Any) -> Any:
        def record_and_connect(*points: Any) -> None:
            connected.extend(point[0] if isinstance(point, tuple) else point for point in points)
            connect(*points)

        throttle = blocks.throttle(workload.item_size, 1e5)
        connect(source, throttle)
        return workload.build(record_and_connect, ns, throttle)

    graph = Flowgraph(build, twins, blocks.null_source(workload.item_size))
    graph.drain()
    twin = _first_twin(connected)
    batch = _pattern(workload, min(items, PATTERN_ITEMS)).tobytes() * max(items // PATTERN_ITEMS, 1)
    items = len(batch) // workload.item_size
    with graph.running():
        graph.wait_until(lambda: bool(twin._engine.explain()))
        found = json.loads(twin._engine.time_kernels(batch, WARM_ROUNDS + TIMED_ROUNDS, fuse))
    rates = [items / seconds for seconds in found["seconds"][WARM_ROUNDS:]]
    median, copied = statistics.median(rates), 2 * len(batch) / statistics.median(found["copy_seconds"])
    moved = (len(batch) + found["bytes_out"]) * median / items
    return OnDevice(median, min(rates), max(rates), found["launches"], moved / copied, None)


def time_flowgraph(workload: Workload, twins: Any, seconds: float) -> Rate:
    """Runs the workload between twins that copy nothing, which adds only the scheduler's cost to the kernels'."""
    pattern = _pattern(workload)
    suffix = {"complex64": "c", "float32": "f", "uint8": "b"}[pattern.dtype.name]
    source = getattr(twins, f"vector_source_{suffix}")(pattern, True)
    return source_rate(workload, twins, source, seconds, sinks_from=twins)


def _first_twin(candidates: list[Any]) -> Twin:
    """Returns the first twin, looking inside hier blocks."""
    first = next(block for block in candidates if isinstance(block, Twin | gr.hier_block2))
    return first if isinstance(first, Twin) else _first_twin(list(vars(first).values()))
