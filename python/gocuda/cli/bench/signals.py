"""The workloads' inputs. Each function gives the same `count` items every time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from gnuradio import blocks, gr
from numpy.typing import NDArray

Signal = Callable[[int], NDArray[Any]]

FM_RATE = 19.2e6
FM_OFFSETS = [(k - 32) * 200e3 + 100e3 for k in range(64)]
FRAME_BITS, CONSTRAINT, POLYNOMIALS = 2048, 7, [79, 109]


def real_noise(count: int) -> NDArray[Any]:
    return np.random.default_rng(0).standard_normal(count, dtype=np.float32)


def complex_noise(count: int) -> NDArray[Any]:
    return real_noise(2 * count).view(np.complex64)


def random_bytes(count: int) -> NDArray[Any]:
    return np.random.default_rng(0).integers(0, 256, count, dtype=np.uint8)


def qpsk(count: int) -> NDArray[Any]:
    """QPSK at 17 dB, on a carrier offset that joins up when the file repeats."""
    turns = np.random.default_rng(0).integers(0, 4, count) / 4 + 1 / 8 + np.arange(count) / 1024
    return np.asarray(0.5 * np.exp(2j * np.pi * turns) + 0.05 * complex_noise(count), np.complex64)


def shaped_qpsk(count: int) -> NDArray[Any]:
    """QPSK at 10 dB behind its matched filter, at 4 samples a symbol. The clock is 60 ppm off, and joins up too."""
    symbols = math.ceil(count / 4 * 1.00006)
    sent = np.fft.fft(np.exp(0.5j * np.pi * (np.random.default_rng(0).integers(0, 4, symbols) + 0.5)))
    bins = np.fft.fftfreq(count, 1 / count).round().astype(int)
    root = np.cos(np.pi / 2 * np.clip((np.abs(bins) / symbols - 0.325) / 0.35, 0, 1))
    received = sent[bins % symbols] * root * count / symbols + np.fft.fft(complex_noise(count)) * np.sqrt(4 / 10 / 2)
    return np.asarray(np.fft.ifft(received * root), np.complex64)


def fm_stations(count: int) -> NDArray[Any]:
    """A station at each of FM_OFFSETS, no two alike, in a little noise."""
    t = np.arange(round(FM_RATE / 1e3)) / FM_RATE  # One period of every carrier and tone.
    period = np.zeros(len(t), complex)
    for k, offset in enumerate(FM_OFFSETS):
        tone = 1e3 * (1 + k % 5)
        period += np.exp(1j * (2 * np.pi * offset * t + 50e3 / tone * np.sin(2 * np.pi * tone * t + k) + k * k))
    return np.asarray(np.resize(period, count) + 0.1 * complex_noise(count), np.complex64)


def coded_frames(count: int) -> NDArray[Any]:
    """Soft symbols of terminated convolutional frames, with some wrong, but too few to cost a bit."""
    rng = np.random.default_rng(0)
    frames = []
    for bits in rng.integers(0, 2, (count // (2 * FRAME_BITS) + 1, FRAME_BITS)):
        parities = [np.convolve(bits, polynomial >> np.arange(CONSTRAINT) & 1) % 2 for polynomial in POLYNOMIALS]
        frames.append(np.column_stack(parities).ravel())
    soft = 80 + 96 * np.concatenate(frames)[:count] + rng.normal(0, 20, count)
    return np.asarray(soft.clip(0, 255), np.uint8)


def codewords(count: int, encoder: Any, length: int, symbols: int, errors: int) -> NDArray[Any]:
    """What an encoder makes of random data, with so many errors in each codeword. Its alphabet has `symbols`."""
    rng, rows = np.random.default_rng(0), math.ceil(count / length)
    top, sink = gr.top_block(), blocks.vector_sink_b()
    top.connect(blocks.vector_source_b(rng.integers(0, symbols, min(rows, 32) * length).tolist()), encoder, sink)
    top.run()
    words = np.resize(np.array(sink.data(), np.uint8), (rows, length))
    for word in words:
        word[rng.choice(length, errors, replace=False)] ^= rng.integers(1, symbols, errors, dtype=np.uint8)
    return words.ravel()[:count]
