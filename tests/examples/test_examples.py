"""The spectrometer, the ADS-B front end and the 802.11 examples, as programs and as Companion's files.

The signals are synthetic. If GOCUDA_RECORDINGS names a folder with the captures in docs/examples.md, they run too.
"""

import importlib.util
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import soundfile
from gnuradio.fft import window

import adsb
import wifi_detector
from harness import assert_close, python
from harness.graph import DEADLINE
from harness.process import run

EXAMPLES = Path(__file__).parents[2] / "examples"

NAMES = ["spectrometer", "adsb", "wifi_detector", "wifi_bursts"]
FORMS = ["py", "grc"] if importlib.util.find_spec("gnuradio.grc") else ["py"]


def captures(synthetic, recorded):
    """Parametrizes a test by a function that writes a capture, and by each of the recordings that is at hand."""
    folder = os.environ.get("GOCUDA_RECORDINGS")
    paths = {Path(folder, name).resolve(): count for name, count in recorded.items() if folder}
    rows = [pytest.param(lambda row=row: row, id=row[0].name) for row in paths.items() if row[0].exists()]
    return pytest.mark.parametrize("capture", [pytest.param(synthetic, id="synthetic"), *rows])


@pytest.fixture(autouse=True)
def _log_to_stderr(monkeypatch):
    monkeypatch.setenv("GR_CONF_LOG_LOG_FILE", "stderr")


def command(name, *arguments):
    return [sys.executable, EXAMPLES / f"{name}.py", *map(str, arguments)]


def program(name, path, *arguments):
    """Runs an example, checks that the recording went up once, and returns the words of each line that it prints."""
    done = run(*command(name, path, *arguments, "--explain"))
    assert_one_upload(done.stderr, path)
    return [line.split() for line in done.stdout.splitlines()]


def assert_one_upload(explanation, path):
    assert re.findall(r"^ *(island|up|down) ", explanation, re.MULTILINE) == ["island", "up", "down"], explanation
    assert f"\n{Path(path).stat().st_size} bytes up" in explanation


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    files = [EXAMPLES / f"{name}.grc" for name in NAMES]
    subprocess.run(["grcc", "-o", home, *files], env=os.environ | {"HOME": str(home)}, check=True, timeout=DEADLINE)
    return home


@pytest.fixture
def flowgraph(request):
    """Returns a function that runs an example's .grc likewise, and returns the file that it writes."""

    def flowgraph(name, path, dtype, **parameters):
        printed = python(f"""
            import runpy
            graph = runpy.run_path("{request.getfixturevalue("compiled")}/{name}_grc.py")["{name}_grc"]
            graph(input_file="{path}", output_file="result", **{parameters}).run()
            print(gocuda.explain(), gocuda.stats()["bytes_up"], " bytes up", sep="")
        """)
        assert_one_upload(printed, path)
        return np.fromfile("result", dtype)

    return flowgraph


def hiss(count, level):
    return level * np.random.default_rng(count).normal(size=2 * count).view(complex)


def pieces(stream):
    """Cuts a stream in uneven chunks, many of one item."""
    return np.split(stream, np.unique(np.r_[1:300, np.random.default_rng(0).integers(1, len(stream), 300)]))


BINS, AVERAGE = 1000, 8


def two_tones():
    """Writes a tone at −6 dBFS, 250 kHz up at 1 MS/s, and after it one at −20 dBFS, 100 kHz down."""
    n = np.arange(BINS * AVERAGE)
    x = np.r_[0.5 * np.exp(2j * np.pi * 0.25 * n), 0.1 * np.exp(-2j * np.pi * 0.1 * n)] + hiss(2 * len(n), 0.01)
    x.astype(np.complex64).tofile("tones.cf32")
    return x


@pytest.mark.parametrize("form", FORMS)
def test_spectrometer(form, flowgraph):
    x, weights = two_tones(), np.array(window.blackman_harris(BINS))
    if form == "py":
        lines = program("spectrometer", "tones.cf32", "-r1M", "-c100M", f"-n{BINS}", f"-a{AVERAGE}", "-ospectra")
        assert [" ".join(line) for line in lines] == [
            "0.000000 s -6.0 dBFS at 100.25MHz",
            "0.008000 s -20.0 dBFS at 99.9MHz",
        ]
        spectra = np.fromfile("spectra", np.float32)
    else:
        spectra = flowgraph("spectrometer", "tones.cf32", np.float32, bins=BINS, average=AVERAGE)
    power = abs(np.fft.fftshift(np.fft.fft(x.reshape(2, AVERAGE, BINS) * weights), -1) / weights.sum()) ** 2
    assert spectra == pytest.approx(10 * np.log10(power.mean(1)).ravel(), abs=0.01)


