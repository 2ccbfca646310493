"""Twins of stock's hier blocks. Each is a hier block of twins, so it fuses with its neighbours as they would."""

from . import pfb
from .fm import fm_deemph, wfm_rcv
from .translating import freq_xlating_fft_filter_ccc

__all__ = ["fm_deemph", "freq_xlating_fft_filter_ccc", "pfb", "wfm_rcv"]
