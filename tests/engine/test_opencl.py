"""The OpenCL back end in whole flowgraphs. The Go tests take it through every shape."""

import json
import re

import numpy as np
from gnuradio import gocuda

from harness import Graph, Plan, assert_close, command, noise, python, through

# A filter with a float64 state between two stages that any device can run, beside the same on the CPU.
SMOOTH = """
import numpy as np
x, results = np.sin(np.arange(50_000) / 30), []
for device in "cpu", "opencl":
    top, sink = gr.top_block(), blocks.vector_sink_f()
    smooth = gocuda.single_pole_iir_filter_ff(0.01, device=device)
    top.connect(blocks.vector_source_f(x), smooth, gocuda.fir_filter_fff(2, [1, 2, 3], device=device), sink)
    top.run()
    results.append(sink.data())
assert len(results[0]) == 25_000 and np.allclose(*results, atol=1e-5) and not gocuda.errors()
print(gocuda.explain(smooth))
"""


def test_a_long_stream_crosses_once_each_way():
    x, graph = noise(3_000_000), Graph()
    twins = gocuda.multiply_const_cc(2, device="opencl"), gocuda.conjugate_cc(device="opencl")
    out = graph.capture(graph.feed(x), *twins)
    graph.run()
    assert np.array_equal(out.samples, 2 * x.conj())
    assert graph.counted("bytes_up") == graph.counted("bytes_down") == x.nbytes
    assert "on opencl:0" in Plan(*twins).islands[0]


def test_an_fft_that_the_library_lacks_goes_to_the_cpu():
    x, twin = noise((9, 17)), gocuda.fft_vcc(17, True, [], device="opencl")
    assert_close(through(x, twin), np.fft.fft(x))
    assert "on the CPU, because clFFT has no transform of size 17" in Plan(twin).text


def test_a_process_exits_quietly_while_the_fft_library_is_in_use():
    script = """
        import time
        top, fft, sink = gr.top_block(), gocuda.fft_vcc(60, False, [], device="opencl"), blocks.null_sink(480)
        top.connect(blocks.null_source(480), fft, sink)
        top.start()
        while not gocuda.stats()["bytes_down"]:
            time.sleep(0.01)
        assert "library call" in gocuda.explain()
    """
    assert "clFFT" not in python(script)


def test_a_small_device_runs_what_it_can_and_says_why_not_the_rest():
    stages = re.findall("stage .*", python(SMOOTH, GOCUDA_OPENCL_LIMITS="float64=0,lanes=48,shared=32768"))
    assert ["on the CPU, because it needs float64" in stage for stage in stages] == [True, False]
    assert "CPU" not in stages[1]


def test_a_kernel_that_needs_doubles_for_its_index_runs_without_them():
    script = """
        import numpy as np
        top, sink = gr.top_block(), blocks.vector_sink_c()
        tone = gocuda.kernel("y = cis(0.1 * (n + 1000000000))", {"x": float}, {"y": complex}, device="opencl")
        top.connect(blocks.vector_source_f([0] * 99), tone, sink)
        top.run()
        assert np.allclose(sink.data(), np.exp(0.1j * (np.arange(99) + 1e9)), rtol=0, atol=1e-6)
        print(gocuda.explain())
    """
    assert "on the CPU, because it needs float64" in python(script, GOCUDA_OPENCL_LIMITS="float64=0")


def test_the_driver_leaves_pythons_signals_alone():
    script = """
        import signal
        caught = []
        signal.signal(signal.SIGUSR1, lambda *_: caught.append("signal"))
        gocuda.conjugate_cc(device="opencl")
        signal.raise_signal(signal.SIGUSR1)
        assert caught
    """
    python(script)


def test_without_a_driver_a_name_raises_and_doctor_has_a_remedy(tmp_path):
    done = command("doctor", GOCUDA_DEVICE="opencl", OCL_ICD_VENDORS=tmp_path, OCL_ICD_FILENAMES="")
    assert done.returncode == 1
    assert "cannot open device opencl: no driver offers" in done.stdout
    assert "install its OpenCL driver" in done.stdout


def test_doctor_lists_the_device_and_a_second_run_finds_its_kernel_cached():
    done = command("doctor", "--json", GOCUDA_DEVICE="opencl")
    findings = {finding["name"]: finding for finding in json.loads(done.stdout[done.stdout.index("[\n") :])}
    assert findings["opencl:0"]["remedy"] == findings["self-test"]["remedy"] == ""
    script = """
        from gnuradio.gocuda.cli import doctor
        assert not doctor._self_test().remedy and gocuda.stats()["compiles"] == 0
    """
    python(script, GOCUDA_DEVICE="opencl")