@pytest.mark.parametrize(
    ("name", "flags", "peak", "warning"),
    [
        ("g001_433.92M_250k.cu8", [], "433.95125MHz", ""),
        ("PCM_24.wav", [], "+31.25kHz", ""),
        ("fm_200kHz_99.5MHz_2.4Msps.cu8", [], "+300kHz", "200k or 99.5M, so frequencies are offsets; give --center"),
        ("capture_99_5MHz_2_4Msps.cu8", ["-r2.4M", "-c99.5M"], "99.8MHz", ""),
    ],
)
def test_spectrometer_takes_from_a_recording_only_what_is_certain(name, flags, peak, warning):
    halves = 0.5 * np.exp(2j * np.pi * np.arange(4096) / 8).view(float)
    if name.endswith(".wav"):
        soundfile.write(name, halves.reshape(-1, 2), 250_000, Path(name).stem)
    else:
        np.round(128 * halves + 127.5).astype(np.uint8).tofile(name)
    arguments = command("spectrometer", name, "-a1", *flags)
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=DEADLINE, check=True)
    assert done.stdout == f"0.000000 s  -6.0 dBFS at {peak}\n"
    assert warning in done.stderr if warning else "warning" not in done.stderr


def sealed(body):
    """Appends Mode S's CRC, by a shift register."""
    register = 0
    for bit in np.unpackbits(np.frombuffer(body, np.uint8)).tolist():
        register = (register << 1 & 0xFFFFFF) ^ (0xFFF409 if bit != register >> 23 else 0)
    return body + register.to_bytes(3, "big")


def squitters():
    """Writes 12 sound messages, the last at the very end, after one of another format and one with a wrong bit."""
    rng = np.random.default_rng(1)
    sent = [sealed(bytes([head]) + rng.bytes(10)) for head in [0x95] + [0x8D] * 13]
    sent[1] = sent[1][:-1] + bytes([sent[1][-1] ^ 1])
    bursts = []
    for message in sent:
        bits = np.unpackbits(np.frombuffer(message, np.uint8))
        pulses = np.r_[np.isin(np.arange(16), [0, 2, 7, 9]), np.c_[bits, 1 - bits].ravel()]
        bursts += [np.zeros(rng.integers(10, 9000)), pulses * rng.uniform(30, 100) * np.exp(7j * rng.random())]
    x = np.concatenate(bursts)
    np.round((x + hiss(len(x), 2)).view(float) + 127.5).astype(np.uint8).tofile("sky.cu8")
    return Path("sky.cu8"), 12


def ideal_messages(path):
    m = abs((np.fromfile(path, np.uint8) - 127.5).view(complex))
    w = np.lib.stride_tricks.sliding_window_view(m, 240)
    pairs = (0, 1), (2, 1), (2, 3), (7, 6), (7, 8), (9, 8), (9, 10)
    starts = np.flatnonzero(np.all([w[:, high] > w[:, low] for high, low in pairs], axis=0))
    found = [(int(start), np.packbits(w[start, 16::2] > w[start, 17::2]).tobytes()) for start in starts]
    return [(start, message) for start, message in found if message[0] >> 3 == 17 and message == sealed(message[:11])]


@pytest.mark.parametrize("form", FORMS)
@captures(squitters, {"adsb.cu8": 148})
def test_adsb(form, capture, flowgraph):
    path, count = capture()
    if form == "py":
        found = [(round(float(time) * 2e6), bytes.fromhex(message)) for time, _, message in program("adsb", path)]
    else:
        found = list(adsb.messages(pieces(flowgraph("adsb", path, np.uint8))))
    assert len(found) == count
    assert found == ideal_messages(path)


def bursts():
    """Writes 6 frames 30 dB apart in level, off tune, with noise or exact silence between, and one field cut short."""
    rng = np.random.default_rng(2)
    parts = []
    for i, level in enumerate([6000, 200] * 3 + [6000]):
        symbol = np.fft.ifft(np.exp(0.5j * np.pi * rng.integers(4, size=16)), norm="ortho")
        frame = np.r_[np.tile(symbol, 10 if i < 6 else 4), hiss(3000 + i, 0.7)]
        parts += [hiss(700 + i, 3 * (i % 3)), level * frame * np.exp(0.01j * np.arange(len(frame)))]
    np.round(np.concatenate(parts).view(float)).astype("<i2").tofile("air.cs16")
    return Path("air.cs16"), 6


