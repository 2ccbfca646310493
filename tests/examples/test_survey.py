"""The survey example, on a local Dask cluster."""

import subprocess
import sys
from pathlib import Path

import numpy as np

SURVEY = Path(__file__).parents[2] / "examples" / "survey.py"


def test_each_recording_is_measured_on_some_worker_and_a_bad_one_is_named(tmp_path):
    offsets = {f"tone{k}.cf32": 100 * k for k in (1, 2, 3, 4)}
    for name, kilohertz in offsets.items():
        (0.1 * np.exp(2j * np.pi * kilohertz / 1024 * np.arange(40_000))).astype(np.complex64).tofile(tmp_path / name)
    (tmp_path / "notes.txt").write_text("not a recording")
    command = [sys.executable, SURVEY, tmp_path, "--rate=1.024M", "--devices", "cpu:1", "cpu:2"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240, check=False)
    assert done.returncode == 1, done.stderr
    assert "notes.txt" in done.stderr
    assert "Traceback" not in done.stderr
    found = [line.rpartition("  on ") for line in done.stdout.splitlines() if line.startswith("tone")]
    assert [line for line, _, _ in found] == [f"{name}  -20.0 dBFS at +{k}kHz" for name, k in offsets.items()]
    assert {device for _, _, device in found} == {"cpu:1", "cpu:2"}
