"""Formats quantities to three digits."""


def in_bytes(count: float) -> str:
    return _scaled(count, "B kB MB GB TB")


def in_seconds(nanoseconds: float) -> str:
    return _scaled(nanoseconds, "ns µs ms s")


def _scaled(number: float, units: str) -> str:
    """Formats a number to three digits: 1500 in "B kB MB" is "1.5 kB". Each unit is a thousand times the last."""
    unit, _, larger = units.partition(" ")
    if number < 999.5:
        return f"{number:.3g} {unit}"
    return _scaled(number / 1000, larger) if larger else f"{number:.0f} {unit}"
