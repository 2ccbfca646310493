#!/usr/bin/env python3
"""Synthesises an FM band, receives it with gocuda and with stock GNU Radio, and checks the audio."""

import sys
import tempfile
import textwrap
import time
from pathlib import Path
from typing import Any

from gnuradio import gocuda, gr
from gnuradio.gocuda import stock

from common import fm, fm_signal, sinks, sources
from common.band import Band, Encoding
from common.fm_signal import Station

# Signed bytes, because stock's deinterleave, which unsigned ones need, is slow enough to flatter gocuda.
BAND = Band(Encoding.cs8, rate=2.4e6, center=100e6)
SECONDS = 30
STATIONS = [
    Station(-900e3, (262, 330, 392)),
    Station(-300e3, (349, 440, 523)),
    Station(100e3, (392, 494, 587)),
    Station(700e3, (440, 523, 659)),
]
MIN_SINAD = 40


def record(path: Path, seconds: int) -> Path:
    """Writes the band. Every frequency in it is a whole number of hertz, so one second can be repeated."""
    second = fm_signal.transmit(STATIONS, BAND.rate, 1, BAND.encoding)
    with path.open("wb") as file:
        file.writelines([second] * seconds)
    return path


def receive(ns: Any, source: sources.Source, wavs: list[Path]) -> float:
    """Receives every station into its WAV, and returns the seconds that it took."""
    tb = gr.top_block("FM demo")
    stations = fm.connect(tb, ns, source, [station.offset for station in STATIONS])
    for station, wav in zip(stations, wavs, strict=True):
        sinks.wav(tb, station, fm.Rates.choose(BAND.rate).audio, wav)
    began = time.perf_counter()
    tb.run()
    if gocuda.errors():
        sys.exit("\n".join(gocuda.errors()))
    return time.perf_counter() - began


def check(station: Station, wav: Path) -> bool:
    """Prints whether a WAV holds all that the station sent, and nothing else."""
    audio, rate = fm_signal.read_wav(wav)
    whole = len(audio) == SECONDS * rate
    sinad = station.sinad(audio, rate) if whole else 0
    right = sinad >= MIN_SINAD
    found = f"{sinad:.0f} dB above noise and distortion" if whole else f"{len(audio)} of {SECONDS * rate} samples"
    print(f"  {BAND.label(station.offset):>6}Hz  tones {station.tones} Hz, {found}: {'right' if right else 'WRONG'}")
    return right


def demonstrate(folder: Path) -> bool:
    print(f"Band: {len(STATIONS)} stations for {SECONDS} s, {BAND}", flush=True)
    recording = record(folder / "band.cs8", SECONDS)
    wavs = [folder / f"{BAND.label(station.offset)}.wav" for station in STATIONS]

    def source() -> sources.Source:
        return sources.recording(recording, rate=BAND.rate)

    receive(gocuda, source().head(1), wavs)  # Opens the device and compiles the kernels, outside the timing.
    print(f"Device: {gocuda.stats()['device']} ({gocuda.device_name()})")
    print(f"Plan:\n{textwrap.indent(gocuda.explain().rstrip(), '  ')}", flush=True)

    before = gocuda.stats()
    times = {"gocuda": receive(gocuda, source(), wavs)}
    up, down, launches = (gocuda.stats()[key] - before[key] for key in ("bytes_up", "bytes_down", "launches"))
    print("Audio:")
    verdicts = [check(station, wav) for station, wav in zip(STATIONS, wavs, strict=True)]
    print(f"Crossed: {up:,} bytes up, of a file of {recording.stat().st_size:,}; {down:,} down; {launches:,} launches")

    times["stock"] = receive(stock.namespace, source(), wavs)
    print("Speed, from file to WAVs:")
    for name, elapsed in times.items():
        speed = SECONDS / elapsed
        print(f"  {name:6} {elapsed:6.2f} s {speed * BAND.rate / 1e6:7.1f} MS/s {speed:6.1f}x real time")
    print(f"  gocuda runs at {times['stock'] / times['gocuda']:.1f}x the speed of stock")
    return all(verdicts)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="gocuda-demo-") as folder:
        if not demonstrate(Path(folder)):
            sys.exit("demo: the audio is not what was sent")


if __name__ == "__main__":
    main()
