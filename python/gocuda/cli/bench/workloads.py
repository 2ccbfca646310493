"""The reference workloads, each built from a namespace `ns`: stock GNU Radio or gnuradio.gocuda.

A builder wires its blocks behind a source with `connect`, and returns its last ports.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gnuradio import blocks, digital, fec, gr
from gnuradio.fft import window
from gnuradio.filter import firdes
from numpy.typing import NDArray

from ..._core.twin import Twin
from . import signals

Connect = Callable[..., None]
Ports = list[tuple[Any, int]]
Builder = Callable[[Connect, Any, Any], Ports]

FEEDFORWARD = [0.00482434, 0.01929737, 0.02894606, 0.01929737, 0.00482434]
FEEDBACK = [1.0, -2.36951301, 2.31398841, -1.05466541, 0.18737949]
FADING_DOPPLER, FADING_DELAYS, FADING_MAGS, FADING_TAPS = 1e-4, [0, 0.9, 1.7], [1, 0.99, 0.97], 8
ANTENNAS, CORRELATOR_BINS, CORRELATOR_LENGTH = 64, 32, 512


@dataclass(frozen=True)
class Workload:
    """A flowgraph to time, and how closely its twins must follow stock."""

    build: Builder
    signal: signals.Signal = signals.complex_noise
    output: type[np.generic] = np.complex64
    check_signal: signals.Signal | None = None
    """The input for the comparison with stock, if on `signal` rounding alone would change the output."""
    tolerance: float = 1e-4
    """The greatest RMS difference from stock on any output, as a fraction of that output's RMS."""
    tail: int = 0
    """Items by which an output's length may differ from stock's."""
    theory: Callable[[NDArray[Any]], float] | None = None
    """Where stock's samples are wrong, gives an output's error against theory instead."""
    framed: bool = False
    """Whether it works on packets. The host lays those out, so its kernels cannot be timed alone."""
    frame: int = 1
    """The items of a frame, where the signal must repeat after whole ones."""

    @property
    def name(self) -> str:
        return self.build.__name__

    @property
    def item_size(self) -> int:
        return int(self.signal(1).itemsize)


def _row(connect: Connect, *row: Any) -> Ports:
    connect(*row)
    return [(row[-1], 0)]


def _tuner(ns: Any, offset: float) -> Any:
    return ns.freq_xlating_fir_filter_ccf(40, firdes.low_pass(1, signals.FM_RATE, 100e3, 40e3), offset, signals.FM_RATE)


def _station(connect: Connect, ns: Any, source: Any, offset: float) -> Ports:
    return _row(connect, source, _tuner(ns, offset), ns.wfm_rcv(480e3, 10))


def tuner_offsets(count: int) -> list[float]:
    """Returns frequencies that lie on no grid."""
    return list(np.random.default_rng(1).uniform(-0.45, 0.45, count) * signals.FM_RATE)


def tuners(count: int) -> Workload:
    """Returns so many of fm_band's tuners, without their receivers."""

    def bank(connect: Connect, ns: Any, source: Any) -> Ports:
        return [port for offset in tuner_offsets(count) for port in _row(connect, source, _tuner(ns, offset))]

    return Workload(bank)


def long_taps() -> list[complex]:
    rng = np.random.default_rng(1)
    return [complex(tap) for tap in (rng.standard_normal(1024) + 1j * rng.standard_normal(1024)) / 45]


def source_only(connect: Connect, ns: Any, source: Any) -> Ports:
    return [(source, 0)]


def chain(connect: Connect, ns: Any, source: Any) -> Ports:
    return _row(
        connect,
        source,
        ns.multiply_const_cc(0.5 + 0.1j),
        ns.add_const_cc(0.01),
        ns.conjugate_cc(),
        ns.rotator_cc(0.01),
        ns.multiply_const_cc(2.0),
        ns.complex_to_mag_squared(),
        ns.multiply_const_ff(3.0),
        ns.nlog10_ff(10, 1, 0),
    )


def wbfm(connect: Connect, ns: Any, source: Any) -> Ports:
    return _station(connect, ns, source, 1.3e6)


def fm_band(connect: Connect, ns: Any, source: Any) -> Ports:
    return [port for offset in signals.FM_OFFSETS for port in _station(connect, ns, source, offset)]


def fir(connect: Connect, ns: Any, source: Any) -> Ports:
    return _row(connect, source, ns.fir_filter_ccc(1, long_taps()))


def fft_filter(connect: Connect, ns: Any, source: Any) -> Ports:
    return _row(connect, source, ns.fft_filter_ccc(1, long_taps()))


