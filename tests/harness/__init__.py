"""Compares twins with live stock blocks, and with closed forms where stock is wrong.

`twin` (in case.py) declares a test, and checks.py lists what it checks. Each check builds a CaseGraph, Feed → block →
Capture, once with the twin and once with the stock block, and compare.py compares what the captures got.
"""

from .case import twin
from .changes import call, message
from .compare import Tolerance, assert_close, assert_same, summing
from .feed_capture import Tag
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
