"""The codes of the FEC API. Stock's code objects hide what they were made with, so these makers record that."""

from ._record import arguments_of as arguments_of
from .convolutional import cc_decoder, cc_decoder_make, cc_encoder, cc_encoder_make, ccsds_encoder, ccsds_encoder_make
from .polar import (
    polar_decoder_sc,
    polar_decoder_sc_list,
    polar_decoder_sc_systematic,
    polar_encoder,
    polar_encoder_make,
    polar_encoder_systematic,
    polar_encoder_systematic_make,
)
from .trivial import (
    dummy_decoder,
    dummy_decoder_make,
    dummy_encoder,
    dummy_encoder_make,
    repetition_decoder,
    repetition_decoder_make,
    repetition_encoder,
    repetition_encoder_make,
)

__all__ = [
    "cc_decoder",
    "cc_decoder_make",
    "cc_encoder",
    "cc_encoder_make",
    "ccsds_encoder",
    "ccsds_encoder_make",
    "dummy_decoder",
    "dummy_decoder_make",
    "dummy_encoder",
    "dummy_encoder_make",
    "polar_decoder_sc",
    "polar_decoder_sc_list",
    "polar_decoder_sc_systematic",
    "polar_encoder",
    "polar_encoder_make",
    "polar_encoder_systematic",
    "polar_encoder_systematic_make",
    "repetition_decoder",
    "repetition_decoder_make",
    "repetition_encoder",
    "repetition_encoder_make",
]
