"""Nothing takes the process down: a bad argument raises, and a fault ends the flowgraph and can be read."""

import gc
import math
import os
import random
import sys
import time
from pathlib import Path

import numpy as np
import pmt
import pytest
from gnuradio import analog, blocks, gocuda, gr

from harness import Graph, assert_close, message, noise, python, slow, through, until
from harness.changes import await_messages
from harness.process import run

X = noise(20_011)


@pytest.mark.parametrize(
    ("name", "arguments", "complaint"),
    [
        ("fir_filter_ccf", (0, [1]), "decimation must be at least 1, got 0"),
        ("fir_filter_ccf", (1.5, [1]), "decimation must be a whole number, got 1.5"),
        ("fir_filter_ccf", (1, [1, 1j]), r"taps\[1\] must be real"),
        ("fir_filter_ccf", (1, 0.5), "taps must be a list"),
        ("fir_filter_ccf", (10**30, [1]), "decimation must be at most"),
        ("multiply_const_ff", ([1, 2],), "k must be one number"),
        ("add_const_bb", (256,), "k must be at most 255, got 256"),
        ("integrate_ff", (-1,), "decim must be at least 1, got -1"),
        ("integrate_ff", (math.nan,), "decim must be finite"),
        ("stream_to_vector", (1 << 20, 1 << 20), "an item must be at most"),
    ],
)
def test_a_bad_value_is_named(name, arguments, complaint):
    with pytest.raises(ValueError, match=rf"^gocuda\.{name}: {complaint}"):
        getattr(gocuda, name)(*arguments)


@pytest.mark.parametrize("taps", [None, "123", [1, None], [[1], [2]], [[1], [2, 3]], {1: 2}, object()])
def test_what_is_no_list_of_numbers_is_a_type_error(taps):
    with pytest.raises(TypeError, match=r"^gocuda\.fir_filter_ccf: taps "):
        gocuda.fir_filter_ccf(1, taps)


@pytest.mark.parametrize("taps", [(1, 2), range(1, 3), np.float32([1, 2]), np.int16([1, 0, 2])[::2]])
def test_any_sequence_of_numbers_will_do(taps):
    assert gocuda.fir_filter_ccf(np.int64(1), taps).taps() == [1, 2]


def test_a_refused_setter_leaves_a_running_twin_as_it_was():
    graph, gain = Graph(), gocuda.multiply_const_vcc([2j])
    out = graph.capture(graph.feed(X, gate=1000), gain)
    graph.start()
    until(lambda: out.count == 1000)
    with pytest.raises(ValueError, match=r"^gocuda\.multiply_const_vcc: the length of k must stay 1, got 2"):
        gain.set_k([1, 2])
    with pytest.raises(TypeError, match=r"^gocuda\.multiply_const_vcc: k "):
        gain.set_k("loud")
    graph.finish()
    assert gain.k() == [2j]
    assert_close(out.samples, 2j * X)


def test_a_malformed_message_is_dropped():
    graph, rotator = Graph(), gocuda.rotator_cc(0)
    out = graph.capture(graph.feed(X, gate=1000), rotator)
    graph.start()
    until(lambda: out.count == 1000)
    wrong = {}, {"inc": "fast"}, {"inc": math.inf}, {"inc": 1.0, "offset": -1}, {"other": 1.0}, (1, 2)
    for content in *wrong, pmt.PMT_T, pmt.intern("inc"), pmt.make_u8vector(3, 0), pmt.list2(pmt.PMT_T, pmt.PMT_F):
        message("cmd", content)(rotator)
    await_messages(rotator)
    graph.finish()
    assert_close(out.samples, X)


def random_pmt(rng, depth=3):
    parts = [random_pmt(rng, depth - 1) for _ in range(rng.randrange(3) if depth else 0)]
    leaves = [pmt.PMT_NIL, pmt.PMT_T, pmt.from_uint64(2**64 - 1), pmt.make_s64vector(2, 1), pmt.make_f32vector(0, 0)]
    leaves += map(pmt.to_pmt, [-1, 2, math.nan, 1e300, 1j, "inc", "offset", "", np.ones(1, np.float32)])
    leaf = rng.choice(leaves)
    entry = pmt.cons(rng.choice([leaf, pmt.intern("inc")]), parts[0] if parts else leaf)
    containers = entry, pmt.dcons(entry, pmt.PMT_NIL), pmt.make_tuple(*parts), pmt.make_vector(len(parts), entry)
    return rng.choice([leaf, leaf, pmt.cons(leaf, entry), *containers])


