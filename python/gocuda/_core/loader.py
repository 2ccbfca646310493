"""Loads the engine on first use, so that importing the package neither starts Go nor touches a driver."""

import atexit
import importlib
import json
import os
import sys
import threading
from typing import Any

from gnuradio import gr

from . import toolkits

PACKAGE = "gnuradio.gocuda"

_lock = threading.Lock()
_module: Any = None
_loaded_by_pid = 0
_faults_seen = 0
# Each gr.prefs() reads the files again. Variables in the environment still override them at each look-up.
_prefs = gr.prefs()


def native() -> Any:
    """Returns the native module. In a child that was forked after it was loaded, raises RuntimeError."""
    global _module, _loaded_by_pid
    if _module is None:
        with _lock:
            if _module is None:
                import multiprocessing.util  # slow, and so left until now

                _loaded_by_pid = os.getpid()
                toolkits.announce()
                _module = importlib.import_module(f"{PACKAGE}.native")
                atexit.register(_exit)
                if multiprocessing.parent_process():
                    multiprocessing.util.Finalize(None, _exit_child, exitpriority=-1000)
    _module.refuse_forked_child()
    return _module


def loaded() -> bool:
    """Returns whether this very process has loaded the engine."""
    return _module is not None and _loaded_by_pid == os.getpid()


def shut_down() -> None:
    """Ends the work of every flowgraph, so that the process can exit."""
    if loaded():
        _module.shut_down()


def warn(line: str) -> None:
    """Logs a warning. Like the engine's lines, it stays off standard output, which may carry a program's samples."""
    if _prefs.get_string("LOG", "log_file", "") == "stdout":
        print(f"gocuda :warning: {line}", file=sys.stderr)
    else:
        gr.logger("gocuda").warn(line)


def errors() -> list[str]:
    """Returns the faults that have ended flowgraphs, oldest first.

    A program that ends with a fault which this call has not shown it exits with status 1 instead of 0.
    """
    global _faults_seen
    report = json.loads(native().report())
    _faults_seen = report["faults"]
    return list(report["errors"])


def _faults_unseen() -> bool:
    return loaded() and json.loads(_module.report())["faults"] > _faults_seen


def _exit() -> None:
    shut_down()
    if _faults_unseen():
        _module.fail_at_exit()


def _exit_child() -> None:
    """Takes the place of _exit in a child of multiprocessing, which skips atexit's handlers."""
    if _faults_unseen():
        shut_down()
        sys.stdout.flush()
        os._exit(1)


def gr_block(handle: Any) -> Any:
    """Returns a native block as an object of GNU Radio's own bindings."""
    try:
        block = handle.gr_block()
    except (RuntimeError, TypeError):
        block = None
    if not isinstance(block, gr.gr_python.block):
        raise ImportError(
            f"gocuda was built for another GNU Radio than this one ({gr.version()}), or with another pybind11; "
            "build it again in this environment"
        )
    return block


def device(name: str | None = None) -> str:
    """Returns a twin's device: the one that it names, or GOCUDA_DEVICE, or GNU Radio's [gocuda] device, or else auto.

    A NUL or a character beyond ASCII is escaped, so that it reaches the engine, which refuses the name.
    """
    name = name or os.environ.get("GOCUDA_DEVICE") or str(_prefs.get_string("gocuda", "device", "auto"))
    return name.encode("unicode_escape").decode()
