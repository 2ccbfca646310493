"""The modes of DVB-S2, and their signals as stock's transmitter makes them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gnuradio import blocks, dtv, filter, gr
from numpy.typing import NDArray

PACKET, SYNC = 188, 0x47
BITS = {"QPSK": 2, "8PSK": 3, "16APSK": 4, "32APSK": 5}
# Es/N0 in dB for normal frames and an ideal receiver, from table 13 of ETSI EN 302 307-1.
THRESHOLDS = {
    "QPSK": {"1/4": -2.35, "1/3": -1.24, "2/5": -0.30, "1/2": 1.00, "3/5": 2.23, "2/3": 3.10}
    | {"3/4": 4.03, "4/5": 4.68, "5/6": 5.18, "8/9": 6.20, "9/10": 6.42},
    "8PSK": {"3/5": 5.50, "2/3": 6.62, "3/4": 7.91, "5/6": 9.35, "8/9": 10.69, "9/10": 10.98},
    "16APSK": {"2/3": 8.97, "3/4": 10.21, "4/5": 11.03, "5/6": 11.61, "8/9": 12.89, "9/10": 13.13},
    "32APSK": {"3/4": 12.73, "4/5": 13.64, "5/6": 14.28, "8/9": 15.69, "9/10": 16.05},
}


@dataclass(frozen=True)
class Mode:
    """What is on the air, as in Mode("8PSK", "3/5")."""

    constellation: str
    rate: str
    short: bool = False
    pilots: bool = True

    def __str__(self) -> str:
        return f"{self.constellation} {self.rate}{' short' * self.short}{' without pilots' * (not self.pilots)}"

    @property
    def arguments(self) -> tuple[Any, Any, Any]:
        """The receiver's framesize, rate and constellation."""
        size = dtv.FECFRAME_SHORT if self.short else dtv.FECFRAME_NORMAL
        return size, getattr(dtv, f"C{self.rate.replace('/', '_')}"), getattr(dtv, f"MOD_{self.constellation}")

    @property
    def threshold(self) -> float:
        return THRESHOLDS[self.constellation][self.rate]

    @property
    def frame_symbols(self) -> int:
        """The length of a frame, with its header and its pilots."""
        data = (16200 if self.short else 64800) // BITS[self.constellation]
        return 90 + data + self.pilots * (data - 1) // 1440 * 36

    @property
    def frame_bytes(self) -> int:
        """The bytes of the transport stream in a frame."""
        return int(dtv.dvb_bbscrambler_bb(dtv.STANDARD_DVBS2, *self.arguments[:2]).output_multiple()) // 8 - 10


def modes(*, short: bool, pilots: bool) -> list[Mode]:
    """Returns all that the standard has in one size of frame."""
    pairs = [(constellation, rate) for constellation, rates in THRESHOLDS.items() for rate in rates]
    return [Mode(constellation, rate, short, pilots) for constellation, rate in pairs if not short or rate != "9/10"]


def transport_stream(mode: Mode, frames: int) -> NDArray[np.uint8]:
    """Returns random packets, a row for each, that fill so many frames and part of another."""
    packets = np.random.default_rng(0).integers(0, 256, (frames * mode.frame_bytes // PACKET + 1, PACKET), np.uint8)
    packets[:, 0] = SYNC
    return packets


def transmitter(mode: Mode, ns: Any = dtv, goldcode: int = 0) -> list[Any]:
    """Returns the blocks that turn a transport stream into symbols, with a zero after each."""
    size, rate, constellation = mode.arguments
    code, pilots = (dtv.STANDARD_DVBS2, size, rate), dtv.PILOTS_ON if mode.pilots else dtv.PILOTS_OFF
    return [
        ns.dvb_bbheader_bb(*code, dtv.RO_0_20, dtv.INPUTMODE_NORMAL, dtv.INBAND_OFF, 168, 4_000_000),
        ns.dvb_bbscrambler_bb(*code),
        ns.dvb_bch_bb(*code),
        ns.dvb_ldpc_bb(*code, dtv.MOD_OTHER),
        ns.dvbs2_interleaver_bb(size, rate, constellation),
        ns.dvbs2_modulator_bc(size, rate, constellation, dtv.INTERPOLATION_OFF),
        ns.dvbs2_physical_cc(size, rate, constellation, pilots, goldcode),
    ]


def symbols(mode: Mode, frames: int, goldcode: int = 0) -> NDArray[np.complex64]:
    """Returns the frames of `transport_stream`, a row for each."""
    # Stock's blocks ask for more than they use, and so would keep the last frame.
    source, sink = blocks.vector_source_b(transport_stream(mode, frames + 2).ravel().tolist()), blocks.vector_sink_c()
    tb = gr.top_block()
    tb.connect(source, *transmitter(mode, dtv, goldcode), blocks.keep_m_in_n(gr.sizeof_gr_complex, 1, 2, 0), sink)
    tb.run()
    return np.array(sink.data(), np.complex64).reshape(-1, mode.frame_symbols)[:frames]


def pulse(sps: int = 2, rolloff: float = 0.2) -> NDArray[np.float32]:
    """Returns a root-raised cosine with an energy of 1. Behind it, the power of a sample's noise is N0/Es."""
    taps = np.array(filter.firdes.root_raised_cosine(1, sps, 1, rolloff, 50 * sps + 1), np.float32)
    return np.asarray(taps / np.linalg.norm(taps), np.float32)


def periodic(mode: Mode, frames: int, extra_samples: int = 0) -> NDArray[np.complex64]:
    """Returns so many frames at 2 samples a symbol, which join up when they repeat. Extra samples slow the clock."""
    sent = np.fft.fft(symbols(mode, frames).ravel())
    count = 2 * len(sent) + extra_samples
    bins = np.fft.fftfreq(count, 1 / count).round().astype(int)
    root = np.cos(np.pi / 2 * np.clip((np.abs(bins) / len(sent) - 0.4) / 0.2, 0, 1))
    return np.asarray(np.fft.ifft(sent[bins % len(sent)] * root * np.sqrt(count / len(sent))), np.complex64)


def checkable(mode: Mode, frames: int) -> NDArray[np.uint8]:
    """Returns the packets that lie in so many frames together with their CRC, which the next packet carries."""
    return transport_stream(mode, frames)[: (frames * mode.frame_bytes - 1) // PACKET]