@pytest.mark.parametrize("count", [100, slow(3000)])
def test_mangled_messages_and_tags_cost_no_item(count):
    rng, graph, sink = random.Random(1), Graph(), blocks.vector_sink_c()
    tags = [gr.python_to_tag([at, pmt.intern("k"), random_pmt(rng), pmt.PMT_F]) for at in range(count)]
    rotator, matrix = gocuda.rotator_cc(0), gocuda.multiply_matrix_cc([[1, 1]])
    graph.row(blocks.vector_source_c(X, tags=tags), gocuda.multiply_by_tag_value_cc("k"), rotator, matrix, sink)
    graph.row(graph.feed(X, gate=1000), (matrix, 1))
    graph.start()
    for _ in range(count):
        for block, port in (rotator, "cmd"), (matrix, "set_A"):
            message(port, random_pmt(rng))(block)
    graph.finish()
    assert len(sink.data()) == len(X)


@pytest.mark.parametrize(
    ("device", "error"), [("abacus", ValueError), ("cuda:x", ValueError), ("cuda:99", RuntimeError)]
)
def test_an_unknown_or_absent_device_raises(device, error):
    with pytest.raises(error, match=rf"^gocuda\.conjugate_cc: .*{device}"):
        gocuda.conjugate_cc(device=device)


def test_a_twin_with_an_input_missing_is_refused_and_can_be_used_later():
    graph, twin = Graph(), gocuda.conjugate_cc()
    graph.capture(twin)
    with pytest.raises(RuntimeError, match="insufficient connected input ports"):
        graph.start()
    assert_close(through(X, twin), X.conj())


def test_twins_run_on_when_python_has_let_go_of_them():
    graph = Graph()
    out = graph.capture(graph.feed(X), gocuda.conjugate_cc(), gocuda.multiply_const_cc(2j))
    del graph.blocks[1:-1]
    gc.collect()
    graph.run()
    assert_close(out.samples, 2j * X.conj())


@pytest.mark.parametrize("origin", [analog, gocuda], ids=["stock source", "twin source"])
def test_stop_while_a_sink_is_stalled(origin):
    graph = Graph()
    row = origin.sig_source_c(1, analog.GR_COS_WAVE, 0.1, 1), gocuda.conjugate_cc(), gocuda.conjugate_cc()
    graph.capture(*row, stalled=True)
    graph.start()
    until(lambda: row[-1].nitems_written(0) > 0)
    time.sleep(0.05)
    asked = time.monotonic()
    graph.stop()
    assert time.monotonic() - asked < 2


def test_stop_straight_after_start():
    graph = Graph()
    out = graph.capture(graph.feed(X, gate=0), gocuda.conjugate_cc(), gocuda.multiply_const_cc(2j))
    for _ in range(20):
        graph.start().stop()
    graph.start().finish()
    assert_close(out.samples, 2j * X.conj())


ENDLESS = """
import os, signal, threading, time
top, last = gr.top_block(), gocuda.conjugate_cc()
top.connect(blocks.null_source(8), gocuda.multiply_const_cc(2j), last, blocks.null_sink(8))
top.start()
while last.nitems_written(0) < 100_000:
    time.sleep(0.001)
"""


def test_ctrl_c_ends_a_wait():
    script = """
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
top.wait()
print("ended with", gocuda.errors())
"""
    assert "ended with []" in python(ENDLESS + script)


def test_exit_while_running():
    assert python(ENDLESS + "print('leaving')").endswith("leaving\n")


def test_a_forked_child_raises_and_its_parent_runs_on():
    script = """
if os.fork() == 0:
    signal.alarm(20)
    for attempt in gocuda.conjugate_cc, lambda: gain.set_k(1):
        try:
            attempt()
        except RuntimeError as error:
            print("child:", error, flush=True)
    os._exit(0)
assert os.wait()[1] == 0
seen = last.nitems_written(0)
while last.nitems_written(0) == seen:
    time.sleep(0.001)
top.stop()
top.wait()
"""
    printed = python("gain = gocuda.multiply_const_cc(2)" + ENDLESS + script)
    assert ["fork" in line for line in printed.splitlines() if line.startswith("child:")] == [True, True]


