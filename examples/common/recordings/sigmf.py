"""Reads the metadata of a SigMF recording, and finds the gaps between its captures."""

import json
import os
import re
import tarfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from itertools import pairwise
from pathlib import Path
from typing import Any

from .. import hertz
from ..band import Encoding, InputError
from .info import RecordingInfo, unless_zero

META, DATA, ARCHIVE = ".sigmf-meta", ".sigmf-data", ".sigmf"
TYPES = {
    f"c{kind[0]}{8 * int(kind[1])}{ending}": Encoding.of(order, kind)
    for kind in ("u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8")
    for ending, order in (("_le", "<"), ("_be", ">"))
} | {"cu8": Encoding.cu8, "ci8": Encoding.cs8}
MAX_GAPS_LISTED = 10
CLOCK_ERROR = 1e-4
"""How far a radio's sample clock may stray from the clock that dates its captures."""


@dataclass(frozen=True)
class Fields:
    """A JSON object of the metadata, with its file's path for error messages."""

    path: Path
    values: dict[str, Any]

    def number(self, key: str) -> float | None:
        try:
            return hertz.parse(str(self.values[key])) if key in self.values else None
        except ValueError:
            raise InputError(f"{self.path}: {key} is not a number") from None

    def count(self, key: str) -> int:
        """Returns a whole number exactly, however large, and 0 if there is none."""
        rounded = int(self.number(key) or 0)
        return max(0, self.values[key] if isinstance(self.values.get(key), int) else rounded)

    @property
    def start(self) -> int:
        return self.count("core:sample_start")


def is_sigmf(path: Path) -> bool:
    """Tells whether a file is an archive, metadata, or data with metadata beside it."""
    return path.suffix.lower() in (META, ARCHIVE) or (path.suffix.lower() == DATA and _beside(path, META).exists())


def read(path: Path, rate: float | None) -> RecordingInfo:
    """Reads an archive or a pair of files. `rate` serves to check timestamps if the metadata has no rate."""
    if path.suffix.lower() == ARCHIVE:
        return _archive(path, rate)
    metadata = _beside(path, META)
    fields, captures = _parse(metadata, metadata.read_bytes())
    data = _beside(path, DATA)
    if "core:dataset" in fields.values:
        data = path.parent / str(fields.values["core:dataset"])
        if not os.path.isfile(data):
            raise InputError(f"{metadata}: core:dataset must name a file, got {str(data)!r:.200}")
    return _describe(fields, captures, RecordingInfo(data, size=data.stat().st_size), rate)


def _beside(path: Path, suffix: str) -> Path:
    """Returns the file of a pair that has this suffix, in upper or lower case."""
    spellings = [path.with_suffix(spelling) for spelling in (path.suffix, suffix.upper()) if spelling.lower() == suffix]
    return next(filter(os.path.exists, spellings), path.with_suffix(suffix))


def _archive(path: Path, rate: float | None) -> RecordingInfo:
    try:
        with tarfile.open(path, "r:") as archive:
            members = [member for member in archive if member.isfile() and not Path(member.name).name.startswith(".")]
        (metadata,) = (member for member in members if member.name.lower().endswith(META))
        (data,) = (member for member in members if member.name.lower().endswith(DATA))
    except (tarfile.TarError, ValueError):
        raise InputError(f"{path}: not an uncompressed SigMF archive of one recording") from None
    with path.open("rb") as file:
        file.seek(metadata.offset_data)
        fields, captures = _parse(path, file.read(metadata.size))
    return _describe(fields, captures, RecordingInfo(path, data.offset_data, data.size), rate)


def _parse(path: Path, text: bytes) -> tuple[Fields, list[Fields]]:
    """Returns the global fields together with those of the first capture, and the captures in order."""

    def present(values: dict[str, Any]) -> Fields:
        return Fields(path, {key: value for key, value in values.items() if value is not None})

    try:
        metadata = json.loads(text)
        captures = sorted(map(present, metadata.get("captures") or [{}]), key=lambda capture: capture.start)
        return Fields(path, present(metadata["global"]).values | captures[0].values), captures
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: not valid SigMF metadata: {error}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path}: not valid SigMF metadata") from None


