"""Frequencies and sample rates as people write them."""

import math
import re
from collections.abc import Iterable

PREFIXES = {"G": 1e9, "M": 1e6, "k": 1e3}


def parse(text: str) -> float:
    """Reads 2400000, 2.4e6, 2.4M or 2.4MHz, in either case, to the millihertz. Raises ValueError for anything else."""
    number = re.sub(r"(hz|sps|s/s)$", "", text.strip().lower())
    scale = next((scale for prefix, scale in PREFIXES.items() if number.endswith(prefix.lower())), None)
    value = float(number[:-1]) * scale if scale else float(number)
    if not math.isfinite(value):
        raise ValueError(f"not a finite number: {text!r}")
    return round(value, 3)


def show(value: float, *, signed: bool = False) -> str:
    """Writes 2400000 as 2.4M."""
    prefix, scale = next(((prefix, scale) for prefix, scale in PREFIXES.items() if abs(value) >= scale), ("", 1.0))
    return f"{value / scale:{'+' if signed else ''}.10g}{prefix}"


def either(values: Iterable[float]) -> str:
    """Writes alternatives: 2.4M or 4M."""
    return " or ".join(map(show, values))
