"""Uploads straight from a file's pages. GOCUDA_DEBUG=map takes that way at once, and on the CPU too."""

import os
from pathlib import Path

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gocuda

from harness import Graph, until

pytestmark = pytest.mark.skipif(gocuda.stats()["device"].startswith("opencl"), reason="OpenCL locks no files")

RAMP = np.arange(3_000_000, dtype=np.int32)


@pytest.fixture(autouse=True)
def mapping(monkeypatch):
    monkeypatch.setenv("GOCUDA_DEBUG", os.environ.get("GOCUDA_DEBUG", "") + ",map")


def large(block):
    """Gives a block large batches from its first item on, as a fast stream has. Small ones are read."""
    block.set_min_output_buffer(0, (4 << 20) // block.output_signature().sizeof_stream_item(0))
    return block


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


def holds(name):
    links = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
    return links.count(name) + Path("/proc/self/maps").read_text().count(name)


@pytest.mark.slow
def test_the_cpu_reads_next_to_nothing_of_a_long_file(recorded):
    items = np.arange(36_000_003, dtype=np.int32)  # three pieces
    graph, name = Graph(), recorded(items)
    source = large(gocuda.file_source(12, name, False, 1001))
    row = large(gocuda.vector_to_stream(4, 3)), large(gocuda.keep_one_in_n(4, 101))
    capture = graph.capture(source, *row, dtype=np.int32)
    graph.run()
    assert np.array_equal(capture.samples, items[3003 + 100 :: 101])
    assert graph.counted("bytes_mapped") > 0.9 * graph.counted("bytes_up") == 0.9 * items[3003:].nbytes
    assert holds(name) == 1

    before = bytes_read()
    assert source.seek(0, os.SEEK_SET)
    graph.run()
    assert bytes_read() - before < 0.1 * items.nbytes


@pytest.mark.parametrize("arguments", [(), (True,), (True, 1001, 700_001), (True, 7, 300_001)])
def test_items_and_tags_are_stocks(recorded, arguments):
    found = []
    for module in gocuda, blocks:
        graph, source = Graph(), large(module.file_source(4, recorded(RAMP), *arguments))
        source.set_begin_tag(pmt.intern("begin"))
        assert source.seek(5, os.SEEK_SET)
        capture = graph.capture(source, large(module.head(4, 7_000_000)), dtype=np.int32)
        graph.run()
        found.append((capture.samples, [tag[:3] for tag in capture.tags], graph.counted("bytes_mapped")))
    assert np.array_equal(found[0][0], found[1][0]) and found[0][1] == found[1][1]
    assert found[0][2] > found[0][0].nbytes / 2


@pytest.mark.parametrize("other", ["stock", "file_sink", "another device"])
def test_any_other_reader_gets_the_items_in_the_buffer(recorded, tmp_path, other, monkeypatch):
    graph, source, out = Graph(), large(gocuda.file_source(4, recorded(RAMP))), str(tmp_path / "out")
    capture = graph.capture(source, gocuda.copy(4), dtype=np.int32)
    if other == "another device":
        monkeypatch.setenv("GOCUDA_DEVICE", "cpu:2")
        source = graph.row(source, gocuda.copy(4))
    graph.row(source, (blocks if other == "stock" else gocuda).file_sink(4, out))
    graph.run()
    assert np.array_equal(capture.samples, RAMP) and np.array_equal(np.fromfile(out, np.int32), RAMP)
    assert graph.counted("bytes_mapped") == 0


def test_twins_share_one_mapped_upload(recorded):
    graph, source = Graph(), large(gocuda.file_source(4, recorded(RAMP)))
    graph.row(source, gocuda.null_sink(4))
    whole, rest = (graph.capture(source, large(gocuda.skiphead(4, n)), dtype=np.int32) for n in (0, 700_001))
    graph.run()
    assert np.array_equal(whole.samples, RAMP) and np.array_equal(rest.samples, RAMP[700_001:])
    assert RAMP.nbytes / 2 < graph.counted("bytes_mapped") <= graph.counted("bytes_up") == RAMP.nbytes


@pytest.fixture
def stalled(recorded):
    """A flowgraph that repeats a mapped file, and waits for its sink."""
    graph, name = Graph(), recorded(RAMP)
    source = large(gocuda.file_source(4, name, True))
    capture = graph.capture(source, gocuda.head(4, 8 * len(RAMP)), dtype=np.int32, stalled=True)
    graph.start()
    until(lambda: graph.counted("bytes_mapped") > 0)
    return graph, source, capture, name


def test_the_last_file_may_be_overwritten_once_another_is_open(stalled, recorded):
    graph, source, capture, name = stalled
    source.open(recorded(-1 - RAMP, "other"), False)
    os.truncate(name, 0)
    capture.stalled = False
    graph.wait()
    assert np.array_equal(capture.samples, np.r_[np.resize(RAMP, capture.count - len(RAMP)), -1 - RAMP])


def test_a_file_may_grow(stalled):
    graph, _, capture, name = stalled
    capture.stalled = False
    with open(name, "ab", 0) as recording:
        until(lambda: recording.write(b"more") and capture.count > 2 * len(RAMP))
    graph.wait()
    assert np.array_equal(capture.samples, np.tile(RAMP, 8))


@pytest.mark.parametrize("left", [0, 6_000_001])
def test_a_file_that_is_cut_ends_the_flowgraph_with_a_fault_and_no_wrong_item(stalled, left):
    graph, _, capture, name = stalled
    os.truncate(name, left)
    capture.stalled = False
    graph.wait()
    assert f'cannot read "{name}": it has been truncated' in graph.faults()[0]
    assert np.array_equal(capture.samples, np.resize(RAMP, capture.count))


def test_the_stream_goes_on_after_a_relock(stalled):
    graph, _, capture, _ = stalled
    graph.relock()
    before, capture.stalled = graph.counted("bytes_mapped"), False
    graph.wait()
    # GNU Radio drops the items that were waiting.
    assert np.count_nonzero(np.diff(capture.samples) % len(RAMP) != 1) <= 1 and capture.count > 4 * len(RAMP)
    assert graph.counted("bytes_mapped") > before