def _describe(fields: Fields, captures: Sequence[Fields], dataset: RecordingInfo, rate: float | None) -> RecordingInfo:
    datatype = str(fields.values.get("core:datatype")).lower()
    if datatype not in TYPES and f"{datatype}_le" not in TYPES:
        raise InputError(f"{fields.path}: core:datatype must be complex, such as ci16_le, got {datatype!r:.40}")
    if fields.count("core:num_channels") > 1:
        raise InputError(f"{fields.path}: can only read one channel, and has {fields.count('core:num_channels')}")
    for capture in captures[1:]:
        _check_continues(fields, capture)

    stated, center = fields.number("core:sample_rate"), fields.number("core:frequency")
    rate = stated or rate
    found = dict(_lost_time(captures, rate) if rate else ()) | dict(_lost_samples(captures))
    gaps = [found[start] for start in sorted(found)]
    if len(gaps) > MAX_GAPS_LISTED:
        gaps[MAX_GAPS_LISTED:] = [f"has {len(gaps)} gaps in all"]
    header = fields.count("core:header_bytes")
    return RecordingInfo(
        dataset.path,
        dataset.start + header,
        max(0, (dataset.size or 0) - header - fields.count("core:trailing_bytes")),
        TYPES.get(datatype),  # Without a byte order, it is for the user to say.
        unless_zero(stated),
        () if center is None else (center,),
        fields.path,
        tuple(gaps),
    )


def _check_continues(first: Fields, capture: Fields) -> None:
    """Refuses a capture whose samples would be misread if they were joined to those before."""
    where = f"{capture.path}: at sample {capture.start}"
    if header := capture.count("core:header_bytes"):
        raise InputError(f"{where} there is a gap of {header} core:header_bytes; can only read unbroken samples")
    for key in "core:frequency", "core:sample_rate", "sdrangel:sample_rate":
        old, new = first.number(key), capture.number(key)
        if new is not None and new != old:
            change = f"from {'unknown' if old is None else hertz.show(old)} to {hertz.show(new)}"
            raise InputError(f"{where} {key} changes {change}; can only read one centre frequency and one rate")


def _lost_samples(captures: Sequence[Fields]) -> Iterator[tuple[int, str]]:
    """Yields the start of each capture at which core:global_index jumps, and a warning."""
    ahead = 0
    for capture in captures:
        if "core:global_index" in capture.values:
            before, ahead = ahead, capture.count("core:global_index") - capture.start
            if ahead != before and capture is not captures[0]:
                jump = f"core:global_index jumps by {ahead - before} samples"
                yield capture.start, f"has a gap at sample {capture.start}: {jump}"


def _lost_time(captures: Sequence[Fields], rate: float) -> Iterator[tuple[int, str]]:
    """Yields the start of each capture whose time does not follow from the samples before it, and a warning."""
    for earlier, later in pairwise(capture for capture in captures if "core:datetime" in capture.values):
        try:
            times, steps = zip(*(_time(str(each.values["core:datetime"])) for each in (earlier, later)), strict=True)
        except ValueError:
            yield later.start, f"may have a gap at sample {later.start}: core:datetime is not in ISO 8601's form"
            continue
        recorded = (later.start - earlier.start) / rate
        if abs(jump := times[1] - times[0] - recorded) > min(*steps, 0.5) + CLOCK_ERROR * recorded:
            yield later.start, f"has a gap at sample {later.start}: core:datetime jumps by {round(jump, 6):g} s"


def _time(text: str) -> tuple[float, float]:
    """Returns the seconds since 1970, and the timestamp's resolution."""
    fraction = "".join(re.findall(r"\.\d+", text))
    moment = datetime.fromisoformat(text.replace(fraction, "").upper().replace("Z", "+00:00"))
    seconds = moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp() + float(fraction or 0)
    return seconds, max(10.0 ** -len(fraction[1:]), 1e-6)
