"""Pictures of plans, through Graphviz."""

import gc
import json
import re
import subprocess
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gocuda, gr

from harness import Graph, command, noise, python, slow, until
from harness.fuzzing import mutated_texts

PROGRAM = """
import os, sys
from gnuradio import blocks, filter, gr

os.chdir("/")
top = gr.top_block()
row = blocks.vector_source_c([1] * 1000), filter.fir_filter_ccf(4, [1] * 9), blocks.complex_to_mag()
top.connect(*row, blocks.vector_sink_f())
top.run()
sys.exit(3)
"""


def texts(path):
    return [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]


def read(path):
    """Returns the lines of each node's label, and the arrows between the first lines, as Graphviz sees them."""
    graph = json.loads(subprocess.run(["dot", "-Tdot_json", path], capture_output=True, check=True).stdout)
    labels = [part["label"].split("\\n") for part in graph["objects"]]
    return labels, sorted((labels[edge["tail"]][0], labels[edge["head"]][0]) for edge in graph["edges"])


def named(block, alias):
    block.set_block_alias(alias)
    return block


def two_islands():
    gc.collect()  # An alias is taken for as long as its block lives.
    graph = Graph()
    first = named(gocuda.conjugate_cc(), "mirror"), named(gocuda.fir_filter_ccf(4, [1] * 9), "narrow")
    second = named(gocuda.fir_filter_ccf(2, [1] * 9), "narrower"), named(gocuda.complex_to_mag(), "size")
    between = graph.row(named(graph.feed(noise(8000)), "radio"), *first, *second, named(blocks.copy(4), "between"))
    named(graph.capture(between, named(gocuda.float_to_short(), "round"), dtype=np.int16), "file")
    graph.row(first[1], named(gocuda.null_sink(8), "drain"))
    switch = graph.row(named(gr.basic_block("switch", None, None), "switch"))
    switch.message_port_register_out(pmt.intern("out"))
    graph.top.msg_connect(switch, "out", between, "en")
    return graph


@pytest.mark.parametrize("timed", [False, True])
def test_shows_where_each_byte_goes(tmp_path, timed):
    graph = two_islands()
    gocuda.time_stages(timed)
    try:
        graph.start()
        until(lambda: graph.captures[0].count == 1000)
    finally:
        gocuda.time_stages(False)
    gocuda.draw_plan(tmp_path / "plan.dot", graph.top)
    labels, arrows = read(tmp_path / "plan.dot")
    rows = [
        ["radio", "up", "stage 1", "stage 2", "down", "between", "up", "stage 1", "down", "file"],
        ["stage 1", "drain"],
        ["switch", "between"],
    ]
    assert arrows == sorted(arrow for row in rows for arrow in pairwise(row))
    assert sum(label[0].startswith("island") for label in labels) == 2
    measured = [label for label in labels if re.match("up|stage|down", label[0])]
    assert sorted([*label[:-1], label[-1].partition(" in ")[0]] for label in measured) == [
        ["down", "2 kB"],
        ["down", "4 kB"],
        ["stage 1", "mirror", "narrow", "16 kB"],
        ["stage 1", "round", "2 kB"],
        ["stage 2", "narrower", "size", "4 kB"],
        ["up", "4 kB"],
        ["up", "64 kB"],
    ]
    assert {bool(re.search(r", [\d.]+ .?s$", label[-1])) for label in measured} == {timed}


def test_shows_any_alias_as_it_is(tmp_path):
    aliases, graph = ['a"]; x [label="b', "$(touch c) \\N &lt; <d>\\", "é:\n2"], Graph()
    row = graph.feed(noise(10)), gocuda.conjugate_cc(), blocks.null_sink(8)
    graph.row(*map(named, row, aliases))
    gocuda.draw_plan(tmp_path / "-o $plan.svg", graph.run().top)
    assert set(texts(tmp_path / "-o $plan.svg")) > {alias.replace("\n", " ") for alias in aliases}


@pytest.mark.parametrize("count", [4, slow(100)])
def test_mangled_aliases_leave_the_picture_whole(tmp_path, count):
    aliases = mutated_texts(["fir:0 -> b", "a + b, c"], 3 * count, ["->", ":1", "&#0;", "\\l", "}", "\r", "📻"])
    # An alias is UTF-8 without a NUL, and no two are alike. With ":0->" in one, GNU Radio's list of edges is ambiguous.
    impossible = r"[\0\udc80-\udcff]|(?<=\d)->"
    for number in range(count):
        graph, row = Graph(), (blocks.vector_source_c([1]), gocuda.conjugate_cc(), blocks.null_sink(8))
        names = (f"{number}.{place} {re.sub(impossible, ' ', next(aliases))}" for place in range(3))
        graph.row(*map(named, row, names))
        gocuda.draw_plan(tmp_path / "plan.dot", graph.run().top)
        assert len(read(tmp_path / "plan.dot")[1]) == 4, [block.alias() for block in row]


def test_without_a_top_block_shows_the_islands_alone(tmp_path):
    python(f"""
        top, row = gr.top_block(), (blocks.vector_source_c([1]), gocuda.conjugate_cc(), blocks.null_sink(8))
        top.connect(*row)
        top.run()
        gocuda.draw_plan({str(tmp_path / "plan.dot")!r})
    """)
    assert read(tmp_path / "plan.dot")[1] == [("stage 1", "down"), ("up", "stage 1")]


def test_run_draws_the_plan_however_the_program_ends(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "program.py").write_text(PROGRAM)
    done = command("run", "--explain", "plan.svg", "program.py")
    assert done.returncode == 3, done.stdout
    shown = "\n".join(texts(tmp_path / "plan.svg"))
    assert re.search(r"\nfir_filter_ccf\d+\ncomplex_to_mag\d+\n1 kB in \d+ batch(es)?, [\d.]+ .?s", shown)
    assert "vector_sink" in shown


def test_run_says_before_it_starts_that_graphviz_is_missing(tmp_path):
    (tmp_path / "program.py").write_text("print('ran')")
    done = command("run", "--explain", tmp_path / "plan.png", tmp_path / "program.py", PATH=tmp_path)
    assert (done.returncode, "ran\n" in done.stdout) == (2, False)
    assert "needs Graphviz's dot: install graphviz, or ask for a .dot file" in done.stdout


def test_a_dot_file_needs_no_graphviz(tmp_path, monkeypatch):
    graph = Graph()
    graph.capture(graph.feed(noise(10)), gocuda.conjugate_cc())
    graph.run()
    monkeypatch.setenv("PATH", str(tmp_path))
    gocuda.draw_plan(tmp_path / "plan.dot", graph.top)
    assert "80 B in 1 copy" in (tmp_path / "plan.dot").read_text()


def test_refuses(tmp_path):
    with pytest.raises(ValueError, match=r"must end in \.svg, \.png, \.pdf, \.dot, got 'plan.txt'"):
        gocuda.draw_plan("plan.txt")
    with pytest.raises(ValueError, match="needs a folder that exists"):
        gocuda.draw_plan(tmp_path / "no" / "plan.dot")
    with pytest.raises(ValueError, match=r"only after start\(\), and until stop"):
        gocuda.draw_plan(tmp_path / "plan.dot", gr.top_block())
    with pytest.raises(TypeError, match=r"top_block must be a gr\.top_block, got 3"):
        gocuda.draw_plan(tmp_path / "plan.dot", 3)
