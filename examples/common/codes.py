"""The codes that ber_sweep.py measures, each as a pair of blocks."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gnuradio import fec, gocuda

from .band import InputError

FRAME_BITS, CONSTRAINT, POLYNOMIALS = 50_000, 7, [79, 109]


@dataclass(frozen=True)
class Code:
    """An encoder that turns so many bits into so many symbols, and the decoder of those symbols as floats."""

    label: str
    bits: int
    symbols: int
    encoder: Any
    decoder: Any


def _of_fec_api(label: str, encoder: Any, decoder: Any) -> Code:
    blocks = gocuda.extended_encoder(encoder, None), gocuda.extended_decoder(decoder, None)
    return Code(label, encoder.get_input_size(), encoder.get_output_size(), *blocks)


def convolutional(_: argparse.Namespace) -> Code:
    code = FRAME_BITS, CONSTRAINT, len(POLYNOMIALS), POLYNOMIALS
    encoder = gocuda.cc_encoder.make(*code, mode=fec.CC_TERMINATED)
    return _of_fec_api("k = 7, rate 1/2", encoder, gocuda.cc_decoder.make(*code, end_state=0, mode=fec.CC_TERMINATED))


def dummy(_: argparse.Namespace) -> Code:
    return _of_fec_api("dummy", gocuda.dummy_encoder.make(FRAME_BITS), gocuda.dummy_decoder.make(FRAME_BITS))


def repetition(_: argparse.Namespace) -> Code:
    encoder, decoder = gocuda.repetition_encoder.make(FRAME_BITS, 3), gocuda.repetition_decoder.make(FRAME_BITS, 3)
    return _of_fec_api("repetition, 3 times", encoder, decoder)


def _polar_code(args: argparse.Namespace) -> tuple[int, int, list[int]]:
    """Freezes the places with the worst Bhattacharyya parameters, for an Eb/N0 of 2 dB."""
    size, bits = args.polar
    if size.bit_count() != 1 or not bits < size <= 1 << 15:
        raise InputError(f"--polar needs a power of 2 up to 32768, and fewer bits than that; got {size} and {bits}")
    logs = np.array([-bits / size * 10**0.2])
    while len(logs) < size:
        logs = np.stack([logs + np.log(2 - np.exp(logs)), 2 * logs], 1).ravel()
    return size, bits, sorted(np.argsort(logs)[bits:].tolist())


def polar(args: argparse.Namespace) -> Code:
    code = _polar_code(args)
    encoder, decoder = gocuda.polar_encoder.make(*code, []), gocuda.polar_decoder_sc.make(*code, [])
    return _of_fec_api(f"polar {code[:2]}", encoder, decoder)


def polar_systematic(args: argparse.Namespace) -> Code:
    code = _polar_code(args)
    encoder, decoder = gocuda.polar_encoder_systematic.make(*code), gocuda.polar_decoder_sc_systematic.make(*code)
    return _of_fec_api(f"polar {code[:2]}, systematic", encoder, decoder)


def polar_list(args: argparse.Namespace) -> Code:
    code = _polar_code(args)
    encoder, decoder = gocuda.polar_encoder.make(*code, []), gocuda.polar_decoder_sc_list.make(args.paths, *code, [])
    return _of_fec_api(f"polar {code[:2]}, list of {args.paths}", encoder, decoder)


def ldpc(args: argparse.Namespace) -> Code:
    if not args.alist:
        raise InputError("the code ldpc needs a parity-check matrix; give --alist")
    encoder, decoder = gocuda.ldpc_encoder.make(args.alist), gocuda.ldpc_decoder.make(args.alist)
    return _of_fec_api(f"LDPC ({encoder.get_output_size()}, {encoder.get_input_size()})", encoder, decoder)


def dvb_s2(_: argparse.Namespace) -> Code:
    from gnuradio import dtv

    frame = dtv.FECFRAME_NORMAL, dtv.C1_2
    encoder = gocuda.dvb_ldpc_bb(dtv.STANDARD_DVBS2, *frame, dtv.MOD_OTHER)
    return Code("DVB-S2 LDPC (64800, 32400)", 32_400, 64_800, encoder, gocuda.dvb_ldpc_decoder(*frame))


CODES: dict[str, Callable[[argparse.Namespace], Code]] = {
    "cc": convolutional,
    "dummy": dummy,
    "repetition": repetition,
    "polar": polar,
    "polar-systematic": polar_systematic,
    "polar-list": polar_list,
    "ldpc": ldpc,
    "dvb-s2": dvb_s2,
}
