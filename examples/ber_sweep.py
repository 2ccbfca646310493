#!/usr/bin/env python3
"""Measures the bit error rate of a convolutional code over BPSK and white noise, and plots it beside theory.

Bits and noise are made on the GPU, and only each frame's count of errors comes down.

examples:
  ber_sweep.py
  ber_sweep.py --bits 1G --ebn0 3 4 5 6 --output deep.svg
"""

import argparse
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gnuradio import analog, blocks, fec, gocuda, gr

from common import cli, error_curve, hertz, sinks

FRAME_BITS, CONSTRAINT, POLYNOMIALS = 50_000, 7, [79, 109]
FRAME_SYMBOLS = 2 * (FRAME_BITS + CONSTRAINT - 1)
MAX_FRAMES = 1 << 20


def level(text: str) -> float:
    if not -20 <= float(text) <= 20:
        raise argparse.ArgumentTypeError(f"{text} is not between -20 and 20")
    return float(text)


def bits(text: str) -> int:
    """Reads a number of bits, such as 10M, and returns how many frames hold them."""
    if not 0 < hertz.parse(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
    return math.ceil(hertz.parse(text) / FRAME_BITS)


def parse_arguments() -> argparse.Namespace:
    parser = cli.Parser(__doc__)
    add, steps = parser.add_argument, [step / 2 for step in range(10)]
    add("-e", "--ebn0", type=level, nargs="+", default=steps, metavar="DB", help="the points (default: 0 to 4.5)")
    add("-b", "--bits", type=bits, default="10M", dest="frames", metavar="N", help="for each point (default: 10M)")
    add("-o", "--output", type=Path, default="ber.svg", metavar="PATH", help="the plot (default: ber.svg)")
    add("--no-plot", action="store_const", const=None, dest="output", help="only print, which needs no Matplotlib")
    args = parser.parse_args()
    if args.frames * len(args.ebn0) > MAX_FRAMES:
        parser.error(f"a sweep has at most {MAX_FRAMES * FRAME_BITS:.1e} bits in all; lower --bits")
    return args


def connect(tb: Any, decibels: Sequence[float], frames: int) -> Any:
    """Wires encoder, channel and decoder, with `frames` frames at each Eb/N0. Returns the sink of their errors."""
    code = FRAME_BITS, CONSTRAINT, len(POLYNOMIALS), POLYNOMIALS
    # Scrambled zeros are the data. Scrambling the decoded bits again leaves a 1 at each error.
    sender, checker = (gocuda.additive_scrambler_bb(0x9, 0x7FFFFFFF, 30) for _ in range(2))
    noise, channel, counts = gocuda.multiply_ff(), gocuda.add_ff(), blocks.vector_sink_f()

    # A bit has the energy of two symbols of ±1.
    deviations = gocuda.vector_source_f([10 ** (-point / 20) for point in decibels for _ in range(frames)])
    tb.connect(deviations, gocuda.repeat(gr.sizeof_float, FRAME_SYMBOLS), (noise, 0))
    tb.connect(gocuda.noise_source_f(analog.GR_GAUSSIAN, 1, 0), (noise, 1))
    tb.connect(noise, (channel, 1))
    tb.connect(
        gocuda.null_source(gr.sizeof_char),
        sender,
        gocuda.encoder(gocuda.cc_encoder.make(*code, mode=fec.CC_TERMINATED), gr.sizeof_char, gr.sizeof_char),
        gocuda.char_to_float(1, 0.5),
        gocuda.add_const_ff(-1),
        channel,
        gocuda.extended_decoder(gocuda.cc_decoder.make(*code, end_state=0, mode=fec.CC_TERMINATED), None),
        checker,
        gocuda.uchar_to_float(),
        gocuda.integrate_ff(FRAME_BITS),
        counts,
    )
    return counts


def main() -> int:
    args = parse_arguments()
    if args.output:
        sinks.check_writable(args.output, [])
    tb, decibels = gr.top_block("BER sweep"), sorted(args.ebn0)
    with cli.building():
        counts = connect(tb, decibels, args.frames)
    status = cli.run(tb)
    if len(counts.data()) < len(decibels) * args.frames:
        return status
    error_curve.report(decibels, counts.data(), FRAME_BITS, args.output)
    if args.explain:
        print(cli.explanation())
    return 0


if __name__ == "__main__":
    sys.exit(cli.main("ber_sweep", main))
