"""The BER sweep example, as a script and from Companion."""

import math
import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from harness.process import run_in

EXAMPLES = Path(__file__).parents[2] / "examples"


def assert_follows_theory(output, plot):
    table = np.array([line.split() for line in output.splitlines() if line[:8].strip()[-3:-2] == "."], float)
    decibels, errors, measured, bound, _ = table.T
    assert np.all(np.diff(errors[errors > 100]) < 0)
    # The rate that the literature gives at 2 dB; at 3 dB the bound is nearly tight.
    assert measured[decibels == 2] == pytest.approx(5.5e-3, rel=0.25)
    assert 0.3 < (measured / bound)[decibels == 3] < 1
    assert len(ElementTree.parse(plot).findall(".//*[@id='measured']//{*}use")) == np.count_nonzero(errors)


def test_the_sweep_stays_on_the_device(tmp_path):
    arguments = ["--bits=1M", "--explain", "-e", "3", "2", "9"]
    output = run_in(tmp_path, sys.executable, EXAMPLES / "ber_sweep.py", *arguments)
    assert_follows_theory(output, tmp_path / "ber.svg")
    assert "0 bytes up, 240 bytes down" in output.splitlines()[-1]


def sweep(folder, *arguments):
    """Returns the measured and the uncoded rate of each code, at one Eb/N0."""
    output = run_in(folder, sys.executable, EXAMPLES / "ber_sweep.py", "--bits=300k", *arguments)
    return np.array([line.split()[-2:] for line in output.splitlines() if line[:8].strip()[-3:-2] == "."], float).T


@pytest.mark.slow
def test_the_other_codes_come_in_the_order_of_their_strength(tmp_path):
    codes = "repetition", "dummy", "polar", "polar-systematic", "dvb-s2"
    measured, (uncoded, *_) = sweep(tmp_path, "-e", "1.8", "--code", *codes, "polar-list")
    assert np.all(np.diff(measured[[0, 1, 3, 4]]) < 0) and measured[4] == 0
    assert max(measured[3], measured[5]) < measured[2] / 2
    # Three votes, each with a third of the energy.
    wrong = math.erfc(math.sqrt(10**0.18 / 3)) / 2
    assert measured[:2] == pytest.approx([3 * wrong**2 - 2 * wrong**3, uncoded], rel=0.03)
    assert len(ElementTree.parse(tmp_path / "ber.svg").findall(".//*[@id='measured5']//{*}use")) == 1


@pytest.mark.slow
def test_the_sweep_in_companion(tmp_path):
    run_in(tmp_path, "grcc", "-o", ".", EXAMPLES / "ber_sweep.grc", HOME=str(tmp_path))
    path = os.pathsep.join([str(EXAMPLES), os.environ.get("PYTHONPATH", "")])
    output = run_in(tmp_path, sys.executable, "ber_sweep_grc.py", "--frames=20", PYTHONPATH=path)
    assert_follows_theory(output, tmp_path / "ber.svg")
