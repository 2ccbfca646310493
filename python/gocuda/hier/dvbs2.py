"""The DVB-S2 receiver."""

from typing import TYPE_CHECKING, ClassVar

from gnuradio import gr
from gnuradio.filter import firdes

from .. import _generated as twins
from ._base import HierTwin

if TYPE_CHECKING:
    from gnuradio import dtv

MOST_SPS, LEAST_ROLLOFF = 1024, 0.05
# The matched filter reaches so many symbols to either side at a roll-off of 1, and in inverse proportion at others.
REACH = 2.4


class dvbs2_rx(HierTwin):
    """Receives one mode of DVB-S2, and gives the packets of its transport stream that pass their check.

    It finds the level, the clock, the frames, whether those have pilots, and a carrier offset of up to 4% of the symbol
    rate. It finds them again after a fade.
    """

    _own: ClassVar[str] = "dvbs2_rx"
    _passed_on: ClassVar = {name: name for name in ("framesize", "rate", "constellation", "goldcode")}

    def __init__(
        self,
        framesize: "dtv.dvb_framesize_t",
        rate: "dtv.dvb_code_rate_t",
        constellation: "dtv.dvb_constellation_t",
        sps: float = 2,
        rolloff: float = 0.2,
        goldcode: int = 0,
        *,
        device: str | None = None,
    ) -> None:
        from gnuradio import dtv

        super().__init__(gr.sizeof_gr_complex, gr.sizeof_char)
        for name, value, least, most in ("sps", sps, 2, MOST_SPS), ("rolloff", rolloff, LEAST_ROLLOFF, 1):
            if not least <= self._finite(name, value) <= most:
                raise self._refusal(name, f"from {least} to {most}", value)
        mode, decimation = (framesize, rate, constellation), int(sps / 2)
        self._frames = twins.dvbs2_frame_sync_cc(*mode, goldcode, device=device)
        self._carrier = twins.dvbs2_carrier_sync_cc(*mode, device=device)
        self._deframer = twins.dvbs2_deframer_bb(framesize, rate, device=device)
        taps = firdes.root_raised_cosine(1, sps, 1, rolloff, 2 * round(sps * max(REACH / rolloff, 6)) + 1)
        # The clock's line in the signal's power is as weak as the roll-off is small.
        window = round(8192 * max(0.2 / rolloff, 1))
        self.connect(
            self,
            twins.fir_filter_ccf(decimation, taps, device=device),
            twins.feedforward_symbol_sync_cc(sps / decimation, window, device=device),
            self._frames,
            self._carrier,
            twins.dvbs2_demapper_cf(*mode, device=device),
            twins.dvb_ldpc_decoder(framesize, rate, device=device),
            twins.dvb_bch_decoder(framesize, rate, device=device),
            twins.dvb_bbscrambler_bb(dtv.STANDARD_DVBS2, framesize, rate, device=device),
            self._deframer,
            self,
        )

    def locked(self) -> bool:
        """Returns whether the last header came where the frame before it ended."""
        return self._frames.locked()

    def snr(self) -> float:
        """Returns the latest Es/N0 in dB, from headers and pilots. It is NaN before the first frame."""
        return self._carrier.snr()

    def frequency_offset(self) -> float:
        """Returns the latest offset of the carrier, as a fraction of the symbol rate."""
        return self._carrier.frequency_offset()

    def frames(self) -> int:
        """Returns how many frames have been decoded, well or not."""
        return self._deframer.frames()

    def frame_errors(self) -> int:
        """Returns how many of those could not be corrected, or are not of a single transport stream."""
        return self._deframer.frame_errors()

    def packet_errors(self) -> int:
        """Returns how many packets of the other frames have failed their CRC-8."""
        return self._deframer.packet_errors()
