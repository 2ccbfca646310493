"""Times the DVB-S2 receiver from host memory to host memory, and checks its packets."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import blocks, gr

from . import signals
from .flowgraph import Flowgraph
from .measure import Rate, source_rate
from .workloads import Connect, Ports, Workload

FRAMES, SPS, MARGIN_DB = 63, 2, 2
# The carrier's offset is a share of the symbol rate. The extra samples make the clock 50 ppm slow.
OFFSET, EXTRA_SAMPLES = 0.02, 210


@dataclass(frozen=True)
class Receiver:
    """Samples a second behind each file source. Stock has no receiver to compare with."""

    mode: str
    snr: float
    rates: dict[str, Rate]
    bits_per_sample: float
    ok: bool
    """Whether one pass over the file gave the very packets, and no frame failed while it repeated."""


def measure(folder: Path, twins: Any, seconds: float) -> Receiver:
    from . import dvbs2_signal  # Only this part needs gnuradio.dtv.

    mode, path, receivers = dvbs2_signal.Mode("QPSK", "1/2"), str(folder / "dvbs2"), []
    clean, snr = dvbs2_signal.periodic(mode, FRAMES, EXTRA_SAMPLES), mode.threshold + MARGIN_DB
    carrier = np.exp(2j * np.pi * round(OFFSET / SPS * len(clean)) / len(clean) * np.arange(len(clean)))
    samples = clean * carrier + signals.complex_noise(len(clean)) * np.sqrt(10 ** (-snr / 10) / 2)
    # The file begins in the middle of its last frame.
    np.roll(samples, mode.frame_symbols).astype(np.complex64).tofile(path)

    def dvbs2_rx(connect: Connect, ns: Any, source: Any) -> Ports:
        receivers.append(ns.dvbs2_rx(*mode.arguments, SPS))
        connect(source, receivers[-1])
        return [(receivers[-1], 0)]

    (output,) = Flowgraph(dvbs2_rx, twins, blocks.file_source(gr.sizeof_gr_complex, path)).record(folder)
    rates = {
        name: source_rate(Workload(dvbs2_rx), twins, ns.file_source(gr.sizeof_gr_complex, path, True), seconds)
        for name, ns in {"blocks.file_source": blocks, "gocuda.file_source": twins}.items()
    }
    exact = output.read_bytes() == dvbs2_signal.checkable(mode, FRAMES - 1).tobytes()
    ok = exact and not any(receiver.frame_errors() for receiver in receivers)
    return Receiver(str(mode), snr, rates, 8 * mode.frame_bytes * FRAMES / len(samples), ok)
