"""Sends stations' audio to WAV files or the sound card through stock sinks, and shows their progress."""

import argparse
import math
import os
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gnuradio import analog, blocks, gocuda

from . import cli
from .band import InputError
from .sources import Source

STALL_SECONDS = 10.0
"""Seconds for which a sink may leave audio waiting before it counts as stalled."""


class Sink:
    """A stock sink with a limiter before each track. `station` has an output for each track."""

    def __init__(self, tb: Any, station: Any, block: Any, rate: float, name: str, tracks: int = 1) -> None:
        for track in range(tracks):
            # Static and over-deviation exceed ±1, where wavfile_sink would wrap around instead of clipping.
            self._limiter = analog.rail_ff(-1, 1)
            tb.connect((station, track), self._limiter, (block, track))
        self._block, self.rate, self.name = block, rate, name
        self._taken, self._last_active = 0, math.inf

    def seconds(self) -> float:
        """Returns the length of the audio taken so far."""
        return float(self._block.nitems_read(0) / self.rate)

    def is_stalled(self) -> bool:
        """Returns whether the sink has stopped reading, as on a full disk, which hangs a flowgraph. Call it often."""
        taken, now = self._block.nitems_read(0), time.monotonic()
        if taken != self._taken or taken == self._limiter.nitems_written(0) or now < self._last_active:
            self._taken, self._last_active = taken, now
        return now - self._last_active > STALL_SECONDS


def wav(tb: Any, station: Any, rate: float, path: Path, tracks: int = 1) -> Sink:
    """Writes the audio as 16-bit PCM."""
    try:
        block = blocks.wavfile_sink(str(path), tracks, round(rate), blocks.FORMAT_WAV, blocks.FORMAT_PCM_16)
    except (RuntimeError, TypeError):  # TypeError is for a name that is not UTF-8.
        raise InputError(f"cannot write {path}") from None
    return Sink(tb, station, block, rate, str(path), tracks)


def speaker(tb: Any, station: Any, rate: float) -> Sink:
    """Plays on the default sound device."""
    try:
        from gnuradio import audio

        block = audio.sink(round(rate), "", True)
    except (ImportError, RuntimeError) as error:
        raise InputError(f"cannot play: {error}; leave out --play to write a WAV") from None
    return Sink(tb, station, block, rate, "the sound card")


def wav_paths(args: argparse.Namespace, source: Source, labels: Sequence[str]) -> list[Path]:
    """Returns a writable path for each station's WAV. --output is a folder, made if need be, or a file's name."""
    output = Path(args.output or ".")
    if output.is_dir() or (args.output or "").endswith(os.sep):
        output.mkdir(exist_ok=True)
        stem = "fm" if args.recording in (None, "-") else Path(args.recording).stem
        paths = [output / f"{stem}_{label}.wav" for label in labels]
    elif len(labels) == 1:
        paths = [output]
    else:
        paths = [output.with_name(f"{output.stem}_{label}{output.suffix or '.wav'}") for label in labels]
    for path in paths:
        check_writable(path, source.files)
    return paths


def check_writable(path: Path, inputs: Sequence[Path]) -> None:
    """Raises unless the path can be written without harm to the inputs. Changes nothing."""
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise InputError(f"{path} is the input; choose another --output")
    existed = os.path.lexists(path)
    try:
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NONBLOCK, 0o666))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    if not existed:
        path.unlink()


def listen(tb: Any, source: Source, outputs: Sequence[Sink], explain: bool) -> int:
    """Runs a receiver, reports on its outputs, and returns the exit status."""
    print(f"Receiving {source.band}", flush=True)
    status = 0
    try:
        _run_with_progress(tb, outputs, source.seconds)
    except KeyboardInterrupt:
        status = cli.INTERRUPTED if source.seconds else 0  # An endless source has no other way to end.

    if explain:
        print(cli.explanation())
    for output in outputs:
        print(f"{output.name}: {output.seconds():.2f} s at {output.rate:.0f} S/s")
    if status == 0 and not gocuda.errors() and not any(output.seconds() for output in outputs):
        raise InputError("too few samples came to give any audio")
    return status


def _run_with_progress(tb: Any, outputs: Sequence[Sink], total: float | None) -> None:
    """Runs the flowgraph to its end, showing progress. The WAVs are closed on return, also after an error."""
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
            of_total = f" of {total:.1f} s ({done / total:.0%})" if total else " s"
            line = f"{done:.1f}{of_total}, {done / (time.monotonic() - began):.1f}x real time"
            print(f"\r{line}\033[K" if terminal else f"{line}\n", end="", file=sys.stderr, flush=True)
            for output in outputs:
                if output.is_stalled():
                    raise InputError(f"{output.name} has stopped taking audio")
    finally:
        tb.stop()
        finished.wait(STALL_SECONDS)  # A stalled sink never ends, nor does a source that waits on a silent pipe.
        if terminal:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
