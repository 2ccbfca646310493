"""Times a workload's kernels on input that is on the device already."""

import json
import statistics
from dataclasses import dataclass, replace
from typing import Any

from gnuradio import blocks, gr

from .._twin import Twin
from . import peers, signals
from .flowgraph import Flowgraph
from .workloads import WORKLOADS, Workload

# The first rounds size the rings, and let the loops find their tactics.
WARM_ROUNDS, TIMED_ROUNDS = 4, 5
PATTERN_ITEMS = 1 << 22


@dataclass(frozen=True)
class OnDevice:
    """Input items a second, over several rounds."""

    median: float
    low: float
    high: float
    launches: int
    share_of_copy: float
    """The bytes of the input and the outputs a second, as a share of those that a plain copy reads and writes."""
    cupy: float | None
    """The same workload's rate in CuPy."""


@dataclass(frozen=True)
class Kernels:
    """The workloads on a batch of so many items, and what there is to compare them with."""

    items: int
    workloads: dict[str, OnDevice]
    unfused_chain: OnDevice | None
    cufft: float | None
    """The rate of bare 4096-point transforms."""


def measure(workloads: list[Workload], twins: Any) -> Kernels:
    kind, _, number = twins.stats()["device"].partition(":")
    items = PATTERN_ITEMS if kind == "cpu" else 1 << 26

    def peer(name: str, signal: signals.Signal) -> float | None:
        return peers.rate(name, signal, items, int(float(number))) if kind == "cuda" and peers.available() else None

    results = {one.name: replace(rehearse(one, twins, items), cupy=peer(one.name, one.signal)) for one in workloads}
    unfused = rehearse(WORKLOADS["chain"], twins, items, fuse=False) if "chain" in results else None
    return Kernels(items, results, unfused, peer("cuFFT", signals.complex_noise) if "spectrum" in results else None)


def rehearse(workload: Workload, twins: Any, items: int, fuse: bool = True) -> OnDevice:
    """Starts the workload behind a slow source, and has the engine rehearse the plan that it makes."""
    made: list[Any] = []

    class Recorder:
        def __getattr__(self, name: str) -> Any:
            def make(*arguments: Any) -> Any:
                made.append(found(*arguments))
                return made[-1]

            found = getattr(twins, name)
            return make if callable(found) and not hasattr(found, "make") else found

    def build(connect: Any, ns: Any, source: Any) -> Any:
        throttle = blocks.throttle(workload.item_size, 1e5)
        connect(source, throttle)
        return workload.build(connect, ns, throttle)

    graph = Flowgraph(build, Recorder(), blocks.null_source(workload.item_size))
    graph.drain()
    twin = _first_twin(made)
    batch = workload.signal(min(items, PATTERN_ITEMS)).tobytes() * max(items // PATTERN_ITEMS, 1)
    with graph.running():
        graph.wait_until(lambda: bool(twin._engine.explain()))
        found = json.loads(twin._engine.rehearse(batch, WARM_ROUNDS + TIMED_ROUNDS, fuse))
    rates = [items / seconds for seconds in found["seconds"][WARM_ROUNDS:]]
    median, copied = statistics.median(rates), 2 * len(batch) / statistics.median(found["copy_seconds"])
    moved = (len(batch) + found["bytes_out"]) * median / items
    return OnDevice(median, min(rates), max(rates), found["launches"], moved / copied, None)


def _first_twin(made: list[Any]) -> Twin:
    """Looks inside a hier block, if that comes first."""
    first = next(block for block in made if isinstance(block, Twin | gr.hier_block2))
    return first if isinstance(first, Twin) else _first_twin(list(vars(first).values()))
