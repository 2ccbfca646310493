"""A 100-channel NBFM scanner on 8-bit IQ: a channelizer, then squelch, demodulator and audio resampler on each."""

import numpy as np
from gnuradio import analog, blocks, filter, gr
from gnuradio.filter import pfb

from ._common import Figures, Run, noise, recording


def main(scale: float, run: Run) -> Figures:
    channels, spacing = 100, 25000
    rate = channels * spacing
    n = np.arange(rate // 5)
    band = 0.01 * noise(np.random.default_rng(2), n.size)
    for i, c in enumerate([3, 17, 40, 71, 95]):
        tone = 500 + 250 * i
        band += 0.1 * np.exp(1j * (2 * np.pi * c * n / channels + 2500 / tone * np.sin(2 * np.pi * tone * n / rate)))
    raw = np.round(band.astype(np.complex64).view(np.float32) * 127).astype(np.int8).view(np.uint8)

    tb = gr.top_block()
    bank = pfb.channelizer_ccf(channels, filter.firdes.low_pass(1, rate, 9000, 3000), 1.0)
    tb.connect(recording(tb, raw, 2 * int(rate * 24 * scale)), blocks.interleaved_char_to_complex(False, 127), bank)
    sinks = [blocks.vector_sink_s() for _ in range(channels)]
    for c, sink in enumerate(sinks):
        tb.connect(
            (bank, c),
            analog.pwr_squelch_cc(-30, 0.01, 0, True),
            analog.nbfm_rx(spacing, spacing, 75e-6, 5e3),
            filter.rational_resampler_fff(8, 25),
            blocks.float_to_short(1, 10000),
            sink,
        )
    run(tb)

    heard = {c: audio for c, sink in enumerate(sinks) if (audio := np.array(sink.data(), float)).size}
    return {
        "channels": list(heard),
        "samples": [audio.size for audio in heard.values()],
        "tones": [int(np.abs(np.fft.rfft(audio[-8000:], 8000)).argmax()) for audio in heard.values()],
        "levels": [audio[: int(8000 * 24 * scale) - 100].std() for audio in heard.values()],
    }
