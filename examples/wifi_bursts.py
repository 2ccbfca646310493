#!/usr/bin/env python3
"""Cuts the preamble of each 802.11a/g frame out of a recording at 20 MS/s, and measures the frame by its spectra.

The GPU detects the frames, cuts them out and transforms them. Only five spectra of each come back.

examples:
  wifi_bursts.py capture.cs16
"""

import sys
from typing import Any

import numpy as np
import pmt
from gnuradio import blocks, gocuda, gr
from numpy.typing import NDArray

from common import cli, wifi
from common.sources import chain
from common.wifi import PLATEAU, RATE

BINS = 64
SPECTRA = 5
"""The transforms in a preamble. The last two are of the long training symbol, which is sent twice."""
BEFORE = 44
"""The detector fires about 36 samples into a frame. The cyclic prefix makes it safe to cut a little early."""


def connect(tb: Any, samples: Any) -> Any:
    """Returns the block that gives the spectra of each preamble, lowest frequency first."""
    preambles = gocuda.burst_extractor(gr.sizeof_gr_complex, min_length=PLATEAU, before=BEFORE, length=SPECTRA * BINS)
    tb.connect(samples, (preambles, 0))
    tb.connect(wifi.detector(tb, samples), (preambles, 1))
    vectors = gocuda.stream_to_vector(gr.sizeof_gr_complex, BINS)
    return chain(tb, preambles, vectors, gocuda.fft_vcc(BINS, True, [1 / BINS] * BINS, True))


def measure(spectra: NDArray[np.complex64]) -> tuple[float, float]:
    """Returns a frame's power in dBFS and its carrier's offset in Hz."""
    product = np.vdot(spectra[-2], spectra[-1])
    return 10 * np.log10(abs(product)), np.angle(product) / (2 * np.pi * BINS) * RATE


def main() -> int:
    parser = cli.Parser(__doc__)
    parser.add_recording()
    args = parser.parse_args()
    source, tb = cli.open_recording_at(args, RATE), gr.top_block("802.11 bursts")
    sink = blocks.vector_sink_c(BINS)
    with cli.building():
        tb.connect(connect(tb, source.to_complex(tb, gocuda)), sink)
    status = cli.run(tb)
    starts = [pmt.to_long(tag.value) for tag in sink.tags() if str(tag.key) == "burst_offset"]
    spectra = np.array(sink.data(), np.complex64).reshape(-1, BINS)
    frames = spectra[: len(spectra) // SPECTRA * SPECTRA].reshape(-1, SPECTRA, BINS)  # Ctrl-C may cut the last short.
    for start, (power, offset) in zip(starts, map(measure, frames), strict=False):
        print(f"sample {start}  {power:.1f} dBFS  {offset / 1e3:+.1f} kHz")
    if args.explain:
        print(cli.explanation(), file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(cli.main("wifi_bursts", main))
