"""What the engine has done in this process."""

import json
from typing import Any

from . import _loader
from ._twin import Twin


def _default_device() -> dict[str, str]:
    return dict(json.loads(_loader.native().device(_loader.device())))


def stats() -> dict[str, Any]:
    """Returns this process's counters.

    ``device`` is where twins run unless they name another. ``bytes_up`` and ``bytes_down`` count the samples that
    crossed, on the CPU back end too, and ``bytes_found`` what came down to place tags. ``launches`` counts kernels and
    library calls, and ``compiles`` the kernels that were not in the cache. ``loop_steps`` counts the items of feedback
    loops, and ``serial_steps`` those of them that a GPU left to the CPU; their trip is not among the bytes.
    ``device_bytes`` is the memory that running flowgraphs hold now.
    """
    return {"device": _default_device()["name"], **json.loads(_loader.native().report())["stats"]}


def device_name() -> str:
    """Returns the model of the device on which twins run unless they name another."""
    return _default_device()["model"]


def errors() -> list[str]:
    """Returns the faults that have ended flowgraphs, oldest first.

    A program that ends with a fault which this call has not shown it exits with status 1 instead of 0.
    """
    return _loader.faults()


def explain(*twins: Twin) -> str:
    """Describes the islands, stages, devices and crossings of the twins started so far, or only of those given."""
    if not twins:
        return str(_loader.native().explain())
    for twin in twins:
        if not isinstance(twin, Twin):
            raise TypeError(f"gocuda.explain takes twins that are no hier blocks, got {twin!r}")
    return "".join(dict.fromkeys(twin._engine.explain() for twin in twins))
