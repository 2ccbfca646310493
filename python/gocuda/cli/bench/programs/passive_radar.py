"""Passive radar: 4 antennas, a fixed beam, batched range correlation, and a Doppler FFT after a corner turn."""

from typing import Any

import numpy as np
from gnuradio import blocks, fft, gr
from numpy.typing import NDArray

from ._common import Figures, Run, noise, recording


def main(scale: float, run: Run) -> Figures:
    size, gates, pulses, antennas = 2048, 32, 128, 4
    rng = np.random.default_rng(7)
    n = np.arange(size * pulses)
    reference = noise(rng, n.size)
    echo = 0.05 * np.roll(reference, 21) * np.exp(2j * np.pi * 9 * n / n.size)
    steer = np.exp(1j * np.pi * np.arange(antennas) * np.sin(0.4))
    tb = gr.top_block()

    def source(x: NDArray[Any]) -> Any:
        return recording(tb, x.astype(np.complex64), n.size * 10 * max(1, int(80 * scale)))

    beam, product = blocks.multiply_matrix_cc([(steer.conj() / antennas).tolist()]), blocks.multiply_conjugate_cc(size)
    for a in range(antennas):
        tb.connect(source(steer[a] * echo + noise(rng, n.size)), (beam, a))
    for port, x in enumerate([beam, source(reference)]):
        tb.connect(x, blocks.stream_to_vector(8, size), fft.fft_vcc(size, True, [], False, 1), (product, port))
    turn = blocks.stream_to_streams(8, gates)
    tb.connect(
        product,
        fft.fft_vcc(size, False, [], False, 1),
        blocks.vector_to_stream(8, size),
        blocks.keep_m_in_n(8, gates, size, 0),
        turn,
    )
    join, sink = blocks.streams_to_stream(8 * pulses, gates), blocks.vector_sink_f(gates * pulses)
    for g in range(gates):
        tb.connect((turn, g), blocks.stream_to_vector(8, pulses), (join, g))
    tb.connect(
        join,
        fft.fft_vcc(pulses, True, fft.window.hann(pulses), False, 1),
        blocks.complex_to_mag_squared(pulses),
        blocks.stream_to_vector(4 * pulses, gates),
        blocks.integrate_ff(10, gates * pulses),
        sink,
    )
    run(tb)

    maps = np.array(sink.data()).reshape(-1, gates, pulses)
    total = maps.sum(0)
    return {"maps": len(maps), "target": divmod(int(total.argmax()), pulses), "powers": [total.max(), np.median(total)]}
