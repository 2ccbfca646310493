"""A synthetic FM band whose stations each hold a chord, and a measure of how well one was received."""

import wave
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .band import Encoding
from .fm import DEEMPHASIS, DEVIATION, LEVEL

PILOT = 19e3
SETTLING = 0.01
"""Seconds at the start of the audio, in which the receiver's filters fill."""


@dataclass(frozen=True)
class Station:
    """A carrier at an offset from the centre, which sends tones of equal amplitude."""

    offset: float
    tones: Sequence[float]
    modulation: float = 0.75
    """The fraction of full deviation that the tones reach together, before pre-emphasis."""
    preemphasis: float = DEEMPHASIS

    def deviations(self) -> list[tuple[float, float]]:
        """Returns each tone, and how far it swings the carrier after pre-emphasis."""
        per_tone = DEVIATION * self.modulation / len(self.tones)
        return [(tone, per_tone * abs(1 + 2j * np.pi * tone * self.preemphasis)) for tone in self.tones]

    def signal(self, t: NDArray[np.float64]) -> NDArray[np.complex128]:
        """Returns the modulated carrier at the given times."""
        phase = 2 * np.pi * self.offset * t
        for tone, deviation in self.deviations():
            phase += deviation / tone * np.sin(2 * np.pi * tone * t)
        return np.asarray(np.exp(1j * phase))

    def sinad(self, audio: NDArray[np.float64], rate: float) -> float:
        """Returns the ratio of signal to noise and distortion, in dB. A wrong level counts, a wrong phase does not."""
        audio = audio[round(SETTLING * rate) :]
        t = np.arange(len(audio)) / rate
        sent = np.zeros(len(audio))
        for tone in self.tones:
            angle = 2 * np.pi * tone * t
            phase = np.angle(np.sum(audio * np.exp(-1j * angle) * np.hanning(len(t))))
            sent += LEVEL * self.modulation / len(self.tones) * np.cos(angle + phase)
        return float(10 * np.log10(np.sum(sent**2) / np.sum((audio - sent) ** 2)))


@dataclass(frozen=True)
class StereoStation:
    """Sends the chords of two stations as its left and its right channel, on the carrier of the first."""

    left: Station
    right: Station

    def signal(self, t: NDArray[np.float64]) -> NDArray[np.complex128]:
        """Returns the modulated carrier at the given times."""
        phase = 2 * np.pi * self.left.offset * t - DEVIATION * 0.1 / PILOT * np.cos(2 * np.pi * PILOT * t)
        for sign, channel in (1, self.left), (-1, self.right):
            # Half of each tone is in the sum, and a quarter in each sideband of the difference.
            for tone, deviation in channel.deviations():
                phase += deviation / 2 / tone * np.sin(2 * np.pi * tone * t)
                for sideband in 2 * PILOT - tone, 2 * PILOT + tone:
                    phase -= sign * deviation / 4 / sideband * np.cos(2 * np.pi * sideband * t)
        return np.asarray(np.exp(1j * phase))


def transmit(stations: Sequence[Station | StereoStation], rate: float, seconds: float, encoding: Encoding) -> bytes:
    """Returns the stations as a radio would record them."""
    t = np.arange(round(rate * seconds)) / rate
    band = np.mean([station.signal(t) for station in stations], axis=0)
    components = 0.9 * band.view(np.float64)
    if encoding is not Encoding.cf32:
        components = np.round(encoding.full_scale * components + (127.5 if encoding is Encoding.cu8 else 0))
    return bytes(components.astype(encoding.order + encoding.kind).tobytes())


def read_wav(path: Path) -> tuple[NDArray[np.float64], int]:
    """Returns the samples of a 16-bit WAV, within ±1 and with its tracks interleaved, and their rate."""
    with wave.open(str(path)) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32767, file.getframerate()
