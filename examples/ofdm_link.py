#!/usr/bin/env python3
"""Sends packets through GNU Radio's OFDM modem and a noisy channel, and counts those that arrive.

Transmitter, channel and receiver are one island. The packets are made on the device, and only those that pass their CRC
come down.

examples:
  ofdm_link.py
  ofdm_link.py --packets 100000 --size 100 --bits 3 --snr 18
"""

import argparse
import math
import sys
import time

from gnuradio import blocks, gocuda, gr

from common import cli

KEY = "length"
FFT_LENGTH, PREFIX = 64, 16
ACTIVE_CARRIERS = 52
"""The modem's default carriers, pilots included. Each adds 1 to a sample's power."""
LARGEST = 4091
"""The header has 12 bits for a packet's length, with its CRC."""
ECHO, CARRIER_OFFSET = [1, 0.1j], 0.001


def parse_arguments() -> argparse.Namespace:
    parser = cli.Parser(__doc__)
    add = parser.add_argument
    add("-n", "--packets", type=cli.positive_integer, default=10_000, metavar="N", help="(default: 10000)")
    add("-s", "--size", type=cli.positive_integer, default=500, metavar="BYTES", help="of a packet (default: 500)")
    add("-b", "--bits", type=int, choices=[1, 2, 3], default=2, help="on each carrier of the payload (default: 2)")
    add("--snr", type=float, default=25, metavar="DB", help="over the whole band (default: 25)")
    args = parser.parse_args()
    if args.size > LARGEST:
        parser.error(f"--size must be at most {LARGEST}, got {args.size}")
    if args.packets > 1 << 40:
        parser.error(f"--packets must be at most {1 << 40}, got {args.packets}")
    if not -100 <= args.snr <= 100:
        parser.error(f"--snr must be from -100 to 100, got {args.snr:g}")
    return args


def main() -> int:
    args = parse_arguments()
    tb, sink = gr.top_block("OFDM link"), blocks.null_sink(gr.sizeof_char)
    with cli.building():
        tb.connect(
            gocuda.random_uniform_source_b(0, 256, 1),
            # The receiver is a symbol behind its input, so one more packet has to push the last through.
            gocuda.head(gr.sizeof_char, (args.packets + 1) * args.size),
            gocuda.stream_to_tagged_stream(gr.sizeof_char, 1, args.size, KEY),
            gocuda.ofdm_tx(FFT_LENGTH, PREFIX, KEY, bps_payload=args.bits, scramble_bits=True),
            gocuda.multiply_const_cc(1 / math.sqrt(ACTIVE_CARRIERS)),
            gocuda.channel_model(10 ** (-args.snr / 20), CARRIER_OFFSET, 1, ECHO, block_tags=True),
            gocuda.ofdm_rx(FFT_LENGTH, PREFIX, packet_length_tag_key=KEY, bps_payload=args.bits, scramble_bits=True),
            sink,
        )
    began = time.perf_counter()
    status = cli.run(tb)
    seconds = time.perf_counter() - began
    if args.explain:
        print(cli.explanation())
    print(f"{sink.nitems_read(0) // args.size} of {args.packets} packets arrived in {seconds:.2f} s")
    return status


if __name__ == "__main__":
    sys.exit(cli.main("ofdm_link", main))
