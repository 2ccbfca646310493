"""Gives odd arguments to the twins that have Python of their own, and prints each answer that is no clear refusal.

It runs as a process, `python -m harness.odd_arguments PATTERN`, because it caps its memory. PATTERN matches class
paths, or is "custom" for the blocks of users' own code.
"""

import faulthandler
import inspect
import math
import re
import resource
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from gnuradio import gocuda

from . import catalogue

MEMORY_BYTES = 2 << 30
# CPU time, so that other load does not count.
REFUSAL_SECONDS = 2
HANG_SECONDS = 40
ODD = [0, -1, 0.5, 1e-300, 2**31, 10**400, 1e300, math.nan, math.inf, 1j, None, "loud", [], [math.nan], [[1]], object()]
ODD.append(np.broadcast_to(np.float32(1), 1 << 32))


def hand_written(twin):
    """Returns the path of a twin's nearest class that is neither generated nor the base of all, if it has one."""
    paths = (f"{it.__module__}.{it.__name__}" for it in twin.__mro__)
    return next((path for path in paths if re.search(r"gocuda\.(_adapters|hier)\.", path)), None)


def cases(pattern):
    """Returns the first case of the block tests for each hand-written class."""
    found = {}
    for case in (case for variants in catalogue.cases() for case in variants):
        twin = getattr(gocuda, case.name)
        if inspect.isclass(twin) and (own := hand_written(twin)) and re.search(pattern, own):
            found.setdefault(own, case)
    return found.values()


def calls(case):
    """Yields a label and a function of one value, for each argument of the constructor and of each setter."""
    block = case.make(gocuda)
    for name in inspect.signature(type(block)).parameters:
        yield name, lambda value, name=name: case.make(gocuda, **{name: value})
    for name, method in inspect.getmembers(type(block), inspect.isfunction):
        if name.startswith("set_") and "gocuda" in method.__module__ and len(inspect.signature(method).parameters) == 2:
            yield name, partial(method, block)


def custom_calls():
    """Like `calls`, with the block's name first, for the blocks of users' own code and for their ports and params."""
    ports = {"inputs": {"x": float}, "outputs": {"y": float}, "params": {"k": 1.0}}
    usual = {
        gocuda.kernel: {"source": "y = x", **ports, "state": {"last": 0.0}},
        gocuda.cuda_kernel: {"source": "__global__ void f(const float *x, float *y, float k) {}", **ports},
        gocuda.array_block: {"inputs": [float], "outputs": [float], "work": print},
    }

    def call(block, name, within, value):
        return block(**usual[block] | {name: within(value)})

    for block, arguments in usual.items():
        for name in inspect.signature(block).parameters:
            places = [lambda value: value]
            if isinstance(arguments.get(name), dict | list):
                places += [lambda value: {"z": value}, lambda value: {"z": (float, value)}, lambda value: [value]]
            yield from ((block.__name__, name, partial(call, block, name, within)) for within in places)


def complaint(name, call, value):
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    began = time.process_time()
    try:
        call(value)
    except Exception as error:
        if not isinstance(error, TypeError | ValueError) or not str(error).startswith(f"gocuda.{name}: "):
            return f"{error!r:.200}"
        if time.process_time() - began > REFUSAL_SECONDS:
            return "the refusal is slow"
    return None


def main(pattern):
    faulthandler.enable()
    # What the libraries reserve as they load grows with the cores.
    cap = MEMORY_BYTES + int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    attempts = 0
    twins = ((case.make(gocuda)._name, *call) for case in cases(pattern) for call in calls(case))
    for name, label, call in custom_calls() if pattern == "custom" else twins:
        for value in ODD:
            attempts += 1
            if found := complaint(name, call, value):
                print(f"unclear: {name} {label} {value!r:.20}: {found}", flush=True)
    print(attempts, "attempts")


if __name__ == "__main__":
    main(sys.argv[1])
