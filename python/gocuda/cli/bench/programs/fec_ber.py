"""BER of a K=7 convolutional code and of a (512, 256) polar code, BPSK at 3 Eb/N0s."""

from functools import partial

import numpy as np
from gnuradio import analog, blocks, digital, fec, gr

from ._common import Figures, Run


def main(scale: float, run: Run) -> Figures:
    z = np.array([np.exp(-0.5 * 10**0.2)])
    for _ in range(9):
        z = np.stack([2 * z - z * z, z * z], 1).ravel()
    frozen = sorted(np.argsort(z)[256:].tolist())
    codes = {
        "cc": (
            36e6,
            partial(fec.cc_encoder_make, 2048, 7, 2, [79, 109], 0, fec.CC_TERMINATED, False),
            partial(fec.cc_decoder.make, 2048, 7, 2, [79, 109], 0, -1, fec.CC_TERMINATED, False),
        ),
        "polar": (
            36e5,
            partial(fec.polar_encoder.make, 512, 256, frozen, [0] * 256, False),
            partial(fec.polar_decoder_sc.make, 512, 256, frozen, [0] * 256),
        ),
    }
    data = np.random.default_rng(6).integers(0, 2, 1 << 16).tolist()

    tb, sinks, keep = gr.top_block(), [], []
    for length, encoder, decoder in codes.values():
        for ebn0 in (1, 2, 3):
            keep += [encoder(), decoder()]
            bits, add, wrong = blocks.head(1, int(length * scale) // 8192 * 8192), blocks.add_ff(), blocks.xor_bb()
            sinks.append(blocks.vector_sink_f())
            tb.connect(
                blocks.vector_source_b(data, True),
                bits,
                fec.extended_encoder(keep[-2], None, "11"),
                digital.chunks_to_symbols_bf([-1, 1]),
                add,
                fec.extended_decoder(keep[-1], None, None, "11"),
                wrong,
                blocks.uchar_to_float(),
                blocks.integrate_ff(2048),
                sinks[-1],
            )
            tb.connect(analog.noise_source_f(analog.GR_GAUSSIAN, 10 ** (-ebn0 / 20), 42 + ebn0), (add, 1))
            tb.connect(bits, (wrong, 1))
    run(tb)

    # Errors come in bursts within a frame, so the standard error comes from the spread among frames.
    rates = [np.array(sink.data()) / 2048 for sink in sinks]
    return {"frames": [it.size for it in rates], "ber": [[it.mean(), it.std() / np.sqrt(it.size)] for it in rates]}
