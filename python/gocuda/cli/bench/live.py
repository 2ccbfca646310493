"""What an FM receiver costs on a live source: latency, CPU, start-up time and memory.

Each figure comes from a process of its own, which runs this module.
"""

import json
import os
import select
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import blocks, gocuda, gr
from gnuradio.filter import firdes

from ... import stock
from . import signals
from .flowgraph import TIMEOUT, Stalled

RATE, DECIMATION = 2.4e6, 50
BURST = 6000  # samples that come at once


@dataclass(frozen=True)
class Reception:
    """One run of a receiver. Times are in seconds, and memory in bytes."""

    first_sample: float
    """From the first block's constructor, which opens the device, to the first audio."""
    median_latency: float
    latency_99: float
    cores: float
    host_memory: int
    """Beyond what the process held once the device was open."""
    device_memory: int


@dataclass(frozen=True)
class Live:
    """The receiver with twins, on a cold and a warm kernel cache; with stock blocks; and its pipes alone."""

    cold: Reception
    gocuda: Reception
    stock: Reception
    pipes: Reception


def measure(seconds: float) -> Live:
    with tempfile.TemporaryDirectory(prefix="gocuda-bench-") as cache:

        def child(kind: str, duration: float) -> Reception:
            command = [sys.executable, "-m", f"{__package__}.live", kind, str(duration), f"{cache}/result"]
            environment = os.environ | {"XDG_CACHE_HOME": cache}
            done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
            if done.returncode:
                raise Stalled(f"the receiver failed: {done.stderr.strip()[-300:]}")
            return Reception(**json.loads(Path(command[-1]).read_text()))

        return Live(child("gocuda", 0), *(child(kind, seconds) for kind in ("gocuda", "stock", "pipes")))


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def _receiver(kind: str, ns: Any) -> list[Any]:
    if kind == "pipes":
        return [blocks.keep_m_in_n(gr.sizeof_gr_complex, 1, DECIMATION, 0), blocks.complex_to_real()]
    taps = firdes.low_pass(1, RATE, 100e3, 40e3)
    return [ns.freq_xlating_fir_filter_ccf(5, taps, 300e3, RATE), ns.wfm_rcv(RATE / 5, DECIMATION // 5)]


def _receive(kind: str, seconds: float) -> Reception:
    """Writes each burst into a pipe at its time, and waits for its audio in another."""
    burst = signals.complex_noise(BURST).tobytes()
    (samples, feed), (listen, audio) = os.pipe(), os.pipe()

    def exchange() -> float:
        sent, due = time.perf_counter(), BURST // DECIMATION * gr.sizeof_float
        os.write(feed, burst)
        while due > 0:
            if not select.select([listen], [], [], TIMEOUT)[0]:
                sys.exit("no audio came")
            due -= len(os.read(listen, due))
        return time.perf_counter() - sent

    began, twins = time.perf_counter(), gocuda if kind == "gocuda" else None
    if twins:
        twins.device_name()
    resident, tb = _resident_bytes(), gr.top_block()
    source = blocks.file_descriptor_source(gr.sizeof_gr_complex, samples)
    tb.connect(source, *_receiver(kind, twins or stock.namespace), blocks.file_descriptor_sink(gr.sizeof_float, audio))
    tb.start()
    try:
        exchange()
        start, busy, latencies = time.perf_counter(), time.process_time(), []
        for count in range(1, max(round(seconds * RATE / BURST), 1) + 1):
            time.sleep(max(start + count * BURST / RATE - time.perf_counter(), 0))
            latencies.append(exchange())
        cores = (time.process_time() - busy) / (len(latencies) * BURST / RATE)
        memory = _resident_bytes() - resident, twins.stats()["device_bytes"] if twins else 0
    finally:
        os.close(feed)
    tb.wait()
    median, worst = np.percentile(latencies, [50, 99]).tolist()
    return Reception(start - began, median, worst, cores, *memory)


if __name__ == "__main__":
    Path(sys.argv[3]).write_text(json.dumps(asdict(_receive(sys.argv[1], float(sys.argv[2])))))
