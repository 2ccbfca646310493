"""The FM receiver example and the demo, run as a user runs them, and the parts that they are built from."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
import textwrap
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from gnuradio import blocks, gr
from gnuradio.gocuda import stock

from common import fm, sources
from common.band import Encoding
from common.fm_signal import Station, read_wav, transmit
from harness.process import run as run_command

EXAMPLES = Path(__file__).parents[2] / "examples"
TIMEOUT = 60
RATE, SECONDS = 2.4e6, 0.1
LOW, HIGH = Station(-300e3, (400, 1000)), Station(700e3, (700, 1500))
CLEAN = 40  # dB


def command(*args, prelude="", script="fm_receiver"):
    """The command line for an example. A prelude runs first, in the same process."""
    if not prelude:
        return [sys.executable, str(EXAMPLES / f"{script}.py"), *args]
    lines = [f"import sys; sys.path.insert(0, {str(EXAMPLES)!r}); import {script}", textwrap.dedent(prelude)]
    main = "demo.main()" if script == "demo" else f"sys.exit({script}.cli.main({script!r}, {script}.main))"
    return [sys.executable, "-c", "\n".join([*lines, main]), *args]


def run(*args, status=0, **how):
    return run_command(*command(*args, **how), status=status)


@contextmanager
def running(*args, prelude="", **streams):
    with subprocess.Popen(command(*args, prelude=prelude), **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def record(name, encoding=Encoding.cs16, stations=(LOW, HIGH), seconds=SECONDS):
    Path(name).write_bytes(transmit(stations, RATE, seconds, encoding))
    return name


def assert_holds(wav, station, seconds=SECONDS):
    audio, rate = read_wav(wav)
    assert (rate, len(audio)) == (48000, round(seconds * 48000))
    assert station.sinad(audio, rate) > CLEAN


def collect(tb, block, sink):
    tb.connect(block, sink)
    watchdog = threading.Timer(TIMEOUT, tb.stop)
    watchdog.start()
    tb.run()
    watchdog.cancel()
    return np.array(sink.data())


# Receiving


@pytest.mark.parametrize("encoding", [Encoding.cu8, Encoding.cs8, Encoding.cs16, Encoding.cf32])
def test_samples_go_up_once_as_stored_and_only_audio_comes_down(encoding):
    name = record(f"band.{encoding.name}", encoding)
    done = run(name, "--rate", "2.4M", "--center", "100e6", "--station", "-300k", "100.7M", "--explain")
    assert_holds("band_99.7M.wav", LOW)
    assert_holds("band_100.7M.wav", HIGH)
    assert f"{Path(name).stat().st_size} bytes up, {2 * 4800 * gr.sizeof_float} bytes down" in done.stdout


@pytest.mark.parametrize(
    ("rate", "audio_rate"),
    {192e3: 48000, 250e3: 50000, 1.024e6: 51200, 2.048e6: 51200, 2.4e6: 48000, 2.56e6: 51200, 3.2e6: 50000,
     10e6: 50000, 19.2e6: 48000, 20e6: 50000}.items(),
)  # fmt: skip
def test_common_sample_rates(rate, audio_rate):
    station = Station(-rate / 4 if rate > 1e6 else 0, (400, 1000))
    Path("band.cf32").write_bytes(transmit([station], rate, 0.05, Encoding.cf32))
    tb = gr.top_block()
    (block,) = fm.connect(tb, stock.namespace, sources.recording(Path("band.cf32"), rate=rate), [station.offset])
    assert fm.Rates.choose(rate).audio == audio_rate
    assert station.sinad(collect(tb, block, blocks.vector_sink_f()), audio_rate) > CLEAN


def test_every_rate_in_range_has_decimations():
    for rate in np.geomspace(fm.MIN_RATE, fm.MAX_RATE, 50):
        rates = fm.Rates.choose(rate)
        assert rates.channel >= min(rate, 240e3)
        assert 40e3 <= rates.audio <= 64e3


def test_european_station_from_a_pipe_cut_short():
    station = Station(0, (400, 3000), preemphasis=50e-6)
    args = command("-", "-f", "cs16", "-r", "2400000", "-t", "0.05", "--deemphasis", "50", "-o", "out.wav")
    subprocess.run(args, input=transmit([station], RATE, SECONDS, Encoding.cs16), timeout=TIMEOUT, check=True)
    assert_holds("out.wav", station, 0.05)


def test_a_format_that_the_host_converts_from_a_pipe_cut_short():
    args = command("-", "-f", "cu16_be", "-r", "2.4M", "-s", "700k", "-t", "0.05", "-o", "out.wav")
    halves = np.frombuffer(transmit([HIGH], RATE, SECONDS, Encoding.cs16), "<i2")
    subprocess.run(args, input=(halves + 32768.0).astype(">u2").tobytes(), timeout=TIMEOUT, check=True)
    assert_holds("out.wav", HIGH, 0.05)


def test_overdeviation_clips_and_a_partial_sample_warns():
    name = record("loud.cs16", stations=[Station(0, (200,), modulation=1.35)])
    with Path(name).open("ab") as file:
        file.write(b"abc")
    assert "partial sample (3 of 4 bytes)" in run(name, "-r", "2.4M").stderr
    audio = read_wav("loud_+0.wav")[0][480:]
    assert (audio.min(), audio.max()) == pytest.approx((-1, 1), abs=1e-4)
    assert np.abs(np.diff(audio)).max() < 0.1


def test_an_empty_stream_fails():
    assert "too few samples" in run(os.devnull, "-f", "cs16", "-r", "2.4M", status=2).stderr


def test_a_fault_is_reported_and_fails():
    fault = "fm_receiver.gocuda.errors = lambda: ['the device is lost']"
    assert "the device is lost" in run(record("band.cs16"), "-r", "2.4M", prelude=fault, status=1).stderr


# Radio and sound card

STAND_INS = """
    import types, gnuradio
    from gnuradio import blocks, gr

    class Radio(gr.hier_block2):
        '''Plays air.cs16 round and round, and takes only the tuning that it was recorded at.'''

        def __init__(self, device, kind, *rest):
            if (device, kind) != ("driver=standin", "sc16"):
                raise RuntimeError("SoapySDR::Device::make() no match")
            gr.hier_block2.__init__(self, "radio", gr.io_signature(0, 0, 0), gr.io_signature(1, 1, 4))
            self.connect(blocks.file_source(4, "air.cs16", True), blocks.throttle(4, 2.4e6), self)

        def set_sample_rate(self, channel, rate): assert rate == 2.4e6
        def set_frequency(self, channel, center): print("tuned to", center)
        def get_sample_rate(self, channel): return 2.4e6
        def get_frequency(self, channel): return 100e6
        def has_gain_mode(self, channel): return True
        def set_gain_mode(self, channel, automatic): print("AGC", automatic)
        def set_gain(self, channel, gain): print("gain", gain)

    def speaker(rate, device, may_block):
        return blocks.wavfile_sink("heard.wav", 1, rate, blocks.FORMAT_WAV, blocks.FORMAT_PCM_16)

    gnuradio.soapy, gnuradio.audio = types.SimpleNamespace(source=Radio), types.SimpleNamespace(sink=speaker)
