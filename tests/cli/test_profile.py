"""gocuda profile, and what auto and the filters make of it. A second CPU device stands in for the GPU."""

import json

import pytest
from gnuradio import gocuda

from harness import command, python

RUN = """
def run(*row):
    top, sink = gr.top_block(), blocks.vector_sink_c()
    top.connect(blocks.vector_source_c([1, 1j]), *row, sink)
    top.run()
    assert [round(abs(x.real), 3) + 1j * round(x.imag, 3) for x in sink.data()] == [1, -1j]
    print(gocuda.explain(*row))
"""


def printed(script, folder, debug="pretend"):
    return python(RUN + script, XDG_CONFIG_HOME=folder, GOCUDA_DEVICE="auto", GOCUDA_DEBUG=debug)


def store(folder, text):
    (folder / "gocuda").mkdir(exist_ok=True)
    (folder / "gocuda/profile.json").write_text(text)


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("config")
    done = command("profile", XDG_CONFIG_HOME=folder)
    assert done.returncode == 0, done.stdout
    assert done.stdout.endswith(f"stored in {folder}/gocuda/profile.json\n")
    return (folder / "gocuda/profile.json").read_text()


def test_measures_the_cpu_and_the_device_in_use(measured):
    profile = json.loads(measured)
    assert profile["version"] == 1
    assert profile["devices"][gocuda.stats()["device"]]["model"] == gocuda.device_name()
    assert set(profile["devices"]["cpu"]) == {
        "model",
        "trip_seconds",
        "copy_bytes_per_second",
        "step_bytes_per_second",
        "fir_transform_cost",
    }


def test_a_lone_cheap_block_stays_on_the_cpu_under_auto_alone(tmp_path):
    script = """
run(gocuda.conjugate_cc())
run(gocuda.conjugate_cc(device="cpu:1"))
run(gocuda.conjugate_cc(), gocuda.fir_filter_ccf(1, [1] + 99 * [0]))
"""
    lone, named, filtered = printed(script, tmp_path).split("island")[1:]
    assert " on cpu (" in lone
    assert "placed   on the CPU, because it is cheap and between stock blocks: by the defaults" in lone
    assert " on cpu:1 (" in named
    assert " on cpu:1 (" in filtered


@pytest.mark.parametrize(
    ("cost", "trip", "way", "device"), [(1, 1e-9, "overlap", "cpu:1"), (10**6, 1, "planar", "cpu")]
)
def test_the_profile_chooses_the_device_and_the_filters_way(measured, tmp_path, cost, trip, way, device):
    profile = json.loads(measured)
    profile["devices"]["cpu"]["fir_transform_cost"] = cost
    profile["devices"]["cpu:1"] = profile["devices"]["cpu"] | {"trip_seconds": trip}
    store(tmp_path, json.dumps(profile))
    script = "run(gocuda.conjugate_cc())\nrun(gocuda.conjugate_cc(), gocuda.fir_filter_ccf(1, [1] + 99 * [0]))"
    text = printed(script, tmp_path, "pretend,source")
    assert f"island 1 on {device} (" in text
    assert f"fir_{way}.cu" in text
    assert "gocuda profile" not in text


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ('"version": 1', '"version": 2', "version is 2"),
        ('"model": "', '"model": "x', "made where"),
        ("}", "", "damaged"),
    ],
)
def test_a_stale_foreign_or_corrupt_file_gives_one_warning_and_the_defaults(measured, tmp_path, old, new, why):
    store(tmp_path, measured.replace(old, new))
    text = printed(2 * "run(gocuda.conjugate_cc())\n", tmp_path)
    (warning,) = (line for line in text.splitlines() if "profile.json" in line)
    assert why in warning
    assert text.count("by the defaults") == 2


@pytest.mark.slow
def test_says_so_if_it_cannot_store_the_profile(tmp_path):
    (tmp_path / "gocuda").write_text("a file, where the folder belongs")
    done = command("profile", XDG_CONFIG_HOME=tmp_path)
    assert done.returncode == 1
    assert f"cannot write {tmp_path}/gocuda/profile.json" in done.stdout
