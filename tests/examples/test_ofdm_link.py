"""The OFDM link, as a script and from Companion."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from gnuradio import gocuda

from harness import Graph
from harness.process import run

EXAMPLES = Path(__file__).parents[2] / "examples"


def link(*args, **options):
    return run(sys.executable, EXAMPLES / "ofdm_link.py", *args, **options)


def test_every_packet_arrives_and_nothing_else_crosses_the_bus():
    printed = link("-n300", "-s100", "--explain").stdout
    assert "300 of 300 packets arrived" in printed
    assert "0 bytes up, 30000 bytes down" in printed
    assert printed.count("island ") == 1


@pytest.mark.slow
def test_no_packet_arrives_through_noise_that_is_as_strong():
    assert "0 of 300 packets arrived" in link("-n300", "--snr=0").stdout


@pytest.mark.parametrize(("argument", "complaint"), [("-s4092", "at most 4091"), ("--snr=nan", "from -100 to 100")])
@pytest.mark.slow
def test_a_mistake_is_named_in_one_line(argument, complaint):
    [line] = link(argument, status=2).stderr.splitlines()
    assert complaint in line


@pytest.mark.slow
def test_the_companion_example(tmp_path):
    run("grcc", "-o", ".", EXAMPLES / "ofdm_link.grc", env=os.environ | {"HOME": str(tmp_path)})
    run(sys.executable, "ofdm_link_grc.py", "--packets=50")
    graph = Graph()
    sent = graph.capture(gocuda.random_uniform_source_b(0, 256, 1), gocuda.head(1, 50 * 500), dtype=np.uint8)
    graph.run()
    assert Path("packets.u8").read_bytes() == sent.samples.tobytes()
