"""A packet receiver: 2-FSK bursts in 2 MS/s, tuned, demodulated, cut at an access code, checked and made PDUs."""

import zlib

import numpy as np
from gnuradio import analog, blocks, digital, filter, gr, pdu

from ._common import Figures, Run, noise, recording


def main(scale: float, run: Run) -> Figures:
    rate, sps, code = 2e6, 20, digital.packet_utils.default_access_code
    rng = np.random.default_rng(8)
    bits: list[int] = []
    for _ in range(20):
        body = rng.bytes(60)
        body += zlib.crc32(body).to_bytes(4, "little")
        packet = np.unpackbits(np.frombuffer(bytes([0, 64, 0, 64]) + body, np.uint8)).tolist()
        bits += [0, 1] * 100 + [int(c) for c in code] + packet + [0, 1] * 16
    step = np.repeat(2.0 * np.array(bits) - 1, sps) * 25e3 + 400e3
    x = np.exp(2j * np.pi * np.cumsum(step) / rate) + 0.2 * noise(rng, step.size)
    repeats = max(1, int(800 * scale))

    tb, store = gr.top_block(), blocks.message_debug()
    make, good = pdu.tagged_stream_to_pdu(gr.types.byte_t, "len"), blocks.vector_sink_b()
    check = digital.crc32_bb(True, "len", True)
    tb.connect(
        recording(tb, x.astype(np.complex64), x.size * repeats),
        filter.freq_xlating_fir_filter_ccf(5, filter.firdes.low_pass(1, rate, 80e3, 40e3), 400e3, rate),
        analog.quadrature_demod_cf(400e3 / (2 * np.pi * 25e3)),
        filter.fir_filter_fff(1, [0.25] * 4),
        digital.symbol_sync_ff(digital.TED_GARDNER, 4, 0.02, 1.0, 1.0, 0.05, 1),
        digital.binary_slicer_fb(),
        digital.correlate_access_code_bb_ts(code, 2, "len"),
        blocks.repack_bits_bb(1, 8, "len", False, gr.GR_MSB_FIRST),
        check,
        make,
    )
    tb.connect(check, good)
    tb.msg_connect(make, "pdus", store, "store")
    run(tb)

    got = bytes(good.data())
    return {"packets": len(got) // 60, "crc32": zlib.crc32(got)}
