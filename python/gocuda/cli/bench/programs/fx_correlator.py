"""A 6-antenna FX correlator: 4-tap polyphase filter bank of 1024 channels, 21 integrated baselines."""

import numpy as np
from gnuradio import blocks, fft, gr

from ._common import Figures, Run, noise, recording


def main(scale: float, run: Run) -> Figures:
    antennas, size, taps, average = 6, 1024, 4, 1000
    rng = np.random.default_rng(4)
    sky = noise(rng, 1 << 17)
    window = np.sinc(np.arange(taps * size) / size - taps / 2) * np.hanning(taps * size)

    tb, spectra, sinks = gr.top_block(), [], {}
    for a in range(antennas):
        seen = (np.roll(sky, 3 * a) + noise(rng, sky.size)).astype(np.complex64)
        raw = np.round(16 * seen.view(np.float32)).clip(-127, 127)
        iq, total = blocks.interleaved_char_to_complex(False, 16), blocks.add_vcc(size)
        tb.connect(recording(tb, raw.astype(np.int8), 2 * size * (average * max(1, int(50 * scale)) + 8)), iq)
        for k in range(taps):
            tb.connect(
                iq,
                blocks.delay(8, k * size),
                blocks.stream_to_vector(8, size),
                blocks.multiply_const_vcc(window[(taps - 1 - k) * size : (taps - k) * size].astype(complex).tolist()),
                (total, k),
            )
        spectra.append(fft.fft_vcc(size, True, [], True, 1))
        tb.connect(total, spectra[-1])
    for a in range(antennas):
        for b in range(a, antennas):
            product, sinks[a, b] = blocks.multiply_conjugate_cc(size), blocks.vector_sink_c(size)
            tb.connect(spectra[a], (product, 0))
            tb.connect(spectra[b], (product, 1))
            tb.connect(product, blocks.integrate_cc(average, size), sinks[a, b])
    run(tb)

    baselines = [np.array(sink.data()).reshape(-1, size) for sink in sinks.values()]
    return {
        "dumps": [len(it) for it in baselines],
        "lags": [int(np.abs(np.fft.fft(it.sum(0))).argmax()) for it in baselines],
        "magnitudes": [np.abs(it).sum() for it in baselines],
    }
