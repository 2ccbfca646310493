"""Odd arguments to the twins that have Python of their own. engine/arguments_test.go gives them to all the others."""

import os
import re
import sys
from pathlib import Path

import pytest

from harness import slow
from harness.process import run_in

# These start a process for each filter that they design.
DESIGNERS = r"hier\.(demodulators|transmitters|pfb)"


@pytest.mark.parametrize("classes", [r"_adapters\.", "custom", slow(rf"(?!{DESIGNERS})hier\."), slow(DESIGNERS)])
def test_every_odd_argument_is_taken_or_clearly_refused(classes, tmp_path):
    command = sys.executable, "-m", "harness.odd_arguments", classes
    path = f"{Path(__file__).parents[1]}:{os.environ.get('PYTHONPATH', '')}"
    printed = run_in(tmp_path, *command, GOCUDA_DEVICE="cpu", PYTHONPATH=path)  # Some arguments turn log files on.
    assert [line for line in printed.splitlines() if line.startswith("unclear:")] == []
    assert int(re.search(r"(\d+) attempts", printed)[1]) > 100
