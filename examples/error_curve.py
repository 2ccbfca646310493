"""Bit error rates beside theory, as a table and as an SVG plot."""

import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

# For the code [79, 109]: the wrong bits, in all, of the paths that stray by 10, 12, 14, ... symbols.
WRONG_BITS = 36, 211, 1404, 11633, 77433, 502690, 3322763

WIDTH, HEIGHT, MARGIN = 640, 440, 56

Points = Sequence[tuple[float, float]]


def uncoded(decibels: float, symbols: float = 1) -> float:
    """Returns how often BPSK mistakes one word for another that is so many bits' energy away."""
    return 0.5 * math.erfc(math.sqrt(symbols * 10 ** (decibels / 10)))


def union_bound(decibels: float) -> float:
    """Returns the union bound on the coded rate, which is tight from about 3 dB up."""
    return min(sum(bits * uncoded(decibels, 5 + k) for k, bits in enumerate(WRONG_BITS)), 0.5)


def report(decibels: Sequence[float], counts: Sequence[float], frame_bits: int, path: str | Path) -> None:
    """Prints and plots a sweep, given the errors in each frame. Every point has as many frames."""
    frames = len(counts) // len(decibels)
    measured = []
    print("Eb/N0 dB     errors   measured      bound    uncoded")
    for point, level in enumerate(decibels):
        errors = round(sum(counts[point * frames : (point + 1) * frames]))
        rate = errors / (frames * frame_bits)
        print(f"{level:8.2f} {errors:10} {rate:10.2e} {union_bound(level):10.2e} {uncoded(level):10.2e}")
        if errors:
            measured.append((level, rate))
    Path(path).write_text(plot(measured, math.floor(min(decibels)), math.floor(max(decibels)) + 1), encoding="utf-8")


def plot(measured: Points, left: int, right: int) -> str:
    """Returns an SVG of the rates, between two whole numbers of decibels."""
    decades = math.ceil(-math.log10(min((rate for _, rate in measured), default=1e-5))) + 1

    def x(decibels: float) -> float:
        return round(MARGIN + (decibels - left) / (right - left) * (WIDTH - 2 * MARGIN), 1)

    def y(rate: float) -> float:
        return round(MARGIN - math.log10(rate) / decades * (HEIGHT - 2 * MARGIN), 1)

    def line(points: Iterable[tuple[float, float]], colour: str) -> str:
        corners = " ".join(f"{x(decibels)},{y(rate)}" for decibels, rate in points)
        return f'<polyline points="{corners}" fill="none" stroke="{colour}"/>'

    def text(across: float, down: float, words: object, colour: str = "black") -> str:
        return f'<text x="{across}" y="{down}" fill="{colour}">{words}</text>'

    def curve(theory: Callable[[float], float]) -> Points:
        levels = (left + (right - left) * step / 200 for step in range(201))
        return [(level, theory(level)) for level in levels if theory(level) >= bottom]

    bottom, parts = 10.0**-decades, ['<rect width="100%" height="100%" fill="white"/>']
    for level in range(left, right + 1):
        parts += line([(level, 1), (level, bottom)], "#ddd"), text(x(level), y(bottom) + 18, level)
    for decade in range(decades + 1):
        rate = 10.0**-decade
        parts += line([(left, rate), (right, rate)], "#ddd"), text(MARGIN - 24, y(rate) + 4, f"{rate:.0e}")
    curves = [
        ("uncoded", curve(uncoded), "#777"),
        ("union bound", curve(union_bound), "#c60"),
        ("measured", measured, "#06b"),
    ]
    for place, (label, points, colour) in enumerate(curves):
        parts += line(points, colour), text(WIDTH / 2 + 120 * (place - 1), MARGIN - 12, label, colour)
    parts += [f'<circle cx="{x(level)}" cy="{y(rate)}" r="3" fill="#06b"/>' for level, rate in measured]
    parts += text(WIDTH / 2, 20, "Bit error rate, k = 7, rate 1/2"), text(WIDTH / 2, HEIGHT - 14, "Eb/N0 (dB)")
    style = 'font-family="sans-serif" font-size="13" text-anchor="middle"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" {style}>', *parts, "</svg>\n"]
    )
