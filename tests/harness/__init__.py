"""Compares twins with live stock blocks, and with closed forms where stock is wrong. Start at `twin`."""

from .case import twin
from .changes import call, message
from .compare import Tolerance, assert_close, assert_same, summing
from .ends import Tag
from .graph import Graph, same_as_stock, through, until
from .modes import debug, slow
from .plan import Plan
from .process import command, python
from .signals import constant, constants, fm_tone, noise, psk, taps

__all__ = [
    "Graph",
    "Plan",
    "Tag",
    "Tolerance",
    "assert_close",
    "assert_same",
    "call",
    "command",
    "constant",
    "constants",
    "debug",
    "fm_tone",
    "message",
    "noise",
    "psk",
    "python",
    "same_as_stock",
    "slow",
    "summing",
    "taps",
    "through",
    "twin",
    "until",
]
