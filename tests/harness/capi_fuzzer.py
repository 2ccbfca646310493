"""Misuses the C interface. `python -m harness.capi_fuzzer CALLS` makes CALLS random calls.

Its pointers are NULL or valid, its handles may be NULL, freed or of the wrong kind, and its numbers are anything.
"""

import ctypes
import math
import random
import sys
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_void_p

from gnuradio import gocuda
from gnuradio.gocuda._core import loader


class Error(ctypes.Structure):
    _fields_ = [("kind", c_int), ("message", c_char_p)]


library = ctypes.CDLL(loader.native()._native.__file__)
library.gocuda_values_new.restype = c_void_p


def call(name, *arguments):
    """Makes a call that can fail, and returns its error's message, or None."""
    function = getattr(library, f"gocuda_{name}")
    function.restype = ctypes.POINTER(Error)
    error = function(*arguments)
    message = error.contents.message.decode(errors="replace") if error else None
    library.gocuda_free(error)
    return message


def new_values():
    return c_void_p(library.gocuda_values_new())


def new_block():
    block, values = c_void_p(), new_values()
    assert call("block_new", b"rotator_cc", b"cpu", values, byref(block)) is None
    library.gocuda_values_free(values)
    return block


def misuse(calls):
    pick, handles, room = random.Random(1).choice, [None, new_values(), new_block()], ctypes.create_string_buffer(4096)
    pairs = (ctypes.c_double * 8)(1, 0, math.nan, 0, 1e300, 0, 0, -1)

    def connections():
        """Returns the argument of block_start, with random port counts and with NULL or zeroed buffers."""
        buffers = pick([0, ctypes.addressof(empty)])
        return (c_int64 * 6)(0, (pick([0, 1, 1, 2, -1]) & 0xFFFFFFFF) | pick([0, 1, 1, -1]) << 32, buffers, buffers)

    empty = ctypes.create_string_buffer(4096)
    # A letter for each kind of argument. The tables below spell each function's signature in them.
    makers = {
        "h": lambda: pick([None, *handles[-6:]]),
        "t": lambda: pick([None, b"", b"\xff", b"cpu", b"cpu:x", b"cmd", b"inc", b"phase_inc", b"rotator_cc"]),
        "i": lambda: c_int(pick([0, 1, 1, 2, -1, 2**31 - 1, -(2**31)])),
        "l": lambda: c_int64(pick([0, 1, -1, 2**63 - 1])),
        "p": lambda: pick([None, pairs]),
        "n": lambda: c_size_t(pick([0, 1, 1, 4, -1, 2**62])),
        "o": lambda: pick([None, room]),
        "e": lambda: pick([None, empty]),
        "k": lambda: pick([None, connections()]),
    }
    failing = dict(values_put="htpni", values_put_text="htpni", block_layout="ho", block_set="hh", block_get="htoo")
    failing |= dict(block_new="ttho", block_wire="hii", block_start="hk", block_tag="hio")
    silent = dict(values_free="h", block_free="h", block_post="hthi", block_stop="h", block_see_tag="hliltpni")
    silent |= dict(block_forecast="he", block_work="he", block_message_ports="h", block_message_outputs="h")
    for count in range(1, calls + 1):
        name, kinds = pick([*failing.items(), *silent.items()])
        arguments = [makers[kind]() for kind in kinds]
        if name in silent:
            getattr(library, f"gocuda_{name}")(*arguments)
        else:
            assert "a bug" not in (message := call(name, *arguments) or ""), message
        if count % 500 == 0:
            assert [fault for fault in gocuda.errors() if "a bug" in fault] == []
        if count % 20 == 0:
            handles.append(pick([new_values, new_block])())


if __name__ == "__main__":
    library.gocuda_set_logger(None)
    misuse(int(sys.argv[1]))
    print("survived")
