#!/usr/bin/env python3
"""Receives stereo broadcast FM on the GPU from an I/Q recording, and writes a WAV of two tracks for each station.

examples:
  stereo_receiver.py capture.cu8 --rate 2.4M --center 100M --station 99.5M 100.7M
  stereo_receiver.py capture.sigmf-meta --station -300k --deemphasis 50 --output concert.wav
"""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

from gnuradio import gocuda, gr

from common import cli, fm, sinks
from common.sources import Source, chain


def parse_arguments() -> argparse.Namespace:
    parser = cli.Parser(__doc__)
    parser.add_recording()
    parser.add_rate()
    parser.add_stations()
    parser.add_deemphasis()
    parser.add_argument("-o", "--output", metavar="PATH", help="a WAV file or a folder (default: the current folder)")
    return parser.parse_args(cli.allowing_negatives(sys.argv[1:]))


def connect(tb: Any, source: Source, offsets: Sequence[float], deemphasis: float) -> list[Any]:
    """Wires a receiver for each offset behind the source. Returns the blocks that give left and right."""
    rates = fm.Rates.choose(source.band.rate)
    return [
        chain(tb, channel, gocuda.wfm_rcv_pll(rates.channel, rates.audio_decimation, deemphasis))
        for channel in fm.tune(tb, gocuda, source, rates, offsets)
    ]


def main() -> int:
    args = parse_arguments()
    source = cli.open_recording(args, args.rate, args.center)
    rate, offsets = fm.Rates.choose(source.band.rate).audio, source.band.offsets(args.station or [0])
    paths = sinks.wav_paths(args, source, list(offsets))
    tb = gr.top_block("Stereo receiver")
    with cli.building():
        stations = connect(tb, source, list(offsets.values()), args.deemphasis * 1e-6)
    outputs = [sinks.wav(tb, station, rate, path, tracks=2) for station, path in zip(stations, paths, strict=True)]
    return sinks.listen(tb, source, outputs, args.explain)


if __name__ == "__main__":
    sys.exit(cli.main("stereo_receiver", main))
