#!/usr/bin/env python3
"""Receives DVB-S2 from a recording, and writes its MPEG transport stream.

The signal must lie within 4% of its symbol rate from the recording's centre. Only the packets come down.

examples:
  dvbs2_receiver.py capture.cs16 --rate 2M --symbol-rate 1M --modulation QPSK --code-rate 1/2
  dvbs2_receiver.py capture.sigmf-meta -s 333k -m 8PSK -k 3/5 --short --rolloff 0.35 --output video.ts
"""

import argparse
import sys
from pathlib import Path

from gnuradio import blocks, dtv, gocuda, gr

from common import cli, hertz, sinks
from common.band import InputError
from common.sources import chain

MIN_SPS, MAX_SPS, PACKET_BYTES = 2, 1024, 188
MODULATIONS = "QPSK", "8PSK", "16APSK", "32APSK"
CODE_RATES = "1/4", "1/3", "2/5", "1/2", "3/5", "2/3", "3/4", "4/5", "5/6", "8/9", "9/10"


def parse_arguments() -> argparse.Namespace:
    parser = cli.Parser(__doc__)
    parser.add_recording()
    parser.add_rate(center=False)
    add = parser.add_argument
    add("-s", "--symbol-rate", type=cli.frequency, required=True, metavar="HZ", help="symbols a second")
    add("-m", "--modulation", type=str.upper, choices=MODULATIONS, required=True)
    add("-k", "--code-rate", choices=CODE_RATES, required=True, metavar="RATE", help="one of %(choices)s")
    add("--short", action="store_true", help="frames have 16,200 bits, not 64,800")
    add("--rolloff", type=float, default=0.2, help="of the root-raised-cosine pulse (default: 0.2)")
    add("--goldcode", type=int, default=0, help="the number of the scrambling sequence (default: 0)")
    add("-o", "--output", type=Path, default=Path("stream.ts"), metavar="PATH", help="(default: stream.ts)")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    source = cli.open_recording(args, args.rate)
    cli.check_symbol_rate(args.symbol_rate, source.band.rate, MIN_SPS, MAX_SPS)
    sinks.check_writable(args.output, source.files)

    size = dtv.FECFRAME_SHORT if args.short else dtv.FECFRAME_NORMAL
    mode = size, getattr(dtv, f"C{args.code_rate.replace('/', '_')}"), getattr(dtv, f"MOD_{args.modulation}")
    tb = gr.top_block("DVB-S2 receiver")
    with cli.building():
        receiver = gocuda.dvbs2_rx(*mode, source.band.rate / args.symbol_rate, args.rolloff, args.goldcode)
        sink = chain(tb, source.to_complex(tb, gocuda), receiver, blocks.file_sink(gr.sizeof_char, str(args.output)))
    status = cli.run(tb)
    if args.explain:
        print(cli.explanation())
    if status == 0 and receiver.frames() == 0 and not gocuda.errors():
        wanted = f"{'short' if args.short else 'normal'} frame of {args.modulation} {args.code_rate}"
        raise InputError(f"{args.recording} has no {wanted} at {hertz.show(args.symbol_rate)} symbols a second")
    frames = f"{receiver.frames()} frames, of which {receiver.frame_errors()} failed"
    print(f"{args.output}: {sink.nitems_read(0) // PACKET_BYTES} packets from {frames}")
    print(f"Es/N0 {receiver.snr():.1f} dB, carrier {receiver.frequency_offset() * args.symbol_rate / 1e3:+.1f} kHz")
    return status


if __name__ == "__main__":
    sys.exit(cli.main("dvbs2_receiver", main))
