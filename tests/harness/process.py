"""Runs a script in a process of its own, for what a process can do only once."""

import os
import subprocess
import sys
import textwrap

from .graph import DEADLINE

PRELUDE = "from gnuradio import blocks, gocuda, gr\n"


def python(script, **environment):
    """Returns all that a script prints, after checking that it ended well. It finds PRELUDE's names imported."""
    __tracebackhide__ = True
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(script)],
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=DEADLINE,
        check=False,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout
