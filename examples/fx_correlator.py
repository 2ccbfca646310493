#!/usr/bin/env python3
"""Correlates the antennas of an array on the GPU, and prints each one's delay and coherence against the first.

The recording has one sample of each antenna in turn.

examples:
  fx_correlator.py array.cs8 --antennas 6 --rate 20M
  fx_correlator.py array.cf32 --antennas 64 --rate 2M --bins 256 --average 10000 --output visibilities.cf32
"""

import itertools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import gocuda, gr
from numpy.typing import NDArray

from common import cli, numpy_sink, sinks
from common.band import InputError

TAPS, MAX_BINS = 4, 1 << 16


def polyphase_taps(bins: int) -> list[list[float]]:
    """Returns TAPS for each element of a vector, newest first, from a low-pass filter that is one bin wide."""
    prototype = np.sinc(np.arange(TAPS * bins) / bins - TAPS / 2) * np.hanning(TAPS * bins)
    return [list(taps) for taps in prototype.reshape(TAPS, bins)[::-1].T]


def connect(tb: Any, samples: Any, antennas: int, bins: int, average: int) -> Any:
    """Returns the block that gives the visibilities: for each baseline a spectrum, lowest frequency first."""
    correlator, split = gocuda.correlator(antennas, bins, average), gocuda.deinterleave(gr.sizeof_gr_complex)
    taps = polyphase_taps(bins)
    tb.connect(samples, split)
    for antenna in range(antennas):
        tb.connect(
            (split, antenna),
            gocuda.stream_to_vector(gr.sizeof_gr_complex, bins),
            gocuda.filterbank_vcvcf(taps),
            gocuda.fft_vcc(bins, True, [], shift=True),
            (correlator, antenna),
        )
    return correlator


def fringes(visibilities: NDArray[Any], antennas: int) -> Iterator[tuple[int, float]]:
    """Gives, for each antenna after the first, the samples by which it is late and its coherence with the first."""
    a, b = np.triu_indices(antennas)
    spectra = visibilities.reshape(len(a), -1)
    powers, bins = spectra[a == b].real.sum(1, dtype=float), spectra.shape[1]
    for antenna in range(1, antennas):
        lags = abs(np.fft.fftshift(np.fft.fft(spectra[antenna])))
        yield int(lags.argmax()) - bins // 2, lags.max() / (np.sqrt(powers[0] * powers[antenna]) or 1)


def main() -> int:
    parser = cli.Parser(__doc__)
    parser.add_recording()
    parser.add_rate(center=False)
    add = parser.add_argument
    add("-N", "--antennas", type=cli.positive_integer, default=2, help="antennas in the recording (default: 2)")
    add("-n", "--bins", type=cli.positive_integer, default=1024, help="channels of the filter bank (default: 1024)")
    add("-a", "--average", type=cli.positive_integer, default=1000, help="spectra in each sum (default: 1000)")
    add("-o", "--output", type=Path, metavar="PATH", help="write the visibilities here, as rows of complex float32")
    args = parser.parse_args()
    if not 2 <= args.antennas <= 256:
        raise InputError(f"--antennas must be from 2 to 256, got {args.antennas}")
    if args.bins > MAX_BINS:
        raise InputError(f"--bins must be at most {MAX_BINS}, got {args.bins}")

    source = cli.open_recording(args, args.rate)
    tb, span = gr.top_block("fx_correlator"), args.bins * args.average
    if args.output:
        sinks.check_writable(args.output, source.files)
    with cli.building():
        last = connect(tb, source.to_complex(tb, gocuda), args.antennas, args.bins, args.average)
    done, item = 0, (np.complex64, args.antennas * (args.antennas + 1) // 2 * args.bins)
    with open(args.output or os.devnull, "wb") as file, numpy_sink.running(tb, last, item) as chunks:
        for visibilities in itertools.chain.from_iterable(chunks):
            file.write(visibilities.tobytes())
            found = (f"{delay:+d} ({coherence:.2f})" for delay, coherence in fringes(visibilities, args.antennas))
            print(f"{done * span / source.band.rate:.6f} s", *found, sep="  ")
            done += 1
    if args.explain:
        print(cli.explanation(), file=sys.stderr)
    if not done and not gocuda.errors():
        raise InputError(f"one sum takes {span} samples of each antenna, and fewer came; lower --bins or --average")
    return 0


if __name__ == "__main__":
    sys.exit(cli.main("fx_correlator", main))
