#!/usr/bin/env python3
"""Finds 802.11a/g frames in a recording at 20 MS/s, and prints when each was detected.

The GPU marks each sample whose autocorrelation passes a threshold, and the host looks for long runs of marks.

examples:
  wifi_detector.py capture.cs16
"""

import sys
from collections.abc import Iterable, Iterator

import numpy as np
from gnuradio import gocuda, gr

from common import cli, numpy_sink, wifi
from common.wifi import PLATEAU, RATE


def frames(chunks: Iterable[numpy_sink.Chunk]) -> Iterator[int]:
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


def main() -> int:
    parser = cli.Parser(__doc__)
    parser.add_recording()
    args = parser.parse_args()
    source, tb = cli.open_recording_at(args, RATE), gr.top_block("802.11 detector")
    with cli.building():
        last = wifi.detector(tb, source.to_complex(tb, gocuda))
    with numpy_sink.running(tb, last, np.uint8) as chunks:
        for start in frames(chunks):
            print(f"{start / RATE:.8f} s  sample {start}", flush=True)
    if args.explain:
        print(cli.explanation(), file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(cli.main("wifi_detector", main))
