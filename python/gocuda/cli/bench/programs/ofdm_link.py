"""GNU Radio's packet OFDM modem over a noisy channel with a carrier offset."""

import numpy as np
from gnuradio import blocks, channels, digital, gr

from ._common import Figures, Run


def main(scale: float, run: Run) -> Figures:
    size, count = 500, int(8000 * scale)
    data = np.random.default_rng(1).integers(0, 256, size * 50, dtype=np.uint8)

    tb, sink = gr.top_block(), blocks.vector_sink_b()
    tb.connect(
        blocks.vector_source_b(data.tolist(), True),
        blocks.head(1, size * count),
        blocks.stream_to_tagged_stream(1, 1, size, "len"),
        digital.ofdm_tx(fft_len=64, cp_len=16, packet_length_tag_key="len", bps_payload=2),
        blocks.multiply_const_cc(0.05),
        channels.channel_model(0.01, 0.001, 1.0, [1, 0.1j], 7),
        digital.ofdm_rx(fft_len=64, cp_len=16, packet_length_tag_key="rxlen", bps_payload=2),
        sink,
    )
    run(tb)

    got, sent = bytes(sink.data()), {packet.tobytes() for packet in data.reshape(-1, size)}
    packets = [got[start : start + size] for start in range(0, len(got), size)]
    return {"lost": count - len(packets), "wrong": sum(packet not in sent for packet in packets)}
