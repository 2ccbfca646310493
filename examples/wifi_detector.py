#!/usr/bin/env python3
"""Finds 802.11a/g frames in a recording at 20 MS/s, and prints when each was detected.

A frame opens with ten repeats of 16 samples. The GPU tells where the signal resembles itself 16 samples before.

examples:
  wifi_detector.py capture.cs16
"""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from gnuradio import gocuda, gr

import cli
import outlet
from sources import chain

RATE = 20e6
PERIOD = 16
WINDOW = 48
THRESHOLD = 0.56
"""A perfect repetition reaches WINDOW / (WINDOW + PERIOD), which is 0.75."""
PLATEAU = 64
"""How many samples in a row must pass the threshold."""


def connect(tb: Any, samples: Any) -> Any:
    """Returns the block that gives a byte for each sample: 1 where the autocorrelation passes the threshold."""
    product, ratio = gocuda.multiply_conjugate_cc(), gocuda.divide_ff()
    tb.connect(samples, (product, 0))
    tb.connect(samples, gocuda.delay(gr.sizeof_gr_complex, PERIOD), (product, 1))
    tb.connect(product, gocuda.moving_average_cc(WINDOW, 1), gocuda.complex_to_mag(), (ratio, 0))
    tb.connect(samples, gocuda.complex_to_mag_squared(), gocuda.moving_average_ff(WINDOW + PERIOD, 1), (ratio, 1))
    return chain(tb, ratio, gocuda.add_const_ff(-THRESHOLD), gocuda.binary_slicer_fb())


def frames(chunks: Iterable[outlet.Chunk]) -> Iterator[int]:
    """Yields the index at which each plateau begins."""
    first, ones = 0, 0  # The next chunk's index, and how many ones come right before it.
    for chunk in chunks:
        edges = np.flatnonzero(np.diff(chunk != 0, prepend=False, append=False)).reshape(-1, 2)
        before, ones = ones, 0
        for begin, end in edges.tolist():
            earlier = before if begin == 0 else 0
            length = earlier + end - begin
            if earlier < PLATEAU <= length:
                yield first + begin - earlier
            ones = length if end == len(chunk) else 0
        first += len(chunk)


def detect() -> int:
    parser = cli.Parser(__doc__)
    parser.add_recording()
    args = parser.parse_args()
    source, tb = cli.open_recording_at(args, RATE), gr.top_block("802.11 detector")
    with cli.building():
        last = connect(tb, source.to_complex(tb, gocuda))
    with outlet.running(tb, last, np.uint8) as chunks:
        for start in frames(chunks):
            print(f"{start / RATE:.8f} s  sample {start}", flush=True)
    if args.explain:
        print(cli.explanation(), file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(cli.main("wifi_detector", detect))
