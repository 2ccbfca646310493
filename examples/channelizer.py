#!/usr/bin/env python3
"""Splits a recording of the FM band into channels on the GPU, demodulates every one, and writes a WAV for each.

The channels lie at whole multiples of the spacing from the centre, so tune the recording to one of them.

examples:
  channelizer.py capture.cu8 --rate 2.4M --center 99.9M
  channelizer.py capture.sigmf-meta --spacing 100k --output stations/
"""

import argparse
import math
import sys
from typing import Any

from gnuradio import gocuda, gr

from common import cli, fm, hertz, sinks
from common.band import InputError
from common.sources import Source

MAX_CHANNELS = 256
"""Each channel takes five of GNU Radio's buffers, and Linux's default limit on shared memory allows about 2,000."""


def parse_arguments() -> argparse.Namespace:
    parser = cli.Parser(__doc__)
    parser.add_recording()
    parser.add_rate()
    add = parser.add_argument
    add("-s", "--spacing", type=cli.frequency, default=200e3, metavar="HZ", help="between channels (default: 200k)")
    parser.add_deemphasis()
    add("-o", "--output", metavar="PATH", help="a folder, or a WAV to name the others after (default: this folder)")
    return parser.parse_args()


def channel_offsets(rate: float, spacing: float) -> list[float]:
    """Returns the centres of a channelizer's outputs: upwards from the band's centre, and then from its lower edge."""
    count = round(rate / spacing) if spacing > 0 else 0
    if not (1 <= count <= MAX_CHANNELS and math.isclose(count * spacing, rate)):
        raise InputError(
            f"--spacing must divide {hertz.show(rate)} into 1 to {MAX_CHANNELS} channels, got {hertz.show(spacing)}"
        )
    return [spacing * (channel if 2 * channel < count else channel - count) for channel in range(count)]


def connect(tb: Any, source: Source, rates: fm.Rates, count: int, deemphasis: float) -> list[Any]:
    """Wires the channelizer and its demodulators. Returns the blocks that give their audio."""
    # A station is as wide as its channel, so the outputs are oversampled.
    bank = gocuda.pfb.channelizer_ccf(count, fm.channel_taps(rates.band), count / rates.channel_decimation)
    tb.connect(source.to_complex(tb, gocuda), bank)
    return [fm.demodulate(tb, gocuda, (bank, channel), rates, deemphasis) for channel in range(count)]


def main() -> int:
    args = parse_arguments()
    source = cli.open_recording(args, args.rate, args.center)
    rates, offsets = fm.Rates.choose(source.band.rate), channel_offsets(source.band.rate, args.spacing)
    if len(offsets) < rates.channel_decimation:
        raise InputError(f"--spacing must be at most {hertz.show(rates.channel)}, got {hertz.show(args.spacing)}")
    paths = sinks.wav_paths(args, source, [source.band.label(offset) for offset in offsets])
    tb = gr.top_block("Channelizer")
    with cli.building():
        channels = connect(tb, source, rates, len(offsets), args.deemphasis * 1e-6)
    outputs = [sinks.wav(tb, channel, rates.audio, path) for channel, path in zip(channels, paths, strict=True)]
    return sinks.listen(tb, source, outputs, args.explain)


if __name__ == "__main__":
    sys.exit(cli.main("channelizer", main))
