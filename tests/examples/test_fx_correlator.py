"""The FX correlator example, as a script and from Companion."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

from harness import assert_close, ideal, noise, summing
from harness.process import run

EXAMPLES = Path(__file__).parents[2] / "examples"

BINS, AVERAGE, SUMS = 256, 200, 2


def record(delays):
    """Writes antennas that each have the sky, late by its delay, and as much noise of their own."""
    count = BINS * AVERAGE * SUMS + 77
    antennas = [np.roll(noise(count), delay) + noise(count, seed=10 + k) for k, delay in enumerate(delays)]
    np.column_stack(antennas).tofile("array.cf32")
    return antennas


def assert_visibilities(antennas):
    prototype = np.sinc(np.arange(4 * BINS) / BINS - 2) * np.hanning(4 * BINS)
    spectra = []
    for x in antennas:
        frames = np.lib.stride_tricks.sliding_window_view(np.r_[np.zeros(3 * BINS), x], 4 * BINS)[::BINS]
        spectra.append(np.fft.fftshift(np.fft.fft(frames * prototype)[:, ::4], 1))
    expected = ideal.baselines(spectra, AVERAGE).ravel()
    assert_close(np.fromfile("visibilities.cf32", np.complex64), expected, summing(AVERAGE))


def correlate(*args, **options):
    return run(sys.executable, EXAMPLES / "fx_correlator.py", "array.cf32", "-r1M", f"-n{BINS}", *args, **options)


def test_the_delays_are_found_from_one_upload():
    antennas = record([0, 3, -7])
    done = correlate("-N3", f"-a{AVERAGE}", "-ovisibilities.cf32", "--explain")
    lines = [line.split() for line in done.stdout.splitlines() if " s  " in line]
    assert [line[::2] for line in lines] == [["0.000000", "+3", "-7"], ["0.051200", "+3", "-7"]]
    assert [float(word.strip("()")) for line in lines for word in line[3::2]] == pytest.approx([0.5] * 4, abs=0.02)
    assert f"{Path('array.cf32').stat().st_size} bytes up, {SUMS * 6 * BINS * 8} bytes down" in done.stderr
    assert_visibilities(antennas)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "complaint"),
    [("-N1", "from 2 to 256"), ("-n99999", "at most 65536"), ("-N256 -n512", "at most 510"), ("-a9999", "fewer came")],
)
def test_mistakes(flags, complaint):
    record([0, 1])
    assert complaint in correlate(*flags.split(), status=2).stderr.splitlines()[-1]


@pytest.mark.slow
def test_the_companion_example_writes_the_same(tmp_path):
    antennas = record([0, 5])
    run("grcc", "-o", ".", EXAMPLES / "fx_correlator.grc", env=os.environ | {"HOME": str(tmp_path)})
    run(sys.executable, "fx_correlator_grc.py", f"--bins={BINS}", f"--average={AVERAGE}")
    assert_visibilities(antennas)
