#!/usr/bin/env python3
"""Receives differential QPSK from a recording, and writes its bits, one to a byte.

The signal is what GNU Radio's Constellation Modulator makes of digital.constellation_dqpsk(). The receiver recovers
its level, frequency, timing and phase, and equalizes it. Only the bits come back from the device.

examples:
  qpsk_receiver.py capture.cf32 --rate 1M --symbol-rate 250k
  qpsk_receiver.py capture.sigmf-meta --symbol-rate 72k --rolloff 0.5 --output bits.u8
"""

import argparse
import math
import sys
from pathlib import Path
from typing import Any

from gnuradio import blocks, digital, gocuda, gr
from gnuradio.filter import firdes

from common import cli, sinks
from common.band import InputError
from common.sources import chain

MIN_SPS, MAX_SPS = 2, 64
SPAN = 11
"""The length of the filters and of the equalizer, in symbols."""


def parse_arguments() -> argparse.Namespace:
    parser = cli.Parser(__doc__)
    parser.add_recording()
    parser.add_rate(center=False)
    add = parser.add_argument
    add("-s", "--symbol-rate", type=cli.frequency, required=True, metavar="HZ", help="symbols a second")
    add("--rolloff", type=float, default=0.35, help="of the root-raised-cosine pulse (default: 0.35)")
    add("-o", "--output", type=Path, default=Path("bits.u8"), metavar="PATH", help="(default: bits.u8)")
    return parser.parse_args()


def receiver(sps: float, rolloff: float) -> list[Any]:
    """Returns the blocks that turn samples into bits, in order."""
    qpsk, length = digital.constellation_dqpsk().base(), round(SPAN * sps)
    return [
        gocuda.agc2_cc(1e-2, 1e-2, 1, 1),
        gocuda.fll_band_edge_cc(sps, rolloff, length, 0.01),
        gocuda.fir_filter_ccf(1, firdes.root_raised_cosine(1, sps, 1, rolloff, length)),
        gocuda.symbol_sync_cc(digital.TED_GARDNER, sps, 0.01, 1, 2 / sps, 0.01 * sps),
        gocuda.linear_equalizer(SPAN, 1, digital.adaptive_algorithm_cma(qpsk, 1e-3, 1)),
        gocuda.costas_loop_cc(2 * math.pi / 200, 4),
        gocuda.constellation_decoder_cb(qpsk),
        # The steps between symbols are the same whichever quarter turn the Costas loop has locked to.
        gocuda.diff_decoder_bb(4),
        gocuda.map_bb(qpsk.pre_diff_code()),
        gocuda.unpack_k_bits_bb(2),
    ]


def main() -> int:
    args = parse_arguments()
    source = cli.open_recording(args, args.rate)
    cli.check_symbol_rate(args.symbol_rate, source.band.rate, MIN_SPS, MAX_SPS)
    if not 0 < args.rolloff <= 1:
        raise InputError(f"--rolloff must be above 0 and at most 1, got {args.rolloff:g}")
    sinks.check_writable(args.output, source.files)

    tb = gr.top_block("QPSK receiver")
    with cli.building():
        twins = receiver(source.band.rate / args.symbol_rate, args.rolloff)
        sink = chain(tb, source.to_complex(tb, gocuda), *twins, blocks.file_sink(gr.sizeof_char, str(args.output)))
    status = cli.run(tb)
    if args.explain:
        print(cli.explanation())
    print(f"{args.output}: {sink.nitems_read(0)} bits")
    return status


if __name__ == "__main__":
    sys.exit(cli.main("qpsk_receiver", main))
