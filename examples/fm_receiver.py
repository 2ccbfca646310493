#!/usr/bin/env python3
"""Receives broadcast FM on the GPU, from an I/Q recording or a live radio, and writes a WAV for each station.

examples:
  fm_receiver.py capture.cu8 --rate 2.4M --center 100M --station 99.5M 100.7M
  fm_receiver.py capture.sigmf-meta --station -300k --output news.wav
  fm_receiver.py --radio rtlsdr --station 100.7M --play
"""

import argparse
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gnuradio import gocuda, gr

import cli
import receiver
import sinks
import sources
from band import Encoding, InputError
from cli import frequency


def duration(text: str) -> float:
    if not 0 < float(text) < 1e9:
        raise ValueError(text)
    return float(text)


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    parser = cli.Parser(__doc__)
    add = parser.add_argument
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("recording", nargs="?", help="a raw I/Q, WAV, SigMF or .sdriq file; - for standard input")
    source("--radio", metavar="DEVICE", help="a SoapySDR driver such as rtlsdr, or a whole device string")
    add("-s", "--station", type=frequency, nargs="+", action="extend", metavar="HZ", help="frequencies or offsets")
    add("-r", "--rate", type=frequency, metavar="HZ", help="sample rate (default: the file's; 2.4M for a radio)")
    add("-c", "--center", type=frequency, metavar="HZ", help="centre frequency (default: the file's, if it says)")
    parser.add_format("the file's; cs16 for a radio")
    add("-g", "--gain", type=float, metavar="DB", help="the radio's gain (default: automatic)")
    add("-t", "--seconds", type=duration, help="stop after this much of the signal")
    parser.add_deemphasis()
    sink = parser.add_mutually_exclusive_group().add_argument
    sink("-o", "--output", metavar="PATH", help="a WAV file or a folder (default: the current folder)")
    sink("--play", action="store_true", help="play one station instead")
    return parser.parse_args(cli.allowing_negatives(argv))


def open_source(args: argparse.Namespace) -> sources.Source:
    if args.radio is None:
        return cli.open_recording(args, args.rate, args.center)
    rate, center = args.rate or sources.RADIO_RATE, args.center
    if center is None:
        if not args.station or min(args.station) < rate / 2:
            raise InputError("a radio needs --center, or the frequency of each --station")
        center = sources.center_for(args.station, rate)
    return sources.radio(args.radio, Encoding[args.format or "cs16"], rate, center, args.gain)


def output_paths(source: sources.Source, labels: Sequence[str], args: argparse.Namespace) -> list[Path]:
    stem = "fm" if args.recording in (None, "-") else Path(args.recording).stem
    paths = sinks.wav_paths(args.output, stem, labels)
    for path in paths:
        sinks.check_writable(path, source.files)
    return paths


def build(tb: Any, source: sources.Source, args: argparse.Namespace) -> list[sinks.Sink]:
    """Wires the flowgraph. No file is overwritten until all else has been found in order."""
    rate = receiver.Rates.choose(source.band.rate).audio
    offsets = {source.band.label(offset): offset for offset in map(source.band.offset, args.station or [0])}
    if args.play and len(offsets) > 1:
        raise InputError(f"--play takes one station, got {len(offsets)}")
    paths = [] if args.play else output_paths(source, list(offsets), args)
    with cli.building():
        stations = receiver.connect(tb, gocuda, source, list(offsets.values()), args.deemphasis * 1e-6)
    if args.play:
        return [sinks.speaker(tb, stations[0], rate)]
    return [sinks.wav(tb, station, rate, path) for station, path in zip(stations, paths, strict=True)]


def run(tb: Any, outputs: Sequence[sinks.Sink], total: float | None) -> None:
    """Runs the flowgraph to its end, showing progress. However that comes, the WAVs are closed on return."""
    finished = threading.Event()

    def wait() -> None:
        tb.wait()
        finished.set()

    terminal = sys.stderr.isatty()
    began = time.monotonic()
    tb.start()
    threading.Thread(target=wait, daemon=True).start()
    try:
        while not finished.wait(0.25 if terminal else 5):
            done = min(output.seconds() for output in outputs)
            share = f" of {total:.1f} s ({done / total:.0%})" if total else " s"
            line = f"{done:.1f}{share}, {done / (time.monotonic() - began):.1f}x real time"
            print(f"\r{line}\033[K" if terminal else f"{line}\n", end="", file=sys.stderr, flush=True)
            for output in outputs:
                if output.is_dead():
                    raise InputError(f"{output.name} has stopped taking audio")
    finally:
        tb.stop()
        finished.wait(sinks.PATIENCE)  # A dead sink never ends, nor does a source that waits on a silent pipe.
        if terminal:
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def receive(args: argparse.Namespace) -> int:
    source = open_source(args)
    if args.seconds:
        source = source.cut(args.seconds)
    tb = gr.top_block("FM receiver")
    return listen(tb, source, build(tb, source, args), args.explain)


def listen(tb: Any, source: sources.Source, outputs: Sequence[sinks.Sink], explain: bool) -> int:
    """Runs a receiver, reports on its outputs, and returns the exit status."""
    print(f"Receiving {source.band}", flush=True)
    status = 0
    try:
        run(tb, outputs, source.seconds)
    except KeyboardInterrupt:
        status = cli.INTERRUPTED if source.seconds else 0  # An endless source has no other way to end.

    if explain:
        print(cli.explanation())
    for output in outputs:
        print(f"{output.name}: {output.seconds():.2f} s at {output.rate:.0f} S/s")
    if status == 0 and not gocuda.errors() and not any(output.seconds() for output in outputs):
        raise InputError("too few samples came to give any audio")
    return status


def main() -> int:
    return cli.main("fm_receiver", lambda: receive(parse_arguments(sys.argv[1:])))


if __name__ == "__main__":
    sys.exit(main())
