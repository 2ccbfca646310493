#!/usr/bin/env python3
"""Receives broadcast FM on the GPU, from an I/Q recording or a live radio, and writes a WAV for each station.

examples:
  fm_receiver.py capture.cu8 --rate 2.4M --center 100M --station 99.5M 100.7M
  fm_receiver.py capture.sigmf-meta --station -300k --output news.wav
  fm_receiver.py --radio rtlsdr --station 100.7M --play
"""

import argparse
import sys

from gnuradio import gocuda, gr

from common import cli, fm, sinks, sources
from common.band import Encoding, InputError


def duration(text: str) -> float:
    if not 0 < float(text) < 1e9:
        raise ValueError(text)
    return float(text)


def parse_arguments() -> argparse.Namespace:
    parser = cli.Parser(__doc__)
    add = parser.add_argument
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("recording", nargs="?", help="a raw I/Q, WAV, SigMF or .sdriq file; - for standard input")
    source("--radio", metavar="DEVICE", help="a SoapySDR driver such as rtlsdr, or a whole device string")
    parser.add_stations()
    add("-r", "--rate", type=cli.frequency, metavar="HZ", help="sample rate (default: the file's; 2.4M for a radio)")
    add("-c", "--center", type=cli.frequency, metavar="HZ", help="centre frequency (default: the file's, if it says)")
    parser.add_format("the file's; cs16 for a radio")
    add("-g", "--gain", type=float, metavar="DB", help="the radio's gain (default: automatic)")
    add("-t", "--seconds", type=duration, help="stop after this much of the signal")
    parser.add_deemphasis()
    sink = parser.add_mutually_exclusive_group().add_argument
    sink("-o", "--output", metavar="PATH", help="a WAV file or a folder (default: the current folder)")
    sink("--play", action="store_true", help="play one station instead")
    return parser.parse_args(cli.allowing_negatives(sys.argv[1:]))


def open_source(args: argparse.Namespace) -> sources.Source:
    if args.radio is None:
        return cli.open_recording(args, args.rate, args.center)
    rate, center = args.rate or sources.RADIO_RATE, args.center
    if center is None:
        if not args.station or min(args.station) < rate / 2:
            raise InputError("a radio needs --center, or the frequency of each --station")
        center = sources.center_for(args.station, rate)
    return sources.radio(args.radio, Encoding[args.format or "cs16"], rate, center, args.gain)


def main() -> int:
    args = parse_arguments()
    source = open_source(args)
    if args.seconds:
        source = source.head(args.seconds)
    rate, offsets = fm.Rates.choose(source.band.rate).audio, source.band.offsets(args.station or [0])
    if args.play and len(offsets) > 1:
        raise InputError(f"--play takes one station, got {len(offsets)}")
    paths = [] if args.play else sinks.wav_paths(args, source, list(offsets))
    tb = gr.top_block("FM receiver")
    with cli.building():
        stations = fm.connect(tb, gocuda, source, list(offsets.values()), args.deemphasis * 1e-6)
    # A WAV sink empties its file at once, so the sinks come after every check.
    if args.play:
        outputs = [sinks.speaker(tb, stations[0], rate)]
    else:
        outputs = [sinks.wav(tb, station, rate, path) for station, path in zip(stations, paths, strict=True)]
    return sinks.listen(tb, source, outputs, args.explain)


if __name__ == "__main__":
    sys.exit(cli.main("fm_receiver", main))
