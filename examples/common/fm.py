"""The signal chain of a mono broadcast FM receiver.

Its blocks come from a namespace `ns`: gnuradio.gocuda, or stock GNU Radio to compare with.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gnuradio.filter import firdes

from . import hertz
from .band import InputError
from .sources import Source, chain

DEVIATION = 75e3
DEEMPHASIS = 75e-6
LEVEL = 0.8
"""The audio's amplitude at full deviation. The rest is headroom for a tuning error and for overshoot."""
MIN_RATE, MAX_RATE = 180e3, 500e6


@dataclass(frozen=True)
class Rates:
    """The two decimations that lead from the band to one station's channel, and on to its audio."""

    band: float
    channel_decimation: int
    audio_decimation: int

    @property
    def channel(self) -> float:
        return self.band / self.channel_decimation

    @property
    def audio(self) -> float:
        return self.channel / self.audio_decimation

    @staticmethod
    def choose(band: float) -> "Rates":
        """Prefers an integer audio rate, which a WAV header needs; then one near 48 kS/s; then a narrow channel."""
        if not MIN_RATE <= band <= MAX_RATE:
            limits = f"{hertz.show(MIN_RATE)} to {hertz.show(MAX_RATE)}"
            raise InputError(f"broadcast FM needs a sample rate of {limits}, got {hertz.show(band)}")
        firsts = range(math.ceil(band / 500e3), max(1, int(band / 240e3)) + 1)
        options = [Rates(band, first, second) for first in firsts for second in range(3, 13)]
        return min(
            (rates for rates in options if 40e3 <= rates.audio <= 64e3),
            key=lambda rates: (round(rates.audio, 6) % 1 != 0, round(abs(rates.audio - 48e3)), rates.channel),
        )


def channel_taps(rate: float) -> list[float]:
    """Returns the filter that keeps one station of a band."""
    return list(firdes.low_pass(1, rate, min(100e3, 0.48 * rate), 40e3))


def tune(tb: Any, ns: Any, source: Source, rates: Rates, offsets: Sequence[float]) -> list[Any]:
    """Wires a tuner for each offset behind the source. Returns the blocks that give their channels."""
    samples, taps = source.to_complex(tb, ns), channel_taps(rates.band)
    tuners = [ns.freq_xlating_fir_filter_ccf(rates.channel_decimation, taps, offset, rates.band) for offset in offsets]
    return [chain(tb, samples, tuner) for tuner in tuners]


def demodulate(tb: Any, ns: Any, channel: Any, rates: Rates, deemphasis: float) -> Any:
    """Wires a demodulator behind a station's channel. Returns the block that gives its audio."""
    audio_taps = firdes.low_pass(LEVEL, rates.channel, 16.5e3, 3e3)  # Passes 15 kHz and stops the 19 kHz pilot.
    return chain(
        tb,
        channel,
        ns.quadrature_demod_cf(rates.channel / (2 * math.pi * DEVIATION)),
        ns.fir_filter_fff(rates.audio_decimation, audio_taps),
        ns.fm_deemph(rates.audio, deemphasis),
    )


def connect(tb: Any, ns: Any, source: Source, offsets: Sequence[float], deemphasis: float = DEEMPHASIS) -> list[Any]:
    """Wires a receiver for each offset behind the source. Returns the blocks that give their audio."""
    rates = Rates.choose(source.band.rate)
    return [demodulate(tb, ns, channel, rates, deemphasis) for channel in tune(tb, ns, source, rates, offsets)]
