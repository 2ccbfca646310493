"""The whole programs of `gocuda bench`: their runs, their report, and the rules that hold their results to stock's."""

import json
import math
import pkgutil
import re
import sys
from xml.etree import ElementTree

import pytest
from gnuradio import gocuda
from gnuradio.gocuda.cli import bench
from gnuradio.gocuda.cli.bench import programs, rules, whole

from harness import process


def run(*args, status=0):
    return process.run(sys.executable, "-m", "gnuradio.gocuda", "bench", *args, status=status)


def test_every_program_has_rules():
    assert {module.name for module in pkgutil.iter_modules(programs.__path__) if module.name[0] != "_"} == {
        *rules.RULES
    }


def test_json_holds_the_times_and_the_results():
    report = json.loads(run("burst_pdus", "--scale=0.02", "--json").stdout)
    assert not report["workloads"]
    (result,) = report["programs"]["results"].values()
    for name in "stock", "gocuda", "cold", "short_stock", "short_gocuda":
        assert result[name]["median"] > 0 and result[name]["cpu"] > 0
    assert result["speedup"] == result["stock"]["median"] / result["gocuda"]["median"]
    assert result["stats"]["launches"] > 0 and result["stats"]["compiles"] == 0
    assert result["gocuda_figures"]["packets"] == 16 * 20
    assert result["differences"] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", rules.RULES)
def test_program_agrees_with_stock(name, tmp_path, many_buffers):
    stock, ours = (whole.run(name, side, whole.SHORT, str(tmp_path), 200) for side in ("stock", "gocuda"))
    assert stock.figures.keys() == rules.RULES[name].keys()
    assert rules.differences(name, ours.figures, stock.figures) == []
    assert ours.stats["launches"] > 0


@pytest.mark.slow
def test_the_chart_has_programs_and_workloads(tmp_path):
    run("burst_pdus", "chain", "--scale=0.03", "--seconds=0.1", f"--chart={tmp_path}/chart.svg")
    assert {"burst_pdus", "chain"} <= {element.text for element in ElementTree.parse(tmp_path / "chart.svg").iter()}


@pytest.fixture
def pretend(monkeypatch):
    """Benchmarks two programs whose processes are pretended. Stock takes 8 s, and the twins what `seconds` gives."""

    def benchmark(seconds, figures=lambda scale: {}, **options):
        def run(name, side, scale, cache, limit):
            found = dict.fromkeys(rules.RULES[name], 1)
            if side == "stock":
                return whole.Run(8, 30, found, {})
            return whole.Run(seconds(name), 3, found | figures(scale), {"launches": 77})

        monkeypatch.setattr(whole, "run", run)
        return bench.benchmark(gocuda, ["burst_pdus", "passive_radar"], 1, options=whole.Options(**options))

    return benchmark


def test_table(pretend):
    # Each round is a cold run, a short one and a whole one.
    burst = iter([9, 0.5, 1, 7, 0.5, 2, 5, 0.5, 6])
    report = pretend(lambda name: next(burst) if name == "burst_pdus" else 0.5, repeats=3)
    *_, row, _, summary = report.table().splitlines()
    assert report.ok
    assert re.sub(" +", " ", row) == "burst_pdus 8.00 ± 0% 30.0 2.00 ±125% 3.00 4.00x 77 8.00 0.500 7.00 as stock"
    assert summary == "Geometric mean of 2: 8.00x. Worst: burst_pdus, 4.00x"


@pytest.mark.parametrize("wrong_at", [1, whole.SHORT])
def test_a_wrong_result_fails_the_run(pretend, wrong_at):
    report = pretend(lambda name: 1, lambda scale: {"crc32": 2} if scale == wrong_at else {})
    assert not report.ok
    assert "burst_pdus DIFFERS: crc32 2, where stock has 1" in report.table()


def test_the_limit_ends_a_process_and_fails_the_run():
    report = bench.benchmark(gocuda, ["fec_ber"], 1, options=whole.Options(limit=0.01))
    assert not report.ok
    assert "fec_ber FAILED: on gocuda, at scale 0.02, it did not end within the --limit of 0.01 s" in report.table()


@pytest.mark.slow
def test_a_fault_fails_the_run(monkeypatch):
    monkeypatch.setenv("GOCUDA_DEVICE", "cpu")
    monkeypatch.setenv("GOCUDA_CC", "no-such-compiler")
    assert re.search("burst_pdus FAILED: .*no-such-compiler", run("burst_pdus", status=1).stdout, re.DOTALL)


@pytest.mark.parametrize(
    ("program", "figure", "stock", "good", "bad"),
    [
        ("burst_pdus", "packets", 320, 320, 319),
        ("nbfm_scanner", "channels", [3, 17], [3, 17], [3]),
        ("nbfm_scanner", "samples", [3800, 3800], [3800, 3808], [3800, 3809]),
        ("passive_radar", "powers", [1e9, 1], [1.00001e9, 1], [1e9, 1.001]),
        ("trunk_c4fm", "scatter", [0.05], [0.0501], [math.nan]),
        ("fec_ber", "ber", [[0.04, 0.001], [0, 0]], [[0.043, 0.001], [1e-4, 1e-4]], [[0.05, 0.001], [0, 0]]),
        ("ofdm_link", "lost", 25, 1, 26),
    ],
)
def test_rules(program, figure, stock, good, bad):
    assert [len(rules.differences(program, {figure: got}, {figure: stock})) for got in (good, bad)] == [0, 1]


@pytest.mark.parametrize("option", [{"scale": math.nan}, {"repeats": 0}, {"limit": 0}])
def test_a_bad_option_is_named(option):
    with pytest.raises(ValueError, match=f"--{min(option)} must be"):
        whole.Options(**option)
