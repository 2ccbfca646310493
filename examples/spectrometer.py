#!/usr/bin/env python3
"""Averages the power spectrum of an I/Q recording on the GPU, and prints the peak of each average.

examples:
  spectrometer.py capture.cu8 --rate 2.4M --center 100M
  spectrometer.py capture.sigmf-meta --bins 65536 --average 16 --output waterfall.f32
"""

import itertools
import os
import sys
from pathlib import Path

import numpy as np
from gnuradio import gocuda, gr

from common import cli, numpy_sink, sinks, spectrum
from common.band import InputError

MIN_BINS, MAX_BINS = 8, 1 << 24


def main() -> int:
    parser = cli.Parser(__doc__)
    parser.add_recording()
    parser.add_rate()
    add = parser.add_argument
    add("-n", "--bins", type=cli.positive_integer, default=4096, help="size of the transform (default: 4096)")
    add("-a", "--average", type=cli.positive_integer, default=64, help="transforms in each spectrum (default: 64)")
    add("-o", "--output", type=Path, metavar="PATH", help="write the spectra here, as rows of float32")
    args = parser.parse_args()
    if not MIN_BINS <= args.bins <= MAX_BINS:
        raise InputError(f"--bins must be from {MIN_BINS} to {MAX_BINS}, got {args.bins}")

    source = cli.open_recording(args, args.rate, args.center)
    band, tb, span = source.band, gr.top_block("spectrometer"), args.bins * args.average
    if args.output:
        sinks.check_writable(args.output, source.files)
    with cli.building():
        last = spectrum.connect(tb, source, args.bins, args.average)
    done, item = 0, (np.float32, args.bins)
    with open(args.output or os.devnull, "wb") as file, numpy_sink.running(tb, last, item) as chunks:
        for powers in itertools.chain.from_iterable(chunks):
            file.write(powers.tobytes())
            peak = int(powers.argmax())
            where = band.label((peak - args.bins // 2) * band.rate / args.bins)
            print(f"{done * span / band.rate:.6f} s  {powers[peak]:.1f} dBFS at {where}Hz")
            done += 1
    if args.explain:
        print(cli.explanation(), file=sys.stderr)
    if not done and not gocuda.errors():
        raise InputError(f"one spectrum takes {span} samples, and fewer came; lower --bins or --average")
    return 0


if __name__ == "__main__":
    sys.exit(cli.main("spectrometer", main))
