"""No running stream waits for a compiler, and nothing that the process does to its children upsets one."""

import os
import signal

import numpy as np
import pytest
from gnuradio import analog, blocks, gocuda

from harness import Graph, Plan, assert_close, noise, python, through


@pytest.fixture
def gated_compiler(tmp_path):
    """Returns settings that give the CPU back end a cold cache, and a compiler that waits while GATE exists."""
    gate, script = tmp_path / "gate", tmp_path / "cc"
    script.write_text(
        '#!/bin/sh\ngate=$(dirname "$0")/gate\n'
        'while [ -e "$gate" ] && [ "$1" != --version ]; do echo >>"$gate.waiting"; sleep 0.02; done\nexec cc "$@"\n'
    )
    script.chmod(0o755)
    return {"GOCUDA_CC": script, "GOCUDA_DEVICE": "cpu", "XDG_CACHE_HOME": tmp_path, "GATE": gate}


# A throttled source, whose every sample must come out while the compiler is held up.
THROTTLED = """
import os, pathlib, signal, threading, time
import numpy as np

gate = pathlib.Path(os.environ["GATE"])

def until(condition):
    while not condition():
        time.sleep(0.001)

def flows(sink, items=100_000):
    until(lambda goal=sink.nitems_read(0) + items: sink.nitems_read(0) > goal)

def compiling():
    until(gate.with_suffix(".waiting").exists)

top, radio = gr.top_block(), blocks.throttle(4, 2e6)
top.connect(blocks.null_source(4), blocks.add_const_ff(1), radio)
lowpass, probe, other = gocuda.fir_filter_fff(1, [0.25] * 4), blocks.probe_signal_f(), blocks.null_sink(4)
"""
TWO_BRANCHES = """
top.connect(radio, lowpass, probe)
top.connect(radio, gocuda.abs_ff(), other)
"""


@pytest.mark.parametrize("flags", ["", "wide"])
def test_all_is_compiled_before_the_first_sample(gated_compiler, flags):
    script = """
top.connect(radio, gocuda.agc2_ff(), blocks.abs_ff(), lowpass, probe)
for _ in range(16):
    top.connect(radio, gocuda.fir_filter_fff(50, [1] * 50), blocks.null_sink(4))
top.start()
compiled = gocuda.stats()["compiles"]
gate.touch()
flows(probe, 500_000)
print("later compiles:", gocuda.stats()["compiles"] - compiled, "of", compiled > 2)
"""
    assert "later compiles: 0 of True" in python(THROTTLED + script, **gated_compiler, GOCUDA_DEBUG=flags)


def test_streams_flow_and_stop_while_a_setter_waits_for_its_kernel(gated_compiler):
    script = """
top.start()
gate.touch()
setter = threading.Thread(target=lowpass.set_taps, args=([0.001] * 2000,))
setter.start()
compiling()
flows(probe), flows(other)
print("old taps:", probe.level())
top.stop(), top.wait()
gate.unlink()
setter.join()
top.start()
until(lambda: abs(probe.level() - 2) < 1e-4)
"""
    assert "old taps: 1.0" in python(THROTTLED + TWO_BRANCHES + script, **gated_compiler)


def test_a_stream_flows_while_its_stage_is_cut_anew(gated_compiler):
    script = """
switch = gocuda.copy(4)
top.connect(radio, switch, lowpass, probe)
top.connect(radio, gocuda.abs_ff(), other)
radio.set_sample_rate(8e6)
top.start()
flows(probe)
gate.touch()
switch.set_enabled(False)
compiling()
flows(other)
switch.set_enabled(True)
flows(probe)
gate.unlink()
until(lambda compiled=gocuda.stats()["compiles"]: gocuda.stats()["compiles"] > compiled)
flows(probe, 1_000_000)
print("level", probe.level())
"""
    assert "level 1.0" in python(THROTTLED + script, **gated_compiler)


UPSETS = {
    "ctrl-c": "signal.signal(signal.SIGINT, lambda *_: None); os.killpg(0, signal.SIGINT)",
    "ignored SIGCHLD": "signal.signal(signal.SIGCHLD, signal.SIG_IGN)",
    "reaper": "signal.signal(signal.SIGCHLD, lambda *_: threading.Thread(target=reap, daemon=True).start())",
    "fork": "parent = os.pipe(); os.fork() or (os.close(parent[1]), os.read(parent[0], 1), os._exit(0))",
}


@pytest.mark.parametrize("upset", UPSETS)
def test_a_compile_outlasts(upset, gated_compiler):
    script = f"""
import contextlib
def reap():
    with contextlib.suppress(ChildProcessError):
        os.wait()
os.setpgrp()
gate.touch()
starter = threading.Thread(target=top.start)
starter.start()
compiling()
{UPSETS[upset]}
time.sleep(0.1)
gate.unlink()
starter.join()
flows(probe)
print("level", probe.level(), gocuda.errors())
"""
    assert "level 1.0 []" in python(THROTTLED + TWO_BRANCHES + script, **gated_compiler)


def test_a_compilers_complaint_comes_through_though_sigchld_is_ignored(tmp_path):
    script = f"""
        import signal
        signal.signal({signal.SIGCHLD.value}, signal.SIG_IGN)
        try:
            gocuda.kernel("y = gian", inputs={{"x": float}}, outputs={{"y": float}}, device="cpu")
        except ValueError as error:
            print(error)
    """
    assert "gian" in python(script, XDG_CACHE_HOME=tmp_path)


def test_sixty_tones_are_not_all_inlined_into_a_loop():
    graph, total, average = Graph(), gocuda.add_cc(), gocuda.moving_average_cc(100, 0.01)
    for port in range(60):
        graph.row(gocuda.sig_source_c(1 << 20, analog.GR_COS_WAVE, 1024 * port, 1), (total, port))
    out = graph.capture(total, average, blocks.head(8, 3000))
    graph.run()
    tones = np.exp(2j * np.pi * np.outer(np.arange(3000), np.arange(60)) / 1024).sum(1)
    assert_close(out.samples, np.convolve(tones, [0.01] * 100)[:3000])
    (loop,) = (stage for stage in Plan(average).stages if "moving_average" in stage)
    assert loop.count("sig_source") < 8


@pytest.mark.slow
def test_kernels_that_nothing_uses_are_unloaded():
    def mapped():
        with open(f"/proc/{os.getpid()}/maps") as maps:
            return len({line.split()[5] for line in maps if "/gocuda-" in line and ".so (deleted)" in line})

    x = noise(1000, np.float32)
    for length in range(2, 102):
        sums = through(x, gocuda.integrate_ff(length, device="cpu"), dtype=np.float32)
        assert len(sums) == len(x) // length
    assert 0 < mapped() < 80