def spectrum(connect: Connect, ns: Any, source: Any) -> Ports:
    n = 4096
    return _row(
        connect,
        source,
        ns.stream_to_vector(gr.sizeof_gr_complex, n),
        ns.fft_vcc(n, True, window.blackmanharris(n), True),
        ns.complex_to_mag_squared(n),
        ns.integrate_ff(100, n),
        ns.nlog10_ff(10, n, 0),
    )


def channelizer(connect: Connect, ns: Any, source: Any) -> Ports:
    n = 64
    split = ns.stream_to_streams(gr.sizeof_gr_complex, n)
    bank = ns.pfb_channelizer_ccf(n, firdes.low_pass(1, n, 0.4, 0.15), 1.0)
    connect(source, split)
    for k in range(n):
        connect((split, k), (bank, k))
    return [(bank, k) for k in range(n)]


def resample(connect: Connect, ns: Any, source: Any) -> Ports:
    return _row(connect, source, ns.rational_resampler_ccf(147, 160))


def iir(connect: Connect, ns: Any, source: Any) -> Ports:
    return _row(connect, source, ns.iir_filter_ffd(FEEDFORWARD, FEEDBACK, False))


def loops(connect: Connect, ns: Any, source: Any) -> Ports:
    return _row(connect, source, ns.agc2_cc(1e-1, 1e-2, 1.0, 1.0), ns.costas_loop_cc(0.0628, 4))


def timing(connect: Connect, ns: Any, source: Any) -> Ports:
    return _row(connect, source, ns.symbol_sync_cc(digital.TED_GARDNER, 4, 0.045, 1.0, 1.0, 1.5, 1))


def viterbi(connect: Connect, ns: Any, source: Any) -> Ports:
    code = ns.cc_decoder.make(
        signals.FRAME_BITS, signals.CONSTRAINT, 2, signals.POLYNOMIALS, 0, -1, fec.CC_TERMINATED, False
    )
    return _row(connect, source, ns.decoder(code, gr.sizeof_char, gr.sizeof_char))


def polar_code() -> tuple[int, int, list[int], list[int]]:
    """Returns the arguments of a (512, 256) code, which freezes the places with the worst Bhattacharyya parameters."""
    z = np.array([0.45])
    while len(z) < 512:
        z = np.stack([2 * z - z * z, z * z], 1).ravel()
    return 512, 256, sorted(np.argsort(z)[256:].tolist()), []


def polar_frames(count: int) -> NDArray[Any]:
    """Soft bits of stock's codewords, with some wrong, but too few to cost a bit."""
    words = signals.codewords(count, fec.encoder(fec.polar_encoder.make(*polar_code()), 1, 1), 512, symbols=2, errors=0)
    return np.asarray(2.0 * words - 1 + 0.45 * signals.real_noise(count), np.float32)


def polar(connect: Connect, ns: Any, source: Any) -> Ports:
    return _row(connect, source, ns.decoder(ns.polar_decoder_sc.make(*polar_code()), gr.sizeof_float, gr.sizeof_char))


def packets(connect: Connect, ns: Any, source: Any) -> Ports:
    key = "length"
    return _row(
        connect,
        source,
        ns.stream_to_tagged_stream(gr.sizeof_char, 1, 100, key),
        ns.crc32_bb(False, key),
        ns.repack_bits_bb(8, 2, key),
        ns.repack_bits_bb(2, 8, key, True),
        ns.crc32_bb(True, key),
    )


def channel(connect: Connect, ns: Any, source: Any) -> Ports:
    return _row(connect, source, ns.channel_model(0.1, 0.001, 1.0001, [1, 0.2j, 0.1], 7))


def fading(connect: Connect, ns: Any, source: Any) -> Ports:
    paths = FADING_DELAYS, FADING_MAGS, FADING_TAPS
    return _row(connect, source, ns.selective_fading_model(8, FADING_DOPPLER, False, 4.0, 0, *paths))


