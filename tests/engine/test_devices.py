"""One install runs everywhere: how a device is chosen."""

import os
import re

import pytest
from gnuradio import gocuda

from harness import noise, python, slow, through
from harness.fuzzing import fuzz, mutated_texts

RUN = """
top, sink = gr.top_block(), blocks.vector_sink_c()
top.connect(blocks.vector_source_c([1, 1j]), gocuda.multiply_const_cc(2), gocuda.conjugate_cc(), sink)
top.run()
assert (sink.data(), gocuda.errors()) == ([2, -2j], [])
"""


def test_the_suite_runs_on_the_device_that_was_asked_for():
    asked = os.environ.get("GOCUDA_DEVICE", "auto")
    through(noise(10), gocuda.conjugate_cc())
    assert re.match("cpu|cuda|opencl" if asked == "auto" else asked, gocuda.stats()["device"])


def test_import_loads_neither_go_nor_the_driver_and_auto_logs_once():
    script = """
import re
def loaded():
    return set(re.findall(r"[^/]*(?:gocuda[^/]*|libcuda|libnvrtc)\\.so.*", open("/proc/self/maps").read()))
gocuda.fir_filter_ccf.__doc__
assert not loaded(), loaded()
gocuda.conjugate_cc()
assert loaded()
"""
    printed = python(script + RUN + RUN + "print('took', gocuda.stats()['device'])", GOCUDA_DEVICE="auto")
    kind = re.search(r"^took ([a-z]+)", printed, re.MULTILINE)[1]
    logged = [line for line in printed.splitlines() if not line.startswith("took") and "gocuda" in line]
    assert len(logged) == 1, printed
    assert kind in logged[0].lower().replace("gocuda", "")


def test_a_device_named_in_the_environment_is_opened_or_raises():
    script = """
        try:
            gocuda.conjugate_cc()
        except RuntimeError as error:
            print("raised:", error)
        gocuda.conjugate_cc(device="cpu")
    """
    assert re.search("raised: .*cuda:99", python(script, GOCUDA_DEVICE="cuda:99"))


def test_gnu_radios_configuration_names_the_device(monkeypatch):
    monkeypatch.delenv("GOCUDA_DEVICE", raising=False)
    assert " on cpu:1" in python(RUN + "print(gocuda.explain())", GR_CONF_GOCUDA_DEVICE="cpu:1")


@pytest.mark.parametrize("count", [200, slow(5000)])
def test_a_mangled_name_is_taken_whole_or_refused(count):
    def make(name):
        gocuda.conjugate_cc(device=name)
        assert re.fullmatch(r"(cpu(:[\d.]+)?)?", name)

    fuzz(make, mutated_texts(["cpu:1.2", "cpu"], count), ValueError, r"gocuda\.conjugate_cc: device must be .*\Z")
