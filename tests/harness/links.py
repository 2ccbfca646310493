"""A QPSK signal with a clock of its own, and what a receiver makes of it."""

import numpy as np

from .signals import noise

SPS, ROLLOFF = 4, 0.5


class Link:
    """`count` samples of a root-raised-cosine signal at an Es/N0 of `decibels`, whose clock is `ppm` fast."""

    def __init__(self, count, decibels, ppm):
        self.sent = np.sign(noise(2 * round(count / SPS * (1 + ppm * 1e-6)), np.float32)).view(np.complex64) / np.sqrt(
            2
        )
        symbols, bins = len(self.sent), np.fft.fftfreq(count, 1 / count).round().astype(int)
        self._root = np.cos(np.pi / 2 * np.clip((np.abs(bins) / symbols - (1 - ROLLOFF) / 2) / ROLLOFF, 0, 1))
        clean = np.fft.ifft(np.fft.fft(self.sent)[bins % symbols] * self._root) * count / symbols
        self.on_air = (clean + noise(count, seed=1) * np.sqrt(SPS / 2 / 10 ** (decibels / 10))).astype(np.complex64)

    def filtered(self):
        """Returns the samples behind a matched filter."""
        return np.fft.ifft(np.fft.fft(self.on_air) * self._root).astype(np.complex64)

    def bit_errors(self, symbols, stretch=2000):
        """Counts them in each stretch at the delay that fits it best, since a loop may slip."""
        errors, delay, sent = 0, 0, self.sent.astype(np.complex64).view(np.float32) > 0
        got = symbols.view(np.float32) > 0
        for at in range(4 * stretch, min(len(got), len(sent)) - 4 * stretch, 2 * stretch):
            part = got[at : at + 2 * stretch]
            fits = (
                (np.count_nonzero(part != sent[at + d :][: len(part)]), d) for d in range(delay - 60, delay + 61, 2)
            )
            wrong, delay = min(fits)
            errors += wrong
        return errors


def worst_rms(gaps, stretch):
    """Returns the RMS of the worst stretch, among all that overlap by half."""
    power = np.abs(gaps[: len(gaps) // stretch * stretch].astype(complex)) ** 2
    halves = power.reshape(-1, stretch // 2).mean(axis=1)
    return np.sqrt((halves[1:] + halves[:-1]).max() / 2)