def test_a_missing_compiler_ends_the_flowgraph_with_an_error(tmp_path):
    script = """
        top, sink = gr.top_block(), blocks.vector_sink_c()
        top.connect(blocks.null_source(8), gocuda.multiply_const_cc(2j), gocuda.conjugate_cc(), sink)
        top.run()
        print("items:", len(sink.data()))
        print("errors:", gocuda.errors())
    """
    printed = python(script, GOCUDA_DEVICE="cpu", GOCUDA_CC=tmp_path / "no-such-compiler", XDG_CACHE_HOME=tmp_path)
    logged, _, errors = printed.partition("errors:")
    assert "items: 0" in logged
    assert "no-such-compiler" in logged
    assert "no-such-compiler" in errors


FAULT = """
import sys
from gnuradio import blocks, gocuda, gr

def fail():
    def work(inputs, outputs):
        raise RuntimeError("a fault")

    top, block = gr.top_block(), gocuda.array_block([float], [float], work, device="cpu")
    top.connect(blocks.vector_source_f([1] * 1000), block, blocks.null_sink(4))
    top.run()
"""


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("fail()", 1),
        ("fail(); sys.exit(0)", 1),
        ("fail(); sys.exit(7)", 7),
        ("fail(); gocuda.errors()", 0),
        ("fail(); gocuda.errors(); fail()", 1),
        (
            "import multiprocessing as m; p = m.get_context('fork').Process(target=fail); p.start(); p.join();"
            "sys.exit(p.exitcode)",
            1,
        ),
    ],
)
def test_a_fault_that_the_program_has_not_seen_is_no_success(ending, status):
    done = run(sys.executable, "-c", f"{FAULT}\nprint('flushed')\n{ending}", status=status)
    assert "flushed" in done.stdout


def test_a_flowgraph_that_is_built_before_a_fork_raises_in_the_child():
    script = """
        import multiprocessing
        top, sink = gr.top_block(), blocks.vector_sink_f()
        top.connect(blocks.vector_source_f([-1] * 1000), gocuda.abs_ff(), sink)
        child = multiprocessing.get_context("fork").Process(target=top.run)
        child.start()
        child.join()
        top.run()
        print("status", child.exitcode, "sum", sum(sink.data()))
    """
    printed = python(script)
    assert "RuntimeError: gocuda cannot run in a child" in printed
    assert "status 1 sum 1000" in printed


def test_our_log_lines_stay_off_standard_output():
    script = "from gnuradio import blocks, gocuda; gocuda.enable(); blocks.abs_ff(); blocks.delay(1, 1 << 29)"
    settings = {"GR_CONF_LOG_LOG_FILE": "stdout", "GR_CONF_LOG_LOG_LEVEL": "info", "GOCUDA_DEVICE": "auto"}
    done = run(sys.executable, "-c", script, env=os.environ | settings)
    assert done.stdout == ""
    assert "using" in done.stderr
    assert "stays stock" in done.stderr


BAD_MESSAGE = """
source, sink = gocuda.sig_source_c(8, analog.GR_COS_WAVE, 1, 1), blocks.null_sink(8)
graph.row(source, blocks.head(8, 100_000), sink)
broken = pmt.to_pmt({"freq": 2})
pmt.set_cdr(broken, pmt.list1(pmt.from_long(3)))
source._post(pmt.intern("cmd"), broken)
"""
WIDE_BRANCH = """
feed, join = graph.feed(np.zeros(9, np.float32)), blocks.burst_tagger(1 << 18)
graph.row(feed, gocuda.peak_detector_fb(), blocks.char_to_short(), (join, 1))
graph.row(feed, blocks.repeat(4, 1 << 16), blocks.stream_to_vector(4, 1 << 16), join, blocks.null_sink(1 << 18))
"""


@pytest.mark.parametrize(
    ("build", "warning"),
    [(BAD_MESSAGE, "cannot follow a message on port cmd"), (WIDE_BRANCH, "holds back 1024 items at most")],
    ids=["message", "room"],
)
def test_a_running_twins_warnings_stay_off_standard_output(build, warning):
    imports = "import numpy as np, pmt; from gnuradio import analog, blocks, gocuda; from harness import Graph"
    script = f"{imports}; graph = Graph(){build}graph.run()"
    settings = {"GR_CONF_LOG_LOG_FILE": "stdout", "GR_CONF_LOG_LOG_LEVEL": "info"}
    done = run(sys.executable, "-c", script, env=os.environ | settings, cwd=Path(__file__).parents[1])
    assert "gocuda" not in done.stdout
    assert done.stderr.count(warning) == 1
