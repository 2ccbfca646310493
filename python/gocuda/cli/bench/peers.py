"""The workloads as one would write them in CuPy, and cuFFT by itself."""

import importlib
import importlib.util
import statistics
from collections.abc import Callable
from typing import Any

import numpy as np
from gnuradio import filter
from gnuradio.fft import window

from . import signals, workloads

ROUNDS = 3
Program = Callable[[Any], Any]


def rate(name: str, signal: signals.Signal, items: int, card: int) -> float | None:
    """Returns input items a second on a card, timed by CUDA events, or None without CuPy or such a program."""
    return _rate(lambda cp, dsp: _programs(cp, dsp, items).get(name), signal, items, card)


def tuners_rate(count: int, items: int, card: int) -> float | None:
    """Returns the rate of so many tuners that share their transforms."""
    offsets = workloads.tuner_offsets(count)
    return _rate(lambda cp, _: shared_transforms(cp, offsets), signals.complex_noise, items, card)


def shared_transforms(xp: Any, offsets: list[float], decimation: int = 40, size: int = 256) -> Program:
    """Returns tuners that transform each phase of the input once, and take one matrix product at each bin."""
    taps, turns = np.array(filter.firdes.low_pass(1, signals.FM_RATE, 100e3, 40e3)), np.array(offsets) / signals.FM_RATE
    rows = -(-len(taps) // decimation)
    hop, shifted = size + 1 - rows, np.zeros((size * decimation, len(turns)), complex)
    shifted[: len(taps)] = taps[:, None] * np.exp(2j * np.pi * np.outer(np.arange(len(taps)), turns))
    spectra = xp.asarray(np.fft.fft(shifted.reshape(size, decimation, -1)[:, ::-1], axis=0), np.complex64)
    steps = xp.asarray(-2 * np.pi * (turns * decimation % 1), np.float32)

    def program(x: Any) -> Any:
        blocks = (len(x) // decimation - size) // hop + 1
        strides = (8 * decimation, 8 * decimation * hop, 8)
        segments = xp.lib.stride_tricks.as_strided(x, (size, blocks, decimation), strides)
        y = xp.fft.ifft(xp.fft.fft(segments, axis=0) @ spectra, axis=0)[rows - 1 :].transpose(2, 1, 0)
        return y.reshape(len(turns), -1) * xp.exp(1j * steps[:, None] * xp.arange(blocks * hop, dtype=np.float32))

    return program


def _rate(make: Callable[[Any, Any], Program | None], signal: signals.Signal, items: int, card: int) -> float | None:
    if importlib.util.find_spec("cupy") is None:
        return None
    cp, dsp = importlib.import_module("cupy"), importlib.import_module("cupyx.scipy.signal")
    with cp.cuda.Device(card):
        program = make(cp, dsp)
        if program is None:
            return None
        x, seconds = cp.resize(cp.asarray(signal(min(items, 1 << 22))), items), []
        for _ in range(1 + ROUNDS):
            start, end = cp.cuda.Event(), cp.cuda.Event()
            start.record()
            program(x)
            end.record()
            end.synchronize()
            seconds.append(cp.cuda.get_elapsed_time(start, end) / 1e3)
        del x
        cp.get_default_memory_pool().free_all_blocks()
    return items / float(statistics.median(seconds[1:]))


def _programs(cp: Any, dsp: Any, items: int) -> dict[str, Program]:
    def floats(values: Any) -> Any:
        return cp.asarray(values, np.float32)

    def rotated(x: Any, radians: float) -> Any:
        return x * cp.exp(1j * (cp.arange(items, dtype=np.float32) * np.float32(radians)))

    def chain(x: Any) -> Any:
        y = rotated(cp.conj(x * np.complex64(0.5 + 0.1j) + np.float32(0.01)), 0.01) * np.float32(2)
        return 10 * cp.log10(3 * (y.real**2 + y.imag**2))

    def wbfm(x: Any) -> Any:
        y = dsp.upfirdn(channel, rotated(x, -2 * np.pi * 1.3e6 / signals.FM_RATE), 1, 40)
        sound = dsp.upfirdn(audio, cp.angle(y[1:] * cp.conj(y[:-1])), 1, 10)
        return dsp.lfilter(floats([0.123, 0.123]), floats([1, -0.754]), sound)

    def spectrum(x: Any) -> Any:
        bins = cp.fft.fftshift(cp.fft.fft(x.reshape(-1, 4096) * weights), axes=1)
        power = bins.real**2 + bins.imag**2
        return 10 * cp.log10(power[: len(power) // 100 * 100].reshape(-1, 100, 4096).sum(axis=1))

    def correlator(x: Any) -> Any:
        # The samples are taken to lie as cuBLAS wants them. It conjugates by itself, where matmul would make a copy.
        cublas, n, k = cp.cuda.cublas, workloads.ANTENNAS, workloads.CORRELATOR_LENGTH
        sums, one, zero = cp.empty((items // (n * k), n, n), x.dtype), np.ones(1, x.dtype), np.zeros(1, x.dtype)
        factor, product = (x.data.ptr, k, n * k), (sums.data.ptr, n, n * n)
        sizes = cp.cuda.device.get_cublas_handle(), cublas.CUBLAS_OP_C, cublas.CUBLAS_OP_N, n, n, k
        cublas.cgemmStridedBatched(*sizes, one.ctypes.data, *factor, *factor, zero.ctypes.data, *product, len(sums))
        return sums

    channel = floats(filter.firdes.low_pass(1, signals.FM_RATE, 100e3, 40e3))
    audio, weights = floats(filter.firdes.low_pass(1, 480e3, 22.5e3, 1.5e3)), floats(window.blackmanharris(4096))
    long_taps = cp.asarray(workloads.long_taps(), np.complex64)
    beams = cp.asarray(workloads.beam_weights(), np.complex64)
    phases = floats(filter.rational_resampler_ccf(147, 160).taps()) / 147
    return {
        "chain": chain,
        "wbfm": wbfm,
        "fir": lambda x: dsp.oaconvolve(x, long_taps),
        "spectrum": spectrum,
        "correlator": correlator,
        "beamformer": lambda x: beams @ x.reshape(workloads.ANTENNAS, -1),
        "resample": lambda x: dsp.resample_poly(x, 147, 160, window=phases),
        "iir": lambda x: dsp.lfilter(cp.asarray(workloads.FEEDFORWARD), cp.asarray(workloads.FEEDBACK), x),
        "cuFFT": lambda x: cp.fft.fft(x.reshape(-1, 4096)),
    }