"""


def test_radio_plays_a_station_from_the_tuning_that_it_really_took():
    record("air.cs16")
    done = run("--radio", "standin", "-s", "100.7M", "-g", "30", "-t", "0.2", "--play", prelude=STAND_INS)
    assert "tuned to 100550000.0\nAGC False\ngain 30.0\n" in done.stdout
    assert_holds("heard.wav", HIGH, 0.2)


def test_progress_shows_and_ctrl_c_leaves_valid_wavs():
    record("air.cs16")
    screen, terminal = pty.openpty()
    args = ("--radio", "standin", "-c", "100M", "-s", "99.7M", "-s", "700k", "-o", "out.wav")
    with running(*args, prelude=STAND_INS, stderr=terminal) as process:
        shown, deadline = b"", time.monotonic() + TIMEOUT
        while not re.search(rb"\r(0\.[2-9]|[1-9]\d*\.\d) s, [\d.]+x real time", shown):
            assert select.select([screen], [], [], max(0, deadline - time.monotonic()))[0], shown
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 0
    os.close(screen)
    os.close(terminal)
    for wav, station in {Path("out_99.7M.wav"): LOW, Path("out_100.7M.wav"): HIGH}.items():
        audio, rate = read_wav(wav)
        assert wav.stat().st_size == 44 + 2 * len(audio) > 0.1 * rate
        assert station.sinad(audio, rate) > CLEAN


@pytest.mark.parametrize("stations", [[100.7e6], [99.5e6, 100.7e6], [99.5e6, 100.1e6, 100.7e6]])
def test_radio_is_tuned_beside_the_stations(stations):
    center = sources.center_for(stations, RATE)
    assert all(150e3 <= abs(station - center) <= RATE / 2 - 150e3 for station in stations)


# Files and mistakes

DATA = bytes(range(240))


def test_no_file_of_a_recording_is_written_over():
    metadata = json.dumps({"global": {"core:datatype": "ci16_le", "core:sample_rate": RATE}})
    Path("a.sigmf-meta").write_text(metadata)
    assert "is the input" in run(record("a.sigmf-data"), "-o", "a.sigmf-meta", status=2).stderr
    assert Path("a.sigmf-meta").read_text() == metadata


def test_makes_the_folder_that_it_is_given():
    run(record("band.cs16"), "-r", "2.4M", "-s", "700k", "-o", "stations/")
    assert_holds("stations/band_+700k.wav", HIGH)


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        ("missing.cu8 -r 2.4M", "missing.cu8: No such file"),
        ("band.bin -r 2.4M", "unknown format; give --format"),
        ("band.cu8", "give --rate"),
        ("band.cu8 -r fast", "'fast' is not a number"),
        ("band.cu8 -r 1e300 -t 1", "the sample rate must be above 0 and at most 1000G"),
        ("band.cu8 -r 48k", "needs a sample rate of 180k"),
        ("band.cu8 -r 2.4M -s 100.7", "write 100.7M"),
        ("band.cu8 -r 2.4M -s 100.7M", "give --center"),
        ("band.cu8 -r 2.4M -c 100M -s 0 104M", "104M is outside the band, 98.8M to 101.2M"),
        ("band.cu8 -r 2.4M -o nowhere/out.wav", "cannot write nowhere/out.wav"),
        ("band.cu8 -r 2.4M -o ./band.cu8", "is the input"),
        ("band.cu8 -r 2.4M -s 0 200k --play", "one station"),
        ("--radio absent -s 100.7M", "cannot open the radio absent"),
    ],
)
@pytest.mark.slow
def test_a_mistake_gets_one_line_and_touches_no_file(args, complaint):
    files = {Path("band.cu8"): DATA, Path("band.bin"): DATA}
    for path, content in files.items():
        path.write_bytes(content)
    (line,) = run(*args.split(), status=2, prelude=STAND_INS).stderr.splitlines()
    assert complaint in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == files


# The demo


def test_demo_reports_device_plan_crossings_and_speed():
    report = run(script="demo", prelude="demo.SECONDS = 1").stdout
    assert report.count(": right") == 4
    assert re.search(r"Device: \S+ \(.+\)\nPlan:\n(.*\n)*? +stage", report)
    assert "4,800,000 bytes up, of a file of 4,800,000; 768,000 down" in report
    assert re.search(r"[\d.]+x the speed of stock", report)


@pytest.mark.slow
def test_demo_fails_on_wrong_audio():
    done = run(script="demo", prelude="demo.SECONDS = 1; demo.fm.LEVEL *= 1.05", status=1)
    assert done.stdout.count(": WRONG") == 4
