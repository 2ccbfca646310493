"""Codes as programs meet them: under `gocuda run`, in Companion, and in the example."""

import os
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from harness import python
from harness.process import run_in

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_run_swaps_the_blocks_of_known_codes_alone():
    python("""
        from gnuradio import fec
        from gnuradio.gocuda import stock
        gocuda.enable(report=False)
        known = fec.cc_decoder.make(80, 7, 2, [79, 109]), fec.cc_decoder_make(80, 7, 2, polys=[79, 109])
        assert all(type(fec.decoder(code, 1, 1)) is gocuda.decoder for code in known)
        assert type(fec.extended_encoder(fec.cc_encoder_make(80, 7, 2, [79, 109]), None)) is gocuda.extended_encoder
        assert type(fec.tagged_decoder(gocuda.cc_decoder.make(80, 7, 2, [79, 109]), 1, 1)) is gocuda.tagged_decoder
        assert stock.namespace.decoder(known[0], 1, 1).name() == "fec_decoder"

        other = fec.repetition_decoder.make(80, 3)
        assert fec.decoder(other, 4, 1).name() == "fec_decoder"
        assert type(fec.extended_decoder(other, None)) is not gocuda.extended_decoder
    """)


def assert_follows_theory(output, plot):
    table = np.array([line.split() for line in output.splitlines() if line[:8].strip()[-3:-2] == "."], float)
    decibels, errors, measured, bound, _ = table.T
    assert np.all(np.diff(errors[errors > 100]) < 0)
    # The rate that the literature gives at 2 dB; at 3 dB the bound is nearly tight.
    assert measured[decibels == 2] == pytest.approx(5.5e-3, rel=0.25)
    assert 0.3 < (measured / bound)[decibels == 3] < 1
    assert len(ElementTree.parse(plot).findall("{*}circle")) == np.count_nonzero(errors)


def test_the_sweep_stays_on_the_device(tmp_path):
    output = run_in(tmp_path, sys.executable, EXAMPLES / "ber_sweep.py", "--bits=1M", "--explain", "-e", "3", "2", "9")
    assert_follows_theory(output, tmp_path / "ber.svg")
    assert "0 bytes up, 240 bytes down" in output.splitlines()[-1]


def test_the_sweep_in_companion(tmp_path):
    run_in(tmp_path, "grcc", "-o", ".", EXAMPLES / "ber_sweep.grc", HOME=str(tmp_path))
    path = os.pathsep.join([str(EXAMPLES), os.environ.get("PYTHONPATH", "")])
    output = run_in(tmp_path, sys.executable, "ber_sweep_grc.py", "--frames=20", PYTHONPATH=path)
    assert_follows_theory(output, tmp_path / "ber.svg")