def ideal_frames(path):
    x = np.fromfile(path, "<i2").astype(float).view(complex)
    correlation = np.convolve(x * np.r_[np.zeros(16), x[:-16]].conj(), np.ones(48))[: len(x)]
    passes = abs(correlation) > 0.56 * np.convolve(abs(x) ** 2, np.ones(64))[: len(x)]
    return [run.start() for run in re.finditer(b"\1{64,}", passes.tobytes())]


wifi_captures = captures(bursts, {"wifi-11a-6mbps.cs16": 20, "wifi-11a-24mbps.cs16": 19, "wifi-11a-48mbps.cs16": 17})


@pytest.mark.parametrize("form", FORMS)
@wifi_captures
def test_wifi_detector(form, capture, flowgraph):
    path, count = capture()
    if form == "py":
        found = [int(line[-1]) for line in program("wifi_detector", path)]
    else:
        found = list(wifi_detector.frames(pieces(flowgraph("wifi_detector", path, np.uint8))))
    assert len(found) == count
    assert found == ideal_frames(path)


@pytest.mark.parametrize("form", FORMS)
@wifi_captures
@pytest.mark.slow
def test_wifi_bursts(form, capture, flowgraph):
    path, count = capture()
    x = np.pad(np.fromfile(path, "<i2").astype(float).view(complex) / 32768, (44, 320))
    cut = np.reshape([x[start : start + 320] for start in ideal_frames(path)], (count, 5, 64))
    if form == "py":
        starts, powers, offsets = np.array(program("wifi_bursts", path))[:, [1, 2, 4]].astype(float).T
        assert list(starts + 44) == ideal_frames(path)
        # By Parseval, the spectra of the two long symbols have the same product as their samples.
        products = np.mean(cut[:, 3].conj() * cut[:, 4], -1)
        assert powers == pytest.approx(10 * np.log10(abs(products)), abs=0.06)
        assert offsets == pytest.approx(np.angle(products) / (2 * np.pi * 64) * 20e3, abs=0.06)
    else:
        spectra = np.fft.fftshift(np.fft.fft(cut), -1) / 64
        assert_close(flowgraph("wifi_bursts", path, np.complex64), spectra.ravel())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["adsb", "sky_2.4Msps.cu8"], "is at 2.4MS/s, and this needs 2MS/s"),
        (["adsb", "sky_2_4Msps.cu8"], "is at 2.4M or 4MS/s, and this needs 2MS/s"),
        (["spectrometer", "sky_2_4Msps.cu8"], "its name could mean a sample rate of 2.4M or 4M; give --rate"),
        (["wifi_detector", "absent.cs16"], "absent.cs16: No such file"),
        (["spectrometer", "sky_2.4Msps.cu8"], "one spectrum takes 262144 samples"),
        (["spectrometer", "sky_2.4Msps.cu8", "-a0"], "--average: '0' is not a whole number above 0"),
        (["spectrometer", "sky_2.4Msps.cu8", "-osky_2.4Msps.cu8"], "is the input"),
        (["spectrometer", "sky_2.4Msps.cu8", "-n99999999999"], "--bins must be from 8 to 16777216"),
        (["spectrometer", "sky_2.4Msps.cu8", "--rate=-1M"], "the sample rate must be above 0"),
        (["ber_sweep", "-c", "polar", "--polar", "500", "250"], "--polar needs a power of 2"),
        (["ber_sweep", "-c", "ldpc"], "give --alist"),
        (["ber_sweep", "-b", "1G", "-o", "nowhere/ber.svg"], "cannot write nowhere/ber.svg"),
    ],
)
@pytest.mark.slow
def test_mistakes(arguments, message):
    for name in "sky_2.4Msps.cu8", "sky_2_4Msps.cu8":
        Path(name).write_bytes(bytes(1000))
    done = run(*command(*arguments), status=2)
    assert message in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("arguments", [["wifi_bursts"], ["qpsk_receiver", "-r1M", "-s250k", "-o", os.devnull]])
def test_ctrl_c_is_no_success(arguments):
    with subprocess.Popen(command(*arguments, "-", "-fcs8"), stdin=subprocess.PIPE) as process:
        try:
            process.stdin.write(bytes(1 << 20))  # which only a running flowgraph takes
            process.send_signal(signal.SIGINT)
            time.sleep(0.5)
            process.communicate(timeout=DEADLINE)
        finally:
            process.kill()
    assert process.returncode == 130


def test_ctrl_c_ends_an_endless_input():
    endless = command("spectrometer", "/dev/zero", "-fcs8", "-r1M", "-n8", "-a1")
    with subprocess.Popen(endless, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any("dBFS" in line for line in iter(process.stdout.readline, ""))
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=DEADLINE)
        finally:
            process.kill()
    assert process.returncode == 130
