"""The two ways to change a running block. Each is applied as `change(block, types)`."""

import pmt

from .graph import until
from .signals import resolve


def call(setter, *arguments):
    """Returns a change that calls a setter, and gives what that returns."""

    def change(block, types=None):
        return getattr(block, setter)(*(resolve(argument, types) for argument in arguments))

    change.__name__ = setter
    return change


def message(port, content):
    """Returns a change that posts a PMT, a dictionary, or a (key, value) pair."""
    if isinstance(content, tuple):
        content = pmt.cons(*map(pmt.to_pmt, content))
    elif isinstance(content, dict):
        entries, content = content, pmt.make_dict()
        for key, value in entries.items():
            value = value if isinstance(value, pmt.pmt_base) else pmt.to_pmt(value)
            content = pmt.dict_add(content, pmt.intern(key), value)

    def change(block, types=None):
        block.to_basic_block()._post(pmt.intern(port), content)

    change.__name__ = f"{port}_message"
    return change


def await_messages(block):
    """Waits until a running block has taken its messages. It handles them before its next item."""
    until(block.to_basic_block().empty_p)
