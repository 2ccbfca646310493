#!/usr/bin/env python3
"""Measures the bit error rate of codes over BPSK and white noise, and plots it beside theory.

Bits and noise are made on the GPU, and only each frame's count of errors comes down.

examples:
  ber_sweep.py
  ber_sweep.py --bits 1G --ebn0 3 4 5 6 --output deep.svg
  ber_sweep.py --code polar polar-list --polar 1024 512
  ber_sweep.py --code ldpc --alist matrix.alist
"""

import argparse
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gnuradio import analog, blocks, gocuda, gr

from common import cli, error_curve, hertz, sinks
from common.codes import CODES, FRAME_BITS, Code

MAX_BITS = FRAME_BITS << 20


def level(text: str) -> float:
    if not -20 <= float(text) <= 20:
        raise argparse.ArgumentTypeError(f"{text} is not between -20 and 20")
    return float(text)


def bits(text: str) -> int:
    """Reads a number of bits, such as 10M."""
    if not 0 < hertz.parse(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
    return math.ceil(hertz.parse(text))


def parse_arguments() -> argparse.Namespace:
    parser = cli.Parser(__doc__)
    add, steps = parser.add_argument, [step / 2 for step in range(10)]
    names, whole = ", ".join(CODES), cli.positive_integer
    add("-c", "--code", choices=CODES, nargs="+", default=["cc"], metavar="CODE", help=f"any of {names} (default: cc)")
    add("--polar", type=whole, nargs=2, default=[512, 256], metavar=("N", "K"), help="its size (default: 512 256)")
    add("--paths", type=whole, default=8, metavar="L", help="in the list of polar-list (default: 8)")
    add("--alist", type=Path, metavar="PATH", help="the parity-check matrix of ldpc")
    add("-e", "--ebn0", type=level, nargs="+", default=steps, metavar="DB", help="the points (default: 0 to 4.5)")
    add("-b", "--bits", type=bits, default="10M", metavar="N", help="for each point (default: 10M)")
    add("-o", "--output", type=Path, default="ber.svg", metavar="PATH", help="the plot (default: ber.svg)")
    add("--no-plot", action="store_const", const=None, dest="output", help="only print, which needs no Matplotlib")
    args = parser.parse_args()
    if args.bits * len(args.ebn0) > MAX_BITS:
        parser.error(f"a sweep has at most {MAX_BITS:.1e} bits in all; lower --bits")
    return args


def connect(tb: Any, code: Code, decibels: Sequence[float], words: int, frames: int) -> Any:
    """Wires encoder, channel and decoder, for so many frames of words at each Eb/N0. Returns their errors' sink."""
    # Scrambled zeros are the data. Scrambling the decoded bits again leaves a 1 at each error.
    sender, checker = (gocuda.additive_scrambler_bb(0x9, 0x7FFFFFFF, 30) for _ in range(2))
    checker.set_tag_propagation_policy(gr.TPP_DONT)  # A decoder tags every word.
    noise, channel, counts = gocuda.multiply_ff(), gocuda.add_ff(), blocks.vector_sink_f()

    energy = code.symbols / code.bits  # of a bit, in symbols of ±1
    deviations = [math.sqrt(energy / 2) * 10 ** (-point / 20) for point in decibels for _ in range(frames)]
    tb.connect(gocuda.vector_source_f(deviations), gocuda.repeat(gr.sizeof_float, words * code.symbols), (noise, 0))
    tb.connect(gocuda.noise_source_f(analog.GR_GAUSSIAN, 1, 0), (noise, 1))
    tb.connect(noise, (channel, 1))
    tb.connect(
        gocuda.null_source(gr.sizeof_char),
        sender,
        code.encoder,
        gocuda.char_to_float(1, 0.5),
        gocuda.add_const_ff(-1),
        channel,
        code.decoder,
        checker,
        gocuda.uchar_to_float(),
        gocuda.integrate_ff(words * code.bits),
        counts,
    )
    return counts


def main() -> int:
    args = parse_arguments()
    if args.output:
        sinks.check_writable(args.output, [args.alist] if args.alist else [])
    with cli.building():
        codes = {name: CODES[name](args) for name in args.code}
    decibels, curves = sorted(args.ebn0), []
    for name, code in codes.items():
        tb, words = gr.top_block("BER sweep"), max(FRAME_BITS // code.bits, 1)
        frames = math.ceil(args.bits / (words * code.bits))
        with cli.building():
            counts = connect(tb, code, decibels, words, frames)
        status = cli.run(tb)
        if len(counts.data()) < len(decibels) * frames:
            return status
        curves.append(error_curve.Curve.of(code.label, decibels, counts.data(), words * code.bits, name == "cc"))
        print(curves[-1].table())
    if args.output:
        error_curve.plot(curves, args.output)
    if args.explain:
        print(cli.explanation())
    return 0


if __name__ == "__main__":
    sys.exit(cli.main("ber_sweep", main))
