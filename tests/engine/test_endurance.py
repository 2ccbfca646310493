"""Churn and soak: no sample is lost, and memory, threads and file descriptors stay flat.

GOCUDA_TEST_CYCLES and GOCUDA_TEST_SECONDS set the sizes. With -s, each test prints its figures.
"""

import gc
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from gnuradio import blocks, gocuda, gr

from harness import Graph, assert_close, noise, until

X = noise(1000)
TAPS = [0.5, 0.25, 0.25]
# Go's heap and its pool of threads settle slowly, and the C library keeps an arena for each core.
SLACK = {"host MiB": 96, "threads": 8 + os.cpu_count(), "descriptors": 0, "shared mappings": 0, "device bytes": 0}


@pytest.fixture
def cycles(pytestconfig):
    return int(os.environ.get("GOCUDA_TEST_CYCLES", 200 if pytestconfig.getoption("--all") else 20))


@pytest.fixture
def seconds(pytestconfig):
    return float(os.environ.get("GOCUDA_TEST_SECONDS", 10 if pytestconfig.getoption("--all") else 0.5))


def holdings():
    gc.collect()
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return {
        "host MiB": int(status["VmRSS"].split()[0]) >> 10,
        "threads": int(status["Threads"]),
        "descriptors": len(os.listdir("/proc/self/fd")),
        "shared mappings": Path("/proc/self/maps").read_text().count("/SYSV"),
        "device bytes": gocuda.stats()["device_bytes"],
    }


@contextmanager
def flat(label, **slack):
    before = holdings()
    yield
    after = holdings()
    print(f"\n{label}:", ", ".join(f"{name} {before[name]} → {after[name]}" for name in before))
    allowed = SLACK | {name.replace("_", " "): more for name, more in slack.items()}
    assert {name: (before[name], after[name]) for name in before if after[name] - before[name] > allowed[name]} == {}


def repeat(label, cycles, cycle, **slack):
    for _ in range(5):
        cycle()
    with flat(f"{cycles} {label}", **slack):
        for _ in range(cycles):
            cycle()


def chain():
    return gocuda.multiply_const_cc(2j), gocuda.fir_filter_ccf(1, TAPS), gocuda.conjugate_cc()


def expected(x):
    return np.convolve(2j * x, TAPS)[: len(x)].conj().astype(np.complex64)


def wired():
    graph, source, sink = Graph(), blocks.vector_source_c(X), blocks.vector_sink_c()
    graph.row(source, *chain(), sink)
    return graph, source, sink


def run_once(graph, source, sink):
    source.rewind()
    sink.reset()
    graph.run().release()
    assert_close(np.complex64(sink.data()), expected(X))


def test_run_again_and_again(cycles):
    parts = wired()
    repeat("runs", cycles, lambda: run_once(*parts))


def test_build_and_drop(cycles):
    repeat("flowgraphs", cycles, lambda: run_once(*wired()))


def test_build_and_drop_array_blocks(cycles):
    def work(inputs, outputs):
        outputs[0][:] = inputs[0]

    def cycle():
        graph, sink = Graph(), blocks.vector_sink_c()
        graph.row(blocks.vector_source_c(X), gocuda.array_block([complex], [complex], work, device="cpu"), sink)
        graph.run().release()
        assert_close(np.complex64(sink.data()), X)

    def burst():
        """Each block has a thread, which ends once it has been idle for a while."""
        threads = threading.active_count()
        for _ in range(min(cycles, 50)):
            cycle()
        until(lambda: threading.active_count() <= threads)

    burst()
    with flat(f"{cycles} array blocks"):
        for _ in range(0, cycles, 50):
            burst()


def test_start_and_stop_at_full_rate(cycles):
    graph, row = Graph(), chain()
    graph.row(blocks.null_source(gr.sizeof_gr_complex), *row, blocks.null_sink(gr.sizeof_gr_complex))
    pauses = np.random.default_rng(1)

    def cycle():
        graph.start()
        time.sleep(pauses.choice([0, 0.001, 0.01]))
        graph.stop().release()

    repeat("starts and stops", cycles, cycle)


def test_lock_and_unlock(cycles):
    x, graph = noise(100 * (cycles + 5)), Graph()
    feed = graph.feed(x, gate=0)
    out = graph.capture(feed, gocuda.multiply_const_cc(2j), gocuda.conjugate_cc())
    graph.start()

    def cycle():
        graph.relock()
        feed.gate += 100
        until(lambda: out.count == feed.gate)

    repeat("locks", cycles, cycle)
    graph.finish()
    assert_close(out.samples, (2j * x).conj())


class Soak(Graph):
    """Filters a repeating stream on the device, while stock blocks raise `errors` at any item that is not right.

    Every value is a small whole number, so the result is exact. The period is prime, so a lost item shows for good.
    """

    def __init__(self):
        super().__init__()
        x = np.random.default_rng(1).integers(1, 99, 10_007).astype(np.float32)
        y = x + 2 * np.roll(x, 1)
        self.gain, self.filter = gocuda.multiply_const_ff(1), gocuda.fir_filter_fff(1, [1, 2])
        difference, self.errors = blocks.sub_ff(), blocks.probe_signal_f()
        self.row(blocks.vector_source_f(x, True), self.gain, self.filter, difference)
        self.row(blocks.vector_source_f(y, True), (difference, 1))
        # The first item lacks its history. Bits are read as integers, so that a NaN counts; a zero has none set.
        size = blocks.int_to_float(), blocks.abs_ff()
        self.row(difference, blocks.skiphead(4, 1), *size, blocks.threshold_ff(-1, 0.5), self.errors)

    def check(self, label, seconds, meanwhile=()):
        """Runs for a time, while a thread for each function calls it without a pause."""
        done = threading.Event()

        def keep_calling(call):
            calls = 0
            while not done.is_set():
                calls, _ = calls + 1, call()
            return calls

        self.start()
        with ThreadPoolExecutor(len(meanwhile) + 1) as pool:
            callers = [pool.submit(keep_calling, call) for call in meanwhile]
            try:
                until(lambda: self.filter.nitems_written(0) > 1 << 22)
                # Windows start small. After that a ring may yet double, as batches grow.
                time.sleep(seconds / 4)
                with flat(f"{seconds} s of {label}", device_bytes=128 << 20):
                    first = self.filter.nitems_written(0)
                    time.sleep(seconds)
                    until(lambda: self.filter.nitems_written(0) > first)
            finally:
                done.set()
        print(self.filter.nitems_written(0) - first, "items;", sum(caller.result() for caller in callers), "calls")
        self.stop()
        assert self.errors.level() == 0


def test_full_speed(seconds):
    Soak().check("full speed", seconds)


def test_setters_from_several_threads(seconds):
    soak, lengths = Soak(), np.random.default_rng(1)
    setters = [
        lambda: soak.gain.set_k(1),
        lambda: soak.gain.set_k(soak.gain.k()),
        lambda: soak.filter.set_taps([1, 2] + [0] * lengths.integers(3)),
    ]
    soak.check("setters", min(seconds, 30), setters)


def test_a_busy_python_thread(seconds):
    Soak().check("a busy interpreter", min(seconds, 30), [lambda: sum(range(100_000))])


def test_the_soak_notices_one_wrong_stretch():
    soak = Soak().start()
    soak.gain.set_k(2)
    until(lambda: soak.errors.level() == 1)
    soak.gain.set_k(1)
    seen = soak.errors.nitems_read(0)
    until(lambda: soak.errors.nitems_read(0) > seen + (1 << 22))
    assert soak.errors.level() == 1
