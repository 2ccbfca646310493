"""Finds the samples in a WAV, SigMF, SDRangel or raw I/Q file, and what its header or name says about them."""

from dataclasses import replace
from pathlib import Path

import file_names
import headers
import sigmf_files
from contents import Contents


def inspect(path: Path, rate: float | None = None) -> Contents:
    """Describes a recording by its header or metadata, and by its name where those are silent. A pipe is left unread.

    A rate serves to check the times of a SigMF recording that gives none.
    """
    named = file_names.read(path)
    if sigmf_files.belongs(path):
        found = sigmf_files.read(path, rate)
    elif path.is_fifo() or path.is_char_device():
        return named
    elif headers.is_wav(path):
        found = headers.wav(path, named.centers)
    elif path.suffix.lower() == ".sdriq":
        found = headers.sdriq(path)
    else:
        return replace(named, size=path.stat().st_size)
    return replace(found, rates=found.rates or named.rates, centers=found.centers or named.centers)
