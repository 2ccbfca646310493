"""Twins work beside another project's block that brings buffers of its own kind."""

import importlib
import subprocess
import sysconfig
from pathlib import Path

import pytest
from gnuradio import blocks, gocuda

from harness import Graph, assert_close, noise


@pytest.mark.slow
def test_items_pass_through_buffers_that_move_them(tmp_path, monkeypatch):
    libraries = subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", "gnuradio-runtime", "spdlog"], text=True
    ).split()
    source, include = Path(__file__).with_name("custom_buffer.cc"), sysconfig.get_path("include")
    compiler = ["c++", "-std=c++17", "-shared", "-fPIC", "-I", include]
    subprocess.run([*compiler, source, *libraries, "-o", tmp_path / "custom_buffer.so"], check=True)
    monkeypatch.syspath_prepend(tmp_path)
    copy = importlib.import_module("custom_buffer").copy
    x, graph = noise(3_000_017), Graph()
    row = gocuda.conjugate_cc(), copy(), gocuda.fir_filter_ccf(3, [1]), copy(), gocuda.conjugate_cc()
    sink = graph.row(graph.feed(x), *row, blocks.vector_sink_c())
    graph.run()
    assert_close(sink.data(), x[::3][: len(x) // 3])
