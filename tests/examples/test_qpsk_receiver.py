"""The QPSK receiver, as a script and from Companion, on what stock's modulator sends."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from gnuradio import digital

from harness import noise, through
from harness.process import run

EXAMPLES = Path(__file__).parents[2] / "examples"
SENT = noise(5000, np.uint8)
# The bits that the loops may take to lock.
SETTLING = 10_000


@pytest.fixture(autouse=True)
def _recording(_in_scratch_folder):
    """A weak signal of 4 samples a symbol, with an echo, and off in frequency and in its clock."""
    x = np.convolve(
        through(SENT, digital.generic_mod(digital.constellation_dqpsk().base(), True, 4)), [1, 0, 0, 0, 0.3j]
    )
    stretched = np.fft.ifft(np.insert(np.fft.fft(x), len(x) // 2, np.zeros(8)))
    x = stretched * np.exp(0.03j * np.arange(len(stretched))) + 0.1 * noise(len(stretched), seed=1)
    (0.2 * x).astype(np.complex64).tofile("capture.cf32")


def receive(*args, **options):
    return run(sys.executable, EXAMPLES / "qpsk_receiver.py", "capture.cf32", "--rate=1M", *args, **options)


def assert_every_settled_bit_came():
    bits, sent = Path("bits.u8").read_bytes(), np.unpackbits(SENT).tobytes()
    assert len(bits) == pytest.approx(len(sent), abs=100)
    assert bits[SETTLING:] in sent


def test_only_the_bits_come_down():
    printed = receive("--symbol-rate=250k", "--explain").stdout
    assert_every_settled_bit_came()
    up, down = (Path(name).stat().st_size for name in ("capture.cf32", "bits.u8"))
    assert f"{up} bytes up, {down} bytes down" in printed
    assert f"bits.u8: {down} bits" in printed


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["-s", "600k"], "--symbol-rate must be from 15.625k to 500k"),
        (["-s", "250k", "--rolloff=0"], "--rolloff must be above 0"),
        (["-s", "250k", "-o", "capture.cf32"], "is the input"),
        (["-s", "250k", "-o", "nowhere/bits.u8"], "No such file"),
    ],
)
@pytest.mark.slow
def test_a_mistake_is_named_in_one_line(arguments, complaint):
    [line] = receive(*arguments, status=2).stderr.splitlines()
    assert complaint in line


def test_a_refusal_leaves_the_last_bits_alone():
    Path("bits.u8").write_bytes(b"kept")
    receive("-s", "250k", status=2, env=os.environ | {"GOCUDA_DEVICE": "cuda:99"})
    assert Path("bits.u8").read_bytes() == b"kept"


@pytest.mark.slow
def test_the_companion_example(tmp_path):
    run("grcc", "-o", ".", EXAMPLES / "qpsk_receiver.grc", env=os.environ | {"HOME": str(tmp_path)})
    run(sys.executable, "qpsk_receiver_grc.py")
    assert_every_settled_bit_came()
