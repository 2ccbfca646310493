"""A trunked-radio recorder's front end: 12 tuners on 4.8 MS/s, each with AGC, FLL, discriminator and symbol timing."""

import numpy as np
from gnuradio import analog, blocks, digital, filter, gr

from ._common import Figures, Run, noise, recording


def main(scale: float, run: Run) -> Figures:
    rate, baud, tuners = 4800000, 4800, 12
    rng = np.random.default_rng(3)
    n = np.arange(rate // 10)
    offsets = [-2.0e6 + 337500 * i for i in range(tuners)]
    band = 0.02 * noise(rng, n.size)
    for f in offsets:
        s = rng.choice([-3, -1, 1, 3], baud // 20)
        s = np.repeat(np.concatenate([s, -s]), rate // baud)
        band += 0.05 * np.exp(2j * np.pi * (f * n + 600 * np.cumsum(s)) / rate)

    tb, sinks = gr.top_block(), []
    head = recording(tb, band.astype(np.complex64), rate * 24 * scale)
    for f in offsets:
        sinks.append(blocks.vector_sink_f())
        tb.connect(
            head,
            filter.freq_xlating_fft_filter_ccc(50, filter.firdes.low_pass(1, rate, 24000, 24000), f, rate),
            filter.fft_filter_ccf(4, filter.firdes.low_pass(1, 96000, 7000, 2000)),
            analog.pwr_squelch_cc(-60, 0.001, 0, True),
            analog.agc2_cc(0.01, 0.01, 1, 1),
            digital.fll_band_edge_cc(5, 0.2, 11, 0.0005),
            analog.quadrature_demod_cf(24000 / (2 * np.pi * 600)),
            filter.fir_filter_fff(1, [0.25] * 4),
            digital.symbol_sync_ff(digital.TED_GARDNER, 5, 0.005, 1.0, 1.0, 0.05, 1),
            sinks[-1],
        )
    run(tb)

    received = [np.array(sink.data()) for sink in sinks]
    # The same symbols of every tuner and every run: from halfway, where the loops have settled, to near the end.
    sent = int(baud * 24 * scale)
    settled = [symbols[sent // 2 : sent - 200] for symbols in received]
    return {
        "symbols": [symbols.size for symbols in received],
        "scatter": [np.std(s - np.clip(2 * np.floor(s / 2) + 1, -3, 3)) for s in settled],
    }
