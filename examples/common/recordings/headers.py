"""Reads the header of a WAV, through libsndfile, and that of SDRangel's .sdriq."""

import os
import re
import struct
import zlib
from collections.abc import Sequence
from io import FileIO
from pathlib import Path

from ..band import Encoding, InputError
from .info import RecordingInfo, unless_zero

WAV_TYPES = {"PCM_U8": "u1", "PCM_16": "i2", "PCM_24": "i3", "PCM_32": "i4", "FLOAT": "f4", "DOUBLE": "f8"}
"""From libsndfile's names to NumPy's."""
MAX_CHUNK, MAX_PADDING = 1 << 16, 512

AUXI = struct.Struct("<32xI")
"""Two times, and then the centre frequency, as SpectraVue defined the chunk."""
SDRIQ = struct.Struct("<IQ8xI4xI")
"""The rate, the centre frequency, the bits in I or Q, and a CRC of all that comes before it."""
SDRIQ_TYPES = {16: Encoding.cs16, 24: Encoding.cs24_in_32}


def is_wav(path: Path) -> bool:
    with path.open("rb") as file:
        magic = file.read(12)
    return magic[:4] in (b"RIFF", b"RIFX", b"RF64", b"BW64") and magic[8:] == b"WAVE"


def wav(path: Path, named_centers: Sequence[float]) -> RecordingInfo:
    """Reads a WAV's header, and what libsndfile ignores: the centre frequency, and samples past the declared size."""
    total = path.stat().st_size
    with FileIO(path) as file:
        order = ">" if file.read(4) == b"RIFX" else "<"
        encoding, rate, start, size = _open(path, file, order)
        before, _ = _chunks(file, order, 12, start - 8)
        after, end = _chunks(file, order, start + size, total)
        file.seek(end)
        finished = file.read(3) in (b"", b"TAG", b"ID3") or (bool(after) and total - end <= MAX_PADDING)

    warnings = []
    if not finished:
        # A writer that streams, or is killed, leaves no true size behind; nor does one that outgrows 32 bits.
        if size and total - start - size >= encoding.sample_size:
            warnings.append(f"goes on for {total - start - size} bytes more than its header says; reading to its end")
        size, after = total - start, {}
    chunks = before | after
    if chunks.get(b"fmt ", b"")[12:14] not in (b"", struct.pack(f"{order}H", encoding.sample_size)):
        raise InputError(f"{path}: the WAV header is damaged: its bits and its bytes for a sample disagree")

    center = _auxi_center(chunks.get(b"auxi", b""))
    # The 32-bit field wraps at 4.29 GHz. The file's name, even if rounded to a kilohertz, tells how many times.
    center += next((wraps << 32 for named in named_centers if (wraps := _wraps(named, center))), 0)
    return RecordingInfo(path, start, size, encoding, unless_zero(rate), unless_zero(center), warnings=tuple(warnings))


def _open(path: Path, file: FileIO, order: str) -> tuple[Encoding, int, int, int]:
    """Returns the encoding, the rate, and the start and size of the samples."""
    try:
        import soundfile
    except ImportError:
        raise InputError(f"{path}: reading a WAV needs SoundFile; install python3-soundfile") from None
    file.seek(0)
    try:
        # libsndfile closes its copy of the descriptor, which shares its position with ours.
        with soundfile.SoundFile(os.dup(file.fileno())) as sound:
            if sound.channels != 2:
                raise InputError(f"{path}: I/Q needs a WAV with two channels, and this one has {sound.channels}")
            if sound.subtype not in WAV_TYPES:
                raise InputError(f"{path}: cannot read a WAV in {sound.subtype_info}, only in PCM or float")
            encoding = Encoding.of(order, WAV_TYPES[sound.subtype])
            sound.seek(0)
            return encoding, sound.samplerate, file.tell(), sound.frames * encoding.sample_size
    except RuntimeError as error:
        reason = str(error).split(": ", 1)[-1]
        raise InputError(f"{path}: the WAV header is damaged, cut short or of an unknown kind: {reason}") from None


def _chunks(file: FileIO, order: str, start: int, limit: int) -> tuple[dict[bytes, bytes], int]:
    """Returns the whole chunks that follow one another from `start`, and where they end."""
    chunks = {}
    while start + 8 <= limit:
        file.seek(start)
        name, size = struct.unpack(f"{order}4sI", file.read(8))
        if not re.fullmatch(rb"[ -~]{4}", name) or start + 8 + size > limit:
            break
        chunks[name] = file.read(min(size, MAX_CHUNK))
        start += 8 + size + size % 2
    return chunks, start


def _auxi_center(auxi: bytes) -> int:
    """Returns 0 for none. SDR Console fills the chunk with XML, in UTF-16 or UTF-8."""
    text = auxi.replace(b"\0", b"")
    if b"<?xml" in text or b"<SDR-XML" in text:
        found = re.search(rb'RadioCenterFreq="(\d{1,12})["\.]', text)
        return int(found[1]) if found else 0
    return AUXI.unpack_from(auxi)[0] if len(auxi) >= AUXI.size else 0


def _wraps(named: float, center: int) -> int:
    """Returns how many times 2³² Hz a named frequency lies above the header's, or 0 if that is no integer."""
    wraps, miss = divmod(round(named) - center + 1000, 1 << 32)
    return wraps if miss <= 2000 else 0


def sdriq(path: Path) -> RecordingInfo:
    with path.open("rb") as file:
        header = file.read(SDRIQ.size).ljust(SDRIQ.size, b"\0")
    rate, center, bits, crc = SDRIQ.unpack(header)
    if crc != zlib.crc32(header[:-4]) or bits not in SDRIQ_TYPES:
        raise InputError(f"{path}: the .sdriq header is damaged or cut short; SDRangel's rescuesdriq writes a new one")
    size = max(0, path.stat().st_size - SDRIQ.size)
    return RecordingInfo(path, SDRIQ.size, size, SDRIQ_TYPES[bits], unless_zero(rate), unless_zero(center))
