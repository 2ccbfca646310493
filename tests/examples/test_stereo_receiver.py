"""The stereo receiver example, as a script and from Companion."""

import os
import sys
from pathlib import Path

import pytest

from common.band import Encoding
from common.fm import LEVEL
from common.fm_signal import Station, StereoStation, read_wav, transmit
from harness.process import run

EXAMPLES = Path(__file__).parents[2] / "examples"

RATE, SECONDS, LOCKING = 1.2e6, 0.2, 0.06
# At 240 kS/s the discriminator loses 4% of the subcarrier, which leaves 2% of one track in the other, and takes as much
# from its own: 31 dB in all.
CLEAN = 28  # dB
LOW = StereoStation(Station(-300e3, (400, 1000), 0.6), Station(-300e3, (700, 2500), 0.6))
HIGH = StereoStation(Station(200e3, (600,), 0.6), Station(200e3, (1500,), 0.6))


@pytest.fixture(autouse=True)
def _recording(_in_scratch_folder):
    Path("band.cu8").write_bytes(transmit([LOW, HIGH], RATE, SECONDS, Encoding.cu8))


def assert_holds(wav, station, gain):
    audio, rate = read_wav(wav)
    assert (rate, len(audio)) == (48_000, 2 * 48_000 * SECONDS)
    left, right = gain * audio.reshape(-1, 2)[round(LOCKING * rate) :].T
    assert station.left.sinad(left, rate) > CLEAN
    assert station.right.sinad(right, rate) > CLEAN


def test_left_and_right_of_two_stations_come_from_one_upload():
    arguments = "band.cu8 --rate 1.2M --center 100M --station -300k 100.2M --explain"
    printed = run(sys.executable, EXAMPLES / "stereo_receiver.py", *arguments.split()).stdout
    assert f"{Path('band.cu8').stat().st_size} bytes up, {4 * 9600 * 4} bytes down" in printed
    assert_holds("band_99.7M.wav", LOW, LEVEL)
    assert_holds("band_100.2M.wav", HIGH, LEVEL)


@pytest.mark.slow
def test_the_companion_example_gives_left_and_right(tmp_path):
    run("grcc", "-o", ".", EXAMPLES / "stereo_receiver.grc", env=os.environ | {"HOME": str(tmp_path)})
    run(sys.executable, "stereo_receiver_grc.py", "--input-file=band.cu8", f"--samp-rate={RATE}", "--offset=200e3")
    assert_holds("audio.wav", HIGH, 1)
