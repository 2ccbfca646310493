"""Debian's gr_satellites, unmodified, decodes real recordings with twins for its filters and loops."""

import os
import shutil
import wave
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import command

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif("GOCUDA_RECORDINGS" not in os.environ, reason="GOCUDA_RECORDINGS is not set"),
]

# Debian's gr_satellites looks for these types where GNU Radio 3.9 had them.
CLIENT = """
import runpy, shutil
from gnuradio import blocks, gr
blocks.byte_t, blocks.float_t, blocks.complex_t = gr.types.byte_t, gr.types.float_t, gr.types.complex_t
runpy.run_path(shutil.which("gr_satellites"), run_name="__main__")
"""


def with_silence(recording, copy):
    """The program drops the frames that are on their way when its input ends, with stock's blocks too."""
    with wave.open(str(recording)) as source, wave.open(str(copy), "wb") as longer:
        longer.setparams(source.getparams())
        longer.writeframes(source.readframes(source.getnframes()))
        longer.writeframes(bytes(3 * source.getframerate() * source.getsampwidth()))
    return copy


@pytest.mark.parametrize(
    ("satellite", "recording", "frames", "twins"),
    [
        ("PicSat", "picsat-bpsk9600.wav", 57, "freq_xlating_fir_filter_fcf fll_band_edge_cc symbol_sync_cc"),
        ("US01", "us01-fsk9600.wav", 1, "fir_filter_fff dc_blocker_ff symbol_sync_ff"),
    ],
)
def test_every_frame_is_decoded(satellite, recording, frames, twins, tmp_path):
    program = shutil.which("gr_satellites")
    assert program, "install gr-satellites, as `make test-all` does"
    wav = with_silence(Path(os.environ["GOCUDA_RECORDINGS"], recording), tmp_path / recording)
    arguments = satellite, "--wavfile", wav, "--samp_rate", "48e3", "--hexdump", "--throttle"
    # By default it would send its frames to a public server.
    done = command("run", "--strict", program, *arguments, GR_SATELLITES_SUBMIT_TLM=0, HOME=tmp_path)
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("pdu length =") == frames, done.stdout
    replaced = done.stdout.partition("gocuda: replaced")[2].partition("gocuda:")[0]
    assert [name for name in twins.split() if name not in replaced] == []


def test_no_frame_is_lost_on_a_busy_machine_where_two_decoders_share_a_sink(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # The program saves the satellite's picture where it runs.
    recording = Path(os.environ["GOCUDA_RECORDINGS"], "swiatowid-fsk9600.wav")
    client = tmp_path / "client.py"
    client.write_text(CLIENT)

    def frames(_):
        arguments = client, "Swiatowid", "--wavfile", recording, "--samp_rate", "48e3", "--hexdump"
        return command("run", *arguments, GR_SATELLITES_SUBMIT_TLM=0, HOME=tmp_path).stdout.count("pdu length =")

    with ThreadPoolExecutor(4) as busy:
        # A second packet ends with the recording. Stock's deframer always loses that one behind stock blocks.
        assert set(busy.map(frames, range(12))) <= {141, 2 * 141}
