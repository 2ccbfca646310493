"""Times the decoders on input that is on the device already, in bits of information."""

from dataclasses import dataclass
from typing import Any

from gnuradio import gocuda, gr
from numpy.typing import NDArray

from . import device, signals
from .workloads import WORKLOADS, Connect, Ports, Workload, polar_code


@dataclass(frozen=True)
class Code:
    """A decoder's workload, what it decodes, and the bits of information that each input item carries."""

    workload: Workload
    description: str
    bits_per_item: float


@dataclass(frozen=True)
class Decoding:
    """Bits of information a second: the kernels' over several rounds, and their median in a running flowgraph."""

    description: str
    median: float
    low: float
    high: float
    launches: int
    flowgraph: float


def polar_list(connect: Connect, ns: Any, source: Any) -> Ports:
    decoder = ns.decoder(ns.polar_decoder_sc_list.make(8, *polar_code()), gr.sizeof_float, gr.sizeof_char)
    connect(source, decoder)
    return [(decoder, 0)]


def ldpc(connect: Connect, ns: Any, source: Any) -> Ports:
    from gnuradio import dtv  # GNU Radio may be built without it

    decoder = ns.dvb_ldpc_decoder(dtv.FECFRAME_NORMAL, dtv.C1_2, max_iterations=20, stop_early=False)
    connect(source, decoder)
    return [(decoder, 0)]


def reed_solomon(connect: Connect, ns: Any, source: Any) -> Ports:
    decoder = ns.reed_solomon_decoder("ccsds")
    connect(source, decoder)
    return [(decoder, 0)]


def bch(connect: Connect, ns: Any, source: Any) -> Ports:
    from gnuradio import dtv

    decoder = ns.dvb_bch_decoder(dtv.FECFRAME_NORMAL, dtv.C1_2)
    connect(source, decoder)
    return [(decoder, 0)]


def reed_solomon_words(count: int) -> NDArray[Any]:
    return signals.codewords(count, gocuda.reed_solomon_encoder("ccsds", device="cpu"), 255, symbols=256, errors=8)


def bch_words(count: int) -> NDArray[Any]:
    from gnuradio import dtv

    encoder = gocuda.dvb_bch_bb(dtv.STANDARD_DVBS2, dtv.FECFRAME_NORMAL, dtv.C1_2, device="cpu")
    return signals.codewords(count, encoder, 32_400, symbols=2, errors=2)


CODES = {
    code.workload.name: code
    for code in [
        Code(WORKLOADS["viterbi"], "Rate 1/2, K = 7", 0.5 / (1 + (signals.CONSTRAINT - 1) / signals.FRAME_BITS)),
        Code(WORKLOADS["polar"], "Polar (512, 256), successive cancellation", 0.5),
        Code(Workload(polar_list, signals.real_noise), "Polar (512, 256), a list of 8", 0.5),
        Code(Workload(ldpc, signals.real_noise, frame=64_800), "DVB-S2 LDPC (64800, 32400), 20 iterations", 0.5),
        Code(Workload(bch, bch_words, frame=32_400), "DVB-S2 BCH (32400, 32208), 2 errors in each", 32_208 / 32_400),
        Code(
            Workload(reed_solomon, reed_solomon_words, frame=255),
            "Reed-Solomon (255, 223), 8 errors in each",
            8 * 223 / 255,
        ),
    ]
}


def measure(code: Code, twins: Any, seconds: float) -> Decoding:
    kernels = device.time_kernels(code.workload, twins, device.batch_items(twins))
    running = device.time_flowgraph(code.workload, twins, seconds)
    median, low, high, flowgraph = (
        rate * code.bits_per_item for rate in (kernels.median, kernels.low, kernels.high, running.median)
    )
    return Decoding(code.description, median, low, high, kernels.launches, flowgraph)
