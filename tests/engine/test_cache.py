"""Whatever state the kernel cache is in, the samples are right."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from gnuradio import gocuda

from harness import python, slow

DOUBLE = """
top, sink = gr.top_block(), blocks.vector_sink_f()
top.connect(blocks.vector_source_f([1, 2, 3]), gocuda.multiply_const_ff(2), sink)
top.run()
assert list(sink.data()) == [2, 4, 6], gocuda.errors()
print(gocuda.stats()["compiles"])
"""


def compiles(cache):
    return int(python(DOUBLE, XDG_CACHE_HOME=cache).split()[-1])


@pytest.mark.parametrize("processes", [2, slow(8)])
def test_processes_share_a_cache_and_mend_it(tmp_path, processes):
    with ThreadPoolExecutor(processes) as pool:
        assert 1 in list(pool.map(compiles, [tmp_path] * processes))
        kernels = list((tmp_path / "gocuda/kernels").iterdir())
        # OpenCL has a second kernel, by which it asks the device for its subgroup.
        assert len(kernels) == 1 + gocuda.stats()["device"].startswith("opencl")
        for kernel in kernels:
            kernel.write_bytes(kernel.read_bytes()[::-1])
        assert 1 in list(pool.map(compiles, [tmp_path] * processes))
    assert compiles(tmp_path) == 0


def test_a_cache_that_cannot_be_made_costs_only_a_compilation(tmp_path):
    (tmp_path / "gocuda").write_text("a file, where the folder belongs")
    assert compiles(tmp_path) == 1
