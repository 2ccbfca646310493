"""Twins of stock's hier blocks. Each is a hier block of twins, so it fuses with its neighbours as they would."""

from .fm import fm_deemph, wfm_rcv

__all__ = ["fm_deemph", "wfm_rcv"]