def _antennas(connect: Connect, ns: Any, source: Any, vlen: int) -> Ports:
    """Deals the source out to the antennas. A host's source is split on the host, so that each goes up as a radio's."""
    ns, size = ns if isinstance(source, Twin) else blocks, vlen * gr.sizeof_gr_complex
    split = ns.deinterleave(size, 1024 // vlen)
    connect(source, *([ns.stream_to_vector(gr.sizeof_gr_complex, vlen)] if vlen > 1 else []), split)
    return [(split, k) for k in range(ANTENNAS)]


def correlator(connect: Connect, ns: Any, source: Any) -> Ports:
    antennas = _antennas(connect, ns, source, CORRELATOR_BINS)
    if not hasattr(ns, "correlator"):
        return _stock_correlator(connect, ns, antennas)
    block = ns.correlator(ANTENNAS, CORRELATOR_BINS, CORRELATOR_LENGTH)
    for k, antenna in enumerate(antennas):
        connect(antenna, (block, k))
    return [(block, 0)]


def _stock_correlator(connect: Connect, ns: Any, antennas: Ports) -> Ports:
    """Puts all baselines in one vector, since blocks for each would take thousands of threads."""
    width = ANTENNAS * (ANTENNAS + 1) // 2 * CORRELATOR_BINS
    product = ns.multiply_conjugate_cc(width)
    for side, members in enumerate(np.triu_indices(ANTENNAS)):
        gather = ns.streams_to_vector(CORRELATOR_BINS * gr.sizeof_gr_complex, len(members))
        for port, member in enumerate(members):
            connect(antennas[member], (gather, port))
        connect(gather, (product, side))
    # In two steps, the buffers hold far fewer vectors.
    return _row(connect, product, ns.integrate_cc(16, width), ns.integrate_cc(CORRELATOR_LENGTH // 16, width))


def beam_weights() -> NDArray[Any]:
    return np.asarray(np.exp(2j * np.pi * np.random.default_rng(2).random((ANTENNAS, ANTENNAS))) / 8)


def beamformer(connect: Connect, ns: Any, source: Any) -> Ports:
    block = ns.multiply_matrix_cc(beam_weights().tolist(), gr.TPP_DONT)
    for k, antenna in enumerate(_antennas(connect, ns, source, 1)):
        connect(antenna, (block, k))
    return [(block, k) for k in range(ANTENNAS)]


def impulses(count: int) -> NDArray[Any]:
    """One for each FADING_TAPS samples, so that the rows of a channel's output are its impulse responses."""
    return np.asarray(np.arange(count) % FADING_TAPS == 0, np.complex64)


def fading_error(output: NDArray[Any]) -> float:
    """Returns how far the taps' correlations over a Doppler cycle are from Clarke's, as a fraction of those."""
    taps = output[: len(output) // FADING_TAPS * FADING_TAPS].reshape(-1, FADING_TAPS).astype(complex)
    lags = np.linspace(0, 1 / (FADING_DOPPLER * FADING_TAPS), 11, dtype=int)
    pairs = [(taps[lag:], taps[: len(taps) - lag]) for lag in lags]
    auto = np.array([np.mean(late * early.conj(), axis=0) for late, early in pairs])
    # This one is zero if the real and imaginary parts are alike and uncorrelated.
    pseudo = np.array([np.mean(late * early, axis=0) for late, early in pairs])
    arrivals = np.cos(np.linspace(0, np.pi, 32, endpoint=False))
    bessel = np.cos(2 * np.pi * FADING_DOPPLER * FADING_TAPS * np.outer(lags, arrivals)).mean(axis=1)
    powers = np.sinc(np.subtract.outer(np.arange(FADING_TAPS), FADING_DELAYS)) ** 2 @ np.square(FADING_MAGS)
    clarke = np.outer(bessel, powers)
    return float(np.linalg.norm([auto - clarke, pseudo]) / np.linalg.norm(clarke))


WORKLOADS = {
    workload.name: workload
    for workload in [
        Workload(chain, output=np.float32),
        Workload(wbfm, output=np.float32, check_signal=signals.fm_stations),
        Workload(fm_band, output=np.float32, check_signal=signals.fm_stations),
        Workload(fir),
        Workload(fft_filter, tail=1024),  # Stock drops its last partial block.
        Workload(spectrum, output=np.float32),
        Workload(channelizer),
        Workload(correlator),
        Workload(beamformer),
        Workload(resample, tail=147),  # Stock's count varies from run to run.
        Workload(iir, signals.real_noise, np.float32),
        Workload(loops, signals.qpsk, tolerance=1e-3),  # Feedback carries rounding along.
        # Stock differs from itself by 1e-3 when its input changes by one rounding, and drops a tail.
        Workload(timing, signals.shaped_qpsk, tolerance=3e-3, tail=24),
        Workload(viterbi, signals.random_bytes, np.uint8, check_signal=signals.coded_frames, tolerance=0),
        Workload(polar, signals.real_noise, np.uint8, check_signal=polar_frames, tolerance=0),
        Workload(packets, signals.random_bytes, np.uint8, tolerance=0, framed=True),
        Workload(channel, tolerance=0.12, tail=16),  # Each draws its own noise, and the two differ by 0.1.
        # A mean of only 100 Doppler cycles is off by about 0.1. Stock's is off by 0.5.
        Workload(fading, check_signal=impulses, theory=fading_error, tolerance=0.15),
    ]
}
