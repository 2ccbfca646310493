"""Reads a recording's format, sample rate and centre frequency from its name: every reading, if there are several."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..band import Encoding
from .info import RecordingInfo, unless_zero

SUFFIXES = {
    **{f".{encoding.name}": encoding for encoding in Encoding},
    # Universal Radio Hacker's .complex16 and .complex32 count the bits of I and Q together.
    **dict.fromkeys([".u8", ".complex16u"], Encoding.cu8),
    **dict.fromkeys([".ci8", ".sc8", ".s8", ".c8", ".complex16s"], Encoding.cs8),
    **dict.fromkeys([".complex32u"], Encoding.cu16),
    **dict.fromkeys([".ci16", ".sc16", ".s16", ".c16", ".complex32s"], Encoding.cs16),
    **dict.fromkeys([".ci32", ".sc32"], Encoding.cs32),
    **dict.fromkeys([".fc32", ".cfile", ".complex"], Encoding.cf32),
    **dict.fromkeys([".fc64"], Encoding.cf64),
}
EXPONENTS = {"": 0, "k": 3, "m": 6, "g": 9}
PLAUSIBLE = 1e3, 1e12
"""The range in which a number is believed to be a rate or a centre. 4sps, for one, means samples per symbol."""

# The patterns are for a name in lower case.
NUMBER = r"\d+(?:\.\d+)?(?:e[+-]?\d+)?"
URH_NUMBER = r"\d+(?:[_.]\d+)?[kmg]?"
TOOLS = {
    "gqrx": (r"gqrx_\d{8}_\d{6}_(?P<center>\d+)_(?P<rate>\d+)_fc", Encoding.cf32),
    "osmocom_fft": (rf"-f(?P<center>{NUMBER})-s(?P<rate>{NUMBER})(?![a-z\d])", None),
    "SatDump": (r"_(?P<rate>\d+)sps_(?P<center>\d+)hz\.f32$", Encoding.cf32),  # Elsewhere, .f32 is a real signal.
    "URH": (rf"-(?P<center>{URH_NUMBER})hz-(?P<rate>{URH_NUMBER})sps-{URH_NUMBER}hz", None),
}
RTL_433 = rf"(?<=\d)m_({NUMBER})k(?![a-z\d])"
"""The end of 433.92M_250k."""
OTHER_FREQUENCY = r"(?<![a-z])(?:bw|bandwidth|span|offset|dev|tone|fs|sr|s?rate|samplerate)"
IGNORED = [
    r"(?<![\d.])(?:\d\d|\d{4})([-_:.])[0-5]\d\1(?:[0-5]\d|\d{4})(?:-\d{3})?(?=[-_ t])",  # a date or a time
    r"^g\d{3,}_",  # rtl_433's serial number
    r"(?<![a-z])(?:c[usif]|[sf]c)(?:8|16|32|64)_",  # a format
    rf"{OTHER_FREQUENCY}[-_= ]*\d[\d_.,]*[kmg]?hz",  # bw_200kHz
    rf"{NUMBER}[kmg]?hz[-_ ]?{OTHER_FREQUENCY}(?![a-z]|[-_= ]*\d)",  # 200kHz_bw
    rf"(?:\+|(?:^|_)-){NUMBER}[kmg]?hz",  # an offset, by its sign
]


def read(path: Path) -> RecordingInfo:
    """Tries the patterns of known tools, and then any numbers in Hz and in sps."""
    name, encoding = path.name.lower(), SUFFIXES.get(path.suffix.lower())
    for pattern, usual in TOOLS.values():
        if found := re.search(pattern, name):
            rate, center = (_value(found[field].replace("_", ".")) for field in ("rate", "center"))
            if PLAUSIBLE[0] <= rate and max(rate, center) <= PLAUSIBLE[1]:
                return RecordingInfo(path, encoding=encoding or usual, rates=(rate,), centers=unless_zero(center))

    # A small m may stand for metres, except after rtl_433's serial number.
    if re.search(r"\dM_|^g\d{3,}_", path.name) and not re.search(r"\d[_ ]?[kmg]sps", name):
        name = re.sub(RTL_433, r"mhz_\1ksps", name)
    for pattern in IGNORED:
        name = re.sub(pattern, "/", name)
    return RecordingInfo(path, encoding=encoding, rates=_quantities(name, "sps"), centers=_quantities(name, "hz"))


def _quantities(name: str, unit: str) -> tuple[float, ...]:
    """Returns every value that the name could be giving in a unit, lowest first."""
    fields = re.findall(rf"(\d+(?:[-_., p]\d+)*(?:e[+-]?\d+)?)[-_ ]?([kmg]?){unit}(?![a-z])", name)
    values = {_value(number + prefix) for digits, prefix in fields for number in _numbers(digits, EXPONENTS[prefix])}
    return tuple(sorted(value for value in values if PLAUSIBLE[0] <= value <= PLAUSIBLE[1]))


def _numbers(digits: str, places: int) -> Iterator[str]:
    """Yields each number that the end of `digits` could mean, with at most `places` decimals after a separator.

    The _ in 2_400 may separate two fields, or be a decimal point or a thousands separator.
    """
    yield from re.findall(rf"{NUMBER}$", digits)
    if (found := re.search(r"(?<![\d.])(0|[1-9]\d{0,4})[-_, p](\d+)$", digits)) and len(found[2]) <= places:
        yield f"{found[1]}.{found[2]}"
    if found := re.search(r"(?<![\d.])[1-9]\d{0,2}(?:([_ ]|\.(?=\d{3}\.))\d{3}(?:\1\d{3})*|(,)\d{3}[\d,.]*)$", digits):
        yield from re.findall(rf"^{NUMBER}$", found[0].replace(found[1] or found[2], ""))


def _value(number: str) -> float:
    """Reads a number with its prefix, if any. One that is too large gives infinity."""
    digits = number.rstrip("kmg")
    return round(float(digits) * 10.0 ** EXPONENTS[number[len(digits) :]], 3)
