"""Keeps a command's standard output for its result. Errors and GNU Radio's log go to standard error."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def refuse(command: str, reason: object) -> int:
    """Prints why a command cannot go on, and returns the exit status for that."""
    print(f"gocuda {command}: {reason}", file=sys.stderr)
    return 2


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Within it, GNU Radio's log, which C++ may write to standard output, goes to standard error."""
    sys.stdout.flush()
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(stdout, 1)
        os.close(stdout)
