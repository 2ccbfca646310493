"""The channelizer example, as a script and from Companion."""

import os
import sys
import wave
from pathlib import Path

import numpy as np
import pytest

from common.band import Encoding
from common.fm import LEVEL
from common.fm_signal import Station, read_wav, transmit
from harness.process import run

EXAMPLES = Path(__file__).parents[2] / "examples"

RATE, SECONDS = 1.2e6, 0.1
CLEAN = 40  # dB
# A station in each channel, in the order of the outputs. They are narrow enough to leave their neighbours alone.
LABELS = ["100M", "100.2M", "100.4M", "99.4M", "99.6M", "99.8M"]
STATIONS = [Station(200e3 * channel, (400 + 100 * channel, 1500), modulation=0.4) for channel in range(6)]


@pytest.fixture(autouse=True)
def _recording(_in_scratch_folder):
    Path("band.cs16").write_bytes(transmit(STATIONS, RATE, SECONDS, Encoding.cs16))


def channelize(*args, **options):
    return run(sys.executable, EXAMPLES / "channelizer.py", "band.cs16", "--rate=1.2M", *args, **options)


def test_every_channel_is_demodulated_from_one_upload():
    printed = channelize("--center=100M", "--explain").stdout
    assert f"{Path('band.cs16').stat().st_size} bytes up, {6 * 4800 * 4} bytes down" in printed
    for label, station in zip(LABELS, STATIONS, strict=True):
        audio, rate = read_wav(f"band_{label}.wav")
        assert (rate, len(audio)) == (48_000, 4800)
        assert station.sinad(audio, rate) > CLEAN


@pytest.mark.parametrize(("spacing", "complaint"), [("170k", "must divide 1.2M"), ("0", "divide"), ("600k", "at most")])
def test_a_spacing_that_does_not_fit_is_refused(spacing, complaint):
    [line] = channelize("--spacing", spacing, status=2).stderr.splitlines()
    assert complaint in line
    assert not list(Path().glob("*.wav"))


@pytest.mark.slow
def test_the_companion_example_gives_a_track_for_each_channel(tmp_path):
    run("grcc", "-o", ".", EXAMPLES / "channelizer.grc", env=os.environ | {"HOME": str(tmp_path)})
    run(sys.executable, "channelizer_grc.py", "--input-file=band.cs16")
    with wave.open("channels.wav") as file:
        assert (file.getframerate(), file.getnchannels(), file.getnframes()) == (48_000, 6, 4800)
        tracks = np.frombuffer(file.readframes(4800), "<i2").reshape(-1, 6).T / 32767
    for station, track in zip(STATIONS, tracks, strict=True):
        assert station.sinad(LEVEL * track, 48_000) > CLEAN
