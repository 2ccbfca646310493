#!/usr/bin/env python3
"""Finds ADS-B in a recording of 1090 MHz at 2 MS/s, and prints each DF17 message that passes its CRC.

The GPU finds the preambles and slices the bits. The host only checks the candidates.

examples:
  adsb.py capture.cu8
  rtl_sdr -f 1090M -s 2M - | adsb.py - --format cu8
"""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from gnuradio import gocuda, gr

from common import cli, numpy_sink
from common.sources import Source, chain

RATE = 2e6
"""Two samples to a bit: the pulse is in the first for a 1, and in the second for a 0."""
PREAMBLE = [1, -1, 1, 0, 0, 0, -1, 1, -1, 1]
"""Whether the magnitude falls (1) or rises (−1) after each of a preamble's samples, or may do either (0)."""
BITS = 17 - len(PREAMBLE) + 2 * np.arange(112)
"""The offset of each message bit's mark from the mark that ends the preamble."""
EXTENDED_SQUITTER = 17
CRC_POLYNOMIAL = 0x1FFF409


def connect(tb: Any, source: Source) -> Any:
    """Returns the block that gives a mark for each sample: bit 0 if the magnitude fell, bit 1 if a preamble ended."""
    magnitude = chain(tb, source.to_complex(tb, gocuda), gocuda.complex_to_mag())
    fall, both = gocuda.sub_ff(), gocuda.interleave(gr.sizeof_float)
    tb.connect(magnitude, gocuda.delay(gr.sizeof_float, 1), (fall, 0))
    tb.connect(magnitude, (fall, 1))
    sign = chain(tb, fall, gocuda.multiply_const_ff(1e30), gocuda.rail_ff(-1, 1))
    full_match = np.count_nonzero(PREAMBLE)
    tb.connect(sign, gocuda.fir_filter_fff(1, PREAMBLE[::-1]), gocuda.add_const_ff(0.5 - full_match), (both, 0))
    tb.connect(sign, gocuda.add_const_ff(-0.5), (both, 1))
    return chain(tb, both, gocuda.binary_slicer_fb(), gocuda.pack_k_bits_bb(2))


def remainder(message: bytes) -> int:
    """Divides by the CRC's polynomial. The remainder of a valid message is 0."""
    value = int.from_bytes(message, "big")
    while (shift := value.bit_length() - CRC_POLYNOMIAL.bit_length()) >= 0:
        value ^= CRC_POLYNOMIAL << shift
    return value


def messages(chunks: Iterable[numpy_sink.Chunk]) -> Iterator[tuple[int, bytes]]:
    """Yields the index of the preamble's first sample, and the bytes, of each valid message in a stream of marks."""
    marks, first = np.zeros(0, np.uint8), 0
    for chunk in chunks:
        marks = np.concatenate([marks, chunk])
        searchable = max(0, len(marks) - int(BITS[-1]))
        ends = np.flatnonzero(marks[:searchable] & 2)
        candidates = np.packbits(marks[ends[:, None] + BITS] & 1, axis=1)
        wanted = candidates[:, 0] >> 3 == EXTENDED_SQUITTER
        for end, candidate in zip(ends[wanted], candidates[wanted], strict=True):
            if remainder(message := candidate.tobytes()) == 0:
                yield first + int(end) - len(PREAMBLE), message
        marks, first = marks[searchable:], first + searchable


def main() -> int:
    parser = cli.Parser(__doc__)
    parser.add_recording()
    args = parser.parse_args()
    source, tb = cli.open_recording_at(args, RATE), gr.top_block("ADS-B")
    with cli.building():
        last = connect(tb, source)
    with numpy_sink.running(tb, last, np.uint8) as chunks:
        for start, message in messages(chunks):
            print(f"{start / RATE:.7f} s  {message.hex()}", flush=True)
    if args.explain:
        print(cli.explanation(), file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(cli.main("adsb", main))
