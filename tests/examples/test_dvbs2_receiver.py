"""The DVB-S2 receiver, as a script and from Companion, on what stock's transmitter sends."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from gnuradio.gocuda.cli.bench.dvbs2_signal import Mode, checkable, periodic

from harness import noise
from harness.process import run

EXAMPLES = Path(__file__).parents[2] / "examples"
MODE, FRAMES = Mode("QPSK", "1/2"), 3


@pytest.fixture(autouse=True)
def _recording(_in_scratch_folder):
    """At 2 MS/s, it is 15 kHz off. It begins in the middle of a frame."""
    x = periodic(MODE, FRAMES)
    x = np.concatenate([x[-20_001:], x, x[:500]])
    x = x * np.exp(2j * np.pi * 0.0075 * np.arange(len(x))) + 0.3 * noise(len(x))
    (0.1 * x).astype(np.complex64).tofile("capture.cf32")


def receive(*args, **options):
    usual = "capture.cf32", "--rate=2M", "-s1M", "-mqpsk", "-k1/2"
    return run(sys.executable, EXAMPLES / "dvbs2_receiver.py", *usual, *args, **options)


@pytest.mark.slow
def test_only_the_packets_come_down():
    printed, sent = receive("--explain").stdout, checkable(MODE, FRAMES)
    assert Path("stream.ts").read_bytes() == sent.tobytes()
    assert f"{Path('capture.cf32').stat().st_size} bytes up, {sent.size} bytes down" in printed
    assert f"stream.ts: {len(sent)} packets from 3 frames, of which 0 failed" in printed
    assert "carrier +15.0 kHz" in printed


def test_short_frames_of_integers():
    mode = Mode("QPSK", "1/2", short=True)
    (np.tile(periodic(mode, 2), 2)[:34_000].view(np.float32) * 3000).astype(np.int16).tofile("short.cs16")
    options = "--rate=2M", "-s1M", "-mQPSK", "-k1/2", "--short", "-o", "video.ts"
    run(sys.executable, EXAMPLES / "dvbs2_receiver.py", "short.cs16", *options)
    assert Path("video.ts").read_bytes() == checkable(mode, 2).tobytes()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["-s", "1.5M"], "--symbol-rate must be from"),
        (["--rolloff=0"], "rolloff must be from 0.05 to 1"),
        (["-m", "8PSK"], "rate must be one that DVB-S2 has with MOD_8PSK"),
        (["--short"], "has no short frame of QPSK 1/2"),
        (["-o", "capture.cf32"], "is the input"),
    ],
)
@pytest.mark.slow
def test_a_mistake_is_named_in_one_line(arguments, complaint):
    [line] = [line for line in receive(*arguments, status=2).stderr.splitlines() if ":info:" not in line]
    assert complaint in line


@pytest.mark.slow
def test_the_companion_example(tmp_path):
    run("grcc", "-o", ".", EXAMPLES / "dvbs2_receiver.grc", env=os.environ | {"HOME": str(tmp_path)})
    run(sys.executable, "dvbs2_receiver_grc.py")
    assert Path("stream.ts").read_bytes() == checkable(MODE, FRAMES).tobytes()
