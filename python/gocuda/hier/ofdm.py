"""The OFDM modem, and its synchronizer."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from gnuradio import blocks, digital, gr
from gnuradio.digital import ofdm_txrx as defaults

from .. import _generated as twins
from .._generated.gocuda import ofdm_headers, ofdm_payloads
from ._base import HierTwin, Taps

Lists = Sequence[Sequence[Any]]
COMPLEX = gr.sizeof_gr_complex
CONSTELLATIONS = {1: digital.constellation_bpsk, 2: digital.constellation_qpsk, 3: digital.constellation_8psk}
# The taps and the highest bit of the payload's scrambler, and the seed of the sync words.
SCRAMBLER_MASK, SCRAMBLER_TOP, SYNC_SEED = 0x8A, 7, 42


def _check_sizes(twin: HierTwin, fft_len: int, cp_len: int) -> None:
    for name, value, least, most in ("fft_len", fft_len, 2, 1 << 15), ("cp_len", cp_len, 0, 1 << 20):
        if not (twin._finite(name, value).is_integer() and least <= value <= most):
            raise twin._refusal(name, f"a whole number from {least} to {most}", value)


def _given(*lists: Lists | None) -> list[Lists]:
    """Returns the occupied carriers, the pilots' carriers and their symbols, with stock's defaults for None."""
    usual = defaults._def_occupied_carriers, defaults._def_pilot_carriers, defaults._def_pilot_symbols
    return [default if given is None else given for given, default in zip(lists, usual, strict=True)]


class ofdm_sync_sc_cfb(HierTwin):
    """Finds OFDM frames by their first symbol, whose two halves are alike, after Schmidl and Cox.

    The second output is 1 where a frame begins. The first holds its carrier offset, in radians for each half symbol.
    """

    stock: ClassVar[str] = "digital.ofdm_sync_sc_cfb"
    _passed_on: ClassVar = {"threshold": "threshold"}

    def __init__(
        self,
        fft_len: int,
        cp_len: int,
        use_even_carriers: bool = False,
        threshold: float = 0.9,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(COMPLEX, [gr.sizeof_float, gr.sizeof_char])
        _check_sizes(self, fft_len, cp_len)
        half, sign = int(fft_len) // 2, 1 if self._finite("use_even_carriers", use_even_carriers) else -1
        self._detector = twins.plateau_detector_fb(cp_len, threshold, device=device)
        earlier, product = twins.delay(COMPLEX, half, device=device), twins.multiply_conjugate_cc(device=device)
        likeness = twins.fir_filter_ccf(1, [sign] * half, device=device)
        energy, squared = twins.fir_filter_fff(1, [0.5] * int(fft_len), device=device), twins.multiply_ff(device=device)
        metric, held = twins.divide_ff(device=device), twins.sample_and_hold_ff(device=device)
        likeness_power, power = (twins.complex_to_mag_squared(device=device) for _ in range(2))
        self.connect(self, earlier, (product, 1))
        self.connect(self, product, likeness, likeness_power, metric, self._detector, (self, 1))
        self.connect(self, power, energy, squared, (metric, 1))
        self.connect(energy, (squared, 1))
        self.connect(likeness, twins.complex_to_arg(device=device), held, self)
        self.connect(self._detector, (held, 1))

    def threshold(self) -> float:
        return self._detector.threshold()

    def set_threshold(self, threshold: float) -> None:
        self._detector.set_threshold(threshold)


class _Modem(HierTwin):
    """What both ends must agree on. It has the attributes of stock's blocks."""

    def _agree(
        self,
        fft_len: int,
        cp_len: int,
        key: str,
        carriers: tuple[Lists, Lists],
        bits: tuple[int, int],
        sync_words: tuple[Taps | None, Taps | None],
        debug_log: bool,
        scramble_bits: bool,
    ) -> None:
        _check_sizes(self, fft_len, cp_len)
        self._logs = bool(self._finite("debug_log", debug_log))
        self.fft_len, self.cp_len, self.packet_length_tag_key = int(fft_len), int(cp_len), key
        self.occupied_carriers, (self.bps_header, self.bps_payload) = carriers[0], bits
        for name, value in zip(("bps_header", "bps_payload"), bits, strict=True):
            if self._count(name, value) not in CONSTELLATIONS:
                raise self._refusal(name, "1, 2 or 3", value)
        self.scramble_seed = 0x7F if self._finite("scramble_bits", scramble_bits) else 0

        for name, lists in zip(("occupied_carriers", "pilot_carriers"), carriers, strict=True):
            if len(lists) == 0 or np.ndim(lists[0]) != 1:
                raise self._refusal(name, "a list of one or more lists", lists)
        active = {k + self.fft_len * (k < 0) for lists in carriers for k in lists[0]} & {*range(self.fft_len)}
        first, second = sync_words
        # Stock draws each word from one seed. The first has only the odd carriers, and the second all but DC.
        self.sync_word1 = self._drawn({k for k in active if k % 2}) * np.sqrt(2) if first is None else first
        self.sync_word2 = self._drawn(active) * (np.arange(fft_len) != fft_len // 2) if second is None else second
        if len(self.sync_word1) != fft_len or len(self.sync_word2) not in (0, fft_len):
            lengths = f"{len(self.sync_word1)} and {len(self.sync_word2)} values"
            raise self._refusal("sync_word1 and sync_word2", f"of fft_len = {fft_len} values", lengths)
        self._formatter = digital.packet_header_ofdm(self.occupied_carriers, 1, "", "", "", *bits, bool(scramble_bits))

    def _drawn(self, carriers: set[int]) -> Any:
        """Returns a symbol with a random sign on some carriers, and DC in its middle."""
        word, generator = np.zeros(self.fft_len), np.random.RandomState(SYNC_SEED)
        word[sorted(carriers)] = [1 - 2 * generator.randint(2) for _ in carriers]
        return np.fft.fftshift(word)

    def _logged(self, name: str, block: Any, port: int = 0) -> Any:
        """Returns a block, whose output under debug_log also goes to the file that stock has for it."""
        if self._logs:
            size = block.output_signature().sizeof_stream_item(port)
            self.connect((block, port), blocks.file_sink(size, f"{name}.dat"))
        return block

    def _scrambler(self, device: str | None) -> Any:
        seed, key = self.scramble_seed, self.packet_length_tag_key
        return twins.additive_scrambler_bb(SCRAMBLER_MASK, seed, SCRAMBLER_TOP, 0, 8, key, device=device)


class ofdm_tx(_Modem):
    """Sends each packet of bytes as an OFDM frame: sync words, a header symbol, and the bytes with their CRC-32."""

    stock: ClassVar[str] = "digital.ofdm_tx"
    _passed_on: ClassVar = {
        **{name: name for name in ("occupied_carriers", "pilot_carriers", "pilot_symbols")},
        "lengthtagname": "packet_length_tag_key",
        "rolloff_len": "rolloff",
    }

    def __init__(
        self,
        fft_len: int = 64,
        cp_len: int = 16,
        packet_length_tag_key: str = "packet_length",
        occupied_carriers: Lists | None = defaults._def_occupied_carriers,
        pilot_carriers: Lists | None = defaults._def_pilot_carriers,
        pilot_symbols: Lists | None = defaults._def_pilot_symbols,
        bps_header: int = 1,
        bps_payload: int = 1,
        sync_word1: Taps | None = None,
        sync_word2: Taps | None = None,
        rolloff: int = 0,
        debug_log: bool = False,
        scramble_bits: bool = False,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(gr.sizeof_char, COMPLEX)
        occupied_carriers, pilot_carriers, pilot_symbols = _given(occupied_carriers, pilot_carriers, pilot_symbols)
        key, carriers, bits = packet_length_tag_key, (occupied_carriers, pilot_carriers), (bps_header, bps_payload)
        self._agree(fft_len, cp_len, key, carriers, bits, (sync_word1, sync_word2), debug_log, scramble_bits)
        self.pilot_carriers, self.pilot_symbols = pilot_carriers, pilot_symbols
        self.sync_words = [word for word in (self.sync_word1, self.sync_word2) if len(word)]

        crc, frame = twins.crc32_bb(False, key, device=device), twins.tagged_stream_mux(COMPLEX, key, 1, device=device)
        header, payload = (twins.chunks_to_symbols_bc(CONSTELLATIONS[n]().points(), device=device) for n in bits)
        generator = twins.packet_headergenerator_bb(self._formatter, key, device=device)
        self.connect(self, crc, self._logged("tx-hdr", generator), header, frame)
        chunks = twins.repack_bits_bb(8, bps_payload, key, device=device)
        self.connect(crc, self._scrambler(device), chunks, payload, (frame, 1))
        symbols = twins.ofdm_carrier_allocator_cvc(
            fft_len, *carriers, pilot_symbols, self.sync_words, key, device=device
        )
        transform = twins.fft_vcc(fft_len, False, (), True, device=device)
        prefixer = twins.ofdm_cyclic_prefixer(fft_len, fft_len + cp_len, rolloff, key, device=device)
        self.connect(frame, self._logged("tx-post-allocator", symbols), transform, prefixer)
        self.connect(self._logged("tx-signal", prefixer), self)


class ofdm_rx(_Modem):
    """Receives the frames of ofdm_tx, and gives the packets whose CRC-32 is right.

    It demodulates a header at every trigger, all in one launch, and then all the payloads that those describe.
    """

    stock: ClassVar[str] = "digital.ofdm_rx"
    _passed_on: ClassVar = {name: name for name in ("occupied_carriers", *ofdm_payloads._texts)}

    def __init__(
        self,
        fft_len: int = 64,
        cp_len: int = 16,
        frame_length_tag_key: str = "frame_length",
        packet_length_tag_key: str = "packet_length",
        packet_num_tag_key: str = "packet_num",
        occupied_carriers: Lists | None = defaults._def_occupied_carriers,
        pilot_carriers: Lists | None = defaults._def_pilot_carriers,
        pilot_symbols: Lists | None = defaults._def_pilot_symbols,
        bps_header: int = 1,
        bps_payload: int = 1,
        sync_word1: Taps | None = None,
        sync_word2: Taps | None = None,
        debug_log: bool = False,
        scramble_bits: bool = False,
        *,
        device: str | None = None,
    ) -> None:
        super().__init__(COMPLEX, gr.sizeof_char)
        occupied_carriers, pilot_carriers, pilot_symbols = _given(occupied_carriers, pilot_carriers, pilot_symbols)
        key, carriers, bits = packet_length_tag_key, (occupied_carriers, pilot_carriers), (bps_header, bps_payload)
        self._agree(fft_len, cp_len, key, carriers, bits, (sync_word1, sync_word2), debug_log, scramble_bits)
        self.frame_length_tag_key = frame_key = frame_length_tag_key

        sizes, keys = (fft_len, cp_len, 3 if len(self.sync_word2) else 2), (frame_key, key, packet_num_tag_key)
        headers = ofdm_headers(*sizes, device=device)
        payloads = ofdm_payloads(*sizes, self._formatter, occupied_carriers, bps_payload, *keys, device=device)

        sync, mixer = ofdm_sync_sc_cfb(fft_len, cp_len, device=device), twins.multiply_cc(device=device)
        self.connect(self, sync, twins.frequency_modulator_fc(-2 / fft_len, device=device), (mixer, 1))
        self.connect(self, twins.delay(COMPLEX, fft_len + cp_len, device=device), mixer)
        for demux in headers, payloads:
            self.connect(mixer, demux)
            self.connect((sync, 1), (demux, 1))
        self._logged("sync-detect", self._logged("freq-offset", sync), 1)

        def demodulator(name: str, bits: int, skipped: int, bound_key: str) -> list[Any]:
            """Returns the blocks from a frame's spectra to its bits. The header is one symbol, and leaves its taps."""
            constellation, is_header = CONSTELLATIONS[bits](), skipped == 0
            rule = digital.ofdm_equalizer_simpledfe(fft_len, constellation, *carriers, pilot_symbols, skipped)
            equalizer = twins.ofdm_frame_equalizer_vcvc(rule, cp_len, frame_key, is_header, is_header, device=device)
            data = twins.ofdm_serializer_vcc(fft_len, occupied_carriers, frame_key, bound_key, skipped, device=device)
            decoder = twins.constellation_decoder_cb(constellation, device=device)
            return [self._logged(f"post-{name}-eq", equalizer), self._logged(f"post-{name}-serializer", data), decoder]

        if len(pilot_symbols) < len(pilot_carriers):  # stock's equalizer would read beyond the list
            raise self._refusal("pilot_symbols", "a list for each of pilot_carriers", len(pilot_symbols))
        header_fft, payload_fft = (twins.fft_vcc(fft_len, True, (), True, device=device) for _ in range(2))
        estimator = twins.ofdm_chanest_vcvc(self.sync_word1, self.sync_word2, 1, device=device)
        self._logged("channel-estimate", self._logged("post-hdr-chanest", estimator), 1)
        self.connect(headers, header_fft, estimator, *demodulator("hdr", bps_header, 0, ""), (payloads, 2))

        payload = demodulator("payload", bps_payload, 1, key)
        packer = twins.repack_bits_bb(bps_payload, 8, key, True, device=device)
        self.payload_descrambler, self.crc = self._scrambler(device), twins.crc32_bb(True, key, device=device)
        self.connect(payloads, payload_fft, *payload, packer, self.payload_descrambler, self.crc, self)
        for name, block in {"fft": payload_fft, "demod": payload[-1], "pack": packer, "crc": self.crc}.items():
            self._logged(f"post-payload-{name}", block)
