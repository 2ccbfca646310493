"""Stock's generic_mod and generic_demod (differential QPSK), and gmsk_mod and gmsk_demod, over channel_model."""

import numpy as np
from gnuradio import blocks, channels, digital, gr

from ._common import Figures, Run


def main(scale: float, run: Run) -> Figures:
    data = np.random.default_rng(5).integers(0, 256, 4096, dtype=np.uint8)
    qpsk = digital.constellation_dqpsk().base()
    links = [
        (digital.generic_mod(qpsk, True, 4, True, 0.35), digital.generic_demod(qpsk, True, 4, True, 0.35)),
        (digital.gmsk_mod(4, 0.35), digital.gmsk_demod(4)),
    ]

    tb, sinks = gr.top_block(), []
    for mod, demod in links:
        sinks.append(blocks.vector_sink_b())
        tb.connect(
            blocks.vector_source_b(data.tolist(), True),
            blocks.head(1, int(1000000 * scale)),
            mod,
            channels.channel_model(0.05, 0.0005, 1.00002, [1], 11),
            demod,
            sinks[-1],
        )
    run(tb)

    sent, received = np.unpackbits(data), [np.array(sink.data(), np.uint8) for sink in sinks]
    errors = []
    for got in received:  # in the last period of the data, at the delay that fits best
        tail = got[-sent.size - 200 : -200]
        match = np.fft.irfft(np.fft.rfft(2.0 * tail - 1) * np.fft.rfft(2.0 * sent - 1).conj()).max()
        errors.append(round((sent.size - match) / 2))
    return {"bits": [got.size for got in received], "errors": errors}
