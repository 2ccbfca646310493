"""The Qt sink, in a flowgraph from grcc, on a virtual screen."""

import os
import subprocess
import sys

import numpy as np
import pytest
import yaml

from harness import python

RATE, SAMPLES, BURST_AT, BURST_LENGTH, BURST_HERTZ = 2e6, 1_000_000, 700_000, 400, 500e3

# Runs the flowgraph to its end. Saves the window, and the pixels of each sink.
SHOW = """
import runpy
import numpy as np
from PyQt5 import Qt

def pixels(widget):
    image = widget.grab().toImage().convertToFormat(Qt.QImage.Format_RGBX8888)
    return np.frombuffer(image.bits().asstring(image.byteCount()), np.uint8).reshape(image.height(), -1, 4)[..., :3]

app = Qt.QApplication([])
top = runpy.run_path("made.py")["made"]()
top.resize(900, 900)
top.show()
top.set_floor(-100)
top.run()
for _ in range(3):
    app.processEvents()
top.grab().save("window.png")
shown = top.ours.pictures()._asdict()
np.savez("seen.npz", ours=pixels(top._ours_win), stock=pixels(top._stock_win), **shown)
"""


@pytest.mark.slow
def test_shows_a_burst_that_the_stock_frequency_sink_misses(tmp_path):
    rng = np.random.default_rng(1)
    x = 1e-3 * (rng.normal(size=SAMPLES) + 1j * rng.normal(size=SAMPLES))
    x += 0.1 * np.exp(-2j * np.pi * BURST_HERTZ / RATE * np.arange(SAMPLES))
    burst = np.hanning(BURST_LENGTH) * np.exp(2j * np.pi * BURST_HERTZ / RATE * np.arange(BURST_LENGTH))
    x[BURST_AT : BURST_AT + BURST_LENGTH] += 0.5 * burst
    np.complex64(x).tofile(tmp_path / "band.cf32")
    # Stock takes a spectrum by the clock. A long period keeps it from meeting the burst by chance.
    stock = {"bw": str(RATE), "update_time": "10", "ymin": "-100", "ymax": "0", "color1": '"red"', "legend": "False"}
    members = {
        "floor": ("variable", {"value": "-120"}),
        "band": ("blocks_file_source", {"file": "band.cf32", "repeat": "False"}),
        "stock": ("qtgui_freq_sink_x", stock | {"gui_hint": "0, 0"}),
        "ours": ("gocuda_persistence_sink", {"samp_rate": str(RATE), "min_db": "floor", "gui_hint": "1, 0"}),
    }
    graph = {
        "options": {"parameters": {"id": "made", "generate_options": "qt_gui"}, "states": {"state": "enabled"}},
        "blocks": [
            {"name": name, "id": key, "parameters": parameters, "states": {"state": "enabled"}}
            for name, (key, parameters) in members.items()
        ],
        "connections": [["band", "0", sink, "0"] for sink in ("stock", "ours")],
        "metadata": {"file_format": 1},
    }
    (tmp_path / "made.grc").write_text(yaml.safe_dump(graph))
    environment = os.environ | {"HOME": str(tmp_path), "QT_QPA_PLATFORM": "xcb"}
    for command in ["grcc", "-o", ".", "made.grc"], ["xvfb-run", "-a", sys.executable, "-c", SHOW]:
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=120)
    seen = np.load(tmp_path / "seen.npz")

    # The burst's share of a Blackman-Harris window, less what the nearest of the overlapped spectra may lose.
    assert -3 < seen["peaks"][768] - 20 * np.log10(0.5 * abs(burst).sum() / (0.35875 * 1024)) < 0
    assert (seen["waterfall"][:, 768] > -40).sum() == 1
    assert 0 < seen["histogram"][140:, 768].sum() < 0.01
    ours, stock = seen["ours"].astype(int), seen["stock"].astype(int)
    trace = (stock[..., 0] > 200) & (stock[..., 1] < 60)
    peak_hold, histogram = ours.min(2) == 255, np.ptp(ours, axis=2) > 60
    assert halves(trace[: len(trace) // 2]) == [True, False]
    assert halves(peak_hold[: len(ours) // 4]) == [True, True]
    assert halves(histogram[: len(ours) // 4])[1]


def halves(marks):
    """Says whether there is a mark on the side of the steady tone, and on that of the burst."""
    return [half.any() for half in np.array_split(marks, 2, axis=1)]


def test_needs_an_application():
    assert "needs a QApplication" in python("""
        from gnuradio.gocuda.display import persistence_sink
        try:
            persistence_sink(1e6)
        except RuntimeError as error:
            print(error)
    """)


def test_no_label_ends_the_process():
    script = """
        from PyQt5.QtWidgets import QApplication
        from gnuradio.gocuda.display import persistence_sink
        app = QApplication([])
        sink = persistence_sink(1e6, center_freq=1e30, name=7)
        sink.qwidget().grab()
        try:
            sink.set_center_freq(float("nan"))
        except ValueError as error:
            print(error)
        sink.qwidget().grab()
    """
    assert "persistence_sink: center_freq must be finite, got nan" in python(script, QT_QPA_PLATFORM="offscreen")
