"""Runs stock's equiripple designs in a process of their own, since one that fails can crash it or hang it."""

import subprocess
import sys
from functools import lru_cache

# A design that converges takes about a second. One with a very narrow passband corrupts its heap, and may deadlock.
DEADLINE_SECONDS = 20


def design(function: str, *arguments: float) -> tuple[float, ...]:
    """Returns the taps from a function under gnuradio.filter, such as "optfir.low_pass", or none if it fails."""
    try:
        return _design_in_child(function, *arguments)
    except subprocess.TimeoutExpired:
        # This is not cached, since the machine may only have been busy.
        return ()


@lru_cache(maxsize=64)
def _design_in_child(function: str, *arguments: float) -> tuple[float, ...]:
    # With this process's path, it finds the same GNU Radio, and no module of the current folder.
    script = f"""
import sys
sys.path[:] = {list(map(str, sys.path))!a}
from gnuradio.filter import optfir, pfb
print("taps:", *{function}{arguments})"""
    command = [sys.executable, "-c", script]
    child = subprocess.run(command, capture_output=True, text=True, check=False, timeout=DEADLINE_SECONDS)
    # If the program ignores SIGCHLD, returncode is always 0. A child that failed has then printed no taps.
    return () if child.returncode else tuple(map(float, child.stdout.partition("taps:")[2].split()))
