"""Stock's DVB-T receiver works behind a twin, though one of its blocks is right only for one symbol a call."""

import numpy as np
import pytest
from gnuradio import blocks, digital, dtv, fft, gocuda
from gnuradio.gocuda import stock

from harness import Graph, assert_close, noise

MAPPING, CODE, MODE = (dtv.MOD_16QAM, dtv.NH), dtv.C2_3, dtv.T8k
PILOTS = *MAPPING, CODE, CODE, dtv.GI_1_32, MODE, 1, 0
SOLOMON = 2, 8, 0x11D, 255, 239, 8, 51, 8


def transmit(packets):
    graph, air = Graph(), blocks.vector_sink_c()
    graph.row(
        blocks.vector_source_b(packets.ravel().tolist()),
        dtv.dvbt_energy_dispersal(1),
        dtv.dvbt_reed_solomon_enc(*SOLOMON),
        dtv.dvbt_convolutional_interleaver(136, 12, 17),
        dtv.dvbt_inner_coder(1, 6048, *MAPPING, CODE),
        dtv.dvbt_bit_inner_interleaver(6048, *MAPPING, MODE),
        dtv.dvbt_symbol_inner_interleaver(6048, MODE, 1),
        dtv.dvbt_map(6048, *MAPPING, MODE, 1),
        dtv.dvbt_reference_signals(8, 6048, 8192, *PILOTS),
        digital.ofdm_cyclic_prefixer(8192, 8192 + 256, 0, ""),
        air,
    )
    graph.run()
    return air.data()


def receive(signal, ns):
    graph, sink = Graph(), blocks.vector_sink_b()
    graph.row(
        blocks.vector_source_c(signal),
        dtv.dvbt_ofdm_sym_acquisition(1, 8192, 6817, 256, 30),
        ns.fft_vcc(8192, True, fft.window.rectangular(8192), True, 1),
        dtv.dvbt_demod_reference_signals(8, 8192, 6048, *PILOTS),
        dtv.dvbt_demap(6048, *MAPPING, MODE, 1),
        dtv.dvbt_symbol_inner_interleaver(6048, MODE, 0),
        dtv.dvbt_bit_inner_deinterleaver(6048, *MAPPING, MODE),
        blocks.vector_to_stream(1, 6048),
        dtv.dvbt_viterbi_decoder(*MAPPING, CODE, 768),
        dtv.dvbt_convolutional_deinterleaver(136, 12, 17),
        dtv.dvbt_reed_solomon_dec(*SOLOMON),
        dtv.dvbt_energy_descramble(8),
        sink,
    )
    graph.run()
    return np.array(sink.data()[:200_000])


@pytest.mark.slow
def test_the_transport_stream_is_stocks():
    packets = noise((4000, 188), np.uint8)
    packets[:, 0] = 0x47
    signal = transmit(packets)
    expected = receive(signal, stock.namespace)
    assert len(expected) == 200_000
    assert_close(receive(signal, gocuda), expected)
